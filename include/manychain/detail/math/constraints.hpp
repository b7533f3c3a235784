#pragma once

#include <manychain/detail/math/constraint_facts.hpp>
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

/// The base of every constraint. One adds a `name`, and these two for a shape that is not empty:
///
///     void constrain(const Real* x, ParameterShape, Real* values, Jacobian<Real>&) const;
///     void unconstrain(const Real* values, ParameterShape, Real* x) const;
///
/// It replaces any of the members below that is not true of it. The host knows nothing else.
struct Constraint {
  static constexpr bool depends_on_parameters = false;

  /// Negative if no parameter can have this shape.
  static MANYCHAIN_INLINE int coordinates(ParameterShape shape) { return shape.size(); }
  static MANYCHAIN_INLINE CoordinateFacts coordinate(ParameterShape, int i) { return {i}; }
  /// Whether value i is the same at every point.
  static MANYCHAIN_INLINE bool is_fixed(ParameterShape, int) { return false; }
  static MANYCHAIN_INLINE Objection check_declaration(ParameterShape) { return {}; }
  /// For a start. A value that `unconstrain` turns into NaN or infinity needs no check.
  static MANYCHAIN_INLINE Objection check_values(const double*, ParameterShape) { return {}; }
};

template <class T>
concept IsConstraint = __is_base_of(Constraint, T);

/// `count` of the two must be finite.
MANYCHAIN_INLINE Objection check_bounds(double low, double high, int count) {
  if (low < high && (low > -infinity ? 1 : 0) + (high < infinity ? 1 : 0) == count) return {};
  return {
      "the bounds of '{}' are {} and {}; a bound must be finite and the lower one smaller, and "
      "lower(a) or upper(b) sets just one",
      low, high};
}

struct Unconstrained : Constraint {
  static constexpr const char* name = "none";

  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, ParameterShape shape, Real* values,
                                  Jacobian<Real>&) const {
    for (int i = 0; i < shape.size(); ++i) values[i] = x[i];
  }
  template <class Real>
  MANYCHAIN_INLINE void unconstrain(const Real* values, ParameterShape shape, Real* x) const {
    for (int i = 0; i < shape.size(); ++i) x[i] = values[i];
  }
};

/// Above `bound` if Sign is 1, below it if -1.
template <class Bound, int Sign>
struct OneSided : Constraint {
  static constexpr const char* name = Sign > 0 ? "lower" : "upper";
  static constexpr bool depends_on_parameters = !Plain<Bound>;

  Bound bound;

  [[nodiscard]] MANYCHAIN_INLINE CoordinateFacts coordinate(ParameterShape, int i) const {
    if constexpr (depends_on_parameters) {
      return {i, 0};
    } else {
      return {i, Sign > 0 ? bound : -infinity, Sign > 0 ? infinity : bound};
    }
  }
  [[nodiscard]] MANYCHAIN_INLINE Objection check_declaration(ParameterShape shape) const {
    const CoordinateFacts range = coordinate(shape, 0);
    return check_bounds(range.low, range.high, 1);
  }

  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, ParameterShape shape, Real* values,
                                  Jacobian<Real>& map) const {
    for (int i = 0; i < shape.size(); ++i) {
      const Real gap = exp(x[i]);
      values[i] = bound + Sign * gap;
      map.add(x[i], values[i] != bound && gap != infinity);
    }
  }
  template <class Real>
  MANYCHAIN_INLINE void unconstrain(const Real* values, ParameterShape shape, Real* x) const {
    for (int i = 0; i < shape.size(); ++i) x[i] = log(Sign * (values[i] - bound));
  }
};

/// p = inv_logit(x) and 1 - p, each accurate when it is small, and log(p (1 - p)).
template <class Real>
struct Logistic {
  Real p, complement, log_slope;

  MANYCHAIN_INLINE explicit Logistic(Real x) {
    const Real size = apply<op::Fold>(x);
    const Real odds = exp(-size);
    const Real larger = 1.0 / (1.0 + odds);
    p = select(x > 0.0, larger, odds * larger);
    complement = select(x > 0.0, odds * larger, larger);
    log_slope = 2.0 * log(larger) - size;
  }
};

template <class Low, class High>
struct Between : Constraint {
  static constexpr const char* name = "between";
  static constexpr bool depends_on_parameters = !Plain<Low> || !Plain<High>;

  Low low;
  High high;

  [[nodiscard]] MANYCHAIN_INLINE CoordinateFacts coordinate(ParameterShape, int i) const {
    if constexpr (depends_on_parameters) {
      return {i, 0};
    } else {
      return {i, low, high};
    }
  }
  [[nodiscard]] MANYCHAIN_INLINE Objection check_declaration(ParameterShape) const {
    if constexpr (depends_on_parameters) {
      return {};
    } else {
      return check_bounds(low, high, 2);
    }
  }

  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, ParameterShape shape, Real* values,
                                  Jacobian<Real>& map) const {
    const auto width = high - low;
    for (int i = 0; i < shape.size(); ++i) {
      const Logistic<Real> share(x[i]);
      values[i] = select(x[i] > 0.0, high - width * share.complement, low + width * share.p);
      map.add(share.log_slope + log(width), values[i] > low && values[i] < high);
    }
  }
  template <class Real>
  MANYCHAIN_INLINE void unconstrain(const Real* values, ParameterShape shape, Real* x) const {
    for (int i = 0; i < shape.size(); ++i) x[i] = log(values[i] - low) - log(high - values[i]);
  }
};

template <bool Positive>
struct Ordered : Constraint {
  static constexpr const char* name = Positive ? "positive_ordered" : "ordered";

  static MANYCHAIN_INLINE CoordinateFacts coordinate(ParameterShape, int i) {
    return {i, Positive || i > 0 ? 0 : -infinity};
  }

  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, ParameterShape shape, Real* values,
                                  Jacobian<Real>& map) const {
    first().constrain(x, 1, values, map);
    for (int i = 1; i < shape.size(); ++i) {
      above(values[i - 1]).constrain(x + i, 1, values + i, map);
    }
  }
  template <class Real>
  MANYCHAIN_INLINE void unconstrain(const Real* values, ParameterShape shape, Real* x) const {
    first().unconstrain(values, 1, x);
    for (int i = 1; i < shape.size(); ++i) above(values[i - 1]).unconstrain(values + i, 1, x + i);
  }

 private:
  static MANYCHAIN_INLINE auto first() {
    return Either<Positive, OneSided<double, 1>, Unconstrained>{};
  }
  template <class Real>
  static MANYCHAIN_INLINE OneSided<Real, 1> above(Real previous) {
    return {{}, previous};
  }
};

/// Stick-breaking from n - 1 coordinates, centred so that x = 0 gives equal shares.
struct Simplex : Constraint {
  static constexpr const char* name = "simplex";

  static MANYCHAIN_INLINE int coordinates(ParameterShape shape) { return shape.size() - 1; }
  static MANYCHAIN_INLINE CoordinateFacts coordinate(ParameterShape, int i) { return {i, 0}; }
  static MANYCHAIN_INLINE bool is_fixed(ParameterShape shape, int) { return shape.size() == 1; }
  static MANYCHAIN_INLINE Objection check_values(const double* values, ParameterShape shape) {
    // Shares may have been rounded to two decimals. `unconstrain` takes only their ratios.
    constexpr double slack = 0.02;
    double sum = 0;
    for (int i = 0; i < shape.size(); ++i) sum += values[i];
    if (native::abs(sum - 1) > slack) {
      return {"the start of the simplex '{}' sums to {}; make it sum to 1", sum};
    }
    return {};
  }

  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, ParameterShape shape, Real* values,
                                  Jacobian<Real>& map) const {
    const int n = shape.size();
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
  MANYCHAIN_INLINE void unconstrain(const Real* values, ParameterShape shape, Real* x) const {
    const int n = shape.size();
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
    use(Between<double, double>{{}, low, high});
  } else if (low > -infinity) {
    use(OneSided<double, 1>{{}, low});
  } else if (high < infinity) {
    use(OneSided<double, -1>{{}, high});
  } else {
    use(Unconstrained{});
  }
}

}  // namespace core

template <Number A>
MANYCHAIN_INLINE core::OneSided<core::Common<A>, 1> lower(A bound) {
  return {{}, core::promote(bound)};
}
template <Number B>
MANYCHAIN_INLINE core::OneSided<core::Common<B>, -1> upper(B bound) {
  return {{}, core::promote(bound)};
}
template <Number A, Number B>
MANYCHAIN_INLINE core::Between<core::Common<A>, core::Common<B>> between(A low, B high) {
  return {{}, core::promote(low), core::promote(high)};
}
MANYCHAIN_INLINE core::Ordered<false> ordered() { return {}; }
MANYCHAIN_INLINE core::Ordered<true> positive_ordered() { return {}; }
MANYCHAIN_INLINE core::Simplex simplex() { return {}; }

}  // namespace MANYCHAIN_ISA
}  // namespace manychain
