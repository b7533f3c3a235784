#pragma once

// What comes after a model file, which is in namespace manychain::model::user, in its kernel.
namespace manychain::model {

struct ModelContents {
  using Moves = core::Catalogue;
  static constexpr launch::Recipe recipe{
      .moves = table::moves, .always = {table::always}, .possible = {table::possible}};
};

/// The same function gives the log-density and the variables. Once it is inlined, the compiler
/// removes from each use what only the other needs.
class ModelTarget {
 public:
  using Real = real;
  static constexpr int capacity = table::dimension, variable_capacity = table::variables;
  static constexpr bool is_light = table::is_light, is_deferred = false;

  MANYCHAIN_INLINE ModelTarget(const launch::Launch& launch, const launch::Job& job, int)
      : slots_(static_cast<const launch::DataSlot*>(launch.target)), data_set_(job.data_set) {}

  static MANYCHAIN_INLINE int dimension() { return capacity; }
  static MANYCHAIN_INLINE int variables() { return variable_capacity; }

  MANYCHAIN_INLINE real log_density(const real* x, int) const {
    return is_light || core::on_gpu ? evaluate(x) : evaluate_apart(x);
  }

  MANYCHAIN_INLINE void emit(const real* x, real* variables) const {
    if (core::on_gpu || (is_light && variable_capacity <= 4)) {
      derive(x, variables);
    } else {
      derive_apart(x, variables);
    }
  }

  template <class P>
  MANYCHAIN_INLINE void propose(P& proposal) const {
    user::propose(proposal);
  }

 private:
  MANYCHAIN_INLINE real run(const real* x, real* variables, bool emits) const {
    core::Buffer<real, table::scratch> scratch;
    bool failed = false;
    KernelContext context(slots_, data_set_, x, variables, scratch.at, emits, &failed);
    Model m(context);
    user::model(m);
    return failed ? real(infinity) : m.total(table::with_jacobian);
  }

  MANYCHAIN_INLINE real evaluate(const real* x) const {
#ifdef MANYCHAIN_MODEL_COMPILED
    // A data set's last two slots are the tables of its program, if it has one.
    const launch::DataSlot* const own = slots_ + (data_set_ + i64{1}) * table::slots - 2;
    if (table::has_only_programs || core::read_only(&own->rows) > 0) {
      const auto* const base = reinterpret_cast<const char*>(slots_);
      core::Buffer<real, table::Code::slots> work;
      return program::value<table::Code>(
          {reinterpret_cast<const int*>(base + core::read_only(&own[0].offset)),
           reinterpret_cast<const table::Element*>(base + core::read_only(&own[1].offset))},
          x, work.at);
    }
#endif
    core::Buffer<real, table::parameters> parameters;
    return run(x, parameters.at, false);
  }

  MANYCHAIN_INLINE void derive(const real* x, real* variables) const {
    if constexpr (branches) {
      for (int i = 0; i < variable_capacity; ++i) variables[i] = core::not_a_number;
    }
    run(x, variables, true);
  }

  // One copy of a large model compiles sooner, and has the registers to itself.
  MANYCHAIN_HD MANYCHAIN_APART real evaluate_apart(const real* x) const { return evaluate(x); }
  MANYCHAIN_HD MANYCHAIN_APART void derive_apart(const real* x, real* variables) const {
    derive(x, variables);
  }

  const launch::DataSlot* slots_;
  int data_set_;
};

}  // namespace manychain::model

#ifdef MANYCHAIN_MODEL_FOR_GPU

extern "C" __global__ void __launch_bounds__(manychain::launch::max_block_size)
    manychain_advance(const manychain::launch::Launch launch) {
  namespace model = manychain::model;
  manychain::core::gpu_advance<model::ModelTarget, model::ModelContents>(launch);
}

extern "C" __global__ void manychain_start(const manychain::launch::Launch launch) {
  manychain::core::gpu_start<manychain::model::ModelTarget>(launch);
}

#else

namespace manychain::model {

// A proposal that may branch needs its own random stream, so there the sampler is scalar too.
inline constexpr bool proposes = (table::moves & ~core::Catalogue::suiting(false)) != 0;
using CpuTarget = core::Either<branches && !proposes, core::ChainByChain<ModelTarget>, ModelTarget>;

}  // namespace manychain::model

#pragma GCC visibility push(default)
extern "C" {

extern const int manychain_width;
const int manychain_width = manychain::model::CpuTarget::Real::width;

[[gnu::flatten]] void manychain_advance(const manychain::launch::Launch& launch, int job,
                                        int chain) {
  namespace model = manychain::model;
  manychain::core::advance<model::CpuTarget, model::ModelContents>(launch, launch.jobs[job], chain);
}

[[gnu::flatten]] void manychain_start(const manychain::launch::Launch& launch, int job, int chain) {
  manychain::core::cpu_start<manychain::model::CpuTarget>(launch, job, chain);
}
}
#pragma GCC visibility pop

#endif
