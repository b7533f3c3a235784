#include <manychain/error.hpp>

#include "backend/backend.hpp"
#include "kernels/callback_kernels.hpp"

namespace manychain::detail {

constexpr const char* built_without_cuda =
    "this manychain was built without CUDA; build it again with the CUDA toolkit installed";

void require_gpu() { throw NoGpu(built_without_cuda); }

std::unique_ptr<Backend> make_cuda_backend(const Options&) { throw NoGpu(built_without_cuda); }

CallbackKernels cuda_callback_kernels(int) { throw NoGpu(built_without_cuda); }

std::vector<DeviceInfo> describe_gpus() { return {{"cuda", "none", false, built_without_cuda}}; }

}  // namespace manychain::detail
