#pragma once

#include <manychain/detail/math/digamma.hpp>
#include <manychain/detail/math/operators.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {

/// A comparison of duals. It is not a bool even for one chain, so that what `select` chooses by it
/// is never taken for data.
template <class Real, class T>
struct DualCondition {
  using ConditionOf = Real;
  using Inner = decltype(T{} < 0.0);

  Inner holds;

  MANYCHAIN_INLINE DualCondition(bool all) : holds(all) {}
  MANYCHAIN_INLINE DualCondition(int, Inner inner) : holds(inner) {}

  friend MANYCHAIN_INLINE DualCondition operator&&(DualCondition a, DualCondition b) {
    return {0, a.holds && b.holds};
  }
  friend MANYCHAIN_INLINE DualCondition operator||(DualCondition a, DualCondition b) {
    return {0, a.holds || b.holds};
  }
  friend MANYCHAIN_INLINE DualCondition operator!(DualCondition a) { return {0, !a.holds}; }
  friend MANYCHAIN_INLINE bool any(DualCondition a) { return any(a.holds); }
};

/// A double or Lanes with its derivatives in N directions: forward-mode differentiation.
template <class T, int N = 1>
struct Dual : NumberOperators<Dual<T, N>, DualCondition<Dual<T, N>, T>> {
  using Mask = DualCondition<Dual, T>;

  T value{};
  T tangent[N]{};

  Dual() = default;
  MANYCHAIN_INLINE Dual(double x) : value(x) {}
  MANYCHAIN_INLINE Dual(Mask test) : value(select(test.holds, 1.0, 0.0)) {}

  /// The variable of one direction, or a constant if `direction` is not among the N.
  static MANYCHAIN_INLINE Dual variable(T x, int direction) {
    return made(x, [&](int j) MANYCHAIN_LAMBDA { return j == direction ? 1.0 : 0.0; });
  }

  template <class Op, class... Duals>
  static MANYCHAIN_INLINE Dual apply(Op, Duals... x) {
    const T result = core::apply<Op>(x.value...);
    if constexpr (core::op::Linear<Op>) {
      return made(result, [&](int j) MANYCHAIN_LAMBDA { return core::apply<Op>(x.tangent[j]...); });
    } else {
      const auto partials = Op::partials(result, x.value...);
      return made(result, [&](int j) MANYCHAIN_LAMBDA {
        T sum = -0.0;
        int i = 0;
        ((sum += chain(partials.by[i++], x.tangent[j])), ...);
        return sum;
      });
    }
  }
  static MANYCHAIN_INLINE Dual apply(core::op::Select, Mask test, Dual a, Dual b) {
    return made(select(test.holds, a.value, b.value), [&](int j) MANYCHAIN_LAMBDA {
      return select(test.holds, a.tangent[j], b.tangent[j]);
    });
  }
  template <class Comparison>
  static MANYCHAIN_INLINE Mask compare(Comparison, Dual a, Dual b) {
    return {0, Comparison::holds(a.value, b.value)};
  }

 private:
  template <class TangentOf>
  static MANYCHAIN_INLINE Dual made(T x, TangentOf tangent_of) {
    Dual result;
    result.value = x;
    core::each<N>(N, [&](int j) MANYCHAIN_LAMBDA { result.tangent[j] = tangent_of(j); });
    return result;
  }

  /// What does not move, or does not matter, adds nothing even where the other factor is infinite
  /// or NaN. For a constant the whole term compiles to nothing.
  static MANYCHAIN_INLINE T chain(T partial, T change) {
    return select(change == 0.0 || partial == 0.0, -0.0, partial * change);
  }
};

namespace core {
template <class T, int N>
inline constexpr bool is_single<Dual<T, N>> = is_single<T>;
}  // namespace core

}  // namespace MANYCHAIN_ISA
}  // namespace manychain
