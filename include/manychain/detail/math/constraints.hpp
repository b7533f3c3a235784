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

/// The side that `lower` or `upper` leaves open.
struct Open {};

/// A coordinate is the logarithm of the gap to one bound, the log-odds between two, or the value
/// itself. A bound that it is not measured from only rejects what lies beyond.
template <class Low, class High>
class Bounds : public Constraint {
  static constexpr bool has_low = !same<Low, Open>, has_high = !same<High, Open>;
  using LowBound = Either<has_low, Low, double>;
  using HighBound = Either<has_high, High, double>;

 public:
  static constexpr const char* name = !has_high ? "lower" : !has_low ? "upper" : "between";
  static constexpr bool depends_on_parameters = !Plain<LowBound> || !Plain<HighBound>;

  MANYCHAIN_INLINE Bounds(LowBound low, HighBound high) : low_(low), high_(high) {}

  [[nodiscard]] MANYCHAIN_INLINE CoordinateFacts coordinate(ParameterShape, int i) const {
    CoordinateFacts facts{i, 0};
    if constexpr (!depends_on_parameters) {
      facts = {i, from_low() ? low_ : -infinity, from_high() ? high_ : infinity};
      facts.stated_low = low_, facts.stated_high = high_;
    }
    if constexpr (Plain<LowBound>) facts.has_idle_bound |= low_ > -infinity && !from_low();
    if constexpr (Plain<HighBound>) facts.has_idle_bound |= high_ < infinity && !from_high();
    return facts;
  }
  [[nodiscard]] MANYCHAIN_INLINE Objection check_declaration(ParameterShape) const {
    if constexpr (!depends_on_parameters) {
      if (!(low_ < high_)) {
        return {"the bounds of '{}' are {} and {}; make the lower one smaller", low_, high_};
      }
    }
    return {};
  }

  template <class Real>
  MANYCHAIN_INLINE void constrain(const Real* x, ParameterShape shape, Real* values,
                                  Jacobian<Real>& map) const {
    const auto from_both = from_low() && from_high(), from_any = from_low() || from_high();
    for (int i = 0; i < shape.size(); ++i) {
      Real value = x[i], log_slope = -0.0;
      if (any(from_any && !from_both)) {
        const Real gap = exp(x[i]);
        value = select(from_any, select(from_low(), low_ + gap, high_ - gap), value);
        log_slope = select(from_any, x[i], log_slope);
      }
      if constexpr (has_low && has_high) {
        if (any(from_both)) {
          const auto width = high_ - low_;
          const Logistic<Real> share(x[i]);
          const Real within =
              select(x[i] > 0.0, high_ - width * share.complement, low_ + width * share.p);
          value = select(from_both, within, value);
          log_slope = select(from_both, share.log_slope + log(width), log_slope);
        }
      }
      values[i] = value;
      map.add(log_slope, !is_outside(value));
    }
  }
  template <class Real>
  MANYCHAIN_INLINE void unconstrain(const Real* values, ParameterShape shape, Real* x) const {
    for (int i = 0; i < shape.size(); ++i) {
      Real coordinate = select(from_low() || from_high(), 0.0, values[i]);
      if constexpr (has_low) coordinate += select(from_low(), log(values[i] - low_), 0.0);
      if constexpr (has_high) {
        const Real log_gap = select(from_high(), log(high_ - values[i]), 0.0);
        coordinate += select(from_low(), -log_gap, log_gap);
      }
      x[i] = select(is_outside(values[i]), infinity, coordinate);
    }
  }

 private:
  /// Whether a coordinate is measured from the lower bound `own`. It is not from a huge number that
  /// stands for no bound, whose rounding would take the digits of a value near 0.
  template <class Own, class Other>
  static MANYCHAIN_INLINE auto anchors(Own own, Other other) {
    constexpr double far = 0x1p34;       // a gap of this size gives values 6e-5 apart
    constexpr double dwarfing = 0x1p60;  // it leaves no trace of the other bound in their width
    if constexpr (!Plain<Own>) {
      return own != -infinity;
    } else if constexpr (!Plain<Other>) {
      return own > -dwarfing;
    } else {
      return own > (other > far ? -far : -dwarfing * max(1.0, -other));
    }
  }
  [[nodiscard]] MANYCHAIN_INLINE auto from_low() const {
    if constexpr (has_low) {
      return anchors(low_, high_);
    } else {
      return false;
    }
  }
  [[nodiscard]] MANYCHAIN_INLINE auto from_high() const {
    if constexpr (has_high) {
      return anchors(-high_, -low_);
    } else {
      return false;
    }
  }
  /// NaN is not: it stays NaN, and is counted.
  template <class Real>
  [[nodiscard]] MANYCHAIN_INLINE auto is_outside(Real value) const {
    return value <= low_ || value >= high_;
  }

  LowBound low_;
  HighBound high_;
};

template <bool Positive>
struct Ordered : Constraint {
  static constexpr const char* name = Positive ? "positive_ordered" : "ordered";

  static MANYCHAIN_INLINE CoordinateFacts coordinate(ParameterShape, int i) {
    return {i, Positive || i > 0 ? 0 : -infinity, infinity, i > 0};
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
    if constexpr (Positive) {
      return above(0.0);
    } else {
      return Unconstrained{};
    }
  }
  template <class Real>
  static MANYCHAIN_INLINE Bounds<Real, Open> above(Real previous) {
    return {previous, infinity};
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

}  // namespace core

template <Number A>
MANYCHAIN_INLINE core::Bounds<core::Common<A>, core::Open> lower(A bound) {
  return {core::promote(bound), infinity};
}
template <Number B>
MANYCHAIN_INLINE core::Bounds<core::Open, core::Common<B>> upper(B bound) {
  return {-infinity, core::promote(bound)};
}
template <Number A, Number B>
MANYCHAIN_INLINE core::Bounds<core::Common<A>, core::Common<B>> between(A low, B high) {
  return {core::promote(low), core::promote(high)};
}
MANYCHAIN_INLINE core::Ordered<false> ordered() { return {}; }
MANYCHAIN_INLINE core::Ordered<true> positive_ordered() { return {}; }
MANYCHAIN_INLINE core::Simplex simplex() { return {}; }

}  // namespace MANYCHAIN_ISA
}  // namespace manychain
