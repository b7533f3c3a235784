#pragma once

#include <array>
#include <functional>
#include <manychain/detail/core/launch.hpp>
#include <manychain/target.hpp>
#include <string>
#include <vector>

namespace manychain::detail {

/// Three kernels cover every move: the plain walk, the default moves, and all the rest.
struct KernelSet {
  launch::Kernel start, plain, tuned, general;
};

inline constexpr u32 tuned_features = launch::own_scale | launch::independence;

/// A functor with its type erased.
struct CompiledFunctor {
  std::string type;
  std::string bytes;
  int dimension;
  int derived;
  std::vector<std::string> names;
  bool has_proposal;
  std::function<double(const double*)> on_host;  ///< empty if it can run only on a GPU
  std::array<KernelSet, 2> cpu, gpu;             ///< by Precision
};

MANYCHAIN_API Target make_functor_target(CompiledFunctor functor);

}  // namespace manychain::detail
