// Mistakes that CUDA code can have, each of which the emulated runtime must expose.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <manychain/detail/core/cuda_queue.hpp>
#include <manychain/error.hpp>
#include <manychain/run.hpp>

#include "backend/backend.hpp"
#include "backend/functors.hpp"
#include "device.hpp"

namespace {

using manychain::launch::Grid;
using manychain::launch::Launch;

template <bool Guarded>
__global__ void number_chains(const Launch launch) {
  const int chain = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  auto* const values = static_cast<double*>(const_cast<void*>(launch.target));
  if (!Guarded || chain < launch.chains) values[chain] = chain;
}

class PlantedBug : public testing::Test {
 protected:
  static constexpr int chains = 33;

  PlantedBug() { cudaMalloc(&device_, sizeof host_); }
  ~PlantedBug() override {
    cudaFree(device_);
    cudaDeviceReset();
  }

  template <bool Guarded = true>
  static int launch(void* values, Grid grid = {2, 1, 32}, void* stream = nullptr) {
    return manychain::launch::queue_kernel(reinterpret_cast<void*>(number_chains<Guarded>),
                                           {nullptr, values, {}, chains, 0}, grid, stream);
  }
  cudaError_t download(std::size_t bytes, cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpyAsync(host_, device_, bytes, kind, nullptr);
  }

  double host_[chains]{};
  void* device_ = nullptr;
};

TEST_F(PlantedBug, NoneAndTheKernelRuns) {
  ASSERT_EQ(launch(device_), cudaSuccess);
  ASSERT_EQ(download(sizeof host_), cudaSuccess);
  for (int chain = 0; chain < chains; ++chain) EXPECT_EQ(host_[chain], chain);
}

TEST_F(PlantedBug, MissingGuard) { EXPECT_DEATH(launch<false>(device_), "use-after-poison"); }

TEST_F(PlantedBug, HostReadsDeviceMemory) {
  EXPECT_DEATH(host_[0] = *static_cast<volatile double*>(device_), "SEGV");
}

TEST_F(PlantedBug, KernelIsGivenHostOrFreedMemory) {
  cudaFree(device_);
  for (void* const address : {static_cast<void*>(host_), device_}) {
    launch(address);
    EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaErrorIllegalAddress);
    cudaDeviceReset();
  }
}

TEST_F(PlantedBug, AFaultInTheMiddleOfARunReachesTheCaller) {
  manychain::Options options{.device = manychain::Device::cuda, .chains = chains, .step_size = 1};
  options.progress = [&](const manychain::Progress& progress) {
    if (progress.steps > 0) launch(host_);
    return true;
  };
  try {
    manychain::sample(manychain::test::normal_functor(1), options);
    ADD_FAILURE() << "the run ended well";
  } catch (const manychain::Error& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "illegal memory access", error.what());
  }
}

TEST_F(PlantedBug, MissingUpload) { EXPECT_DEATH(download(sizeof host_), "never written"); }

TEST_F(PlantedBug, KernelCopiesMemoryThatWasNeverWritten) {
  const auto copy_and_free = [&] {
    const emulated::DeviceAccess as_a_kernel;
    auto* const values = static_cast<double*>(device_);
    values[1] = values[0];
    cudaFree(device_);
  };
  EXPECT_DEATH(copy_and_free(), "never written");
}

TEST_F(PlantedBug, SourceOfAnUploadChangesTooSoon) {
  const auto upload_and_change = [&] {
    cudaMemcpyAsync(device_, host_, sizeof host_, cudaMemcpyHostToDevice, nullptr);
    host_[0] = 1;
    cudaStreamSynchronize(nullptr);
  };
  EXPECT_DEATH(upload_and_change(), "changed while it was in flight");
}

TEST_F(PlantedBug, AnEarlierFaultIsNotCalledALackOfMemory) {
  const auto backend = manychain::detail::make_cuda_backend({});
  launch(host_);
  try {
    backend->allocate(8);
    ADD_FAILURE() << "the allocation worked";
  } catch (const manychain::Error& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "illegal memory access", error.what());
  }
}

TEST_F(PlantedBug, WrongCopy) {
  EXPECT_EQ(download(sizeof host_, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(download(sizeof host_ + 1), cudaErrorInvalidValue);
}

TEST_F(PlantedBug, GridOutsideItsLimits) {
  for (const Grid grid : {Grid{0, 1, 32}, Grid{1, 65536, 32}, Grid{1, 1, 256}}) {
    EXPECT_EQ(launch(device_, grid), cudaErrorInvalidConfiguration);
  }
}

TEST_F(PlantedBug, CopyOvertakesAKernelOnAnotherStream) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  ASSERT_EQ(launch(device_, {2, 1, 32}, stream), cudaSuccess);
  EXPECT_EQ(download(sizeof host_), cudaErrorInvalidResourceHandle);
  cudaStreamSynchronize(stream);
  EXPECT_EQ(download(sizeof host_), cudaSuccess);
  cudaStreamDestroy(stream);
}

}  // namespace
