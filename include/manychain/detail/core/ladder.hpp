#pragma once

#include <manychain/detail/core/noise.hpp>
#include <manychain/detail/core/rows.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// Parallel tempering. Rung r samples target^beta_r x reference^(1 - beta_r), with a wide Gaussian
/// reference that keeps every rung proper under flat priors. One lane owns all the replicas of its
/// chain, so swapping needs no communication.
template <class Real, int Capacity>
class LadderView {
 public:
  MANYCHAIN_INLINE LadderView(const launch::Job& job, Rows<Real> rows, launch::Layout layout)
      : values_(job.heat.ladder), rows_(rows), layout_(layout) {}

  [[nodiscard]] MANYCHAIN_INLINE double beta(int rung) const {
    return values_[offsets().beta(rung)];
  }
  [[nodiscard]] MANYCHAIN_INLINE double step_factor(int rung) const {
    return values_[offsets().step_factor(rung)];
  }
  [[nodiscard]] MANYCHAIN_INLINE double inverse_width(int j) const {
    return values_[offsets().inverse_width(j)];
  }

  template <class Coordinate>
  MANYCHAIN_INLINE Real log_reference(Coordinate x) const {
    Real squares = 0;
    each<Capacity>(layout_.dimension, [&](int j) MANYCHAIN_LAMBDA {
      squares += square((x(j) - values_[launch::LadderLayout::centre(j)]) * inverse_width(j));
    });
    return -0.5 * squares;
  }

  /// The reference may have changed since the last segment.
  MANYCHAIN_INLINE void begin_segment(bool copy_cold_replica) const {
    for (int rung = 0; rung < layout_.rungs; ++rung) {
      const int first = layout_.position(rung);
      if (copy_cold_replica) rows_.copy(layout_.position(0), first, layout_.replica_rows());
      rows_.set(layout_.log_reference(rung),
                log_reference([&](int j) MANYCHAIN_LAMBDA { return rows_.get(first + j); }));
    }
  }

  /// Even pairs on even sweeps, odd on odd: the non-reversible scheme of Syed et al. (2022).
  MANYCHAIN_INLINE void swap(const Philox<WordsOf<Real>>& philox, u32 segment, int sweep) const {
    for (int cold = sweep % 2; cold + 1 < layout_.rungs; cold += 2) {
      const int hot = cold + 1;
      const auto excess = [&](int rung) MANYCHAIN_LAMBDA {
        return rows_.get(layout_.log_density(rung)) - rows_.get(layout_.log_reference(rung));
      };
      const auto word = Stream<Real>(philox, segment, cold)(sweep, for_swapping).word[0];
      const auto swapped = from_floats<Real>(Noise<Real>::log_uniform(word)) <
                           (beta(cold) - beta(hot)) * (excess(hot) - excess(cold));
      const auto exchange = [&](int count, auto first_row) MANYCHAIN_LAMBDA {
        const int a = first_row(cold), b = first_row(hot);
        for (int i = 0; i < count; ++i) {
          const Real from_a = rows_.get(a + i), from_b = rows_.get(b + i);
          rows_.set(a + i, select(swapped, from_b, from_a));
          rows_.set(b + i, select(swapped, from_a, from_b));
        }
      };
      exchange(layout_.replica_rows(),
               [&](int rung) MANYCHAIN_LAMBDA { return layout_.position(rung); });
      exchange(2, [&](int rung) MANYCHAIN_LAMBDA { return layout_.log_reference(rung); });
      rows_.add(layout_.counter(launch::swaps_with_hotter(cold)), Real(swapped));
    }
    const int coldest_label = layout_.has_been_hottest(0);
    rows_.add(layout_.counter(launch::round_trips), rows_.get(coldest_label));
    rows_.set(coldest_label, Real(0));
    rows_.set(layout_.has_been_hottest(layout_.rungs - 1), Real(1));
  }

 private:
  [[nodiscard]] MANYCHAIN_INLINE launch::LadderLayout offsets() const {
    return {layout_.dimension};
  }

  const double* values_;
  Rows<Real> rows_;
  launch::Layout layout_;
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
