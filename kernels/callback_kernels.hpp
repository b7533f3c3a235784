#pragma once

#include <manychain/detail/core/launch.hpp>

namespace manychain::detail {

inline constexpr int max_callback_dimension = 1024;

/// What a callback's launches have as their `target`.
struct CallbackExchange {
  const double* bounds;  ///< [parameter][lower, upper]
  double* points;        ///< [job][rung][chain][parameter]
  double* values;        ///< [job][rung][chain]
  int with_jacobian;
};

struct CallbackKernels {
  launch::Kernel start, advance;
};

CallbackKernels cuda_callback_kernels(int dimension);

}  // namespace manychain::detail
