#pragma once

#include <array>
#include <functional>
#include <manychain/detail/core/launch.hpp>
#include <manychain/target.hpp>
#include <string>
#include <vector>

namespace manychain::detail {

/// Three kernels cover every method: the plain walk, the default moves, and all the rest.
struct KernelSet {
  struct Advance {
    launch::Recipe recipe;
    launch::Kernel kernel;
  };

  launch::Kernel start;
  std::vector<Advance> advance;  ///< the fastest first
};

/// A functor with its type erased.
struct CompiledFunctor {
  std::string type;
  std::string bytes;
  int dimension;
  int derived;
  std::vector<std::string> names;
  bool has_proposal;
  std::vector<launch::MoveTraits> moves;
  std::function<double(const double*)> on_host;  ///< empty if it can run only on a GPU
  std::array<KernelSet, 2> cpu, gpu;             ///< by Precision
};

/// Throws Error, and reads nothing of `functor`, if the caller's launch::interface_version is not
/// the library's.
MANYCHAIN_API Target make_functor_target(int interface_version, const CompiledFunctor& functor);

}  // namespace manychain::detail
