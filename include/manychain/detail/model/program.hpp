#pragma once

#include <manychain/detail/math/functions.hpp>

// Runs what the model compiler made of a model. The generated code has a loop for each kind of row,
// and a data set's two tables say which loops to run, on which slots and numbers.
namespace manychain::program {

/// The table of integers begins with these, and then has `run_fields` for each run.
enum Header { coordinates, first_assigned_slot, slots_in_use, runs, header_fields };
enum RunField { kind, rows, first_index, first_datum, run_fields };

/// The slots hold the coordinates, then these two sums, then other sums, then all else.
enum SumSlot { total, rejections, fixed_sums };

/// Rows of one kind. The indices that all of them share come first, and then the rows in turn.
template <class Element>
struct Run {
  int kind, rows;
  const int* indices;
  const Element* data;

  [[nodiscard]] MANYCHAIN_INLINE int index(i64 place) const {
    return core::read_only(indices + place);
  }
  [[nodiscard]] MANYCHAIN_INLINE double datum(i64 place) const {
    return core::read_only(data + place);
  }
};

template <class Element>
struct Tables {
  const int* integers;
  const Element* data;

  [[nodiscard]] MANYCHAIN_INLINE int header(Header field) const {
    return core::read_only(integers + field);
  }
  [[nodiscard]] MANYCHAIN_INLINE Run<Element> run(int number) const {
    const int* const fields = integers + header_fields + run_fields * number;
    return {core::read_only(fields + kind), core::read_only(fields + rows),
            integers + core::read_only(fields + first_index),
            data + core::read_only(fields + first_datum)};
  }
};

/// Calls `step(run)` for each run, between setting up the slots and reading the log-density.
template <class Real, class Step>
MANYCHAIN_INLINE Real sweep(Tables<typename Real::Element> tables, const Real* x, Real* slots,
                            Step step) {
  const int d = tables.header(coordinates);
  for (int j = 0; j < d; ++j) slots[j] = x[j];
  for (int i = d, end = tables.header(first_assigned_slot); i < end; ++i) slots[i] = 0;
  for (int i = 0, end = tables.header(runs); i < end; ++i) step(tables.run(i));
  return select(slots[d + rejections] > 0.0, -infinity, slots[d + total]);
}

/// `Code` is generated. `slots` is workspace for Code::slots numbers.
template <class Code, class Real>
MANYCHAIN_INLINE Real value(Tables<typename Real::Element> tables, const Real* x, Real* slots) {
  return sweep(tables, x, slots, [&](auto run) MANYCHAIN_LAMBDA { Code::forward(run, slots); });
}

/// Also leaves the gradient at the start of `adjoints`, which is as long as `slots`. Where the
/// value is not finite, the gradient means nothing.
template <class Code, class Real>
MANYCHAIN_INLINE Real value_and_gradient(Tables<typename Real::Element> tables, const Real* x,
                                         Real* slots, Real* adjoints) {
  for (int i = 0, end = tables.header(slots_in_use); i < end; ++i) adjoints[i] = 0;
  const Real result = sweep(tables, x, slots, [&](auto run) MANYCHAIN_LAMBDA {
    Code::forward_with_terms(run, slots, adjoints);
  });
  for (int i = tables.header(runs) - 1; i >= 0; --i) Code::backward(tables.run(i), slots, adjoints);
  return result;
}

}  // namespace manychain::program
