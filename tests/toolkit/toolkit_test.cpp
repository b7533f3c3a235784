// Finding NVRTC and its headers, and choosing what to ask of it. No test here needs CUDA.
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <manychain/error.hpp>

#include "model/cuda_toolkit.hpp"
#include "model/gpu_architecture.hpp"

namespace manychain::detail {
namespace {

namespace fs = std::filesystem;

class Layout : public testing::Test {
 protected:
  ~Layout() override { fs::remove_all(top_); }

  void add(const fs::path& file) const {
    create_directories((top_ / file).parent_path());
    const std::ofstream empty(top_ / file);
  }

  void install(const fs::path& lib, const fs::path& curand, const fs::path& cccl) {
    add(lib / "libnvrtc.so.13");
    add(curand / "curand_philox4x32_x.h");
    add(cccl / "nv/target");
    installed_ = {top_ / lib / "libnvrtc.so.13", top_ / curand, top_ / cccl};
  }

  [[nodiscard]] CudaToolkit find(std::vector<fs::path> roots) const {
    for (fs::path& root : roots) root = top_ / root;
    return find_toolkit(roots, 13);
  }

  void expect_found_from(const std::vector<fs::path>& roots) const {
    const CudaToolkit found = find(roots);
    EXPECT_EQ(found.nvrtc, installed_.nvrtc);
    EXPECT_EQ(found.curand_include, installed_.curand_include);
    EXPECT_EQ(found.cccl_include, installed_.cccl_include);
  }

  const fs::path top_ =
      fs::canonical(testing::TempDir()) / ("toolkit-" + std::to_string(::getpid()));
  CudaToolkit installed_;
};

TEST_F(Layout, Conda) {
  const fs::path target = "env/targets/x86_64-linux";
  install(target / "lib", target / "include", target / "include/cccl");
  expect_found_from({"absent", "env"});
}

TEST_F(Layout, HpcSdkFromAnyOfItsFolders) {
  install("sdk/cuda/13.0/lib64", "sdk/math_libs/13.0/targets/sbsa-linux/include",
          "sdk/cuda/13.0/include/cccl");
  add("sdk/math_libs/12.9/include/curand_philox4x32_x.h");
  add("sdk/compilers/bin/nvcc");
  fs::create_directory_symlink(top_ / "sdk/cuda/13.0", top_ / "link");
  for (const char* root : {"sdk", "sdk/cuda", "sdk/cuda/13.0", "sdk/compilers", "link"}) {
    expect_found_from({root});
  }
}

TEST_F(Layout, WheelsInOneFolder) {
  const fs::path site = "venv/lib/python3.12/site-packages", cu13 = site / "nvidia/cu13";
  install(cu13 / "lib", cu13 / "include", cu13 / "include/cccl");
  for (const fs::path& root : {fs::path("venv"), site, cu13}) expect_found_from({root});
}

TEST_F(Layout, WheelsInAFolderEach) {
  const fs::path nvidia = "local/lib/python3.10/dist-packages/nvidia";
  install(nvidia / "cuda_nvrtc/lib", nvidia / "curand/include", nvidia / "cuda_cccl/include");
  expect_found_from({"local"});
}

TEST_F(Layout, EachPartComesFromTheFirstRootThatHasIt) {
  install("last/lib", "last/include", "last/include");
  install("b/lib", "a/include", "last/include");
  add("a/lib/libnvrtc.so.12");
  expect_found_from({"a", "b", "last"});
}

TEST_F(Layout, TheErrorNamesWhatIsMissingAndWhereItLooked) {
  add("a/lib/libnvrtc.so.13");
  add("b/include/curand_philox4x32_x.h");
  try {
    FAIL() << find({"a", "b"}).nvrtc;
  } catch (const InputError& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "needs CCCL's nv/target to run", error.what());
    EXPECT_PRED_FORMAT2(testing::IsSubstring, (top_ / "a").string(), error.what());
    EXPECT_PRED_FORMAT2(testing::IsSubstring, (top_ / "b").string(), error.what());
  }
}

TEST(NearestArchitecture, IsTheSameOrMachineCodeOfItsMajorVersionOrElsePtx) {
  constexpr std::array supported = {75, 80, 86, 87, 89, 90, 100, 101, 120};
  const auto nearest = [&](const char* card) { return nearest_architecture(card, supported); };
  EXPECT_EQ(nearest("sm_90"), "sm_90");
  EXPECT_EQ(nearest("sm_87"), "sm_87");
  EXPECT_EQ(nearest("sm_88"), "sm_86");
  EXPECT_EQ(nearest("sm_103"), "sm_100");
  EXPECT_EQ(nearest("sm_121"), "sm_120");
  EXPECT_EQ(nearest("sm_110"), "compute_100");
  EXPECT_EQ(nearest("sm_130"), "compute_120");
  for (const char* other : {"sm_70", "sm_90a", "sm_", "sm_99999999999"}) {
    EXPECT_EQ(nearest(other), other);
  }
}

}  // namespace
}  // namespace manychain::detail
