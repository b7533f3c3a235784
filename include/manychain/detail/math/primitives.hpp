#pragma once

#include <manychain/detail/math/number.hpp>

// The functions that all others are composed of. Each has
// - `value(x...)`, for a built-in number or a vector of them;
// - `partials(result, x...)`, for any number, in terms of other primitives. At a kink they are the
//   means of the two sides. One may be infinite, so a product of it and 0 must be taken as 0.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {
namespace op {

template <class T, int Arguments>
struct Partials {
  T by[Arguments];
};

template <class Op, class... Arguments>
concept HasPartials = requires(Arguments... x) {
  Op::partials(0.0, x...);
};
template <class Op>
concept Differentiable = HasPartials<Op, double> || HasPartials<Op, double, double> ||
    HasPartials<Op, double, double, double>;

/// Its partials are constants.
template <class Op>
concept Linear = Op::is_linear;

template <Differentiable... Op>
struct List : Op... {};

struct Table;
template <class Op>
concept Primitive = __is_base_of(Op, Table);

/// Its partials are by the two sides.
struct Select {
  template <class Test, class V>
  static MANYCHAIN_INLINE V value(Test test, V x, V y) {
    return test ? x : y;
  }
  template <class T, class Test>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T, Test test, T, T) {
    return {T(test), T(!test)};
  }
};

}  // namespace op

/// The one way from a function to a number type.
template <op::Primitive Op, class... T>
MANYCHAIN_INLINE Common<T...> apply(T... x) {
  using R = Common<T...>;
  if constexpr (Plain<R>) {
    return Op::value(static_cast<double>(x)...);
  } else {
    return R::apply(Op{}, R(x)...);
  }
}

/// In digamma.hpp, which only a number type that uses partials needs to include.
template <class T>
MANYCHAIN_INLINE T digamma(T x);

}  // namespace core

/// Both sides are evaluated.
template <Number C, Number A, Number B>
MANYCHAIN_INLINE core::Common<C, A, B> select(C condition, A a, B b) {
  using R = core::Common<C, A, B>;
  if constexpr (core::Plain<R>) {
    return condition ? static_cast<double>(a) : static_cast<double>(b);
  } else if constexpr (core::Plain<C>) {
    return condition ? R(a) : R(b);
  } else {
    return R::apply(core::op::Select{}, condition, R(a), R(b));
  }
}

namespace core::op {

struct Negate {
  static constexpr bool is_linear = true;
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return -x;
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T) {
    return {-1.0};
  }
};

struct Add {
  static constexpr bool is_linear = true;
  template <class V>
  static MANYCHAIN_INLINE V value(V x, V y) {
    return x + y;
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T, T, T) {
    return {1.0, 1.0};
  }
};

struct Subtract {
  static constexpr bool is_linear = true;
  template <class V>
  static MANYCHAIN_INLINE V value(V x, V y) {
    return x - y;
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T, T, T) {
    return {1.0, -1.0};
  }
};

struct Multiply {
  template <class V>
  static MANYCHAIN_INLINE V value(V x, V y) {
    return x * y;
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T, T x, T y) {
    return {y, x};
  }
};

/// x y, taking 0 times anything as 0. Written with `select`, it would lose its slope at x = 0.
struct Times {
  template <class V>
  static MANYCHAIN_INLINE V value(V x, V y) {
    return x == V{} ? V{} : x * y;
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T, T x, T y) {
    return {y, x};
  }
};

struct Divide {
  template <class V>
  static MANYCHAIN_INLINE V value(V x, V y) {
    return x / y;
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T result, T, T y) {
    const T inverse = 1.0 / y;
    return {inverse, -result * inverse};
  }
};

struct Abs {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::abs(x);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {T(x > 0.0) - T(x < 0.0)};
  }
};

/// |x|, for a smooth function that is split by `x > 0`. At 0 it has the slope of the side taken.
struct Fold {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::abs(x);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {select(x > 0.0, 1.0, -1.0)};
  }
};

struct Min {
  template <class V>
  static MANYCHAIN_INLINE V value(V x, V y) {
    // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN
    return x != x ? x : (x < y ? x : y);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T, T x, T y) {
    const T share = select(x == y, 0.5, x < y);
    return {share, 1.0 - share};
  }
};

struct Max {
  template <class V>
  static MANYCHAIN_INLINE V value(V x, V y) {
    // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN
    return x != x ? x : (x > y ? x : y);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T, T x, T y) {
    const T share = select(x == y, 0.5, x > y);
    return {share, 1.0 - share};
  }
};

struct Floor {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::special<native::Special::floor>(x, V{});
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T) {
    return {0.0};
  }
};

struct Sqrt {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::sqrt(x);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T result, T) {
    return {0.5 / result};
  }
};

struct Exp {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::exp(x);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T result, T) {
    return {result};
  }
};

struct Expm1 {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::special<native::Special::expm1>(x, V{});
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {apply<Exp>(x)};
  }
};

struct Log {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::log(x);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {1.0 / x};
  }
};

struct Log1p {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::log1p(x);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {1.0 / (1.0 + x)};
  }
};

/// log(1 + x^2), which is finite wherever x is.
struct Log1pSquare {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::log1p_square(x);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {2.0 / (x + 1.0 / x)};
  }
};

struct Pow {
  template <class V>
  static MANYCHAIN_INLINE V value(V x, V y) {
    return native::special<native::Special::pow>(x, y);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T result, T x, T y) {
    return {apply<Times>(y, apply<Pow>(x, y - 1.0)), apply<Times>(result, apply<Log>(x))};
  }
};

/// The slope of the quotient would underflow long before its value does.
struct InvLogit {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    const V one = native::splat<V>(1);
    return one / (one + native::exp(-x));
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T result, T x) {
    return {result * apply<InvLogit>(-x)};
  }
};

struct Log1pExp {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return (x > V{} ? x : V{}) + native::log1p_exp_negative(-native::abs(x));
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {apply<InvLogit>(x)};
  }
};

struct LogSumExp {
  template <class V>
  static MANYCHAIN_INLINE V value(V x, V y) {
    const V gap = x == y ? V{} : -native::abs(x - y);  // equal infinities too
    return (x > y ? x : y) + native::log1p_exp_negative(gap);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T, T x, T y) {
    const T lead = select(x == y, 0.0, x - y);
    return {apply<InvLogit>(lead), apply<InvLogit>(-lead)};
  }
};

/// log(w exp(x) + (1 - w) exp(y)). Composed of logarithms, it would lose its slope by w at 0 and 1.
struct LogMix {
  template <class V>
  static MANYCHAIN_INLINE V value(V w, V x, V y) {
    return LogSumExp::value(native::log(w) + x, native::log1p(-w) + y);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 3> partials(T, T w, T x, T y) {
    const T lead = select(x == y, 0.0, x - y), rest = 1.0 - w;
    // Each density over the mixture's.
    const T first = 1.0 / (w + apply<Times>(rest, apply<Exp>(-lead)));
    const T second = 1.0 / (rest + apply<Times>(w, apply<Exp>(lead)));
    return {first - second, apply<Times>(w, first), apply<Times>(rest, second)};
  }
};

struct Cos;

struct Sin {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::special<native::Special::sin>(x, V{});
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {apply<Cos>(x)};
  }
};

struct Cos {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::special<native::Special::cos>(x, V{});
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {-apply<Sin>(x)};
  }
};

struct Tanh {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::special<native::Special::tanh>(x, V{});
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {4.0 * apply<InvLogit>(2.0 * x) * apply<InvLogit>(-2.0 * x)};
  }
};

struct Atan2 {
  template <class V>
  static MANYCHAIN_INLINE V value(V y, V x) {
    return native::special<native::Special::atan2>(y, x);
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 2> partials(T, T y, T x) {
    const T inverse = 1.0 / (x * x + y * y);
    return {x * inverse, -y * inverse};
  }
};

inline constexpr double two_over_root_pi = 1.1283791670955126;

struct Erf {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::special<native::Special::erf>(x, V{});
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {two_over_root_pi * apply<Exp>(-x * x)};
  }
};

struct Erfc {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::special<native::Special::erfc>(x, V{});
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {-two_over_root_pi * apply<Exp>(-x * x)};
  }
};

struct Lgamma {
  template <class V>
  static MANYCHAIN_INLINE V value(V x) {
    return native::special<native::Special::lgamma>(x, V{});
  }
  template <class T>
  static MANYCHAIN_INLINE Partials<T, 1> partials(T, T x) {
    return {digamma(x)};
  }
};

/// `apply` takes only these, and the tests check the partials of each.
struct Table : List<Select, Negate, Add, Subtract, Multiply, Times, Divide, Abs, Fold, Min, Max,
                    Floor, Sqrt, Exp, Expm1, Log, Log1p, Log1pSquare, Pow, InvLogit, Log1pExp,
                    LogSumExp, LogMix, Sin, Cos, Tanh, Atan2, Erf, Erfc, Lgamma> {};

}  // namespace core::op
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
