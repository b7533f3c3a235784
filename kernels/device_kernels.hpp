#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "kernels/utilities.hpp"

// The part of the CUDA back end that nvcc compiles. Failures arrive as Thrust's exceptions.
namespace manychain::detail {

std::shared_ptr<void> allocate_on_device(std::size_t bytes);

/// Its launch has the device's copy of a list of tasks as its `target`, and a job for each.
launch::Kernel task_kernel();

/// Sorts each run of `length` values, in place.
void sort_runs_on_device(double* values, std::size_t runs, std::size_t length, void* stream);

}  // namespace manychain::detail
