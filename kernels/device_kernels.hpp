#pragma once

#include <cstddef>

#include "kernels/utilities.hpp"

// The part of the CUDA back end that nvcc compiles. Failures arrive as Thrust's exceptions.
namespace manychain::detail {

/// Its launch has the device's copy of a list of tasks as its `target`, and a job for each.
launch::Kernel task_kernel();

/// Sorts each run of `length` values, in place. `run_of` is scratch, with a word for each value.
void sort_runs_on_device(double* values, std::size_t runs, std::size_t length, u32* run_of,
                         void* stream);

}  // namespace manychain::detail
