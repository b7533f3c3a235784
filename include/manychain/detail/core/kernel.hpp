#pragma once

#include <manychain/detail/core/advance.hpp>
#include <manychain/detail/core/start.hpp>

// The thin entry points: each finds its chains and calls the shared body.
namespace manychain {

inline namespace MANYCHAIN_ISA {
namespace core {

#ifndef __CUDA_ARCH__

template <KernelTarget Target, class Contents>
void cpu_advance(const launch::Launch& launch, int job, int chain) {
  advance<Target, Contents>(launch, launch.jobs[job], chain);
}

template <KernelTarget Target>
void cpu_start(const launch::Launch& launch, int job, int chain) {
  start<Target>(launch, launch.jobs[job], chain);
}

/// Runs a target that takes one chain at a time inside a packet, so that the sampler's own work
/// stays vectorised.
template <KernelTarget Inner>
class ChainByChain {
  using One = typename Inner::Real;

 public:
  using Real = Packet<typename One::Element>;
  static constexpr int capacity = Inner::capacity, variable_capacity = Inner::variable_capacity;
  static constexpr bool is_light = false, is_deferred = false;

  MANYCHAIN_INLINE ChainByChain(const launch::Launch& launch, const launch::Job& job, int chain)
      : inner_(launch, job, chain),
        live_(job.chains - chain < Real::width ? job.chains - chain : Real::width) {}

  [[nodiscard]] MANYCHAIN_INLINE int dimension() const { return inner_.dimension(); }
  [[nodiscard]] MANYCHAIN_INLINE int variables() const { return inner_.variables(); }

  MANYCHAIN_HD __attribute__((noinline)) Real log_density(const Real* x, int rung) const {
    Real result;
    for_each_chain(x, [&](int lane, const One* point) MANYCHAIN_LAMBDA {
      elements(&result)[lane] = inner_.log_density(point, rung).part[0];
    });
    return result;
  }

  MANYCHAIN_HD __attribute__((noinline)) void emit(const Real* x, Real* variables) const {
    Buffer<One, variable_capacity> values;
    for (int i = 0; i < inner_.variables(); ++i) variables[i] = 0;
    for_each_chain(x, [&](int lane, const One* point) MANYCHAIN_LAMBDA {
      inner_.emit(point, values.at);
      for (int i = 0; i < inner_.variables(); ++i) {
        elements(variables + i)[lane] = values.at[i].part[0];
      }
    });
  }

  template <class P>
  MANYCHAIN_INLINE void propose(P& proposal) const {
    inner_.propose(proposal);
  }

 private:
  using Aliasing [[gnu::may_alias]] = typename One::Element;

  static MANYCHAIN_INLINE Aliasing* elements(const Real* packet) {
    return reinterpret_cast<Aliasing*>(const_cast<Real*>(packet));
  }

  template <class Body>
  MANYCHAIN_INLINE void for_each_chain(const Real* x, Body body) const {
    Buffer<One, capacity> point;
    for (int lane = 0; lane < live_; ++lane) {
      for (int j = 0; j < dimension(); ++j) point.at[j] = elements(x + j)[lane];
      body(lane, point.at);
    }
  }

  Inner inner_;
  int live_;
};

#endif

#if defined(__CUDACC__) || defined(__CUDACC_RTC__) || defined(MANYCHAIN_EMULATED_CUDA)

// A block holds chains of one job, so the job's seed and tuning are uniform across it.

template <KernelTarget Target, class Contents>
__device__ __forceinline__ void gpu_advance(const launch::Launch& launch) {
  const int chain = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (chain < launch.chains) advance<Target, Contents>(launch, launch.jobs[blockIdx.y], chain);
}

template <KernelTarget Target>
__device__ __forceinline__ void gpu_start(const launch::Launch& launch) {
  const int chain = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (chain < launch.chains) start<Target>(launch, launch.jobs[blockIdx.y], chain);
}

#endif

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
