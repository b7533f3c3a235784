#pragma once

#include <manychain/detail/lanes/elementary.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {

/// The result of comparing two `Real`s, lane by lane. It is not a bool, since lanes may differ:
/// choose with `select`.
template <class Real, class Test, int... I>
struct Condition {
  using ConditionOf = Real;

  Test part[sizeof...(I)];

  Condition() = default;
  MANYCHAIN_INLINE Condition(bool all) : part{(void(I), every_lane(all))...} {}
  template <class... Parts>
  MANYCHAIN_INLINE Condition(int, Parts... parts) requires(sizeof...(Parts) == sizeof...(I))
      : part{static_cast<Test>(parts)...} {}

  friend MANYCHAIN_INLINE Condition operator&&(Condition a, Condition b) {
    return {0, (a.part[I] & b.part[I])...};
  }
  friend MANYCHAIN_INLINE Condition operator||(Condition a, Condition b) {
    return {0, (a.part[I] | b.part[I])...};
  }
  friend MANYCHAIN_INLINE Condition operator!(Condition a) { return {0, (!a.part[I])...}; }
  friend MANYCHAIN_INLINE bool any(Condition a) {
    return native::any(static_cast<Test>((a.part[I] | ...)));
  }

 private:
  static MANYCHAIN_INLINE Test every_lane(bool all) {
    if constexpr (core::same<Test, bool>) {
      return all;
    } else {
      return Test{} - (all ? 1 : 0);
    }
  }
};

MANYCHAIN_INLINE bool any(bool condition) { return condition; }

/// One number for each of several chains, held in one or more natives `V`. Several vectors in
/// flight hide the latency of each. Plain numbers convert to it, never back.
template <class V, int... I>
struct Lanes {
  static_assert(!__is_class(V), "a class would decay in Lanes; see math/number.hpp");

  using Native = V;
  using Element = native::Element<V>;
  static constexpr int parts = sizeof...(I);
  static constexpr int width = parts * sizeof(V) / sizeof(Element);
  using Test = Condition<Lanes, decltype(V{} < -V{}), I...>;
#ifdef MANYCHAIN_MODEL_BRANCHES
  using Mask = core::Either<width == 1, bool, Test>;
#else
  using Mask = Test;
#endif

  V part[parts]{};

  Lanes() = default;
  MANYCHAIN_INLINE Lanes(double x) : part{(void(I), native::splat<V>(x))...} {}
  MANYCHAIN_INLINE Lanes(Test test) : part{(test.part[I] ? native::splat<V>(1) : V{})...} {}

  template <class... Parts>
  static MANYCHAIN_INLINE Lanes of(Parts... values) {
    Lanes result;
    ((result.part[I] = values), ...);
    return result;
  }

  template <class Op>
  static MANYCHAIN_INLINE Lanes apply(Op, Lanes a) {
    return of(Op::value(a.part[I])...);
  }
  template <class Op>
  static MANYCHAIN_INLINE Lanes apply(Op, Lanes a, Lanes b) {
    return of(Op::value(a.part[I], b.part[I])...);
  }
  template <class Op>
  static MANYCHAIN_INLINE Lanes apply(Op, Lanes a, Lanes b, Lanes c) {
    return of(Op::value(a.part[I], b.part[I], c.part[I])...);
  }
  template <class Op>
  static MANYCHAIN_INLINE Lanes apply(Op, Test test, Lanes a, Lanes b) {
    return of(Op::value(test.part[I], a.part[I], b.part[I])...);
  }

  friend MANYCHAIN_INLINE Lanes operator+(Lanes a) { return a; }
  friend MANYCHAIN_INLINE Lanes operator-(Lanes a) { return of(-a.part[I]...); }
  friend MANYCHAIN_INLINE Lanes operator+(Lanes a, Lanes b) { return of(a.part[I] + b.part[I]...); }
  friend MANYCHAIN_INLINE Lanes operator-(Lanes a, Lanes b) { return of(a.part[I] - b.part[I]...); }
  friend MANYCHAIN_INLINE Lanes operator*(Lanes a, Lanes b) { return of(a.part[I] * b.part[I]...); }
  friend MANYCHAIN_INLINE Lanes operator/(Lanes a, Lanes b) { return of(a.part[I] / b.part[I]...); }
  MANYCHAIN_INLINE Lanes& operator+=(Lanes b) { return *this = *this + b; }
  MANYCHAIN_INLINE Lanes& operator-=(Lanes b) { return *this = *this - b; }
  MANYCHAIN_INLINE Lanes& operator*=(Lanes b) { return *this = *this * b; }
  MANYCHAIN_INLINE Lanes& operator/=(Lanes b) { return *this = *this / b; }

  friend MANYCHAIN_INLINE Mask operator<(Lanes a, Lanes b) {
    return mask(a.part[I] < b.part[I]...);
  }
  friend MANYCHAIN_INLINE Mask operator<=(Lanes a, Lanes b) {
    return mask(a.part[I] <= b.part[I]...);
  }
  friend MANYCHAIN_INLINE Mask operator>(Lanes a, Lanes b) { return b < a; }
  friend MANYCHAIN_INLINE Mask operator>=(Lanes a, Lanes b) { return b <= a; }
  friend MANYCHAIN_INLINE Mask operator==(Lanes a, Lanes b) {
    return mask(a.part[I] == b.part[I]...);
  }
  friend MANYCHAIN_INLINE Mask operator!=(Lanes a, Lanes b) {
    return mask(a.part[I] != b.part[I]...);
  }

 private:
  template <class... Tests>
  static MANYCHAIN_INLINE Mask mask(Tests... tests) {
    if constexpr (core::same<Mask, bool>) {
      return (tests && ...);
    } else {
      return {0, tests...};
    }
  }
};

/// One chain: a GPU thread, or a model that branches.
template <class T>
using Scalar = Lanes<T, 0>;

#ifndef __CUDA_ARCH__
/// As many chains as a vector has 32-bit lanes, so that their random words fill one vector.
template <class T>
using Packet =
    core::Either<core::same<T, double>, Lanes<native::Doubles, 0, 1>, Lanes<native::Floats, 0>>;
#endif

}  // namespace MANYCHAIN_ISA
}  // namespace manychain
