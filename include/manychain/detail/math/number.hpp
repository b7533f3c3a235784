#pragma once

#include <manychain/detail/lanes/lanes.hpp>

// What a number is. A plain one is built in, and stands for data. A number type, such as Lanes,
// stands for what depends on parameters. It is made from a double, never converts back, and has
//
//     template <class Op> static Real apply(Op, Real...);
//     static Real apply(op::Select, Mask, Real, Real);
//
// through which every function of primitives.hpp reaches it. Its Mask names it as `ConditionOf`,
// and has `bool any(Mask)`. That only spares work, so a type that cannot know may always say true.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

namespace op {
struct Negate;
}  // namespace op

template <class T>
concept BuiltIn = !__is_class(T) && requires(T x) {
  x * 1.0;
};
template <class T>
concept AppliesPrimitives = requires(T x, const op::Negate& negate) {
  T::apply(negate, x);
};
template <class T>
concept ComparesNumbers = AppliesPrimitives<typename T::ConditionOf>;

template <class T>
struct Promotion {};
template <BuiltIn T>
struct Promotion<T> {
  using Type = double;
};
template <AppliesPrimitives T>
struct Promotion<T> {
  using Type = T;
};
template <ComparesNumbers T>
struct Promotion<T> {
  using Type = typename T::ConditionOf;
};

template <class T>
concept Number = requires {
  typename Promotion<T>::Type;
};
template <class T>
concept Plain = IsDouble<typename Promotion<T>::Type>;

template <class... T>
struct Widest {
  using Type = double;
};
template <class T, class... Rest>
struct Widest<T, Rest...> {
  using Type = Either<Plain<T>, typename Widest<Rest...>::Type, typename Promotion<T>::Type>;
};
/// The number type among these types, or double.
template <class... T>
using Common = typename Widest<T...>::Type;

template <class T>
inline constexpr bool is_single = false;
template <class V, int... I>
inline constexpr bool is_single<Lanes<V, I...>> = native::OfFloats<V>;

/// An int as a double, a condition as 0 or 1.
template <Number T>
MANYCHAIN_INLINE Common<T> promote(T x) {
  return Common<T>(x);
}

}  // namespace core

using core::Number;

}  // namespace MANYCHAIN_ISA
}  // namespace manychain
