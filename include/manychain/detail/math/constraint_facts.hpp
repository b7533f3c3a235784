#pragma once

#include <manychain/detail/lanes/config.hpp>

// The plain data in which a constraint describes itself to the host.
namespace manychain {

/// One number, a column or a matrix. Values lie row by row.
struct ParameterShape {
  int rows = 1, cols = 1;
  int rank = 0;  ///< the indices in a value's name

  ParameterShape() = default;
  MANYCHAIN_INLINE ParameterShape(int count) : rows(count), rank(1) {}
  MANYCHAIN_INLINE ParameterShape(int height, int width) : rows(height), cols(width), rank(2) {}

  [[nodiscard]] MANYCHAIN_INLINE int size() const { return rows * cols; }
};

struct CoordinateFacts {
  int value = 0;  ///< the one that it moves most directly, and is named after
  /// The range that it covers by a logarithm or log-odds, whose ends rounding can reach. It is
  /// (0, infinity) for a gap or a ratio, and has no ends for a coordinate that is used as it is.
  double low = -infinity, high = infinity;
  bool is_gap = false;  ///< that range is measured from the value before
  /// A finite bound is too huge to measure from. The bounds are given unless one is a parameter's.
  bool has_idle_bound = false;
  double stated_low = -infinity, stated_high = infinity;
};

/// Why a constraint refuses something.
struct Objection {
  /// Null if it does not. Each {} takes, in turn, the parameter's name and the two numbers.
  const char* text = nullptr;
  double first = 0, second = 0;
};

}  // namespace manychain
