// Compiled and never run: the build fails if a dual or a partial cannot be used in device code.
#include <manychain/detail/math/constraints.hpp>
#include <manychain/detail/math/densities.hpp>
#include <manychain/detail/math/dual.hpp>

namespace core_test {

using namespace manychain;

template <class Op, class Real>
__device__ Real applied(Real x, Real y) {
  if constexpr (core::same<Op, core::op::Select>) {
    return select(x < y, x, y);
  } else if constexpr (requires { Op::value(1.0); }) {
    return core::apply<Op>(x);
  } else if constexpr (requires { Op::value(1.0, 1.0); }) {
    return core::apply<Op>(x, y);
  } else {
    return core::apply<Op>(x, y, y);
  }
}

template <class Real, class... Op>
__device__ Real sum_of_primitives(core::op::List<Op...>, Real x, Real y) {
  return (applied<Op>(x, y) + ...);
}

template <class Real>
__global__ void differentiate(Real* x) {
  core::Jacobian<Real> jacobian;
  Real share;
  between(0, x[1]).constrain(x, 1, &share, jacobian);
  x[0] = sum_of_primitives(core::op::Table{}, x[0], x[1]) + normal_lpdf(1, x[0], share) +
         jacobian.log_determinant;
}

template __global__ void differentiate(Dual<Scalar<double>, 2>*);
template __global__ void differentiate(Dual<Scalar<float>>*);

}  // namespace core_test
