#pragma once

#include <manychain/detail/lanes/config.hpp>

#ifdef __CUDACC_RTC__
#define MANYCHAIN_TABLE __device__
#else
#define MANYCHAIN_TABLE
#endif

// Clang 14 crashes on a consteval look-up of a name, but its optimiser folds a constexpr one.
#if defined(__clang__) && __clang_major__ < 15
#define MANYCHAIN_LOOK_UP constexpr
#else
#define MANYCHAIN_LOOK_UP consteval
#endif

namespace manychain::model::table {

/// A size of -1 is read at run time: it is large, or differs between data sets.
struct Shape {
  int slot = -1;
  int rows = -1, cols = -1;
};

/// Everything that one name stands for.
struct Entry {
  Shape reals{}, integers{}, scalar{}, integer{};
  int integer_value = -1;
  int variable = 0;  ///< the first, for a parameter or a derived quantity
  int coordinate = 0;
  /// A parameter's shape, or the box that derived indices fill.
  int first_row = 0, first_col = 0, rows = 0, cols = 0;
  int cells = -1;  ///< where the box is sparse: its part of `cells`, which numbers the filled ones
  int scratch = 0, scratch_size = 0;
};

}  // namespace manychain::model::table
