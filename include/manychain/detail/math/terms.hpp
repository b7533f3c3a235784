#pragma once

#include <manychain/detail/math/functions.hpp>

// What the densities are assembled from.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

inline constexpr double half_log_2pi = 0.9189385332046728;
inline constexpr double log_2 = 0.6931471805599453;
inline constexpr double log_pi = 1.1447298858494002;

#ifdef MANYCHAIN_MODEL_DROPS_CONSTANTS
inline constexpr bool drops_constants = true;
#else
inline constexpr bool drops_constants = false;
#endif

/// Lifts the part of a density that is free of parameters. A model's kernel drops it when the
/// describe pass has shown that it only ever gets added to the log-density.
template <class Real>
struct ParameterFree {
  static MANYCHAIN_INLINE Real lift(double term) { return drops_constants ? -0.0 : term; }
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

/// `select(condition, rare(), usual)`, which calls `rare` only if some lane needs it.
template <class Condition, class Rare, class Usual>
MANYCHAIN_INLINE auto select_rarely(Condition condition, Rare rare, Usual usual) {
  Common<Condition, decltype(rare()), Usual> result = usual;
  if (any(condition)) [[unlikely]] {
    result = select(condition, rare(), usual);
  }
  return result;
}

/// A `density` that is `rare()` wherever `condition` holds. Parameter-free terms are told apart
/// only if the condition is on data, since otherwise they are not the same at every point.
template <class Condition, class Rare, class Outside, class... Terms>
MANYCHAIN_INLINE auto density_unless(Condition condition, Rare rare, Outside outside,
                                     Terms... terms) {
  if constexpr (Plain<Condition>) {
    if (condition) [[unlikely]] {
      return density(outside, rare());
    }
    return density(outside, terms...);
  } else {
    const auto usual = (terms + ...);
    const auto unusual = [&]() MANYCHAIN_LAMBDA {
      return select(outside, -infinity, select_rarely(condition, rare, usual));
    };
    return select_rarely(condition || outside, unusual, usual);
  }
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
