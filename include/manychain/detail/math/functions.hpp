#pragma once

#include <manychain/detail/lanes/lanes.hpp>

// Each function takes any mix of Lanes and plain numbers. With plain numbers only, it returns
// double.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

template <class T>
struct Promotion {};
template <class T>
requires(!__is_class(T) && requires(T x) { x * 1.0; }) struct Promotion<T> {
  using Type = double;
};
template <class V, int... I>
struct Promotion<Lanes<V, I...>> {
  using Type = Lanes<V, I...>;
};
template <class Real, class Test, int... I>
struct Promotion<Condition<Real, Test, I...>> {
  using Type = Real;
};

template <class T>
concept Number = requires {
  typename Promotion<T>::Type;
};
template <class T>
concept Plain = same < typename Promotion<T>::Type,
double > ;

template <class... T>
struct Widest {
  using Type = double;
};
template <class T, class... Rest>
struct Widest<T, Rest...> {
  using Type = Either<Plain<T>, typename Widest<Rest...>::Type, typename Promotion<T>::Type>;
};
/// The Lanes among these types, or double.
template <class... T>
using Common = typename Widest<T...>::Type;

/// An int as a double, a Condition as 0 or 1.
template <Number T>
MANYCHAIN_INLINE Common<T> promote(T x) {
  return Common<T>(x);
}

template <class F, class... T>
MANYCHAIN_INLINE Common<T...> map(F f, T... x) {
  using R = Common<T...>;
  if constexpr (Plain<R>) {
    return f(static_cast<double>(x)...);
  } else {
    return R::map(f, R(x)...);
  }
}

template <native::Special F, class A, class B = double>
MANYCHAIN_INLINE Common<A, B> special(A x, B y = 0) {
  return map([](auto a, auto b) MANYCHAIN_LAMBDA { return native::special<F>(a, b); }, x, y);
}

}  // namespace core

using core::Number;

/// Both sides are evaluated.
template <Number C, Number A, Number B>
MANYCHAIN_INLINE core::Common<C, A, B> select(C condition, A a, B b) {
  using R = core::Common<C, A, B>;
  if constexpr (core::Plain<R>) {
    return condition ? static_cast<double>(a) : static_cast<double>(b);
  } else if constexpr (core::Plain<C>) {
    return condition ? R(a) : R(b);
  } else {
    return R::choose(condition, a, b);
  }
}

template <Number T>
MANYCHAIN_INLINE auto exp(T x) {
  return core::map([](auto a) MANYCHAIN_LAMBDA { return native::exp(a); }, x);
}
template <Number T>
MANYCHAIN_INLINE auto log(T x) {
  return core::map([](auto a) MANYCHAIN_LAMBDA { return native::log(a); }, x);
}
template <Number T>
MANYCHAIN_INLINE auto log1p(T x) {
  return core::map([](auto a) MANYCHAIN_LAMBDA { return native::log1p(a); }, x);
}
template <Number T>
MANYCHAIN_INLINE auto sqrt(T x) {
  return core::map([](auto a) MANYCHAIN_LAMBDA { return native::sqrt(a); }, x);
}
template <Number T>
MANYCHAIN_INLINE auto abs(T x) {
  return core::map([](auto a) MANYCHAIN_LAMBDA { return native::abs(a); }, x);
}
template <Number T>
MANYCHAIN_INLINE auto expm1(T x) {
  return core::special<native::Special::expm1>(x);
}
template <Number T>
MANYCHAIN_INLINE auto sin(T x) {
  return core::special<native::Special::sin>(x);
}
template <Number T>
MANYCHAIN_INLINE auto cos(T x) {
  return core::special<native::Special::cos>(x);
}
template <Number T>
MANYCHAIN_INLINE auto tanh(T x) {
  return core::special<native::Special::tanh>(x);
}
template <Number T>
MANYCHAIN_INLINE auto erf(T x) {
  return core::special<native::Special::erf>(x);
}
template <Number T>
MANYCHAIN_INLINE auto erfc(T x) {
  return core::special<native::Special::erfc>(x);
}
template <Number T>
MANYCHAIN_INLINE auto lgamma(T x) {
  return core::special<native::Special::lgamma>(x);
}
template <Number T>
MANYCHAIN_INLINE auto floor(T x) {
  return core::special<native::Special::floor>(x);
}
template <Number A, Number B>
MANYCHAIN_INLINE auto atan2(A y, B x) {
  return core::special<native::Special::atan2>(y, x);
}

template <Number T>
MANYCHAIN_INLINE auto square(T x) {
  return core::promote(x) * core::promote(x);
}

template <Number A, Number B>
MANYCHAIN_INLINE core::Common<A, B> pow(A x, B y) {
  if constexpr (core::Plain<B>) {
    const auto base = core::promote(x);
    const double exponent = y;
    if (exponent == 2) return base * base;
    if (exponent == 3) return base * base * base;
    if (exponent == 4) return square(base * base);
    if (exponent == 6) return square(base * base * base);
    if (exponent == -1) return 1 / base;
    if (exponent == -2) return 1 / (base * base);
    if (exponent == 0.5) return sqrt(base);
  }
  return core::special<native::Special::pow>(x, y);
}

/// A NaN on either side gives NaN, as in `max`, so that it is counted rather than lost.
template <Number A, Number B>
MANYCHAIN_INLINE auto min(A a, B b) {
  // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN
  return core::map([](auto x, auto y) MANYCHAIN_LAMBDA { return x != x ? x : (x < y ? x : y); }, a,
                   b);
}
template <Number A, Number B>
MANYCHAIN_INLINE auto max(A a, B b) {
  // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN
  return core::map([](auto x, auto y) MANYCHAIN_LAMBDA { return x != x ? x : (x > y ? x : y); }, a,
                   b);
}

template <Number T>
MANYCHAIN_INLINE auto logit(T p) {
  return log(p / (1.0 - p));
}
template <Number T>
MANYCHAIN_INLINE auto inv_logit(T x) {
  return 1.0 / (1.0 + exp(-core::promote(x)));
}

template <Number A, Number B>
MANYCHAIN_INLINE auto log_sum_exp(A a, B b) {
  return core::map(
      [](auto x, auto y) MANYCHAIN_LAMBDA {
        const auto gap = x == y ? decltype(x){} : -native::abs(x - y);  // equal infinities too
        return (x > y ? x : y) + native::log1p_exp_negative(gap);
      },
      a, b);
}
template <Number T>
MANYCHAIN_INLINE auto log1p_exp(T x) {
  return core::map(
      [](auto a) MANYCHAIN_LAMBDA {
        const decltype(a) zero{};
        return (a > zero ? a : zero) + native::log1p_exp_negative(-native::abs(a));
      },
      x);
}
/// The log-density of a mixture that gives `weight` to the first of two log-densities.
template <Number W, Number A, Number B>
MANYCHAIN_INLINE auto log_mix(W weight, A first, B second) {
  return log_sum_exp(log(weight) + first, log1p(-core::promote(weight)) + second);
}

}  // namespace MANYCHAIN_ISA
}  // namespace manychain
