#pragma once

#include <manychain/detail/math/number.hpp>

// A form is a composition of primitives that is seldom needed: a struct whose `value` takes and
// returns one number type. It is called and not inlined, so that it burdens neither a data loop nor
// the compiler.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

template <class Form, class Real>
struct CallOf {
  template <class... Reals>
  static MANYCHAIN_HD __attribute__((noinline)) Real with(Reals... x) {
    return Form::value(x...);
  }
};

/// The compiler removes an unused call, and the loop around it, only if it returns no struct.
template <class Form, class... V>
MANYCHAIN_HD __attribute__((noinline, cold, const)) auto call_on_natives(V... x) {
  return Form::value(Lanes<V, 0>::of(x)...).part[0];
}

template <class Form>
struct CallOf<Form, double> {
  template <class... Doubles>
  static MANYCHAIN_INLINE double with(Doubles... x) {
    return call_on_natives<Form>(x...);
  }
};

template <class Form, class V, int... I>
struct CallOf<Form, Lanes<V, I...>> {
  template <class... Reals>
  static MANYCHAIN_INLINE Lanes<V, I...> with(Reals... x) {
    const auto part = [&](int i) MANYCHAIN_LAMBDA { return call_on_natives<Form>(x.part[i]...); };
    return Lanes<V, I...>::of(part(I)...);
  }
};

template <class Form, class... T>
MANYCHAIN_INLINE Common<T...> apart(T... x) {
  using Real = Common<T...>;
  return CallOf<Form, Real>::with(Real(x)...);
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
