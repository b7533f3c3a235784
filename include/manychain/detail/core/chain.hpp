#pragma once

#include <manychain/detail/core/launch.hpp>
#include <manychain/detail/lanes/convert.hpp>
#include <manychain/detail/math/functions.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// What a kernel samples. A functor, a model file and a callback are each adapted to this.
/// `capacity` and `variable_capacity` bound the two sizes, and usually equal them.
template <class T>
concept KernelTarget = requires(const T& target, typename T::Real* values) {
  T::capacity;
  T::variable_capacity;
  T::is_light;     // cheap enough for a GPU to unroll several steps
  T::is_deferred;  // evaluated outside the kernel, between two passes
  target.dimension();
  target.variables();
  target.log_density(values, 0);  // of unconstrained coordinates, at a rung; -inf rejects
  target.emit(values, values);    // coordinates to variables
};

/// Which features a job uses. Those in `Always` need no test, and those in neither set no code.
template <u32 Always, u32 Maybe>
struct Features {
  u32 of_job;

  static MANYCHAIN_HD constexpr bool compiled(u32 feature) {
    return ((Always | Maybe) & feature) != 0;
  }
  MANYCHAIN_INLINE bool operator()(u32 feature) const {
    return (Always & feature) != 0 || (Maybe & feature & of_job) != 0;
  }
};

/// The stored state of the chains in the lanes of `Real`.
template <class Real>
class Rows {
 public:
  MANYCHAIN_INLINE Rows(const launch::Launch& launch, const launch::Job& job, int chain)
      : first_(job.state +
               static_cast<i64>(chain / launch::tile) * launch.layout.rows() * launch::tile +
               chain % launch::tile) {}

  template <class As = Real>
  [[nodiscard]] MANYCHAIN_INLINE As get(int row) const {
    return load<As>(first_ + row * launch::tile);
  }
  template <class From>
  MANYCHAIN_INLINE void set(int row, From value) const {
    store(first_ + row * launch::tile, value);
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
  double* first_;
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
