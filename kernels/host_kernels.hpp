#pragma once

#include "kernels/callback_kernels.hpp"

namespace manychain::detail {

/// Points as [coordinate][point], each row aligned to 64 bytes and padded to a multiple of 16.
struct PointColumns {
  const double* values;
  long stride;
  long count;
  int dimension;
};

/// The library's own vectorised loops. host_kernels.cpp is compiled once for any processor and,
/// on x86-64, once more for AVX2. Every array is aligned and padded like a row of PointColumns,
/// and a `component` has the layout of launch::ComponentLayout.
struct HostKernels {
  CallbackKernels callback;
  /// Each point's log-density under a component, plus `offset`, and its expected precision as
  /// a scale mixture.
  void (*evaluate)(PointColumns points, const double* component, double offset, double* log_density,
                   double* precision);
  /// Weighted sums of the points after whitening by a component: of z, then of z z' (packed).
  void (*moments)(PointColumns points, const double* component, const double* weights,
                  double* workspace, double* sums);
  void (*exp_in_place)(double* values, long count);
  void (*log_add_exp)(double* total, const double* terms, long count);
};

/// The doubles of workspace that `moments` needs for each sum.
inline constexpr int moment_workspace = 8;

const HostKernels& baseline_host_kernels();
const HostKernels& avx2_host_kernels();

/// The fastest that this processor runs.
inline const HostKernels& host_kernels() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return avx2_host_kernels();
#endif
  return baseline_host_kernels();
}

}  // namespace manychain::detail
