#include <bit>
#include <unordered_map>

#include "compiler/operations.hpp"
#include "compiler/passes.hpp"

// Merging every repeated operation would make rows differ: `b * x[i]` would be shared where x[i]
// happens to repeat, and computed where it does not. So operations are put in families with their
// constants blanked, and a family becomes one node only if its constants never vary.
namespace manychain::detail::compiler {
namespace {

/// An operation, with the family of each operand, or what tells its constant apart.
using FamilyKey = std::array<std::uint64_t, 4>;

struct FamilyHash {
  std::size_t operator()(const FamilyKey& key) const noexcept {
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;  // 2^64 over the golden ratio
    return ((key[0] * golden + key[1]) * golden + key[2]) * golden + key[3];
  }
};

struct Family {
  Ref first;
  bool varies;
};

/// A limit or a scale's numerator belongs to a formula, and is seldom data.
bool tells_constants_apart(Code code, int operand) {
  return is_condition(code) || code == choose || (code == divide && operand == 0);
}

bool have_equal_constants(const Graph& graph, const Node& a, const Node& b) {
  for (int k = 0; k < a.arity; ++k) {
    if (is_constant(a.at[k]) && std::bit_cast<std::uint64_t>(graph.value(a.at[k])) !=
                                    std::bit_cast<std::uint64_t>(graph.value(b.at[k]))) {
      return false;
    }
  }
  return true;
}

class Families {
 public:
  explicit Families(const Graph& graph) : graph_(graph), of_node_(graph.nodes.size()) {
    for (Ref i = 0; i < graph.size(); ++i) of_node_[i] = join(i);
    for (Family& family : families_) {
      for (const Ref operand : graph.nodes[family.first].operands()) {
        family.varies |= !is_constant(operand) && families_[of_node_[operand]].varies;
      }
    }
  }

  /// The first node that is sure to have the same value.
  [[nodiscard]] Ref first_equal(Ref ref) const {
    if (is_constant(ref)) return ref;
    const Family& family = families_[of_node_[ref]];
    return family.varies ? ref : family.first;
  }

 private:
  int join(Ref i) {
    const Node& node = graph_.nodes[i];
    const auto fresh = static_cast<int>(families_.size());
    FamilyKey key{node.code};
    bool is_known_to_vary = false, is_indicator = false;
    for (int k = 0; k < node.arity; ++k) {
      if (!is_constant(node.at[k])) {
        key[k + 1] = of_node_[node.at[k]];
        is_known_to_vary |= families_[key[k + 1]].varies;
        continue;
      }
      key[0] |= 0x100U << k;
      // An indicator is often all 0 in one data set, and that should not change the set's loops.
      const double value = graph_.value(node.at[k]);
      is_indicator = node.code == multiply && (value == 0 || value == 1);
      if (tells_constants_apart(node.code, k)) {
        key[k + 1] = std::bit_cast<std::uint64_t>(value);
      }
    }
    if (is_known_to_vary) return varying;
    const auto [found, is_new] =
        node.code == input ? std::pair(numbers_.end(), true) : numbers_.try_emplace(key, fresh);
    if (is_new) {
      families_.push_back({i, is_indicator});
      return fresh;
    }
    Family& family = families_[found->second];
    family.varies |= !have_equal_constants(graph_, node, graph_.nodes[family.first]);
    return found->second;
  }

  /// The family of all that depends on one that varies, which spares most rows any look-up.
  static constexpr int varying = 0;

  const Graph& graph_;
  std::vector<int> of_node_;
  std::vector<Family> families_{{0, true}};
  std::unordered_map<FamilyKey, int, FamilyHash> numbers_;
};

}  // namespace

void share(Trace& trace) {
  {
    const Families families(trace.graph);
    std::vector<Node>& nodes = trace.graph.nodes;
    for (Ref i = 0; i < trace.graph.size(); ++i) {
      for (Ref& operand : nodes[i].operands()) operand = families.first_equal(operand);
      if (const Ref first = families.first_equal(i); first != i) {
        nodes[first].is_merged = true;
        nodes[first].is_rare &= nodes[i].is_rare;
      }
    }
    trace.result = families.first_equal(trace.result);
  }
  prune(trace.graph, {&trace.result, 1});
}

double cost_as_written(const Trace& trace) {
  double cost = 0;
  for (const Node& node : trace.graph.nodes) cost += node.is_rare ? 0 : operation(node.code).cost;
  return cost;
}

}  // namespace manychain::detail::compiler
