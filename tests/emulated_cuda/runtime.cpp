// The part of the CUDA runtime that the library calls, for one small GPU that is stricter than a
// real one. Device memory starts as NaN, has poisoned gaps, and faults when the host touches it.
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "device.hpp"
#include "kernels/utilities.hpp"
#include "model/cache.hpp"
#include "support/atomic_file.hpp"

uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace {

using manychain::launch::Launch;

constexpr std::size_t total_memory = std::size_t{1} << 30U, address_space = 16 * total_memory;
constexpr std::size_t page = 4096;

struct Gpu {
  char* const base = static_cast<char*>(::mmap(nullptr, address_space, PROT_NONE,
                                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::size_t top = page;  ///< addresses are reused only once everything has been freed
  std::size_t used = 0;
  std::map<const char*, std::size_t> allocations;
  std::set<void*> streams{nullptr}, busy_streams;
  int accesses = 0;
  bool in_kernel = false;
  cudaError_t fault = cudaSuccess;  ///< as on a real card, it shows late and lasts until a reset

  /// Whether these bytes lie in one allocation.
  [[nodiscard]] bool holds(const void* address, std::size_t bytes = 0) const {
    const auto* const first = static_cast<const char*>(address);
    const auto next = allocations.upper_bound(first);
    if (next == allocations.begin()) return false;
    const auto& [begin, size] = *std::prev(next);
    return first + bytes <= begin + size;
  }
  [[nodiscard]] bool is_on_host(const void* address) const {
    return address < base || address >= base + address_space;
  }
};

Gpu& gpu() {
  static Gpu only;
  return only;
}

/// A host address would work here, so those that a kernel is given are checked before it runs.
bool has_device_addresses(const Launch& launch, unsigned jobs) {
  const emulated::DeviceAccess access;
  const auto on_device = [](std::initializer_list<const void*> addresses) {
    return std::ranges::all_of(addresses, [](auto at) { return !at || gpu().holds(at); });
  };
  if (!on_device({launch.jobs, launch.target})) return false;
  for (unsigned i = 0; i < jobs && launch.jobs != nullptr; ++i) {
    const auto& job = launch.jobs[i];
    if (!on_device({job.state, job.shifts, job.ladder, job.components, job.sinks[0].values,
                    job.sinks[1].values})) {
      return false;
    }
  }
  for (unsigned i = 0; i < jobs && launch.jobs == nullptr && launch.chains == 0; ++i) {
    const auto& task = static_cast<const manychain::detail::Task*>(launch.target)[i];
    if (!on_device({task.from, task.to})) return false;
  }
  return true;
}

/// The cubin came from NVRTC; what runs is a sanitized build of the source that lies beside it.
std::filesystem::path build_for_host(const std::filesystem::path& cubin) {
  namespace detail = manychain::detail;
  const std::string command =
      fmt::format("{} -isystem '{}' '{}'", MANYCHAIN_MODULE_COMPILER,
                  detail::cached_headers().string(), (cubin.parent_path() / "source.cpp").string());
  const auto build = [&](const std::filesystem::path& folder) {
    if (std::system(fmt::format("{} -o '{}/module.so'", command, folder.string()).c_str()) != 0) {
      throw std::runtime_error("failed: " + command);
    }
  };
  return detail::cached(command, build).folder / "module.so";
}

}  // namespace

namespace emulated {

bool in_kernel() { return gpu().in_kernel; }

DeviceAccess::DeviceAccess() {
  if (gpu().accesses++ == 0) ::mprotect(gpu().base, gpu().top, PROT_READ | PROT_WRITE);
}
DeviceAccess::~DeviceAccess() {
  if (--gpu().accesses == 0) ::mprotect(gpu().base, gpu().top, PROT_NONE);
}

bool enqueue(void* stream) {
  std::set<void*>& busy = gpu().busy_streams;
  if (!gpu().streams.contains(stream) || busy.size() > busy.count(stream)) return false;
  busy.insert(stream);
  return true;
}

}  // namespace emulated

cudaError_t cudaGetLastError() { return gpu().fault; }
cudaError_t cudaDeviceReset() { return gpu().fault = cudaSuccess; }

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidValue:
      return "invalid argument";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorInvalidResourceHandle:
      return "invalid resource handle";
    case cudaErrorIllegalAddress:
      return "an illegal memory access was encountered";
    default:
      return "unknown error";
  }
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}
cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}
cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : cudaErrorInvalidDevice; }

/// With two multiprocessors, small runs reach both block sizes.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {};
  std::strcpy(properties->name, "Emulated GPU");
  properties->totalGlobalMem = total_memory;
  properties->major = 9;
  properties->multiProcessorCount = 2;
  properties->maxThreadsPerMultiProcessor = 256;
  return cudaSetDevice(device);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = total_memory - gpu().used;
  *total = total_memory;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  Gpu& card = gpu();
  const std::size_t padded = (bytes / page + 2) * page;
  if (bytes > total_memory - card.used || card.top + padded > address_space) {
    return cudaErrorMemoryAllocation;
  }
  char* const memory = card.base + card.top;
  card.top += padded;
  card.used += card.allocations[memory] = bytes;
  ASAN_POISON_MEMORY_REGION(memory - page, page + padded);
  ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
  const emulated::DeviceAccess access;
  *address = std::memset(memory, 0xFF, bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* address) {
  Gpu& card = gpu();
  const auto allocation = card.allocations.extract(static_cast<char*>(address));
  if (!allocation) return address == nullptr ? cudaSuccess : cudaErrorInvalidValue;
  card.busy_streams.clear();
  card.used -= allocation.mapped();
  ASAN_POISON_MEMORY_REGION(address, allocation.mapped());
  ::madvise(address, allocation.mapped(), MADV_DONTNEED);
  if (card.allocations.empty()) card.top = page;
  return card.fault;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  attributes->type = gpu().holds(address, 1) ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  *stream = reinterpret_cast<cudaStream_t>(new char);
  gpu().streams.insert(*stream);
  return cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  gpu().streams.erase(stream);
  delete reinterpret_cast<char*>(stream);
  return cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  gpu().busy_streams.erase(stream);
  return gpu().streams.contains(stream) ? gpu().fault : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  if (!gpu().holds(memory, bytes)) return cudaErrorInvalidValue;
  if (!emulated::enqueue(stream)) return cudaErrorInvalidResourceHandle;
  const emulated::DeviceAccess access;
  std::memset(memory, value, bytes);
  return gpu().fault;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const bool is_upload = kind == cudaMemcpyHostToDevice;
  if ((!is_upload && kind != cudaMemcpyDeviceToHost) ||
      !gpu().holds(is_upload ? to : from, bytes) || !gpu().is_on_host(is_upload ? from : to)) {
    return cudaErrorInvalidValue;
  }
  if (!emulated::enqueue(stream)) return cudaErrorInvalidResourceHandle;
  const emulated::DeviceAccess access;
  std::memcpy(to, from, bytes);
  return gpu().fault;
}

/// Threads run one by one, the last first: no kernel may depend on their order.
cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t, cudaStream_t stream) {
  if (grid.x < 1 || grid.x >= 1U << 31U || grid.y < 1 || grid.y > 65535 || grid.z != 1 ||
      block.x < 1 || block.x > manychain::launch::max_block_size || block.y * block.z != 1) {
    return cudaErrorInvalidConfiguration;
  }
  if (!emulated::enqueue(stream)) return cudaErrorInvalidResourceHandle;
  const Launch launch = *static_cast<const Launch*>(arguments[0]);
  const emulated::DeviceAccess access;
  if (gpu().fault != cudaSuccess) return gpu().fault;
  if (!has_device_addresses(launch, grid.y)) {
    gpu().fault = cudaErrorIllegalAddress;
    return cudaSuccess;
  }
  const auto kernel = reinterpret_cast<void (*)(Launch)>(const_cast<void*>(function));
  gridDim = grid;
  blockDim = block;
  gpu().in_kernel = true;
  for (blockIdx.y = grid.y; blockIdx.y-- > 0;) {
    for (blockIdx.x = grid.x; blockIdx.x-- > 0;) {
      for (threadIdx.x = block.x; threadIdx.x-- > 0;) kernel(launch);
    }
  }
  gpu().in_kernel = false;
  return cudaSuccess;
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* file, cudaJitOption*,
                                    void**, unsigned, cudaLibraryOption*, void**, unsigned) {
  if (!manychain::detail::read_file(file, "the cubin", SIZE_MAX).starts_with("\177ELF")) {
    return cudaErrorInvalidKernelImage;
  }
  *library = static_cast<cudaLibrary_t>(::dlopen(build_for_host(file).c_str(), RTLD_NOW));
  if (*library == nullptr) throw std::runtime_error(::dlerror());
  return cudaSuccess;
}
cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  *kernel = static_cast<cudaKernel_t>(::dlsym(library, name));
  return *kernel != nullptr ? cudaSuccess : cudaErrorSymbolNotFound;
}
cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return ::dlclose(library) == 0 ? cudaSuccess : cudaErrorInvalidValue;
}
