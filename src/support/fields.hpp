#pragma once

#include <manychain/results.hpp>
#include <type_traits>

// Checks of the lists that results keep of their fields, for the writers that follow them.
namespace manychain::detail {

struct AnyValue {
  template <class T>
  operator T() const;
};

/// The bases and members of an aggregate: the most values that can initialise it.
template <class T, class... Values>
constexpr int member_count() {
  if constexpr (requires { T{Values{}..., AnyValue{}}; }) {
    return member_count<T, Values..., AnyValue>();
  } else {
    return sizeof...(Values);
  }
}

template <class A, class B>
constexpr bool is_same_member(A first, B second) {
  if constexpr (std::is_same_v<A, B>) return first == second;
  return false;
}

template <class T>
constexpr int times_listed(auto member) {
  int count = 0;
  T::for_each_field(
      [&](const char*, auto other) { count += is_same_member(member, other) ? 1 : 0; });
  return count;
}

/// A record with a `name` or a `label` that is not one of its fields, but says whose they are.
template <class T>
constexpr bool has_key() {
  if constexpr (requires { &T::name; }) return times_listed<T>(&T::name) == 0;
  return requires { &T::label; };
}

template <class T, class Base>
inline constexpr bool extends = std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>;

template <class T>
constexpr bool lists_each_member_once() {
  int explained =
      (has_key<T>() ? 1 : 0) + (extends<T, RunInfo> ? 1 : 0) + (extends<T, Posterior> ? 1 : 0);
  if constexpr (requires { T::members_not_in_json; }) explained += T::members_not_in_json;
  T::for_each_field([&]<class Value, class Owner>(const char*, Value Owner::*member) {
    const bool is_own_data = std::is_same_v<Owner, T> && !std::is_function_v<Value>;
    if (is_own_data && times_listed<T>(member) == 1) ++explained;
  });
  return explained == member_count<T>();
}

/// `T::for_each_field`, for a list that is complete, as those of T's bases are.
template <class T>
void for_each_field(auto visit) {
  static_assert(lists_each_member_once<T>(), "list each member once in its for_each_field");
  T::for_each_field([&]<class Value, class Owner>(const char* name, Value Owner::*member) {
    static_assert(lists_each_member_once<Owner>(), "list each member once in its for_each_field");
    visit(name, member);
  });
}

}  // namespace manychain::detail
