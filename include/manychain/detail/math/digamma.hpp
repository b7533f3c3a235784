#pragma once

#include <manychain/detail/math/functions.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// The derivative of lgamma, without branches: Abramowitz and Stegun, 6.3.5, 6.3.7 and 6.3.18.
template <class T>
MANYCHAIN_INLINE T digamma(T x) {
  constexpr int shift = 10;  // from here on, the first term that the series omits is below 5e-17
  const auto is_reflected = x < 0.0;
  const T positive = select(is_reflected, 1.0 - x, x);
  T recurrence = 0.0;
  for (int k = shift - 1; k >= 0; --k) recurrence += 1.0 / (positive + static_cast<double>(k));

  const T large = positive + static_cast<double>(shift);
  const T inverse = 1.0 / large, w = inverse * inverse;
  const T tail = 1.0 / 240 - w * (1.0 / 132 - w * (691.0 / 32760 - w * (1.0 / 12)));
  const T series = w * (1.0 / 12 - w * (1.0 / 120 - w * (1.0 / 252 - w * tail)));

  const T angle = pi * (x - floor(x + 0.5));
  const T reflection = select(is_reflected, pi * cos(angle) / sin(angle), 0.0);
  return log(large) - (0.5 * inverse + series) - recurrence - reflection;
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
