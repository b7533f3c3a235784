// The part of the CUDA runtime that the library calls, for one small GPU that is stricter than a
// real one. Device memory starts as NaN, has poisoned gaps, and faults when the host touches it.
// Copying memory that was never written, or changing the source of an upload too soon, aborts.
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "card.hpp"
#include "device.hpp"
#include "kernels/utilities.hpp"
#include "model/cache.hpp"
#include "support/atomic_file.hpp"

uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace {

using manychain::launch::Launch;

constexpr std::size_t total_memory = std::size_t{1} << 30U, address_space = 16 * total_memory;
constexpr std::size_t page = 4096;

[[noreturn]] void expose(const char* mistake) {
  fmt::print(stderr, "emulated CUDA: {}\n", mistake);
  std::abort();
}

// A fresh word is a NaN, as a double and as two floats. It holds a number made from its own
// address, so a copy of it is known wherever it turns up.
using Word [[gnu::may_alias, gnu::aligned(1)]] = std::uint64_t;
constexpr std::uint64_t fresh_mark = 0xFFFABCDE'FFC00000, address_bits = 0x3FFFFF;

[[gnu::no_sanitize("address", "undefined")]] void make_fresh(void* memory, std::size_t bytes) {
  auto* const words = static_cast<Word*>(memory);
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(memory) / sizeof(Word);
  for (std::size_t i = 0; i < bytes / sizeof(Word); ++i) {
    words[i] = fresh_mark | ((first + i) & address_bits);
  }
}

[[gnu::no_sanitize("address", "undefined")]] void refuse_copies_of_fresh(const void* memory,
                                                                         std::size_t bytes) {
  const auto* const words = static_cast<const Word*>(memory);
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(memory) / sizeof(Word);
  for (std::size_t i = 0; i < bytes / sizeof(Word); ++i) {
    if ((words[i] & ~address_bits) == fresh_mark &&
        ((words[i] ^ (first + i)) & address_bits) != 0) {
      expose("memory that was never written has been copied");
    }
  }
}

/// A card may read the source of an upload at any time until the stream is waited for.
struct Upload {
  const void* source;
  std::string bytes;
};

struct Gpu {
  char* const base = static_cast<char*>(::mmap(nullptr, address_space, PROT_NONE,
                                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::size_t top = page;  ///< addresses are reused only once everything has been freed
  std::size_t used = 0;
  std::map<const char*, std::size_t> allocations;
  std::set<void*> streams{nullptr}, busy_streams;
  std::vector<Upload> uploads;
  int accesses = 0;
  bool in_kernel = false;
  cudaError_t fault = cudaSuccess;  ///< as on a real card, it shows late and lasts until a reset

  void finish_uploads() {
    for (const auto& [source, bytes] : std::exchange(uploads, {})) {
      if (std::memcmp(source, bytes.data(), bytes.size()) != 0) {
        expose("the source of an upload changed while it was in flight");
      }
    }
  }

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
    if (!on_device({job.state, job.shifts, job.heat.ladder, job.mixture.components,
                    job.sinks[0].values, job.sinks[1].values})) {
      return false;
    }
  }
  for (unsigned i = 0; i < jobs && launch.jobs == nullptr && launch.chains == 0; ++i) {
    const auto& task = static_cast<const manychain::detail::Task*>(launch.target)[i];
    if (!on_device({task.from, task.to})) return false;
  }
  return true;
}

/// The module came from NVRTC; what runs is a sanitized build of the source that lies beside it.
std::filesystem::path build_for_host(const std::filesystem::path& module) {
  namespace detail = manychain::detail;
  const std::string command = fmt::format("{} -isystem '{}' '{}'", MANYCHAIN_MODULE_COMPILER,
                                          detail::cached_headers().string(),
                                          (module.parent_path() / "source.cpp").string());
  const auto build = [&](const std::filesystem::path& folder) {
    if (std::system(fmt::format("{} -o '{}/module.so'", command, folder.string()).c_str()) != 0) {
      throw std::runtime_error("failed: " + command);
    }
  };
  return detail::cached(command, build).folder / "module.so";
}

}  // namespace

namespace emulated {

Card& card() {
  static Card only;
  return only;
}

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
    case cudaErrorNoKernelImageForDevice:
      return "no kernel image is available for execution on the device";
    default:
      return "unknown error";
  }
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = emulated::card().driver_version;
  return cudaSuccess;
}
cudaError_t cudaGetDeviceCount(int* count) {
  if (emulated::card().driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
  *count = 1;
  return cudaSuccess;
}
cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int device) {
  ++emulated::card().activations;
  return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

/// With two multiprocessors, small runs reach both block sizes.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {};
  std::strcpy(properties->name, "Emulated GPU");
  properties->totalGlobalMem = total_memory;
  properties->major = emulated::card().architecture / 10;
  properties->minor = emulated::card().architecture % 10;
  properties->multiProcessorCount = 2;
  properties->maxThreadsPerMultiProcessor = 256;
  return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = total_memory - gpu().used;
  *total = total_memory;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  Gpu& card = gpu();
  if (card.fault != cudaSuccess) return card.fault;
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
  make_fresh(memory, bytes);
  *address = memory;
  return cudaSuccess;
}

cudaError_t cudaFree(void* address) {
  Gpu& card = gpu();
  const auto allocation = card.allocations.extract(static_cast<char*>(address));
  if (!allocation) return address == nullptr ? cudaSuccess : cudaErrorInvalidValue;
  card.busy_streams.clear();
  card.finish_uploads();
  {
    const emulated::DeviceAccess access;
    refuse_copies_of_fresh(address, allocation.mapped());
  }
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
  ++emulated::card().waits;
  if (gpu().busy_streams.erase(stream) != 0) gpu().finish_uploads();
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
  if (is_upload) {
    gpu().uploads.push_back({from, std::string(static_cast<const char*>(from), bytes)});
  } else {
    refuse_copies_of_fresh(to, bytes);
  }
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
  if (emulated::card().launches++ >= emulated::card().launches_that_work) {
    return cudaErrorNoKernelImageForDevice;
  }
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
  const std::string code = manychain::detail::read_file(file, "the module", SIZE_MAX);
  const bool is_ptx = code.find("\n.target sm_") != std::string::npos;
  if (!code.starts_with("\177ELF") && !is_ptx) return cudaErrorInvalidKernelImage;
  emulated::card().modules.emplace_back(file);
  // Once a sanitized library has been unmapped, the sanitizer often crashes while it reports.
  *library =
      static_cast<cudaLibrary_t>(::dlopen(build_for_host(file).c_str(), RTLD_NOW | RTLD_NODELETE));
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
