#pragma once

#include <manychain/detail/math/functions.hpp>

// What the densities are assembled from.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

inline constexpr double half_log_2pi = 0.9189385332046728;
inline constexpr double log_pi = 1.1447298858494002;

/// Lifts the part of a density that is free of parameters. A model's kernel drops it when the
/// describe pass has shown that it only ever gets added to the log-density.
template <class Real>
struct ParameterFree {
  static MANYCHAIN_INLINE Real lift([[maybe_unused]] double term) {
#ifdef MANYCHAIN_MODEL_DROPS_CONSTANTS
    return -0.0;
#else
    return term;
#endif
  }
};

/// The sum of the terms that are (or are not) plain numbers. Adding -0.0 compiles to nothing.
template <class Sum, class... Terms>
MANYCHAIN_INLINE Sum sum_of_kind(Terms... terms) {
  [[maybe_unused]] const auto of_kind = [](auto term) MANYCHAIN_LAMBDA -> Sum {
    if constexpr (Plain<decltype(term)> == Plain<Sum>) {
      return term;
    } else {
      return -0.0;
    }
  };
  return (of_kind(terms) + ...);
}

/// The sum of the terms, or -infinity where an argument is `outside` its domain. Terms that a
/// data loop leaves unchanged come last, so that their sum leaves the loop too.
template <class Outside, class... Terms>
MANYCHAIN_INLINE auto density(Outside outside, Terms... terms) {
  using R = Common<Outside, Terms...>;
  if constexpr (Plain<R>) {
    return outside ? -infinity : (terms + ...);
  } else {
    const double constant = sum_of_kind<double>(terms...);
    return select(outside, -infinity, sum_of_kind<R>(terms...)) +
           ParameterFree<R>::lift(constant == constant ? constant : -infinity);
  }
}

/// Not positive and finite. NaN is not outside: it stays NaN, and is counted.
template <class T>
MANYCHAIN_INLINE auto bad_scale(T x) {
  return x <= 0.0 || x == infinity;
}
template <class T>
MANYCHAIN_INLINE auto bad_probability(T p) {
  return p < 0.0 || p > 1.0;
}
MANYCHAIN_INLINE bool bad_count(double n) {
  return !(n >= 0 && (n >= 0x1p52 || (n + 0x1p52) - 0x1p52 == n));
}

/// x y, taking 0 times anything as 0.
template <class A, class B>
MANYCHAIN_INLINE auto times(A x, B y) {
  if constexpr (Plain<A>) {
    return select(x == 0.0, 0.0, x * y);  // one test serves every lane
  } else {
    return apply<op::Times>(x, y);
  }
}

MANYCHAIN_INLINE double log_choose(double n, double k) {
  return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
