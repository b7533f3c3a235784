#pragma once

#include <manychain/detail/core/proposal.hpp>
#include <manychain/detail/model/factor_check.hpp>
#include <manychain/detail/model/model.hpp>
#include <manychain/detail/model/preparation.hpp>
#include <manychain/detail/model/traced.hpp>

// What comes before a model file in its describe pass.
namespace manychain::model {

using real = Traced;

class DescribeContext : public Data {
 public:
  using Real = real;
  using Name = HostName;
  using Data::Data;

  template <class Constraint>
  HostArray<const real, const real&> parameter(Name name, ParameterShape shape,
                                               Constraint constraint, core::Jacobian<real>& map) {
    const int coordinates = constraint.coordinates(shape);
    const ParameterView view =
        host_->parameter({name, shape, Constraint::name, coordinates,
                          Constraint::depends_on_parameters, constraint.check_declaration(shape)});
    const int size = shape.size();
    if (view.coordinate_facts != nullptr) {
      for (int i = 0; i < coordinates; ++i)
        view.coordinate_facts[i] = constraint.coordinate(shape, i);
    }
    if (view.is_fixed != nullptr) {
      for (int i = 0; i < size; ++i) view.is_fixed[i] = constraint.is_fixed(shape, i) ? 1 : 0;
    }
    real* const x = allocate(coordinates);
    real* const values = allocate(size);
    if (view.given != nullptr) {
      host_->check_start(name, constraint.check_values(view.given, shape));
      copy(view.given, size, values);
      constraint.unconstrain(values, shape, x);
      copy(x, coordinates, view.coordinates);
    }
    copy(view.coordinates, coordinates, x);
    record_coordinates(x, coordinates);
    if (size > 0) constraint.constrain(x, shape, values, map);
    copy(values, size, view.values);
    return {values, shape.rows, shape.cols, {host_, name}};
  }

  HostArray<real, real&> scratch(Name name, int rows, int cols) {
    const bool* const is_replaced = host_->scratch(name, rows, cols);
    return {allocate(rows * cols), rows, cols, {host_, name, is_replaced}};
  }

  void derived(Name name, int rank, int i, int j, real value) {
    host_->derived(name, rank, i, j, value.used());
  }

#ifdef MANYCHAIN_MODEL_WATCHED
  static void show(real term) { watch::watcher->added(term.used()); }
#endif

 private:
  real* allocate(int count) { return static_cast<real*>(host_->allocate(count * sizeof(real))); }

  // Compiled once, not once for each constraint.
  [[gnu::noinline]] static void copy(const double* from, int count, real* to) {
    for (int i = 0; i < count; ++i) to[i] = from[i];
  }
  [[gnu::noinline]] static void record_coordinates(real* x, int count) {
    for (int i = 0; trace.recorder != nullptr && i < count; ++i) {
      x[i] = x[i].recorded_as(trace.recorder->coordinate());
    }
  }
  [[gnu::noinline]] static void copy(const real* from, int count, double* to) {
    for (int i = 0; i < count; ++i) to[i] = from[i].used();
  }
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
