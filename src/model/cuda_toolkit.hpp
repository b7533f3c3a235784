#pragma once

#include <filesystem>
#include <span>
#include <vector>

// What a GPU's kernel needs at run time. NVIDIA's HPC SDK and pip each spread it over several
// folders, so every file is looked for by itself.
namespace manychain::detail {

struct CudaToolkit {
  std::filesystem::path nvrtc;
  std::filesystem::path curand_include;  ///< the folder of curand_philox4x32_x.h
  std::filesystem::path cccl_include;    ///< the folder of nv/target, which that header includes
};

/// The folders that may hold a toolkit or a part of one, the user's own choices first.
std::vector<std::filesystem::path> toolkit_roots(const std::filesystem::path& built_with);

/// Takes each file from the first root that has it, and loads nothing. A root may be a toolkit, a
/// folder of the HPC SDK, a conda or Python environment, or a site-packages. Throws InputError with
/// what is missing.
CudaToolkit find_toolkit(std::span<const std::filesystem::path> roots, int cuda_major);

}  // namespace manychain::detail
