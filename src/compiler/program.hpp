#pragma once

#include <memory>
#include <optional>
#include <string>

#include "compiler/graph.hpp"

namespace manychain::detail::compiler {

/// What becomes of a block's result.
enum class Role : char {
  assign,      ///< it is stored in a slot
  accumulate,  ///< it is weighted, and added to a slot
  term,        ///< the same, for the log-density, so that its adjoint is known at once
};

/// A block with its slots and constants blanked. Its graph's inputs are the slots that it reads,
/// and then its data.
struct Shape {
  Role role;
  int reads = 0;
  Graph graph;
  Ref result = 0;
  std::string key;  ///< equal for equal shapes

  /// A row has the slots that it reads, and then the one that it writes.
  [[nodiscard]] int index_columns() const { return reads + 1; }
  /// It has its data, and then its weight unless it assigns.
  [[nodiscard]] int data_columns() const {
    return graph.inputs - reads + (role == Role::assign ? 0 : 1);
  }
};

/// Blocks of one shape, as the rows of two tables.
struct Run {
  std::shared_ptr<const Shape> shape;
  std::vector<int> indices;  ///< [row][column]
  std::vector<double> data;  ///< [row][column]
  /// For each index column, 1 if it is read once, before the loop.
  std::string is_fixed{};
  /// A row may read what an earlier one wrote. The rows of any other run can be split over threads.
  bool is_sequence = false;

  [[nodiscard]] std::size_t rows() const { return indices.size() / shape->index_columns(); }
};

/// The slots are laid out as <manychain/detail/model/program.hpp> says.
struct Program {
  int dimension = 0, first_assigned_slot = 0, slots = 0;
  std::vector<Run> runs;

  /// Of one evaluation, in additions.
  [[nodiscard]] double cost() const;
  /// The operations in its distinct loops, which decide how long it takes to compile.
  [[nodiscard]] std::size_t code_size() const;
};

}  // namespace manychain::detail::compiler
