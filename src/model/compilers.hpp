#pragma once

#include <filesystem>
#include <manychain/error.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "model/cache.hpp"

namespace manychain::detail {

/// The compiler did not accept the source. `what()` is its whole output.
class CompileFailure : public InputError {
 public:
  using InputError::InputError;
};

/// Generated source calls the user's text by this name, so that the cache serves any copy of it.
inline constexpr std::string_view model_placeholder = "<model>";

enum class HostBuild { describe, kernel };

/// An entry with "module.so", built by the host's compiler for this processor.
CacheEntry compile_for_host(const std::string& source, HostBuild build);

struct GpuModule {
  std::filesystem::path file;  ///< a cubin or PTX in the cache, with "source.cpp" beside it
  bool was_cached;
  std::string architecture;  ///< "sm_90", or "compute_90" for PTX
  std::string log;           ///< which has the assembler's report on a cubin
};

/// For a card that is newer than NVRTC, this gives the nearest code that the card can run.
GpuModule compile_for_gpu(const std::string& source, const std::string& architecture);

/// Empty if run-time compilation for a GPU is possible, or else why not.
std::string why_no_gpu_compiler();

/// The folders in a variable such as PATH.
std::vector<std::filesystem::path> folders_in(const char* variable);

}  // namespace manychain::detail
