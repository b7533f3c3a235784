#pragma once

#include <manychain/detail/math/functions.hpp>
#include <manychain/detail/model/arrays.hpp>
#include <manychain/detail/model/describer.hpp>

// Checks on integers that need both types and values. The describe pass compiles a text in which
// calls of them have been put; see src/model/rewrite.hpp. A kernel has none of this.
namespace manychain::model {

struct Mistake {
  int line;
  Objection objection;
};

static thread_local Describer* current_host;
/// Made by the initializer of a file's constant, while there is no host to tell.
static Mistake early_mistake;

[[gnu::cold, gnu::noinline]] static void report(int line, const char* what, double first = 0,
                                                double second = 0) {
  if (current_host != nullptr) current_host->mistake(line, {what, first, second});
  if (early_mistake.objection.text == nullptr) early_mistake = {line, {what, first, second}};
}

namespace check {

inline constexpr const char* divided_by_zero =
    "an integer is divided by zero; check the divisor and the data";

template <class T>
concept Integer = requires(T x) {
  x % 2;
};
template <class T>
concept Floating = core::BuiltIn<T> && !Integer<T>;

constexpr bool is_whole(double x) {
  return x > -0x1p63 && x < 0x1p63 && x == static_cast<double>(static_cast<long>(x));
}

/// A division that left a remainder, or none if `line` is 0.
struct Cut {
  int line;
  long dividend, divisor;
};

/// A compiler shows this name if the division is in a `constexpr` constant.
[[gnu::cold]] inline void integer_division_drops_a_remainder(const Cut& cut) {
  report(cut.line,
         "{} / {} is a division of integers, which drops the remainder, and its result is used as "
         "a fraction; write `1.0 * a / b`, or `int(a / b)` if rounding is meant",
         static_cast<double>(cut.dividend), static_cast<double>(cut.divisor));
}

/// An integer that came from a division. It is a mistake only to make a fraction of it.
template <class T>
struct Quotient {
  T value;
  Cut cut;
  int line;

  constexpr operator T() const { return value; }
  template <Floating F>
  constexpr operator F() const {
    if (cut.line != 0) integer_division_drops_a_remainder(cut);
    return static_cast<F>(value);
  }
  operator Index() const { return {static_cast<int>(value), line}; }
  operator ParameterShape() const { return static_cast<int>(value); }
};

template <class T>
inline constexpr bool is_quotient = false;
template <class T>
inline constexpr bool is_quotient<Quotient<T>> = true;
template <class T>
concept Operand = Number<T> || !__is_class(T);
template <class A, class B>
concept HasQuotient = (is_quotient<A> && Operand<B>) || (is_quotient<B> && Operand<A>);

/// An operand as the built-in operator would see it beside one of type `Other`.
template <class Other, class T>
constexpr auto beside(const T& x) {
  if constexpr (!is_quotient<T>) {
    return x;
  } else if constexpr (Integer<Other> || !Number<Other>) {
    return x.value;
  } else {
    return x.operator double();
  }
}

/// The result of an operation, which inherits what its operands lost if it is an integer too.
template <class R, class A, class B>
constexpr auto carried(R result, const A& a, const B& b) {
  if constexpr (Integer<R>) {
    Quotient<R> quotient{result, {}, 0};
    if constexpr (is_quotient<B>) quotient = {result, b.cut, b.line};
    if constexpr (is_quotient<A>) {
      if (quotient.cut.line == 0) quotient = {result, a.cut, a.line};
    }
    return quotient;
  } else {
    return result;
  }
}

#define MANYCHAIN_ARITHMETIC(op, update)                     \
  template <class A, class B>                                \
  requires HasQuotient<A, B>                                 \
  constexpr auto operator op(const A& a, const B& b) {       \
    return carried(beside<B>(a) op beside<A>(b), a, b);      \
  }                                                          \
  template <core::BuiltIn A, class T>                        \
  constexpr A& operator update(A& a, const Quotient<T>& b) { \
    return a update beside<A>(b);                            \
  }
MANYCHAIN_ARITHMETIC(+, +=)
MANYCHAIN_ARITHMETIC(-, -=)
MANYCHAIN_ARITHMETIC(*, *=)
MANYCHAIN_ARITHMETIC(/, /=)
#undef MANYCHAIN_ARITHMETIC

/// A double that holds a whole number, such as a row's number, compares as an integer would.
template <class T, class Other>
constexpr auto compared(const T& x, const Other& other) {
  if constexpr (is_quotient<T> && Floating<Other>) {
    return is_whole(other) ? static_cast<double>(x.value) : beside<Other>(x);
  } else {
    return beside<Other>(x);
  }
}

#define MANYCHAIN_COMPARISON(op) \
  template <class A, class B>    \
  requires HasQuotient<A, B>     \
  constexpr auto operator op(const A& a, const B& b) { return compared(a, b) op compared(b, a); }
MANYCHAIN_COMPARISON(<)
MANYCHAIN_COMPARISON(<=)
MANYCHAIN_COMPARISON(>)
MANYCHAIN_COMPARISON(>=)
MANYCHAIN_COMPARISON(==)
MANYCHAIN_COMPARISON(!=)
#undef MANYCHAIN_COMPARISON

template <class T>
constexpr Quotient<T> operator-(const Quotient<T>& x) {
  return {-x.value, x.cut, x.line};
}

// These return double even for integers, which makes no fraction of them.
template <class T>
double abs(Quotient<T> x) {
  return manychain::abs(x.value);
}
template <Number A, Number B>
double min(A a, B b) requires Integer<A> && Integer<B> {
  return manychain::min(beside<B>(a), beside<A>(b));
}
template <Number A, Number B>
double max(A a, B b) requires Integer<A> && Integer<B> {
  return manychain::max(beside<B>(a), beside<A>(b));
}

/// `a / b` is compiled as `a / Slash{line} / b`, which groups in the same way.
struct Slash {
  int line;
};

template <class A>
struct Dividend {
  A value;
  int line;

  template <class B>
  constexpr auto operator/(const B& divisor) const {
    const auto a = beside<B>(value);
    const auto b = beside<A>(divisor);
    if constexpr (Integer<B>) {
      if (b == 0) report(line, divided_by_zero);
      auto quotient = carried(a / b, value, divisor);
      quotient.line = line;
      if (a % b != 0) quotient.cut = {line, static_cast<long>(a), static_cast<long>(b)};
      return quotient;
    } else {
      return a / b;
    }
  }
};

template <class A>
constexpr decltype(auto) operator/(const A& a, const Slash& slash) {
  if constexpr (Integer<A>) {
    return Dividend<A>{a, slash.line};
  } else {
    return a;
  }
}

/// A value, or an array of them, that is about to become an integer without a cast.
template <class T>
constexpr T whole(int line, T&& x) {
  if constexpr (requires { requires Floating<decltype(+x)>; }) {
    if (!is_whole(x)) {
      report(line,
             "the value {} is cut to an integer here; declare what receives it as double (`auto s "
             "= 0` is an int), or write `int(x)` if cutting is meant",
             x);
    }
  } else if constexpr (requires { x[0]; }) {
    for (const double value : x) whole(line, value);
  }
  return x;
}

/// What a template returns as its T.
template <class T, class V>
constexpr auto result(int line, const V& x) {
  if constexpr (!core::BuiltIn<T> || !Integer<T>) {
    return static_cast<T>(x);
  } else if constexpr (is_quotient<V>) {
    return Quotient<T>{static_cast<T>(x.value), x.cut, x.line};
  } else {
    return static_cast<T>(whole(line, x));
  }
}

/// The right side of `n /= divisor`, where n is an integer.
template <class T>
T divides(int line, double n, T divisor) {
  if (const double by = divisor; by != 0 && !is_whole(n / by)) {
    report(line,
           "the integer {} is divided by {} and cut; declare it as double (`auto s = 0` is an "
           "int), or write `s = int(s / n)` if cutting is meant",
           n, by);
  }
  return divisor;
}

}  // namespace check
}  // namespace manychain::model

template <class T>
struct manychain::core::Promotion<manychain::model::check::Quotient<T>> {
  using Type = double;
};
