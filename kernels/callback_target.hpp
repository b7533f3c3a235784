#pragma once

#include <manychain/detail/core/kernel.hpp>
#include <manychain/detail/math/constraints.hpp>

#include "kernels/callback_kernels.hpp"

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// A target that the host evaluates. Each step is launched twice. The first pass writes the
/// proposed points and stops; the second proposes the same points again, since noise is a pure
/// function of the step, and reads their log-densities.
template <class R, int Capacity>
class CallbackTarget {
 public:
  using Real = R;
  static constexpr int capacity = Capacity, variable_capacity = Capacity;
  static constexpr bool is_light = false, is_deferred = true;

  MANYCHAIN_INLINE CallbackTarget(const launch::Launch& launch, const launch::Job& job, int chain)
      : exchange_(*static_cast<const detail::CallbackExchange*>(launch.target)),
        dimension_(launch.layout.dimension),
        chains_(job.chains),
        live_(job.chains - chain < Real::width ? job.chains - chain : Real::width),
        first_point_(job.first_point + chain),
        only_propose_(launch.only_propose != 0) {}

  [[nodiscard]] MANYCHAIN_INLINE int dimension() const { return dimension_; }
  [[nodiscard]] MANYCHAIN_INLINE int variables() const { return dimension_; }

  MANYCHAIN_HD __attribute__((noinline)) Real log_density(const Real* x, int rung) const {
    const i64 first = first_point_ + static_cast<i64>(rung) * chains_;
    Jacobian<Real> jacobian;
    for (int j = 0; j < dimension_; ++j) {
      Jacobian<Real> own;
      const Real value = natural(j, x[j], own);
      jacobian.add(own.log_determinant, !own.on_bound);
      if (!only_propose_) continue;
      // The point is rejected anyway; the callback is spared a value on its bound.
      const Spread<Real> spread(any(own.on_bound) ? select(own.on_bound, natural(j, 0, own), value)
                                                  : value);
      for (int lane = 0; lane < live_; ++lane) {
        exchange_.points[(first + lane) * dimension_ + j] = spread.lane[lane];
      }
    }
    Spread<Real> result(Real(0));
    if (only_propose_) return result.gather();
    for (int lane = 0; lane < live_; ++lane) result.lane[lane] = exchange_.values[first + lane];
    const Real adjustment = exchange_.with_jacobian != 0 ? jacobian.log_determinant : Real(0);
    return select(jacobian.on_bound, -infinity, result.gather() + adjustment);
  }

  MANYCHAIN_HD __attribute__((noinline)) void emit(const Real* x, Real* variables) const {
    Jacobian<Real> unused;
    for (int j = 0; j < dimension_; ++j) variables[j] = natural(j, x[j], unused);
  }

 private:
  MANYCHAIN_HD Real natural(int j, Real x, Jacobian<Real>& jacobian) const {
    Real value;
    between(exchange_.bounds[2 * j], exchange_.bounds[2 * j + 1])
        .constrain(&x, 1, &value, jacobian);
    return value;
  }

  detail::CallbackExchange exchange_;
  int dimension_, chains_, live_;
  i64 first_point_;
  bool only_propose_;
};

using CallbackContents = GeneralContents<false>;

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
