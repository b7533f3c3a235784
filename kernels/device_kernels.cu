#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/sort.h>

#include <manychain/detail/core/cuda_queue.hpp>

#include "kernels/callback_target.hpp"
#include "kernels/device_kernels.hpp"

namespace manychain::detail {
namespace {

launch::Kernel as_kernel(void (*function)(launch::Launch)) {
  return {nullptr, 1, launch::queue_kernel, reinterpret_cast<void*>(function)};
}

__global__ void run_tasks(const launch::Launch launch) {
  const Task task = static_cast<const Task*>(launch.target)[blockIdx.y];
  const i64 stride = static_cast<i64>(gridDim.x) * blockDim.x;
  for (i64 item = static_cast<i64>(blockIdx.x) * blockDim.x + threadIdx.x; item < task.items;
       item += stride) {
    run_item(task, item);
  }
}

template <int Capacity>
__global__ void start_callback(const launch::Launch launch) {
  core::gpu_start<core::CallbackTarget<Scalar<double>, Capacity>>(launch);
}

template <int Capacity>
__global__ void __launch_bounds__(launch::max_block_size)
    advance_callback(const launch::Launch launch) {
  core::gpu_advance<core::CallbackTarget<Scalar<double>, Capacity>, core::CallbackContents>(launch);
}

template <int Capacity>
CallbackKernels callback_kernels() {
  return {as_kernel(start_callback<Capacity>), as_kernel(advance_callback<Capacity>)};
}

struct RunOf {
  std::size_t length;
  MANYCHAIN_HD u32 operator()(std::size_t index) const { return static_cast<u32>(index / length); }
};

}  // namespace

launch::Kernel task_kernel() { return as_kernel(run_tasks); }

// A thread's arrays are reserved for every thread that the card can hold, so most targets get
// small ones.
CallbackKernels cuda_callback_kernels(int dimension) {
  return dimension <= 64 ? callback_kernels<64>() : callback_kernels<max_callback_dimension>();
}

void sort_runs_on_device(double* values, std::size_t runs, std::size_t length, u32* run_of,
                         void* stream) {
  const std::size_t count = runs * length;
  const auto on_stream = [&] { return thrust::cuda::par.on(static_cast<cudaStream_t>(stream)); };
  thrust::copy_n(
      on_stream(),
      thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0), RunOf{length}),
      count, run_of);
  thrust::stable_sort_by_key(on_stream(), values, values + count, run_of);
  thrust::stable_sort_by_key(on_stream(), run_of, run_of + count, values);
}

}  // namespace manychain::detail
