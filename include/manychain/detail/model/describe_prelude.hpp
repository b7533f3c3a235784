#pragma once

#include <manychain/detail/core/proposal.hpp>
#include <manychain/detail/model/model.hpp>
#include <manychain/detail/model/preparation.hpp>
#include <manychain/detail/model/traced.hpp>

// What comes before a model file in its describe pass.
namespace manychain::model {

using real = Scalar<Traced>;

struct Bounds {
  ConstraintKind kind;
  double low = -infinity, high = infinity;
  bool vary = false;
};

inline double value_of(double x) { return x; }
inline double value_of(real x) { return x.part[0]; }

inline Bounds bounds_of(core::Unconstrained) { return {ConstraintKind::none}; }
inline Bounds bounds_of(core::Ordered<false>) { return {ConstraintKind::ordered}; }
inline Bounds bounds_of(core::Ordered<true>) { return {ConstraintKind::positive_ordered, 0}; }
inline Bounds bounds_of(core::Simplex) { return {ConstraintKind::simplex, 0, 1}; }
template <class A>
Bounds bounds_of(core::OneSided<A, 1> c) {
  return {ConstraintKind::lower, value_of(c.bound), infinity, !core::Plain<A>};
}
template <class B>
Bounds bounds_of(core::OneSided<B, -1> c) {
  return {ConstraintKind::upper, -infinity, value_of(c.bound), !core::Plain<B>};
}
template <class A, class B>
Bounds bounds_of(core::Between<A, B> c) {
  return {ConstraintKind::between, value_of(c.low), value_of(c.high),
          !core::Plain<A> || !core::Plain<B>};
}

class DescribeContext : public Data {
 public:
  using Real = real;
  using Name = HostName;
  using Data::Data;

  template <class Constraint>
  HostArray<const real, const real&> parameter(Name name, int count, bool is_array,
                                               Constraint constraint, core::Jacobian<real>& map) {
    const Bounds bounds = bounds_of(constraint);
    const ParameterView view = host_->parameter(
        {name, count, is_array, bounds.kind, bounds.low, bounds.high, bounds.vary});
    const int coordinates = bounds.kind == ConstraintKind::simplex ? count - 1 : count;
    real* const x = allocate(count);
    real* const values = allocate(count);
    if (view.given != nullptr) {
      for (int i = 0; i < count; ++i) values[i] = view.given[i];
      constraint.unconstrain(values, count, x);
      for (int i = 0; i < coordinates; ++i) view.coordinates[i] = value_of(x[i]);
    }
    for (int i = 0; i < coordinates; ++i) x[i] = view.coordinates[i];
    constraint.constrain(x, count, values, map);
    for (int i = 0; i < count; ++i) view.values[i] = value_of(values[i]);
    return {values, count, 1, {host_, name}};
  }

  HostArray<real, real&> scratch(Name name, int rows, int cols) {
    const bool* const is_replaced = host_->scratch(name, rows, cols);
    return {allocate(rows * cols), rows, cols, {host_, name, is_replaced}};
  }

  void derived(Name name, int rank, int i, int j, real value) {
    host_->derived(name, rank, i, j, value_of(value));
  }

 private:
  real* allocate(int count) { return static_cast<real*>(host_->allocate(count * sizeof(real))); }
};

/// `propose` is only compiled here; its kernel checks it.
struct NoNoise {
  static real normal() { return 0; }
  static real uniform() { return 0.5; }
  static bool exhausted() { return false; }
};

using Model = BasicModel<DescribeContext>;
using Proposal = core::Proposal<real, NoNoise>;

}  // namespace manychain::model
