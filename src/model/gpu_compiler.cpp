#include <fmt/format.h>

#include "model/compilers.hpp"

#ifdef MANYCHAIN_CUDA_ROOT

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <memory>

#include "model/cuda_toolkit.hpp"
#include "model/gpu_architecture.hpp"
#include "support/atomic_file.hpp"

namespace manychain::detail {
namespace {

/// NVRTC is large, so it is found without being loaded: a warm cache never needs it.
CudaToolkit installed_toolkit() {
  return find_toolkit(toolkit_roots(MANYCHAIN_CUDA_ROOT), CUDART_VERSION / 1000);
}

bool is_ptx(std::string_view architecture) { return architecture.starts_with("compute_"); }

class Nvrtc {
 public:
  explicit Nvrtc(const std::filesystem::path& library)
      : handle_(::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw Error(fmt::format("cannot load NVRTC: {}", ::dlerror()));
    // It opens this by name, which works only once it is loaded or on the library path.
    int major = 0, minor = 0;
    check(find<decltype(nvrtcVersion)>("nvrtcVersion")(&major, &minor));
    const auto builtins = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    ::dlopen((canonical(library).parent_path() / builtins).c_str(), RTLD_NOW | RTLD_LOCAL);
  }

  [[nodiscard]] std::vector<int> architectures() const {
    int count = 0;
    check(find<decltype(nvrtcGetNumSupportedArchs)>("nvrtcGetNumSupportedArchs")(&count));
    std::vector<int> ascending(count);
    check(find<decltype(nvrtcGetSupportedArchs)>("nvrtcGetSupportedArchs")(ascending.data()));
    return ascending;
  }

  /// Returns the cubin or the PTX, and fills the log.
  std::string compile(const std::string& source, const std::string& architecture,
                      std::vector<std::string> options, std::string& log) const {
    options.push_back("-arch=" + architecture);
    nvrtcProgram program = nullptr;
    check(find<decltype(nvrtcCreateProgram)>("nvrtcCreateProgram")(
        &program, source.c_str(), "source.cpp", 0, nullptr, nullptr));
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
        &program, find<decltype(nvrtcDestroyProgram)>("nvrtcDestroyProgram"));
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& option : options) words.push_back(option.c_str());
    const nvrtcResult status = find<decltype(nvrtcCompileProgram)>("nvrtcCompileProgram")(
        program, static_cast<int>(words.size()), words.data());
    log = fetch_text(program, "nvrtcGetProgramLog");
    if (status == NVRTC_ERROR_INVALID_OPTION) {
      throw InputError(fmt::format("NVRTC does not know the architecture '{}'; use one of sm_{}",
                                   architecture, fmt::join(architectures(), ", sm_")));
    }
    if (status == NVRTC_ERROR_COMPILATION) throw CompileFailure(log);
    check(status);
    return is_ptx(architecture) ? fetch_text(program, "nvrtcGetPTX")
                                : fetch(program, "nvrtcGetCUBIN");
  }

 private:
  template <class Function>
  [[nodiscard]] Function* find(const std::string& name) const {
    void* const symbol = ::dlsym(handle_, name.c_str());
    if (symbol == nullptr) throw Error(fmt::format("this NVRTC has no {}", name));
    return reinterpret_cast<Function*>(symbol);
  }

  void check(nvrtcResult status) const {
    if (status == NVRTC_SUCCESS) return;
    throw Error(fmt::format("NVRTC failed: {}",
                            find<decltype(nvrtcGetErrorString)>("nvrtcGetErrorString")(status)));
  }

  std::string fetch(nvrtcProgram program, const std::string& getter) const {
    std::size_t size = 0;
    check(find<decltype(nvrtcGetCUBINSize)>(getter + "Size")(program, &size));
    std::string bytes(size, '\0');
    check(find<decltype(nvrtcGetCUBIN)>(getter)(program, bytes.data()));
    return bytes;
  }

  std::string fetch_text(nvrtcProgram program, const std::string& getter) const {
    std::string text = fetch(program, getter);
    std::erase(text, '\0');
    return text;
  }

  void* handle_;
};

}  // namespace

std::string why_no_gpu_compiler() {
  try {
    installed_toolkit();
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

GpuModule compile_for_gpu(const std::string& source, const std::string& architecture) {
  const CudaToolkit toolkit = installed_toolkit();
  if (!architecture.starts_with("sm_")) {
    throw InputError(fmt::format("'{}' is not a GPU architecture; use one such as sm_80 or sm_90",
                                 architecture));
  }
  std::vector<std::string> options = {"-std=c++20", "-default-device", "--ptxas-options=-v"};
  const std::string key = fmt::format("{}\n{}\n{} {}\n{}\n{}", file_identity(toolkit.nvrtc),
                                      toolkit.curand_include.string(), architecture,
                                      fmt::join(options, " "), headers_identity(), source);
  const auto module_name = [](const std::string& built_for) {
    return is_ptx(built_for) ? "module.ptx" : "module.cubin";
  };
  const CacheEntry entry = cached(key, [&](const std::filesystem::path& folder) {
    for (const auto& headers : {cached_headers(), toolkit.curand_include, toolkit.cccl_include}) {
      options.push_back("-I" + headers.string());
    }
    const Nvrtc nvrtc(toolkit.nvrtc);
    const std::string nearest = nearest_architecture(architecture, nvrtc.architectures());
    std::string log;
    write_text(folder / module_name(nearest), nvrtc.compile(source, nearest, options, log));
    write_text(folder / "architecture", nearest);
    write_text(folder / "source.cpp", source);
    write_text(folder / "log", log);
  });
  const auto read = [&](const char* name) {
    return read_file(entry.folder / name, "the cached file", SIZE_MAX);
  };
  const std::string built_for = read("architecture");
  return {entry.folder / module_name(built_for), entry.was_there, built_for, read("log")};
}

}  // namespace manychain::detail

#else

namespace manychain::detail {

std::string why_no_gpu_compiler() {
  return "this manychain was built without CUDA; build it again with the CUDA toolkit installed";
}

GpuModule compile_for_gpu(const std::string&, const std::string&) {
  throw InputError(why_no_gpu_compiler());
}

}  // namespace manychain::detail

#endif
