#pragma once

#include <manychain/detail/math/terms.hpp>

namespace manychain::model {

struct Trace {
  bool constants_matter = false;
  long operations = 0;
};

static thread_local Trace trace;

/// The describe pass's number. It carries along how much of its value came from the
/// parameter-free terms of densities; anything but adding and subtracting such a term makes it
/// matter. A model that does not branch does the same operations at every point, so one pass
/// settles whether its kernel may drop those terms.
struct Traced {
  double value = 0;
  double constants = 0;
  bool has_constants = false;

  Traced() = default;
  Traced(double x) : value(x) {}
  Traced(double x, double part, bool has) : value(x), constants(part), has_constants(has) {}

  operator double() const {
    if (has_constants) trace.constants_matter = true;
    return value;
  }

  friend Traced operator-(Traced a) { return {-a.value, -a.constants, a.has_constants}; }
  friend Traced operator+(Traced a, Traced b) {
    ++trace.operations;
    return {a.value + b.value, a.constants + b.constants, a.has_constants || b.has_constants};
  }
  friend Traced operator-(Traced a, Traced b) { return a + -b; }
};

}  // namespace manychain::model

template <>
struct manychain::native::Traits<manychain::model::Traced> : Traits<double> {};

template <>
struct manychain::core::ParameterFree<manychain::Scalar<manychain::model::Traced>> {
  static Scalar<model::Traced> lift(double term) {
    if (term - term != 0) model::trace.constants_matter = true;  // it rejects the point
    return Scalar<model::Traced>::of(model::Traced(term, term, true));
  }
};
