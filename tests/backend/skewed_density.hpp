#pragma once

#include <cmath>

#include "reference/reference.hpp"

/// The log-density of skewed_functor(), written apart from it for the reference to follow.
inline double skewed_density(const reference::Point& x) {
  return x[0] - std::exp(x[0]) - 0.5 * std::pow(x[1] - 0.8 * x[0], 2) - 2 * std::pow(x[2] - 3, 2);
}
