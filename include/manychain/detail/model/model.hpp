#pragma once

#include <manychain/detail/math/algebra.hpp>
#include <manychain/detail/math/constraints.hpp>
#include <manychain/detail/math/densities.hpp>
#include <manychain/detail/model/arrays.hpp>

namespace manychain::model {

/// What a model file's `model` function sees. The context knows where each name lives: the
/// describe pass asks the host, and a kernel reads a table that was compiled in.
template <class Context>
class BasicModel {
  using Real = typename Context::Real;
  using Name = typename Context::Name;

 public:
  MANYCHAIN_INLINE explicit BasicModel(Context& context) : context_(context) {}
  BasicModel(const BasicModel&) = delete;
  BasicModel& operator=(const BasicModel&) = delete;
  ~BasicModel() = default;

  MANYCHAIN_INLINE auto data(Name name) const { return context_.data(name); }
  MANYCHAIN_INLINE auto integers(Name name) const { return context_.integers(name); }
  MANYCHAIN_INLINE double scalar(Name name) const { return context_.scalar(name); }
  MANYCHAIN_INLINE int integer(Name name) const { return context_.integer(name); }

  /// A reference, since a `real` that is dropped is an error, and a parameter may go unused.
  template <core::IsConstraint Constraint = core::Unconstrained>
  MANYCHAIN_INLINE const Real& param(Name name, Constraint constraint = {}) {
    return context_.parameter(name, {}, constraint, jacobian_)[0];
  }
  template <core::IsConstraint Constraint = core::Unconstrained>
  MANYCHAIN_INLINE auto params(Name name, ParameterShape shape, Constraint constraint = {}) {
    return context_.parameter(name, shape, constraint, jacobian_);
  }

  MANYCHAIN_INLINE auto scratch(Name name, int rows, int cols = 1) {
    const auto array = context_.scratch(name, rows, cols);
    for (Real& value : array) value = 0;
    return array;
  }

  MANYCHAIN_INLINE void derived(Name name, Real value) { context_.derived(name, 0, 0, 0, value); }
  MANYCHAIN_INLINE void derived(Name name, int i, Real value) {
    context_.derived(name, 1, i, 0, value);
  }
  MANYCHAIN_INLINE void derived(Name name, int i, int j, Real value) {
    context_.derived(name, 2, i, j, value);
  }

  MANYCHAIN_INLINE void operator+=(Real term) { sum_ += shown(term); }
  MANYCHAIN_INLINE void operator-=(Real term) { sum_ -= shown(term); }

  [[nodiscard]] MANYCHAIN_INLINE Real terms() const { return sum_; }
  [[nodiscard]] MANYCHAIN_INLINE Real total(bool with_jacobian) const {
    const Real adjustment = with_jacobian ? jacobian_.log_determinant : Real(-0.0);
    return select(jacobian_.on_bound, -infinity, sum_ + adjustment);
  }

 private:
  /// A context may want to know each term.
  MANYCHAIN_INLINE const Real& shown(const Real& term) {
    if constexpr (requires { context_.show(term); }) context_.show(term);
    return term;
  }

  Context& context_;
  Real sum_ = -0.0;
  core::Jacobian<Real> jacobian_;
};

}  // namespace manychain::model
