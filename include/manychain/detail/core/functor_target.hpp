#pragma once

#include <manychain/detail/core/kernel.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// A functor written over any number type runs on vector lanes; one over double, chain by chain.
template <class F>
concept GenericFunctor = requires(const F& f, const Scalar<double>* x) {
  f.log_density(x);
};

template <class F>
concept PlainFunctor = requires(const F& f, const double* x) {
  f.log_density(x);
};

template <class F>
concept ProposingFunctor = requires(const F& f, KernelProposal<Scalar<double>, F::dimension>& p) {
  f.propose(p);
};

template <class F>
MANYCHAIN_HD constexpr int derived_count() {
  if constexpr (requires { F::num_derived; }) {
    return F::num_derived;
  } else {
    return 0;
  }
}

/// Adapts a user's functor to KernelTarget.
template <class F, class R>
class FunctorTarget {
  static constexpr int derived = derived_count<F>();

 public:
  using Real = R;
  static constexpr int capacity = F::dimension, variable_capacity = capacity + derived;
  static constexpr bool is_light = true, is_deferred = false;

  MANYCHAIN_INLINE FunctorTarget(const launch::Launch& launch, const launch::Job&, int)
      : functor_(*static_cast<const F*>(launch.target)) {}

  static MANYCHAIN_INLINE int dimension() { return capacity; }
  static MANYCHAIN_INLINE int variables() { return variable_capacity; }

  MANYCHAIN_INLINE Real log_density(const Real* x, int) const {
    if constexpr (GenericFunctor<F>) {
      return functor_.log_density(x);
    } else {
      Buffer<double, capacity> point;
      to_doubles(x, point.at);
      return functor_.log_density(point.at);
    }
  }

  MANYCHAIN_INLINE void emit(const Real* x, Real* variables) const {
    each<capacity>(capacity, [&](int j) MANYCHAIN_LAMBDA { variables[j] = x[j]; });
    if constexpr (derived > 0 && GenericFunctor<F>) {
      functor_.derive(x, variables + capacity);
    } else if constexpr (derived > 0) {
      Buffer<double, capacity> point;
      Buffer<double, derived> values;
      to_doubles(x, point.at);
      functor_.derive(point.at, values.at);
      each<derived>(derived,
                    [&](int i) MANYCHAIN_LAMBDA { variables[capacity + i] = values.at[i]; });
    }
  }

  template <class P>
  MANYCHAIN_INLINE void propose(P& proposal) const {
    functor_.propose(proposal);
  }

 private:
  static MANYCHAIN_INLINE void to_doubles(const Real* x, double* point) {
    each<capacity>(capacity, [&](int j) MANYCHAIN_LAMBDA { point[j] = x[j].part[0]; });
  }

  Either<sizeof(F) <= 128, const F, const F&> functor_;
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
