#include "model/cuda_toolkit.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <manychain/error.hpp>

#include "model/compilers.hpp"

namespace manychain::detail {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

/// False for what cannot be read, too.
bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return exists(path, unreadable);
}

/// In descending order, so that a later version tends to come first.
Folders children_named(const fs::path& folder, std::string_view beginning) {
  Folders children;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.path().filename().string().starts_with(beginning)) children.push_back(entry.path());
  }
  std::ranges::sort(children, std::greater());
  return children;
}

/// The SDK has cuda/13.0 and math_libs/13.0 in one folder, and the root may be up to two below it.
void add_hpc_sdk(const fs::path& root, int cuda_major, Folders& prefixes) {
  for (const fs::path& sdk : {root, root / "..", root / "../.."}) {
    if (!is_there(sdk / "math_libs")) continue;
    for (const fs::path& part : {sdk / "cuda", sdk / "math_libs"}) {
      const Folders versions = children_named(part, fmt::format("{}.", cuda_major));
      prefixes.insert(prefixes.end(), versions.begin(), versions.end());
    }
  }
}

/// The wheels of CUDA 13 share one folder, and those of CUDA 12 have one each.
void add_wheels(const fs::path& root, int cuda_major, Folders& prefixes) {
  Folders sites = {root};
  for (const fs::path& python : children_named(root / "lib", "python3")) {
    sites.insert(sites.end(), {python / "site-packages", python / "dist-packages"});
  }
  for (const fs::path& site : sites) {
    const fs::path nvidia = site / "nvidia";
    if (!is_there(nvidia)) continue;
    prefixes.insert(prefixes.end(),
                    {nvidia / fmt::format("cu{}", cuda_major), nvidia / "cuda_nvrtc",
                     nvidia / "curand", nvidia / "cuda_cccl"});
  }
}

/// The folders of a root that may have an include/ or a lib/.
Folders prefixes_of(const fs::path& root, int cuda_major) {
  Folders installations = {root};
  add_hpc_sdk(root, cuda_major, installations);
  add_wheels(root, cuda_major, installations);
  Folders prefixes;
  for (const fs::path& installation : installations) {
    const Folders targets = children_named(installation / "targets", "");
    prefixes.push_back(installation);
    prefixes.insert(prefixes.end(), targets.begin(), targets.end());
  }
  return prefixes;
}

struct Wanted {
  const char* product;
  std::string file;
  std::vector<const char*> subfolders;
  fs::path folder{};  ///< empty until it is found

  void look_in(const fs::path& prefix) {
    for (const char* subfolder : subfolders) {
      if (folder.empty() && is_there(prefix / subfolder / file)) {
        folder = canonical(prefix / subfolder);
      }
    }
  }
};

/// Under Python this code lies in site-packages/manychain, beside NVIDIA's wheels.
fs::path folder_above_this_library() {
  Dl_info library{};
  if (::dladdr(reinterpret_cast<void*>(folder_above_this_library), &library) == 0) return {};
  const fs::path file = library.dli_fname;
  return file.is_absolute() ? file.parent_path().parent_path() : fs::path();
}

}  // namespace

std::vector<fs::path> toolkit_roots(const fs::path& built_with) {
  Folders roots;
  const auto add = [&](const fs::path& root) {
    if (!root.empty() && std::ranges::find(roots, root) == roots.end()) roots.push_back(root);
  };
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    std::ranges::for_each(folders_in(variable), add);
  }
  add(built_with);
  add("/usr/local/cuda");
  for (const char* variable : {"NVHPC_ROOT", "VIRTUAL_ENV", "PYTHONPATH"}) {
    std::ranges::for_each(folders_in(variable), add);
  }
  add(folder_above_this_library());
  for (const char* variable : {"LD_LIBRARY_PATH", "PATH"}) {
    for (const fs::path& folder : folders_in(variable)) {
      add((folder.has_filename() ? folder : folder.parent_path()).parent_path());
    }
  }
  return roots;
}

CudaToolkit find_toolkit(std::span<const fs::path> roots, int cuda_major) {
  std::array<Wanted, 3> wanted = {{
      {"NVRTC",
       fmt::format("libnvrtc.so.{}", cuda_major),
       {"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}},
      {"cuRAND", "curand_philox4x32_x.h", {"include"}},
      {"CCCL", "nv/target", {"include/cccl", "include"}},
  }};
  const auto& [nvrtc, curand, cccl] = wanted;
  const auto is_missing = [](const Wanted& part) { return part.folder.empty(); };
  for (const fs::path& root : roots) {
    if (!is_there(root)) continue;
    for (const fs::path& prefix : prefixes_of(root, cuda_major)) {
      for (Wanted& part : wanted) part.look_in(prefix);
    }
    if (std::ranges::none_of(wanted, is_missing)) {
      return {nvrtc.folder / nvrtc.file, curand.folder, cccl.folder};
    }
  }
  std::vector<std::string> missing;
  for (const Wanted& part : wanted) {
    if (is_missing(part)) missing.push_back(fmt::format("{}'s {}", part.product, part.file));
  }
  const std::vector<std::string> searched(roots.begin(), roots.end());
  throw InputError(fmt::format(
      "a model file needs {} to run on a GPU; set CUDA_HOME to a toolkit of CUDA {}, "
      "or to the folders of its parts with colons between them. These were searched: {}",
      fmt::join(missing, " and "), cuda_major, fmt::join(searched, ", ")));
}

}  // namespace manychain::detail
