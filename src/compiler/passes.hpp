#pragma once

#include <functional>
#include <string>

#include "compiler/program.hpp"
#include "compiler/tracer.hpp"

// The passes of the model compiler, in their order. docs/compiler.md explains each.
namespace manychain::detail::compiler {

/// Does once what the rows of a loop each compute alike, and drops what is never used.
void share(Trace& trace);

/// What a C++ compiler makes of the model's own text, after `share`, in additions.
double cost_as_written(const Trace& trace);

struct Term {
  Ref node;  ///< or a constant
  double weight;
};

/// A log-density as a sum, which is -infinity instead where one of the rejections holds.
struct Sum {
  Graph graph;
  std::vector<Term> terms;
  std::vector<Ref> rejections;

  /// What one `m +=` added, which the terms from the last statement's `end` on are the parts of.
  struct Statement {
    Term whole;
    std::size_t end;
  };
  std::vector<Statement> statements{};

  /// All of the terms' nodes and the rejections.
  [[nodiscard]] std::vector<Ref> roots() const;
};

/// Takes the result apart into as many terms as it can.
Sum split_terms(Trace trace);

/// Replaces n squares of linear functions of the same k values by k + 1, where that is fewer. The
/// terms that it has replaced are left with the weight 0.
void collapse_squares(Sum& sum);

/// Makes each statement whole again unless a part of it was replaced, since its parts may cancel.
/// Then joins neighbours that share work. Returns the size of the constants that no row now holds.
double join_terms(Sum& sum);

struct CutRule {
  int longest_sum;    ///< a sum of more terms gets a slot, to which each of them adds
  int largest_block;  ///< in operations
  std::function<bool(Ref)> also_cuts{};  ///< any cut is correct, which the tests check through this
};

/// Cuts the graph into blocks with one result each, and rolls blocks of one shape into runs.
Program cut(const Sum& sum, const CutRule& rule);

/// Merges equal rows of a sum under a weight.
void merge_rows(Program& program);

/// Marks the columns of slots that are the same in every row of a run.
void find_fixed_columns(Program& program);

/// A shape's graph, extended by the derivatives of its result.
struct Derivative {
  Graph graph;
  Ref seed;  ///< an input that follows the shape's own: the adjoint of the result
  /// For each slot that the shape reads, what to add to its adjoint; empty if nothing.
  std::vector<std::optional<Ref>> adjoints;
  Ref result;
};

/// `may_be_idle` says that the seed can be 0 while the shape's own values are not finite.
Derivative differentiate(const Shape& shape, bool may_be_idle);

// What each pass made, as text. Long lists are cut short.
std::string listing(const Trace& trace);
std::string listing(const Sum& sum);
std::string listing(const Program& program);

}  // namespace manychain::detail::compiler
