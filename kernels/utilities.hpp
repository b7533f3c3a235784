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
  double squared_squares;  ///< of each chain's whole sum of squares
  double apart;  ///< the largest distance from the shift that one chain kept in both halves
  double apart_chain;
};

/// Which rows of which chains a task reads. A unit is a block of chains.
struct ChainRows {
  int tile_rows;
  int first_row, row_step;
  int chains, block_size;
  u32 first_chain;
};

/// How a mark splits the sums in two.
struct Halves {
  struct Counts {
    double before, after;
  };

  int mark_row;
  int first_check;  ///< the first channel that is a check, not a variable
  Counts of_variables, of_checks;
};

/// to[outer][middle][inner] = from[strides . (outer, middle, inner)]
struct Box {
  int middle;
  i64 strides[3];
  i64 to_stride;  ///< between the innermost runs of `to`
};

/// In place, on [column][draw][chain].
struct Thinning {
  int draws, keep_every;
};

struct Task {
  enum Kind : int { counters, channels, rows, copy, thin };

  Kind kind;
  int items_per_unit;  ///< counters, channels or rows; for `copy` and `thin`, the innermost extent
  i64 items;
  const double* from;
  double* to;

  ChainRows reading;  ///< for the first three kinds
  Halves halves;      ///< for `channels`
  Box box;            ///< for `copy`
  Thinning thinning;
};

MANYCHAIN_INLINE double cell(const Task& task, int chain, int row) {
  return task
      .from[(static_cast<i64>(chain / launch::tile) * task.reading.tile_rows + row) * launch::tile +
            chain % launch::tile];
}

MANYCHAIN_INLINE CounterTotals total_counter(const Task& task, int begin, int end, int counter) {
  CounterTotals totals{0, -1, -1, 0};
  for (int chain = end - 1; chain >= begin; --chain) {
    const double value = cell(task, chain, task.reading.first_row + counter);
    totals.sum += value;
    (value != 0 ? totals.first_nonzero : totals.first_zero) = task.reading.first_chain + chain;
    totals.largest = value > totals.largest ? value : totals.largest;
  }
  return totals;
}

MANYCHAIN_INLINE ChannelTotals total_channel(const Task& task, int begin, int end, int channel) {
  ChannelTotals totals{};
  const Halves::Counts counts =
      channel < task.halves.first_check ? task.halves.of_variables : task.halves.of_checks;
  const double count_a = counts.before, count_b = counts.after;
  const bool has_mark = count_a > 0;
  const double per_a = has_mark ? 1 / count_a : 0, per_b = count_b > 0 ? 1 / count_b : 0;
  for (int chain = begin; chain < end; ++chain) {
    const double sum = has_mark ? cell(task, chain, task.halves.mark_row + 2 * channel) : 0;
    const double squares = has_mark ? cell(task, chain, task.halves.mark_row + 2 * channel + 1) : 0;
    const double a = sum * per_a;
    const double b = (cell(task, chain, task.reading.first_row + 2 * channel) - sum) * per_b;
    totals.a += a;
    totals.b += b;
    totals.aa += a * a;
    totals.bb += b * b;
    totals.ab += a * b;
    const double later_squares =
        cell(task, chain, task.reading.first_row + 2 * channel + 1) - squares;
    totals.squares_a += squares;
    totals.squares_b += later_squares;
    totals.squared_squares += (squares + later_squares) * (squares + later_squares);
    // A brief visit to a heavy tail moves a mean too, but its square far more.
    const bool is_steady = 2 * a * a > squares * per_a && 2 * b * b > later_squares * per_b;
    const double apart = a > 0 ? (a < b ? a : b) : (a > b ? -a : -b);
    if (is_steady && apart > totals.apart) {
      totals.apart = apart;
      totals.apart_chain = task.reading.first_chain + chain;
    }
  }
  return totals;
}

MANYCHAIN_INLINE const double* source_of(const Task& copy, i64 unit) {
  return copy.from + unit / copy.box.middle * copy.box.strides[0] +
         unit % copy.box.middle * copy.box.strides[1];
}

MANYCHAIN_INLINE void run_item(const Task& task, i64 item) {
  const i64 unit = item / task.items_per_unit;
  const int index = static_cast<int>(item - unit * task.items_per_unit);
  const i64 begin = unit * task.reading.block_size;
  const int end = static_cast<int>(begin + task.reading.block_size < task.reading.chains
                                       ? begin + task.reading.block_size
                                       : task.reading.chains);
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
      task.to[item] = cell(task, static_cast<int>(unit),
                           task.reading.first_row + index * task.reading.row_step);
      break;
    case Task::copy:
      task.to[unit * task.box.to_stride + index] =
          source_of(task, unit)[index * task.box.strides[2]];
      break;
    case Task::thin:
      for (i64 kept = 1; kept * task.thinning.keep_every < task.thinning.draws; ++kept) {
        double* const first = task.to + unit * task.thinning.draws * task.items_per_unit + index;
        first[kept * task.items_per_unit] =
            first[kept * task.thinning.keep_every * task.items_per_unit];
      }
      break;
  }
}

}  // namespace manychain::detail
