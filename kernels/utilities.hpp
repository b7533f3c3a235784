#pragma once

#include <manychain/detail/core/launch.hpp>

// The work on stored chains that needs no target. A task is a set of independent items, each done
// by one thread in a fixed order, so a result never depends on how the items are spread.
namespace manychain::detail {

/// For each block of chains and each counter.
struct CounterTotals {
  double sum;
  double first_nonzero;  ///< a chain's global number, or -1
  double first_zero;
  double largest;
};

/// For each block of chains and each channel. a and b are a chain's shifted means before and
/// after the mark.
struct ChannelTotals {
  double a, b, aa, bb, ab;
  double squares_a, squares_b;
  double apart;  ///< the largest distance from the shift that one chain kept in both halves
  double apart_chain;
};

struct Task {
  enum Kind : int { counters, channels, rows, copy, thin };

  Kind kind;
  int items_per_unit;  ///< counters, channels or rows; for `copy` and `thin`, the innermost extent
  i64 items;
  const double* from;
  double* to;

  // Reading chains. A unit is a block of chains, or for `rows` a chain.
  int tile_rows;
  int first_row;
  int row_step;
  int mark_row;
  int chains;
  int block_size;
  u32 first_chain;
  int first_check;                ///< the first channel that is a check, not a variable
  double count_a[2], count_b[2];  ///< draws before and after the mark: of variables, of checks

  // to[outer][middle][inner] = from[strides . (outer, middle, inner)]. `thin` works in place on
  // [outer][middle][inner], and keeps every row_step-th of the middle.
  int middle;
  i64 strides[3];
  i64 to_stride;  ///< between the innermost runs of `to`
};

MANYCHAIN_INLINE double cell(const Task& task, int chain, int row) {
  return task.from[(static_cast<i64>(chain / launch::tile) * task.tile_rows + row) * launch::tile +
                   chain % launch::tile];
}

MANYCHAIN_INLINE CounterTotals total_counter(const Task& task, int begin, int end, int counter) {
  CounterTotals totals{0, -1, -1, 0};
  for (int chain = end - 1; chain >= begin; --chain) {
    const double value = cell(task, chain, task.first_row + counter);
    totals.sum += value;
    (value != 0 ? totals.first_nonzero : totals.first_zero) = task.first_chain + chain;
    totals.largest = value > totals.largest ? value : totals.largest;
  }
  return totals;
}

MANYCHAIN_INLINE ChannelTotals total_channel(const Task& task, int begin, int end, int channel) {
  ChannelTotals totals{};
  const double count_a = channel < task.first_check ? task.count_a[0] : task.count_a[1];
  const double count_b = channel < task.first_check ? task.count_b[0] : task.count_b[1];
  const bool has_mark = count_a > 0;
  const double per_a = has_mark ? 1 / count_a : 0, per_b = count_b > 0 ? 1 / count_b : 0;
  for (int chain = begin; chain < end; ++chain) {
    const double sum = has_mark ? cell(task, chain, task.mark_row + 2 * channel) : 0;
    const double squares = has_mark ? cell(task, chain, task.mark_row + 2 * channel + 1) : 0;
    const double a = sum * per_a;
    const double b = (cell(task, chain, task.first_row + 2 * channel) - sum) * per_b;
    totals.a += a;
    totals.b += b;
    totals.aa += a * a;
    totals.bb += b * b;
    totals.ab += a * b;
    const double later_squares = cell(task, chain, task.first_row + 2 * channel + 1) - squares;
    totals.squares_a += squares;
    totals.squares_b += later_squares;
    // A brief visit to a heavy tail moves a mean too, but its square far more.
    const bool is_steady = 2 * a * a > squares * per_a && 2 * b * b > later_squares * per_b;
    const double apart = a > 0 ? (a < b ? a : b) : (a > b ? -a : -b);
    if (is_steady && apart > totals.apart) {
      totals.apart = apart;
      totals.apart_chain = task.first_chain + chain;
    }
  }
  return totals;
}

MANYCHAIN_INLINE const double* source_of(const Task& copy, i64 unit) {
  return copy.from + unit / copy.middle * copy.strides[0] + unit % copy.middle * copy.strides[1];
}

MANYCHAIN_INLINE void run_item(const Task& task, i64 item) {
  const i64 unit = item / task.items_per_unit;
  const int index = static_cast<int>(item - unit * task.items_per_unit);
  const i64 begin = unit * task.block_size;
  const int end = static_cast<int>(begin + task.block_size < task.chains ? begin + task.block_size
                                                                         : task.chains);
  switch (task.kind) {
    case Task::counters:
      reinterpret_cast<CounterTotals*>(task.to)[item] =
          total_counter(task, static_cast<int>(begin), end, index);
      break;
    case Task::channels:
      reinterpret_cast<ChannelTotals*>(task.to)[item] =
          total_channel(task, static_cast<int>(begin), end, index);
      break;
    case Task::rows:
      task.to[item] = cell(task, static_cast<int>(unit), task.first_row + index * task.row_step);
      break;
    case Task::copy:
      task.to[unit * task.to_stride + index] = source_of(task, unit)[index * task.strides[2]];
      break;
    case Task::thin:
      for (i64 kept = 1; kept * task.row_step < task.middle; ++kept) {
        double* const first = task.to + unit * task.middle * task.items_per_unit + index;
        first[kept * task.items_per_unit] = first[kept * task.row_step * task.items_per_unit];
      }
      break;
  }
}

}  // namespace manychain::detail
