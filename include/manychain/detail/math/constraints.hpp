#pragma once

#include <manychain/detail/math/functions.hpp>

// Maps from unconstrained coordinates x to parameters on their natural scale, and back.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

template <class Real>
struct Jacobian {
  Real log_determinant = -0.0;
  /// Rounding put a value on its bound, where a density may be infinite: the point is rejected.
  typename Real::Mask on_bound = false;

  MANYCHAIN_INLINE void add(Real log_slope, typename Real::Mask inside) {
    log_determinant += log_slope;
    on_bound = on_bound || !inside;
  }
};

struct Unconstrained {
  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, int n, Real* values, Jacobian<Real>&) const {
    for (int i = 0; i < n; ++i) values[i] = x[i];
  }
  template <class Real>
  MANYCHAIN_INLINE void unconstrain(const Real* values, int n, Real* x) const {
    for (int i = 0; i < n; ++i) x[i] = values[i];
  }
};

/// Above `bound` if Sign is 1, below it if -1.
template <class Bound, int Sign>
struct OneSided {
  Bound bound;

  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, int n, Real* values, Jacobian<Real>& map) const {
    for (int i = 0; i < n; ++i) {
      const Real gap = exp(x[i]);
      values[i] = bound + Sign * gap;
      map.add(x[i], values[i] != bound && gap != infinity);
    }
  }
  template <class Real>
  MANYCHAIN_INLINE void unconstrain(const Real* values, int n, Real* x) const {
    for (int i = 0; i < n; ++i) x[i] = log(Sign * (values[i] - bound));
  }
};

/// p = inv_logit(x) and 1 - p, each accurate when it is small, and log(p (1 - p)).
template <class Real>
struct Logistic {
  Real p, complement, log_slope;

  MANYCHAIN_INLINE explicit Logistic(Real x) {
    const Real odds = exp(-abs(x));
    const Real larger = 1.0 / (1.0 + odds);
    p = select(x > 0.0, larger, odds * larger);
    complement = select(x > 0.0, odds * larger, larger);
    log_slope = 2.0 * log(larger) - abs(x);
  }
};

template <class Low, class High>
struct Between {
  Low low;
  High high;

  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, int n, Real* values, Jacobian<Real>& map) const {
    const auto width = high - low;
    for (int i = 0; i < n; ++i) {
      const Logistic<Real> share(x[i]);
      values[i] = select(x[i] > 0.0, high - width * share.complement, low + width * share.p);
      map.add(share.log_slope + log(width), values[i] > low && values[i] < high);
    }
  }
  template <class Real>
  MANYCHAIN_INLINE void unconstrain(const Real* values, int n, Real* x) const {
    for (int i = 0; i < n; ++i) x[i] = log(values[i] - low) - log(high - values[i]);
  }
};

template <bool Positive>
struct Ordered {
  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, int n, Real* values, Jacobian<Real>& map) const {
    if (n == 0) return;
    first().constrain(x, 1, values, map);
    for (int i = 1; i < n; ++i) above(values[i - 1]).constrain(x + i, 1, values + i, map);
  }
  template <class Real>
  MANYCHAIN_INLINE void unconstrain(const Real* values, int n, Real* x) const {
    if (n == 0) return;
    first().unconstrain(values, 1, x);
    for (int i = 1; i < n; ++i) above(values[i - 1]).unconstrain(values + i, 1, x + i);
  }

 private:
  static MANYCHAIN_INLINE auto first() {
    return Either<Positive, OneSided<double, 1>, Unconstrained>{};
  }
  template <class Real>
  static MANYCHAIN_INLINE OneSided<Real, 1> above(Real previous) {
    return {previous};
  }
};

/// Stick-breaking from n - 1 coordinates, centred so that x = 0 gives equal shares.
struct Simplex {
  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, int n, Real* values, Jacobian<Real>& map) const {
    Real stick = 1;
    for (int i = 0; i + 1 < n; ++i) {
      const Logistic<Real> share(x[i] - log(n - 1 - i));
      values[i] = stick * share.p;
      const Real rest = stick * share.complement;
      map.add(share.log_slope + log(stick), values[i] > 0.0 && rest > 0.0);
      stick = rest;
    }
    values[n - 1] = stick;
  }
  template <class Real>
  MANYCHAIN_INLINE void unconstrain(const Real* values, int n, Real* x) const {
    Real rest = values[n - 1];
    for (int i = n - 2; i >= 0; --i) {
      x[i] = log(values[i]) - log(rest) + log(n - 1 - i);
      rest += values[i];
    }
  }
};

/// Calls `use` with the constraint for bounds that are known only at run time.
template <class Use>
MANYCHAIN_INLINE void with_bounds(double low, double high, Use use) {
  if (low > -infinity && high < infinity) {
    use(Between<double, double>{low, high});
  } else if (low > -infinity) {
    use(OneSided<double, 1>{low});
  } else if (high < infinity) {
    use(OneSided<double, -1>{high});
  } else {
    use(Unconstrained{});
  }
}

}  // namespace core

template <Number A>
MANYCHAIN_INLINE core::OneSided<core::Common<A>, 1> lower(A bound) {
  return {core::promote(bound)};
}
template <Number B>
MANYCHAIN_INLINE core::OneSided<core::Common<B>, -1> upper(B bound) {
  return {core::promote(bound)};
}
template <Number A, Number B>
MANYCHAIN_INLINE core::Between<core::Common<A>, core::Common<B>> between(A low, B high) {
  return {core::promote(low), core::promote(high)};
}
MANYCHAIN_INLINE core::Ordered<false> ordered() { return {}; }
MANYCHAIN_INLINE core::Ordered<true> positive_ordered() { return {}; }
MANYCHAIN_INLINE core::Simplex simplex() { return {}; }

}  // namespace MANYCHAIN_ISA
}  // namespace manychain
