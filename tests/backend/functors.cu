#include <manychain/manychain.hpp>

#include "../../examples/moves/crank_nicolson.hpp"
#include "functors.hpp"

namespace manychain::test {

MANYCHAIN_HD inline bool runs_on_gpu() {
#ifdef MANYCHAIN_EMULATED_CUDA
  return emulated::in_kernel();
#else
  return core::on_gpu;
#endif
}

struct Skewed : Variant {
  static constexpr int dimension = 3, num_derived = 1;

  template <class Real>
  MANYCHAIN_HD __attribute__((noinline)) Real log_density(const Real* x) const {
    const double mean = centre != nullptr ? *centre : 3;
    Real last = normal_lpdf(x[2], mean, 0.5);
    if (second_mode != 0) last = log_mix(0.3, last, normal_lpdf(x[2], mean + second_mode, 0.5));
    if (runs_on_gpu()) last += tilt_on_gpu * x[2];
    return x[0] - exp(x[0]) + normal_lpdf(x[1], 0.8 * x[0], 1) + last;
  }

  template <class Real>
  MANYCHAIN_HD void derive(const Real* x, Real* values) const {
    values[0] = exp(x[0]);
  }

  template <class Proposal>
  MANYCHAIN_HD void propose(Proposal& p) const {
    constexpr double drift = 0.2;
    for (int j = 0; j < dimension; ++j) {
      const auto z = p.normal();
      p.set(j, p.current(j) + p.step_size() * (z + drift));
      p.log_ratio(hastings_weight * 0.5 * (square(z) - square(z + 2 * drift)));
    }
  }
};

template <int Dimension>
struct Normal {
  static constexpr int dimension = Dimension;

  template <class Real>
  MANYCHAIN_HD Real log_density(const Real* x) const {
    Real sum = 0;
    for (int j = 0; j < dimension; ++j) sum -= 0.5 * x[j] * x[j];
    return sum;
  }
};

/// As make_target, less the two kernels that take longest to build.
template <class F>
Target with_plain_kernel() {
  return core::make_target_with<core::Catalogue, core::PlainWalkContents>(F{});
}

struct NamedCustom : core::CrankNicolson {
  static constexpr launch::MoveTraits traits{.name = "custom",
                                             .rows = core::CrankNicolson::traits.rows};
};

struct WithoutHastingsTerm : core::CrankNicolson {
  template <class R>
  struct For : core::CrankNicolson::For<R> {
    MANYCHAIN_INLINE typename R::Real propose(const R& replica, core::Turn turn) {
      core::CrankNicolson::For<R>::propose(replica, turn);
      return 0;
    }
  };
};

struct Evaluating : core::CrankNicolson {
  template <class R>
  struct For : core::CrankNicolson::For<R> {
    MANYCHAIN_INLINE core::Candidate<typename R::Real> propose(const R& replica, core::Turn turn) {
      return replica.evaluated(core::CrankNicolson::For<R>::propose(replica, turn));
    }
  };
};

struct AddedContents {
  using Moves = core::MoveList<core::Walk, NamedCustom, WithoutHastingsTerm, Evaluating>;
  using Part = launch::Part;
  static constexpr launch::Recipe recipe{
      .moves = Moves::suiting(false) & ~(1U << launch::walk),
      .always = {},
      .possible = launch::Parts::of(Part::shape, Part::independence, Part::holds, Part::tempering)};
};

Target skewed_functor_with_added_moves() {
  return core::make_target_with<AddedContents::Moves, AddedContents>(Skewed{});
}

Target skewed_functor(Variant variant) { return make_target(Skewed{variant}); }

Target normal_functor(int dimension) {
  if (dimension == 1) return with_plain_kernel<Normal<1>>();
  if (dimension == 2) return with_plain_kernel<Normal<2>>();
  if (dimension == 4) return with_plain_kernel<Normal<4>>();
  if (dimension == 8) return with_plain_kernel<Normal<8>>();
  if (dimension == 10) return with_plain_kernel<Normal<10>>();
  throw std::invalid_argument("no normal functor has this dimension");
}

std::vector<Device> devices_under_test() {
#ifdef MANYCHAIN_EMULATED_CUDA
  return {Device::cuda};
#else
  return {Device::cpu, Device::cuda};
#endif
}

std::shared_ptr<void> make_stream() {
#ifdef MANYCHAIN_FUNCTOR_HAS_GPU
  cudaStream_t stream = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess) {
    return {stream, cudaStreamDestroy};
  }
#endif
  throw Error("cannot make a stream");
}

}  // namespace manychain::test
