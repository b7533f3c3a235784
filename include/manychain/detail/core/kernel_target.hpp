#pragma once

#include <manychain/detail/core/launch.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

// clang-format off
template <class A, class B>
concept Same = same<A, B>;

/// What a kernel samples. A functor, a model file and a callback are each adapted to this.
/// `capacity` and `variable_capacity` bound the two sizes, and usually equal them.
template <class T>
concept KernelTarget = requires(const T& target, typename T::Real* values) {
  T::capacity;
  T::variable_capacity;
  T::is_light;     // cheap enough for a GPU to unroll several steps
  T::is_deferred;  // evaluated outside the kernel, between two passes
  { target.dimension() } -> Same<int>;
  { target.variables() } -> Same<int>;
  // Of unconstrained coordinates, at a rung; -infinity rejects.
  { target.log_density(values, 0) } -> Same<typename T::Real>;
  target.emit(values, values);  // coordinates to variables
};
// clang-format on

/// The launch's layout, with the sizes that the compiler knows.
template <KernelTarget Target>
MANYCHAIN_INLINE launch::Layout layout_of(const Target& target, const launch::Launch& launch) {
  MANYCHAIN_EXPECT(target.dimension() == launch.layout.dimension &&
                   target.variables() == launch.layout.variables);
  launch::Layout layout = launch.layout;
  layout.dimension = target.dimension();
  layout.variables = target.variables();
  return layout;
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
