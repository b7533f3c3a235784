#pragma once

#include <array>

#include "kernels/utilities.hpp"

namespace manychain::detail {

/// Packs a strided box of values at `to`.
inline Task copy_task(const double* from, double* to, std::array<i64, 3> extents,
                      std::array<i64, 3> strides) {
  Task task{};
  task.kind = Task::copy;
  task.from = from;
  task.to = to;
  task.items = extents[0] * extents[1] * extents[2];
  task.box.middle = static_cast<int>(extents[1]);
  task.items_per_unit = static_cast<int>(extents[2]);
  task.box.to_stride = extents[2];
  for (int axis = 0; axis < 3; ++axis) task.box.strides[axis] = strides[axis];
  return task;
}

inline Task copy_task(const double* from, double* to, i64 count) {
  return copy_task(from, to, {1, 1, count}, {0, 0, 1});
}

}  // namespace manychain::detail
