#pragma once

// What comes after generated code that gives one point's log-density and gradient on the host.
// The gradient is left at the start of `adjoints`, unless that is null.
extern "C" __attribute__((visibility("default"), flatten)) double manychain_gradient(
    const int* integers, const double* data, const double* x, double* slots, double* adjoints) {
  namespace program = manychain::program;
  using Real = manychain::Scalar<double>;
  const program::Tables<double> tables{integers, data};
  const auto* const point = reinterpret_cast<const Real*>(x);
  auto* const work = reinterpret_cast<Real*>(slots);
  if (adjoints == nullptr) return program::value<program::Code>(tables, point, work).part[0];
  return program::value_and_gradient<program::Code>(tables, point, work,
                                                    reinterpret_cast<Real*>(adjoints))
      .part[0];
}
