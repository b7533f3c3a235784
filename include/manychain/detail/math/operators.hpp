#pragma once

#include <manychain/detail/math/primitives.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core::op {

struct Less {
  template <class T>
  static MANYCHAIN_INLINE auto holds(T x, T y) {
    return x < y;
  }
};
struct LessOrEqual {
  template <class T>
  static MANYCHAIN_INLINE auto holds(T x, T y) {
    return x <= y;
  }
};
struct Equal {
  template <class T>
  static MANYCHAIN_INLINE auto holds(T x, T y) {
    return x == y;
  }
};
struct Unequal {
  template <class T>
  static MANYCHAIN_INLINE auto holds(T x, T y) {
    return x != y;
  }
};

}  // namespace core::op

/// A base that gives a number type the operators of Lanes, through its `apply` and its
/// `static Mask compare(Comparison, Real, Real)`. It is outside `core` so that a model's own
/// functions do not meet those of `core` in argument-dependent look-up.
template <class Real, class Mask>
class NumberOperators {
 public:
  friend MANYCHAIN_INLINE Real operator+(Real a) { return a; }
  friend MANYCHAIN_INLINE Real operator-(Real a) { return Real::apply(core::op::Negate{}, a); }
  friend MANYCHAIN_INLINE Real operator+(Real a, Real b) {
    return Real::apply(core::op::Add{}, a, b);
  }
  friend MANYCHAIN_INLINE Real operator-(Real a, Real b) {
    return Real::apply(core::op::Subtract{}, a, b);
  }
  friend MANYCHAIN_INLINE Real operator*(Real a, Real b) {
    return Real::apply(core::op::Multiply{}, a, b);
  }
  friend MANYCHAIN_INLINE Real operator/(Real a, Real b) {
    return Real::apply(core::op::Divide{}, a, b);
  }
  MANYCHAIN_INLINE Real& operator+=(Real b) { return self() = self() + b; }
  MANYCHAIN_INLINE Real& operator-=(Real b) { return self() = self() - b; }
  MANYCHAIN_INLINE Real& operator*=(Real b) { return self() = self() * b; }
  MANYCHAIN_INLINE Real& operator/=(Real b) { return self() = self() / b; }

  [[nodiscard]] friend MANYCHAIN_INLINE Mask operator<(Real a, Real b) {
    return Real::compare(core::op::Less{}, a, b);
  }
  [[nodiscard]] friend MANYCHAIN_INLINE Mask operator<=(Real a, Real b) {
    return Real::compare(core::op::LessOrEqual{}, a, b);
  }
  [[nodiscard]] friend MANYCHAIN_INLINE Mask operator==(Real a, Real b) {
    return Real::compare(core::op::Equal{}, a, b);
  }
  [[nodiscard]] friend MANYCHAIN_INLINE Mask operator!=(Real a, Real b) {
    return Real::compare(core::op::Unequal{}, a, b);
  }
  [[nodiscard]] friend MANYCHAIN_INLINE Mask operator>(Real a, Real b) { return b < a; }
  [[nodiscard]] friend MANYCHAIN_INLINE Mask operator>=(Real a, Real b) { return b <= a; }

 private:
  MANYCHAIN_INLINE Real& self() { return static_cast<Real&>(*this); }
};

}  // namespace MANYCHAIN_ISA
}  // namespace manychain
