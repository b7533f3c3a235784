#pragma once

#include <manychain/detail/core/launch.hpp>
#include <manychain/detail/lanes/convert.hpp>
#include <manychain/detail/math/functions.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// The stored state of the chains in the lanes of `Real`.
template <class Real>
class Rows {
 public:
  MANYCHAIN_INLINE Rows(const launch::Launch& launch, const launch::Job& job, int chain)
      : Rows(job, launch.layout.rows(), chain) {}
  MANYCHAIN_INLINE Rows(const launch::Job& job, int count, int chain)
      : first_(job.state + static_cast<i64>(chain / launch::tile) * count * launch::tile +
               chain % launch::tile),
        count_(count) {}

  template <class As = Real>
  [[nodiscard]] MANYCHAIN_INLINE As get(int row) const {
    return load<As>(at(row));
  }
  template <class From>
  MANYCHAIN_INLINE void set(int row, From value) const {
    store(at(row), value);
  }
  MANYCHAIN_INLINE void set_where(typename Real::Mask mask, int row, Real value) const {
    set(row, select(mask, value, get(row)));
  }
  MANYCHAIN_INLINE void add(int row, Real value) const {
    set(row, get<SumOf<Real>>(row) + convert<SumOf<Real>>(value));
  }
  MANYCHAIN_INLINE void clear(int begin, int end) const {
    for (int row = begin; row < end; ++row) set(row, SumOf<Real>(0));
  }
  MANYCHAIN_INLINE void copy(int from, int to, int count) const {
    for (int i = 0; i < count; ++i) set(to + i, get<SumOf<Real>>(from + i));
  }

 private:
  [[nodiscard]] MANYCHAIN_INLINE double* at(int row) const {
    MANYCHAIN_EXPECT(row >= 0 && row < count_);
    return first_ + row * launch::tile;
  }

  double* first_;
  int count_;
};

/// Counts in each lane how often something happened during one launch, which has under 2^24 steps.
template <class Real>
class Tally {
 public:
  MANYCHAIN_INLINE void add(typename Real::Mask happened) {
    if constexpr (Real::width == 1) {
      if (any(happened)) count_ += 1;  // one predicated instruction on a GPU
    } else {
      count_ += Real(happened);
    }
  }
  [[nodiscard]] MANYCHAIN_INLINE Real total() const { return count_; }

 private:
  Either<Real::width == 1, float, Real> count_ = 0;
};

/// A word for each lane, from `of(lane)`.
template <class Real, class Of>
MANYCHAIN_INLINE WordsOf<Real> lane_words(Of of) {
  if constexpr (Real::width == 1) {
    return of(0);
  } else {
    WordsOf<Real> words{};
    for (int lane = 0; lane < Real::width; ++lane) words[lane] = of(lane);
    return words;
  }
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
