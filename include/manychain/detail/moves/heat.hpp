#pragma once

#include <manychain/detail/core/step.hpp>

// Moves that sample a flattened or sharpened target, held together by the ladder's Gaussian
// reference.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// Samples target^beta x reference^(1 - beta), with the beta of the replica's rung.
template <class R, class Inner>
class Tempered : public Inner {
  using Real = typename R::Real;

 public:
  MANYCHAIN_INLINE void load(R& replica) {
    Inner::load(replica);
    if (!is_on(replica)) return;
    beta_ = replica.ladder.beta(replica.rung);
    replica.step_size *= replica.ladder.step_factor(replica.rung);
    reference_at_x_ = replica.rows.get(replica.layout.log_reference(replica.rung));
  }

  MANYCHAIN_INLINE Candidate<Real> propose(R& replica, Turn turn) {
    Candidate<Real> candidate = replica.evaluated(Inner::propose(replica, turn));
    if (is_on(replica)) {
      reference_at_y_ =
          replica.ladder.log_reference([&](int j) MANYCHAIN_LAMBDA { return replica.y[j]; });
      candidate.gain = beta_ * candidate.gain + (1.0 - beta_) * (reference_at_y_ - reference_at_x_);
    }
    return candidate;
  }

  MANYCHAIN_INLINE void settle(R& replica, Turn turn, typename R::Mask accepted) {
    Inner::settle(replica, turn, accepted);
    if (is_on(replica)) reference_at_x_ = select(accepted, reference_at_y_, reference_at_x_);
  }

  MANYCHAIN_INLINE void save(const R& replica) const {
    Inner::save(replica);
    if (!is_on(replica)) return;
    replica.rows.set(replica.layout.log_reference(replica.rung), reference_at_x_);
    replica.rows.add(replica.layout.counter(launch::accepted_at(replica.rung)),
                     replica.acceptances.total());
  }

 private:
  static MANYCHAIN_INLINE bool is_on(const R& replica) {
    return replica.has(launch::Part::tempering);
  }

  double beta_ = 1;
  Real reference_at_x_, reference_at_y_;
};

/// Samples target^beta x reference, with the job's beta.
template <class R, class Inner>
class Annealed : public Inner {
  using Real = typename R::Real;

 public:
  MANYCHAIN_INLINE void load(R& replica) {
    Inner::load(replica);
    beta_ = replica.job.heat.annealing_beta;
  }

  MANYCHAIN_INLINE Candidate<Real> propose(R& replica, Turn turn) {
    Candidate<Real> candidate = replica.evaluated(Inner::propose(replica, turn));
    if (replica.has(launch::Part::annealing)) {
      const auto reference_at = [&](const Real* point) MANYCHAIN_LAMBDA {
        return replica.ladder.log_reference([&](int j) MANYCHAIN_LAMBDA { return point[j]; });
      };
      candidate.gain = beta_ * candidate.gain + (reference_at(replica.y) - reference_at(replica.x));
    }
    return candidate;
  }

 private:
  double beta_ = 1;
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
