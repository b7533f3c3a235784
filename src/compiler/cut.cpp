// A node whose users all lie in one block belongs to that block. Any other is the result of a block
// of its own, and gets a slot. Blocks are then ordered by level, so that a recurrence stays in
// sequence while independent blocks of one shape gather in one run.
#include <algorithm>
#include <manychain/detail/model/program.hpp>
#include <map>
#include <unordered_map>
#include <utility>

#include "compiler/linear.hpp"

namespace manychain::detail::compiler {
namespace {

constexpr int no_slot = -1;

class Cutter {
 public:
  Cutter(const Sum& sum, const CutRule& rule)
      : sum_(sum), graph_(sum.graph), rule_(rule), slot_(graph_.nodes.size(), no_slot) {}

  Program run() {
    find_results();
    number_slots();
    for (Ref i = graph_.inputs; i < graph_.size(); ++i) {
      if (slot_[i] == no_slot) continue;
      const auto terms = long_sums_.find(i);
      level_[slot_[i]] =
          terms == long_sums_.end() ? add_assignment(i) : add_long_sum(i, terms->second);
    }
    constexpr int last_level = INT32_MAX;
    for (const Ref rejection : sum_.rejections) {
      extract(rejection, Role::accumulate);
      add_row(last_level, {graph_.inputs + program::rejections});
    }
    for (const Term& term : sum_.terms) {
      extract(term.node, Role::term);
      add_row(last_level, {graph_.inputs + program::total, term.weight});
    }
    for (auto& [place, run] : pools_) append_run(std::move(run));
    return std::move(program_);
  }

 private:
  /// For each sum or difference, how many terms it has through those that only it uses.
  [[nodiscard]] std::vector<int> count_terms(std::span<const std::uint8_t> uses) const {
    std::vector<int> counts(graph_.nodes.size(), 1);
    for (Ref i = 0; i < graph_.size(); ++i) {
      if (!graph_.is(i, add) && !graph_.is(i, subtract)) continue;
      counts[i] = 0;
      for (const Ref operand : graph_.nodes[i].operands()) {
        counts[i] += !is_constant(operand) && uses[operand] == 1 ? counts[operand] : 1;
      }
    }
    return counts;
  }

  /// Marks, with the slot 0, the nodes that need one.
  void find_results() {
    constexpr int unused = -1, several = -2;
    const std::vector<Ref> roots = sum_.roots();
    const std::vector<std::uint8_t> uses = count_uses(graph_, roots);
    const std::vector<int> terms = count_terms(uses);
    std::vector<int> block_of(graph_.nodes.size(), unused), sizes;
    const auto new_block = [&] { return sizes.push_back(0), static_cast<int>(sizes.size()) - 1; };
    const auto use = [&](Ref ref, int block) {
      if (is_constant(ref)) return;
      block_of[ref] = block_of[ref] == unused || block_of[ref] == block ? block : several;
    };
    for (const Ref root : roots) use(root, new_block());
    std::vector<Term> pending;
    for (Ref i = graph_.size() - 1; i >= graph_.inputs; --i) {
      int block = block_of[i];
      if (block == unused) continue;
      if (terms[i] > rule_.longest_sum) {
        slot_[i] = 0;
        const auto opens = [&](Term term) {
          return term.node == i || (uses[term.node] == 1 && terms[term.node] > 1);
        };
        for_each_term(graph_, {i, 1}, pending, opens, [&, &all = long_sums_[i]](Term term) {
          all.push_back(term);
          use(term.node, new_block());
        });
        continue;
      }
      if (block == several || sizes[block] >= rule_.largest_block ||
          (rule_.also_cuts && rule_.also_cuts(i))) {
        slot_[i] = 0;
        block = new_block();
      }
      ++sizes[block];
      for (const Ref operand : graph_.nodes[i].operands()) use(operand, block);
    }
  }

  void number_slots() {
    program_.dimension = graph_.inputs;
    int next_sum = graph_.inputs + program::fixed_sums;
    program_.slots = program_.first_assigned_slot = next_sum + static_cast<int>(long_sums_.size());
    for (Ref i = 0; i < graph_.size(); ++i) {
      if (i < graph_.inputs) {
        slot_[i] = i;
      } else if (slot_[i] != no_slot) {
        slot_[i] = long_sums_.contains(i) ? next_sum++ : program_.slots++;
      }
    }
    level_.resize(program_.slots);
  }

  /// These two return the level.
  int add_assignment(Ref node) {
    const int slot = std::exchange(slot_[node], no_slot);
    extract(node, Role::assign);
    slot_[node] = slot;
    const int level = level_of_block();
    add_row(level, {slot});
    return level;
  }

  int add_long_sum(Ref node, std::span<const Term> terms) {
    int level = 0;
    for (const Term& term : terms) {
      extract(term.node, Role::accumulate);
      level = std::max(level, level_of_block());
    }
    for (const Term& term : terms) {
      extract(term.node, Role::accumulate);
      add_row(level, {slot_[node], term.weight});
    }
    return level;
  }

  [[nodiscard]] int level_of_block() const {
    int level = 0;
    for (const int slot : block_.reads) level = std::max(level, level_[slot]);
    return level + 1;
  }

  /// Where a value of the block comes from: the n-th of its reads, its data or its operations.
  struct Source {
    enum Kind : std::int16_t { read, datum, operation } kind;
    std::int16_t number;
  };
  struct Step {
    std::int16_t code, arity;
    std::array<Source, 3> from;
  };

  void extract(Ref result, Role role) {
    block_.role = role;
    block_.reads.clear(), block_.data.clear(), block_.steps.clear(), block_.nodes.clear();
    block_.result = visit(result);
  }

  Source visit(Ref ref) {
    const auto last_of = [](const auto& list) {
      return static_cast<std::int16_t>(list.size() - 1);
    };
    if (is_constant(ref)) {
      block_.data.push_back(graph_.value(ref));
      return {Source::datum, last_of(block_.data)};
    }
    if (slot_[ref] != no_slot) {
      block_.reads.push_back(slot_[ref]);
      return {Source::read, last_of(block_.reads)};
    }
    const std::int16_t seen = step_of_[ref];
    if (seen < std::ssize(block_.nodes) && block_.nodes[seen] == ref)
      return {Source::operation, seen};
    const Node& node = graph_.nodes[ref];
    Step step{node.code, node.arity, {}};
    for (int k = 0; k < node.arity; ++k) {
      step.from[k] = k > 0 && node.at[k] == node.at[0] ? step.from[0] : visit(node.at[k]);
    }
    block_.steps.push_back(step);
    block_.nodes.push_back(ref);
    return {Source::operation, step_of_[ref] = last_of(block_.steps)};
  }

  [[nodiscard]] Shape shape_of_block() const {
    const auto reads = static_cast<int>(block_.reads.size());
    Shape shape{block_.role, reads, Graph(reads + static_cast<int>(block_.data.size())), 0, key_};
    const auto ref_of = [&](Source source) {
      const std::array first = {0, reads, shape.graph.inputs};
      return first[source.kind] + source.number;
    };
    for (const auto& [code, arity, from] : block_.steps) {
      shape.graph.nodes.push_back({.code = static_cast<Code>(code),
                                   .arity = static_cast<std::uint8_t>(arity),
                                   .at = {ref_of(from[0]), ref_of(from[1]), ref_of(from[2])}});
    }
    shape.result = ref_of(block_.result);
    return shape;
  }

  struct Destination {
    int slot;
    double weight = 1;
  };

  void add_row(int level, Destination to) {
    key_.assign({static_cast<char>(block_.role), static_cast<char>(block_.result.kind)});
    key_.append(reinterpret_cast<const char*>(block_.steps.data()),
                block_.steps.size() * sizeof(Step));
    const auto [known, is_new] = shape_numbers_.try_emplace(key_, shapes_.size());
    if (is_new) shapes_.push_back(std::make_shared<Shape>(shape_of_block()));
    Run& run = pools_[{level, known->second}];
    if (!run.shape) run.shape = shapes_[known->second];
    run.indices.insert(run.indices.end(), block_.reads.begin(), block_.reads.end());
    run.indices.push_back(to.slot);
    run.data.insert(run.data.end(), block_.data.begin(), block_.data.end());
    if (block_.role != Role::assign) run.data.push_back(to.weight);
  }

  void append_run(Run run) {
    if (program_.runs.empty() || program_.runs.back().shape != run.shape) {
      return program_.runs.push_back(std::move(run));
    }
    Run& last = program_.runs.back();
    last.is_sequence = true;
    last.indices.insert(last.indices.end(), run.indices.begin(), run.indices.end());
    last.data.insert(last.data.end(), run.data.begin(), run.data.end());
  }

  const Sum& sum_;
  const Graph& graph_;
  const CutRule& rule_;
  std::vector<int> slot_;   ///< of each node
  std::vector<int> level_;  ///< of each slot
  std::unordered_map<Ref, std::vector<Term>> long_sums_;

  /// The block that was last extracted.
  struct {
    Role role{};
    std::vector<int> reads;
    std::vector<double> data;
    std::vector<Step> steps;
    std::vector<Ref> nodes;  ///< of each step
    Source result{};
  } block_;
  std::vector<std::int16_t> step_of_ = std::vector<std::int16_t>(graph_.nodes.size());
  std::string key_;

  std::unordered_map<std::string, std::size_t> shape_numbers_;
  std::vector<std::shared_ptr<const Shape>> shapes_;
  std::map<std::pair<int, std::size_t>, Run> pools_;  ///< by level and shape
  Program program_;
};

}  // namespace

Program cut(const Sum& sum, const CutRule& rule) { return Cutter(sum, rule).run(); }

}  // namespace manychain::detail::compiler
