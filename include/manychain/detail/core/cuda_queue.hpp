#pragma once

#include <cuda_runtime_api.h>

#include <manychain/detail/core/launch.hpp>

namespace manychain::launch {

/// Static, because a program and this library may each have a CUDA runtime, and a kernel is known
/// only to the one that it was linked with.
[[maybe_unused]] static int queue_kernel(const void* function, const Launch& launch, Grid grid,
                                         void* stream) {
  void* argument = const_cast<Launch*>(&launch);
  return cudaLaunchKernel(function, dim3(grid.blocks_per_job, grid.jobs), dim3(grid.block_size),
                          &argument, 0, static_cast<cudaStream_t>(stream));
}

}  // namespace manychain::launch
