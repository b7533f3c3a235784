#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstring>
#include <manychain/detail/core/cuda_queue.hpp>
#include <manychain/error.hpp>
#include <map>

#include "backend/backend.hpp"
#include "backend/quantiles.hpp"
#include "backend/tasks.hpp"
#include "kernels/device_kernels.hpp"

namespace manychain::detail {
namespace {

/// Turing, the oldest that CUDA 13 compiles for.
constexpr int least_architecture = 75;

const char* remedy_for(cudaError_t error) {
  switch (error) {
    case cudaErrorIllegalAddress:
      return "a functor's pointers must be to device memory";
    case cudaErrorNoKernelImageForDevice:
      return "build again with this GPU's architecture in CUDAARCHS";
    case cudaErrorUnsupportedPtxVersion:
      return "the driver is older than the toolkit, so update it, or build again with this GPU's "
             "architecture in CUDAARCHS";
    default:
      return "--device cpu avoids the GPU";
  }
}

void check(int status, const char* doing) {
  const auto error = static_cast<cudaError_t>(status);
  if (error == cudaSuccess) return;
  cudaGetLastError();
  if (error == cudaErrorMemoryAllocation) {
    throw InputError(fmt::format(
        "the GPU ran out of memory while {}; lower --chains, --keep or the sizes of the model's "
        "arrays, or use --device cpu",
        doing));
  }
  throw Error(fmt::format("CUDA failed while {}: {}; {}", doing, cudaGetErrorString(error),
                          remedy_for(error)));
}

int count_gpus() {
  int count = 0, driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  cudaGetLastError();
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    throw NoGpu("no NVIDIA driver found");
  }
  if (status == cudaErrorInsufficientDriver) {
    throw InputError(fmt::format("the NVIDIA driver supports CUDA {}.{}, but this build needs {}.0",
                                 driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000));
  }
  throw InputError(fmt::format("no usable GPU: {}", cudaGetErrorString(status)));
}

cudaDeviceProp properties_of(int gpu) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, gpu), "asking about the GPU");
  return properties;
}

/// Makes a GPU the calling thread's current one, and gives the caller's back afterwards.
class CurrentGpu {
 public:
  explicit CurrentGpu(const Options& options) {
    const int count = count_gpus();
    check(cudaGetDevice(&previous_), "asking for the current GPU");
    // A stream, or a current GPU other than the first, shows that the caller has chosen.
    const bool by_rank =
        options.communicator != nullptr && options.stream == nullptr && previous_ == 0;
    index_ = options.gpu.value_or(by_rank ? options.communicator->local_rank() % count : previous_);
    // Going back to GPU 0 would give every rank that never chose one a context there.
    restores_ = previous_ != index_ && (options.gpu.has_value() || previous_ != 0);
    if (index_ >= count) {
      throw InputError(
          fmt::format("there is no GPU {}: the GPUs here are 0 to {}", index_, count - 1));
    }
    if (const cudaError_t status = cudaSetDevice(index_); status != cudaSuccess) {
      throw InputError(
          fmt::format("GPU {} cannot be used: {}", index_, cudaGetErrorString(status)));
    }
  }
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu() {
    if (restores_) cudaSetDevice(previous_);
  }

  [[nodiscard]] int index() const { return index_; }

 private:
  int previous_ = 0, index_ = 0;
  bool restores_ = false;
};

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const Options& options)
      : gpu_(options),
        properties_(properties_of(gpu_.index())),
        stream_(static_cast<cudaStream_t>(options.stream)) {
    if (properties_.major * 10 + properties_.minor < least_architecture) {
      throw InputError(fmt::format("{} is {}, and sm_{} or later is needed", name(), architecture(),
                                   least_architecture));
    }
  }
  ~CudaBackend() override { cudaStreamSynchronize(stream_); }

  [[nodiscard]] Device kind() const override { return Device::cuda; }
  [[nodiscard]] std::string name() const override { return properties_.name; }
  [[nodiscard]] std::string architecture() const override {
    return fmt::format("sm_{}{}", properties_.major, properties_.minor);
  }
  [[nodiscard]] std::size_t free_memory() const override {
    std::size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free memory");
    return free;
  }
  [[nodiscard]] std::int64_t chains_in_flight() const override {
    return 2LL * properties_.multiProcessorCount * properties_.maxThreadsPerMultiProcessor;
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocating");
    return {memory, cudaFree};
  }
  void zero(void* memory, std::size_t bytes) override {
    if (bytes > 0) check(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing memory");
  }
  void upload(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    // CUDA may read the source at any time until the stream is waited for.
    const bool is_staged = bytes <= staging_bytes - staged_;
    if (is_staged) {
      from = std::memcpy(staging_.get() + staged_, from, bytes);
      staged_ += bytes;
    }
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_), "uploading");
    if (!is_staged) wait();
  }
  void download(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_), "downloading");
    wait();
  }
  void wait() override {
    check(cudaStreamSynchronize(stream_), "running a kernel");
    staged_ = 0;
  }

  void run(const launch::Kernel& kernel, const launch::Launch& launch, int jobs) override {
    if (jobs == 0) return;
    // Few chains go in blocks of one warp, which spreads them over every multiprocessor.
    const bool is_full = std::int64_t{launch.chains} * jobs >=
                         2LL * launch::max_block_size * properties_.multiProcessorCount;
    const unsigned block =
        is_full && launch.chains > 3 * launch::tile ? launch::max_block_size : launch::tile;
    const launch::Grid grid{std::max(1U, (launch.chains + block - 1) / block),
                            static_cast<unsigned>(jobs), block};
    check(kernel.queue(kernel.function, launch, grid, stream_), "launching a kernel");
  }

  void run(std::span<const Task> tasks) override {
    if (tasks.empty()) return;
    const Task* const uploaded = tasks_.fill(tasks);
    const launch::Kernel kernel = task_kernel();
    constexpr std::size_t most_tasks = 65535;
    constexpr i64 block = 64;
    for (std::size_t first = 0; first < tasks.size(); first += most_tasks) {
      const auto batch = tasks.subspan(first, std::min(most_tasks, tasks.size() - first));
      i64 items = 1;
      for (const Task& task : batch) items = std::max(items, task.items);
      const i64 most_blocks = std::max<i64>(4, chains_in_flight() / block / std::ssize(batch));
      const launch::Grid grid{
          static_cast<unsigned>(std::min(most_blocks, (items + block - 1) / block)),
          static_cast<unsigned>(batch.size()), block};
      check(kernel.queue(kernel.function, {nullptr, uploaded + first, {}, 0, 0}, grid, stream_),
            "launching a reduction");
    }
  }

  std::vector<double> quantiles(std::span<const Columns> columns,
                                std::span<const double> probabilities) override {
    std::map<std::size_t, std::vector<Run>> by_length;
    std::size_t runs = 0;
    for (const Columns& set : columns) {
      for (std::size_t i = 0; i < set.count; ++i) {
        by_length[set.length].push_back({set.first + i * set.stride, runs++});
      }
    }
    std::vector<double> result(runs * probabilities.size());
    for (const auto& [length, alike] : by_length) {
      const std::size_t most = std::max<std::size_t>(1, (1U << 25U) / length);
      for (std::size_t first = 0; first < alike.size(); first += most) {
        quantiles_by_sorting(std::span(alike).subspan(first, std::min(most, alike.size() - first)),
                             length, probabilities, result);
      }
    }
    return result;
  }

  launch::Kernel load(const std::filesystem::path& module, const char* name) override {
    std::shared_ptr<CUlib_st>& library = libraries_[module];
    if (!library) {
      cudaLibrary_t loaded = nullptr;
      check(cudaLibraryLoadFromFile(&loaded, module.c_str(), nullptr, nullptr, 0, nullptr, nullptr,
                                    0),
            "loading a compiled model");
      library = {loaded, cudaLibraryUnload};
    }
    cudaKernel_t kernel = nullptr;
    check(cudaLibraryGetKernel(&kernel, library.get(), name), "finding a model's kernel");
    return {nullptr, 1, launch::queue_kernel, kernel};
  }

  [[nodiscard]] bool points_to_device(std::string_view bytes) const override {
    for (std::size_t at = 0; at + sizeof(void*) <= bytes.size(); at += sizeof(void*)) {
      const void* address = nullptr;
      std::memcpy(&address, &bytes[at], sizeof address);
      cudaPointerAttributes attributes{};
      if (cudaPointerGetAttributes(&attributes, address) != cudaSuccess) cudaGetLastError();
      if (attributes.type == cudaMemoryTypeDevice) return true;
    }
    return false;
  }

 private:
  /// A longer upload takes several times as long as the wait that follows it.
  static constexpr std::size_t staging_bytes = 1U << 20U;

  struct Run {
    const double* values;
    std::size_t index;
  };

  void sort_runs(double* values, std::size_t runs, std::size_t length) {
    const auto scratch = allocate(runs * length * sizeof(u32));
    try {
      sort_runs_on_device(values, runs, length, static_cast<u32*>(scratch.get()), stream_);
    } catch (const std::bad_alloc&) {
      wait();  // Thrust throws this for an earlier kernel's fault too
      check(cudaErrorMemoryAllocation, "sorting");
    } catch (const std::runtime_error& error) {
      throw Error(fmt::format("CUDA failed while sorting: {}", error.what()));
    }
  }

  void quantiles_by_sorting(std::span<const Run> runs, std::size_t length,
                            std::span<const double> probabilities, std::vector<double>& result) {
    const std::size_t count = runs.size(), picks = 2 * probabilities.size();
    double* const sorted = sorted_.reserve(count * (length + picks));
    double* const picked = sorted + count * length;
    std::vector<Task> tasks;
    for (std::size_t i = 0; i < count; ++i) {
      tasks.push_back(copy_task(runs[i].values, sorted + i * length, static_cast<i64>(length)));
    }
    run(tasks);
    sort_runs(sorted, count, length);
    tasks.clear();
    for (std::size_t p = 0; p < probabilities.size(); ++p) {
      const QuantileRanks ranks(probabilities[p], length);
      tasks.push_back(copy_task(sorted + ranks.below, picked + 2 * p * count,
                                {1, static_cast<i64>(count), 2},
                                {0, static_cast<i64>(length), i64(ranks.above - ranks.below)}));
    }
    run(tasks);
    std::vector<double> pairs(count * picks);
    download(pairs.data(), picked, pairs.size() * sizeof(double));
    for (std::size_t p = 0; p < probabilities.size(); ++p) {
      const QuantileRanks ranks(probabilities[p], length);
      for (std::size_t i = 0; i < count; ++i) {
        const double* pair = &pairs[2 * (p * count + i)];
        result[runs[i].index * probabilities.size() + p] = ranks.between(pair[0], pair[1]);
      }
    }
  }

  CurrentGpu gpu_;
  cudaDeviceProp properties_;
  cudaStream_t stream_;
  std::unique_ptr<char[]> staging_ = std::make_unique_for_overwrite<char[]>(staging_bytes);
  std::size_t staged_ = 0;  ///< the bytes that uploads in flight may still read
  std::map<std::filesystem::path, std::shared_ptr<CUlib_st>> libraries_;
  DeviceBuffer tasks_{*this}, sorted_{*this};
};

}  // namespace

void require_gpu() { count_gpus(); }

std::unique_ptr<Backend> make_cuda_backend(const Options& options) {
  return std::make_unique<CudaBackend>(options);
}

std::vector<DeviceInfo> describe_gpus() {
  std::vector<DeviceInfo> gpus;
  try {
    for (int gpu = 0, count = count_gpus(); gpu < count; ++gpu) {
      const cudaDeviceProp card = properties_of(gpu);
      gpus.push_back({"cuda", card.name, card.major * 10 + card.minor >= least_architecture,
                      fmt::format("GPU {}, sm_{}{}, {} multiprocessors, {:.0f} GiB", gpu,
                                  card.major, card.minor, card.multiProcessorCount,
                                  static_cast<double>(card.totalGlobalMem) / (1U << 30U))});
    }
  } catch (const Error& error) {
    gpus.push_back({"cuda", "none", false, error.what()});
  }
  return gpus;
}

}  // namespace manychain::detail
