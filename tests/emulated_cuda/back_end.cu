// The library's CUDA back end as plain C++. Thrust's sequential system stands in for its CUDA one.
#include <cuda_runtime_api.h>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/sort.h>
#include <thrust/system/cpp/memory.h>

#include <stdexcept>

THRUST_NAMESPACE_BEGIN
namespace cuda {

struct OnStream : cpp::execution_policy<OnStream> {
  emulated::DeviceAccess access;
};

inline constexpr struct {
  static OnStream on(cudaStream_t stream) {
    if (!emulated::enqueue(stream)) throw std::runtime_error("Thrust was given the wrong stream");
    return OnStream();
  }
} par;

}  // namespace cuda
THRUST_NAMESPACE_END

#include "backend/cuda_backend.cpp"
#include "kernels/device_kernels.cu"
