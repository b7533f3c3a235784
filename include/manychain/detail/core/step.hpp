#pragma once

#include <manychain/detail/core/ladder.hpp>
#include <manychain/detail/core/mixture.hpp>
#include <manychain/detail/core/proposal_noise.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// One replica of the chains in the lanes of a `Real`, between `load` and `save`. Each move fills
/// y and gives its Hastings term; `step` alone accepts.
template <KernelTarget Target, class Uses>
class Replica {
  using Real = typename Target::Real;
  using Mask = typename Real::Mask;
  static constexpr int capacity = Target::capacity;
  static constexpr bool is_single = same<typename Real::Element, float>;
  /// A GPU selects a double in two instructions, and repeats an isotropic step in one.
  static constexpr bool keeps_increments =
      on_gpu && !is_single && capacity > 1 &&
      !Uses::compiled(launch::every_feature & ~launch::uniform_noise);
  using Noise = WalkNoise<Real, capacity>;

 public:
  /// The arrays are the caller's: an object that held them could not stay in registers.
  MANYCHAIN_INLINE Replica(const Target& target, const launch::Job& job, Rows<Real> rows,
                           launch::Layout layout, int rung, Real* x, Real* y, Real* z)
      : target_(target),
        uses_{job.features},
        rows_(rows),
        layout_(layout),
        mixture_(job, layout.dimension),
        ladder_(job, rows, layout),
        rung_(rung),
        independence_steps_(uses_(launch::independence) && rung == 0 ? job.independence_steps : 0),
        x_(x),
        y_(y),
        z_(z) {
    const int first = layout.position(rung);
    for_coordinates([&](int j) MANYCHAIN_LAMBDA { x[j] = rows.get(first + j); });
    log_density_ = rows.get(first + layout.dimension);
    scale_ = uses_(launch::own_scale) ? rows.get(layout.scale()) : Real(job.scale);
    if (independence_steps_ != 0) {
      log_proposal_ = rows.get(layout.log_proposal());
      held_ = rows.get(layout.counter(launch::held));
      longest_hold_ = rows.get(layout.counter(launch::longest_hold));
    }
    if (uses_(launch::jumps)) {
      squared_jumps_ = rows.template get<SumOf<Real>>(layout.counter(launch::squared_jumps));
    }
    if (uses_(launch::annealing)) beta_ = job.beta;
    if (uses_(launch::tempering)) {
      beta_ = ladder_.beta(rung);
      scale_ *= ladder_.scale(rung);
      log_reference_ = rows.get(layout.replica(rung));
    }
  }

  MANYCHAIN_INLINE void save() const {
    const int first = layout_.position(rung_);
    for_coordinates([&](int j) MANYCHAIN_LAMBDA { rows_.set(first + j, x_[j]); });
    rows_.set(first + layout_.dimension, log_density_);
    if (uses_(launch::tempering)) {
      rows_.set(layout_.replica(rung_), log_reference_);
      rows_.add(layout_.rung_counters(rung_), accepted_.total());
      if (rung_ != 0) return;
    }
    rows_.add(layout_.counter(launch::accepted), accepted_.total());
    if (uses_(launch::own_scale)) rows_.set(layout_.scale(), scale_);
    if (uses_(launch::jumps)) rows_.set(layout_.counter(launch::squared_jumps), squared_jumps_);
    if (independence_steps_ != 0) {
      rows_.add(layout_.counter(launch::accepted_independent), accepted_independent_.total());
      rows_.set(layout_.log_proposal(), log_proposal_);
      rows_.set(layout_.counter(launch::held), held_);
      rows_.set(layout_.counter(launch::longest_hold), longest_hold_);
    }
  }

  MANYCHAIN_INLINE void step(u32 t, const Noise& noise, bool only_propose) {
    const bool is_independent = (independence_steps_ >> (t % launch::cycle) & 1U) != 0;
    const bool is_single_site = uses_(launch::annealing) && !uses_(launch::custom) && t % 2 == 1;
    Real log_ratio = -0.0, log_proposal, log_reference;
    if (is_independent) {
      log_proposal = propose_independent(t, noise);
      log_ratio = log_proposal_ - log_proposal;
    } else if (is_single_site) {
      propose_single_site(t, noise);
    } else if (uses_(launch::custom)) {
      log_ratio = propose_custom(t, noise);
    } else {
      propose_walk(t, noise);
    }

    Real log_density = target_.log_density(y_, rung_);
    if (only_propose) return;
    if (__builtin_expect(any(!((is_single ? abs(log_density) : log_density) < infinity)), 0)) {
      log_density = report(log_density);
    }

    Real gain = log_density - log_density_;
    if (uses_(launch::annealing)) {
      gain = beta_ * gain + (ladder_.log_reference([&](int j) MANYCHAIN_LAMBDA { return y_[j]; }) -
                             ladder_.log_reference([&](int j) MANYCHAIN_LAMBDA { return x_[j]; }));
    }
    if (uses_(launch::tempering)) {
      log_reference = ladder_.log_reference([&](int j) MANYCHAIN_LAMBDA { return y_[j]; });
      gain = beta_ * gain + (1.0 - beta_) * (log_reference - log_reference_);
    }
    const Mask accept = noise.log_uniform(t) < gain + log_ratio;  // false for NaN

    if (uses_(launch::jumps)) {
      Real jump = 0;
      for_coordinates([&](int j) MANYCHAIN_LAMBDA { jump += square(y_[j] - x_[j]); });
      squared_jumps_ += convert<SumOf<Real>>(select(accept, jump, 0.0));
    }
    move_where(accept, noise);
    log_density_ = select(accept, log_density, log_density_);
    accepted_.add(accept);
    if (uses_(launch::tempering)) log_reference_ = select(accept, log_reference, log_reference_);
    if (Uses::compiled(launch::independence)) {
      held_ = select(accept, 0.0, held_ + 1.0);
      longest_hold_ = select(held_ > longest_hold_, held_, longest_hold_);
    }
    if (is_independent) {
      log_proposal_ = select(accept, log_proposal, log_proposal_);
      accepted_independent_.add(accept);
    }
    if (uses_(launch::own_scale) && !is_single_site) adapt_scale(accept);
  }

  [[nodiscard]] MANYCHAIN_INLINE Real log_density() const { return log_density_; }

 private:
  template <class Body>
  MANYCHAIN_INLINE void for_coordinates(Body body) const {
    each<capacity>(layout_.dimension, body);
  }

  MANYCHAIN_INLINE void propose_walk(u32 t, const Noise& noise) {
    const Real scale = scale_ * noise.gain();
    const bool is_shaped = uses_(launch::shaped);
    noise.draw(t, layout_.dimension, [&](int j, Real z) MANYCHAIN_LAMBDA {
      if (is_shaped || keeps_increments) z_[j] = z;
      if (!is_shaped) y_[j] = x_[j] + scale * z;
    });
    if (is_shaped) mixture_.walk(t, x_, scale, z_, y_);
  }

  MANYCHAIN_INLINE void move_where(Mask accept, const Noise& noise) {
    if constexpr (keeps_increments) {
      const Real scale = select(accept, scale_ * noise.gain(), 0.0);
      for_coordinates([&](int j) MANYCHAIN_LAMBDA { x_[j] += scale * z_[j]; });
    } else {
      for_coordinates([&](int j) MANYCHAIN_LAMBDA { x_[j] = select(accept, y_[j], x_[j]); });
    }
  }

  /// Independence steps open each cycle, so the proposal density of x is stale only at its first.
  MANYCHAIN_INLINE Real propose_independent(u32 t, const Noise& noise) {
    if (t % launch::cycle == 0) log_proposal_ = mixture_.log_density(x_, z_);
    mixture_.draw(noise.stream(), t, z_, y_);
    return mixture_.log_density(y_, z_);
  }

  /// One coordinate jumps, by anything from a thousandth of its width to all of it. This is how
  /// annealing crosses the walls of a rugged landscape.
  MANYCHAIN_INLINE void propose_single_site(u32 t, const Noise& noise) {
    using N = core::Noise<Real>;
    const int site = static_cast<int>(t / 2 % layout_.dimension);
    const auto block = noise.stream()(t, for_choices);
    const Real jump = from_floats<Real>(approximate::exp2(-10.0F * N::uniform(block.word[0])) *
                                        N::coarse_normals(block.word[1]).first) *
                      (1.0 / ladder_.inverse_width(site));
    for_coordinates([&](int j) MANYCHAIN_LAMBDA { y_[j] = j == site ? x_[j] + jump : x_[j]; });
  }

  MANYCHAIN_INLINE Real propose_custom([[maybe_unused]] u32 t,
                                       [[maybe_unused]] const Noise& noise) {
    if constexpr (Uses::compiled(launch::custom)) {
      for_coordinates([&](int j) MANYCHAIN_LAMBDA { y_[j] = x_[j]; });
      ProposalNoise<Real, capacity> source(noise, t);
      KernelProposal<Real, capacity> proposal(source, x_, y_, layout_.dimension, scale_, t);
      target_.propose(proposal);
      if (proposal.misused()) {
        rows_.set(layout_.counter(launch::fault), Real(launch::misused_proposal));
      }
      return proposal.hastings_term();
    } else {
      return 0;
    }
  }

  /// Robbins-Monro on the log of the scale, towards the best acceptance rate for this dimension.
  MANYCHAIN_INLINE void adapt_scale(Mask accepted) {
    const double d = layout_.dimension;
    const double rate = 0.7 * min(0.5, 2 / sqrt(d)), goal = launch::best_acceptance(d);
    const Real next = scale_ * select(accepted, exp(rate * (1 - goal)), exp(-rate * goal));
    constexpr double limit = is_single ? 1e15 : 1e60;
    scale_ = select(next > 1 / limit && next < limit, next, scale_);
  }

  /// Counts a NaN, flags +infinity, and keeps the point as evidence. Both become rejections. In
  /// single precision -infinity is evidence too: the host asks whether double agrees.
  MANYCHAIN_INLINE Real report(Real log_density) const {
    const int nans = layout_.counter(launch::nan_count), fault = layout_.counter(launch::fault);
    const Mask is_nan = !(log_density <= infinity), is_infinite = log_density == infinity;
    const Mask is_suspect = is_single ? !(log_density > -infinity) : is_nan;
    const Mask is_first =
        rows_.get(fault) == 0.0 && (is_infinite || (is_suspect && rows_.get(nans) == 0.0));
    if (any(is_first)) {
      for_coordinates([&](int j) MANYCHAIN_LAMBDA {
        rows_.set_where(is_first, layout_.evidence() + j, y_[j]);
      });
    }
    rows_.add(nans, Real(is_nan));
    rows_.set_where(is_infinite, fault, launch::infinite_density);
    return select(is_infinite, -infinity, log_density);
  }

  const Target& target_;
  const Uses uses_;
  const Rows<Real> rows_;
  const launch::Layout layout_;
  const Mixture<Real, capacity> mixture_;
  const Ladder<Real, capacity> ladder_;
  const int rung_;
  const u32 independence_steps_;
  Real* const x_;
  Real* const y_;
  Real* const z_;
  double beta_ = 1;
  Real log_density_, log_proposal_, log_reference_, scale_;
  Tally<Real> accepted_, accepted_independent_;
  Real held_, longest_hold_;
  SumOf<Real> squared_jumps_;
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
