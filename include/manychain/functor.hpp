#pragma once

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "manychain rejects points by NaN and -infinity, so add -fno-fast-math for this file"
#endif

#include <manychain/detail/compiled_functor.hpp>
#include <manychain/detail/core/functor_target.hpp>
#include <manychain/detail/math/algebra.hpp>
#include <manychain/detail/math/densities.hpp>
#include <manychain/run.hpp>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

#if defined(__CUDACC__) || defined(MANYCHAIN_EMULATED_CUDA)
#define MANYCHAIN_FUNCTOR_HAS_GPU
#include <manychain/detail/core/cuda_queue.hpp>
#endif

namespace manychain {

/// A target compiled with the caller's program; docs/library.md lists its optional members.
///
///     struct Banana {
///       static constexpr int dimension = 2;
///       template <class Real>
///       MANYCHAIN_HD Real log_density(const Real* x) const { ... }  // -infinity rejects
///     };
///
/// It is copied to the device byte for byte.
// clang-format off
template <class F>
concept Functor = std::is_trivially_copyable_v<F> && F::dimension >= 1 &&
                  (core::GenericFunctor<F> || core::PlainFunctor<F>);
// clang-format on

inline namespace MANYCHAIN_ISA {
namespace core {

struct PlainWalkContents {
  using Moves = Catalogue;
  static constexpr launch::Recipe recipe = launch::Recipe{}.serving({});
};

struct TunedWalkContents {
  using Moves = Catalogue;
  using Part = launch::Part;
  static constexpr launch::Recipe recipe{
      .moves = 1U << launch::walk,
      .always = launch::Parts::of(Part::shape),
      .possible = launch::Parts::of(Part::shape, Part::own_scale, Part::independence, Part::holds)};
};

#ifndef __CUDA_ARCH__
template <class F, class T, class... Contents>
detail::KernelSet cpu_kernels() {
  using Target = Either<GenericFunctor<F>, FunctorTarget<F, Packet<T>>,
                        ChainByChain<FunctorTarget<F, Scalar<T>>>>;
  constexpr int width = Target::Real::width;
  return {{cpu_start<Target>, width},
          {{Contents::recipe, {cpu_advance<Target, Contents>, width}}...}};
}
#endif

}  // namespace core
}  // namespace MANYCHAIN_ISA

#ifdef MANYCHAIN_FUNCTOR_HAS_GPU
namespace detail {

template <class F, class T>
__global__ void start_functor(const launch::Launch launch) {
  core::gpu_start<core::FunctorTarget<F, Scalar<T>>>(launch);
}

template <class F, class T, class Contents>
__global__ void __launch_bounds__(launch::max_block_size)
    advance_functor(const launch::Launch launch) {
  core::gpu_advance<core::FunctorTarget<F, Scalar<T>>, Contents>(launch);
}

template <class F, class T, class... Contents>
KernelSet gpu_kernels() {
  const auto kernel = [](void (*function)(launch::Launch)) {
    return launch::Kernel{nullptr, 1, launch::queue_kernel, reinterpret_cast<void*>(function)};
  };
  return {kernel(start_functor<F, T>),
          {{Contents::recipe, kernel(advance_functor<F, T, Contents>)}...}};
}

}  // namespace detail
#define MANYCHAIN_BUILD with_gpu
#else
#define MANYCHAIN_BUILD cpu_only
#endif

// One program may use a functor from files built by different compilers or for different CPUs.
inline namespace MANYCHAIN_ISA {
namespace core {
inline namespace MANYCHAIN_BUILD {

/// As `make_target`, but with just these kernels, whose recipes pick from `Moves`.
template <class Moves, class... Contents, Functor F>
Target make_target_with(const F& functor) {
  constexpr bool on_host = !requires { requires F::device_only; };
  constexpr bool single = requires { requires F::single_precision; };
  detail::CompiledFunctor compiled{};
  compiled.type = typeid(F).name();
  if constexpr (std::is_empty_v<F>) {
    compiled.bytes.assign(1, '\0');
  } else {
    compiled.bytes.assign(reinterpret_cast<const char*>(&functor), sizeof functor);
  }
  compiled.dimension = F::dimension;
  compiled.derived = core::derived_count<F>();
  compiled.has_proposal = core::ProposingFunctor<F>;
  compiled.moves.assign(Moves::traits, Moves::traits + Moves::count);
  if constexpr (requires { functor.names(); }) {
    for (const auto& name : functor.names()) compiled.names.emplace_back(name);
  }
#ifndef __CUDA_ARCH__
  if constexpr (on_host) {
    compiled.on_host = [functor](const double* x) {
      const std::vector<Scalar<double>> point(x, x + F::dimension);
      const launch::Launch launch{.target = &functor};
      const core::FunctorTarget<F, Scalar<double>> target(launch, {}, 0);
      return target.log_density(point.data(), 0).part[0];
    };
    compiled.cpu[0] = core::cpu_kernels<F, double, Contents...>();
    if constexpr (single) compiled.cpu[1] = core::cpu_kernels<F, float, Contents...>();
  }
#endif
#ifdef MANYCHAIN_FUNCTOR_HAS_GPU
  compiled.gpu[0] = detail::gpu_kernels<F, double, Contents...>();
  if constexpr (single) compiled.gpu[1] = detail::gpu_kernels<F, float, Contents...>();
#endif
  static_cast<void>(on_host && single);
  return detail::make_functor_target(launch::interface_version, compiled);
}

}  // namespace MANYCHAIN_BUILD
}  // namespace core

inline namespace MANYCHAIN_BUILD {

template <Functor F>
Target make_target(const F& functor) {
  return core::make_target_with<core::Catalogue, core::PlainWalkContents, core::TunedWalkContents,
                                core::GeneralContents<core::ProposingFunctor<F>>>(functor);
}

template <Functor F>
SampleResult sample(const F& functor, const Options& options = {}) {
  return manychain::sample(make_target(functor), options);
}
template <Functor F>
CalibrateResult calibrate(const F& functor, const CalibrateOptions& grid,
                          const Options& options = {}) {
  return manychain::calibrate(make_target(functor), grid, options);
}
template <Functor F>
StudyResult study(const F& functor, const StudyOptions& design, const Options& options = {}) {
  return manychain::study(make_target(functor), design, options);
}
template <Functor F>
OptimizeResult optimize(const F& functor, const Options& options = {}) {
  return manychain::optimize(make_target(functor), options);
}

}  // namespace MANYCHAIN_BUILD
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
