#pragma once

/// Stands for the name in a call of a function that both the model file and our headers define.
/// Where the two may differ in meaning, ours must not step in just because the other takes doubles.
#define MANYCHAIN_OWN(name, may_differ)                                         \
  ([](auto&&... x) MANYCHAIN_LAMBDA -> decltype(auto) {                         \
    if constexpr (requires { (name)(x...); }) {                                 \
      return (name)(x...);                                                      \
    } else {                                                                    \
      static_assert(                                                            \
          !(may_differ) || !requires { (name)(model_detail::as_plain(x)...); }, \
          "your own " #name                                                     \
          " takes a double where this call gives a real; declare "              \
          "its arguments and its result as real");                              \
      return name(x...);                                                        \
    }                                                                           \
  })

namespace manychain::model_detail {
template <class T>
MANYCHAIN_HD core::Either<Number<T>, double, const T&> as_plain(const T&);
}  // namespace manychain::model_detail

namespace manychain::model::user {

/// A model file's own `prepare` and `propose` are not templates, so they win over these.
struct Absent {};

template <class = void>
MANYCHAIN_INLINE Absent prepare(Data&) {
  return {};
}
template <class = void>
MANYCHAIN_INLINE Absent propose(Proposal&) {
  return {};
}

}  // namespace manychain::model::user
