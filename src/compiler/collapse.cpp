// The sum of n squares |A v + c|^2 equals |R (v, 1)|^2, where R is the triangle of the QR
// factorisation of [A c]. A'A would give the same with half the digits.
#include <Eigen/QR>
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "compiler/linear.hpp"
#include "compiler/operations.hpp"

namespace manychain::detail::compiler {
namespace {

/// Factorising costs k^2 for each row, which is what k evaluations would.
constexpr std::size_t most_unknowns = 1024;

/// A multiplication or division by a value that many rows share, such as their scale.
struct Factor {
  Code code = input;  ///< `input` if there is none
  Ref by = 0;
};

/// What squares must have in common to be added up: outer(sign * inner(linear)^2).
struct Scaling {
  Factor outer, inner;
  bool is_negative = false;

  [[nodiscard]] auto fields() const {
    return std::tie(outer.code, outer.by, inner.code, inner.by, is_negative);
  }
  bool operator<(const Scaling& other) const { return fields() < other.fields(); }
};

struct Squares {
  std::vector<std::size_t> terms;
  std::vector<double> rows;  ///< [term][coefficient of each unknown, and then the constant]
};

class Collapser {
 public:
  explicit Collapser(Sum& sum)
      : sum_(sum), graph_(sum.graph), uses_(count_uses(graph_, sum.roots())) {}

  void run() {
    for (std::size_t i = 0; i < sum_.terms.size(); ++i) gather(i);
    std::vector<Term> fresh;
    std::map<Scaling, double> residuals;
    std::set<Ref> may_be_infinite;
    for (auto& [key, squares] : groups_) {
      const auto& [scaling, unknowns] = key;
      if (squares.terms.size() <= unknowns.size()) continue;
      const Eigen::MatrixXd triangle = factorise(squares, unknowns.size() + 1);
      if (!triangle.allFinite()) continue;
      for (int row = 0; row + 1 < triangle.rows(); ++row) {
        fresh.push_back(square_of(linear(unknowns, triangle.row(row)), scaling));
      }
      for (const Ref unknown : unknowns) {
        const Code code = graph_.nodes[unknown].code;
        const bool is_arithmetic = operation(code).cost <= 1 && code != choose;
        if (scaling.is_negative && !is_arithmetic) may_be_infinite.insert(unknown);
      }
      double& residual = residuals[scaling];
      residual = std::hypot(residual, triangle(triangle.rows() - 1, triangle.cols() - 1));
      for (const std::size_t term : squares.terms) sum_.terms[term].weight = 0;
    }
    for (const auto& [scaling, residual] : residuals) {
      fresh.push_back(square_of(graph_.constant(residual), scaling));
    }
    // The triangle's zeros would turn an infinity, which rejects the point, into NaN.
    for (const Ref unknown : may_be_infinite) {
      const Ref size = graph_.append(tape::code_of<core::op::Abs>, {unknown});
      sum_.rejections.push_back(graph_.append(tape::equal, {size, graph_.constant(infinity)}));
    }
    sum_.terms.insert(sum_.terms.end(), fresh.begin(), fresh.end());
  }

 private:
  [[nodiscard]] bool is_shared(Ref ref) const { return !is_constant(ref) && uses_[ref] > 1; }

  /// Takes constant factors, and one shared factor, off a node that nothing else uses.
  Factor peel(Term& term, int own_uses) const {
    Factor factor;
    for (; !is_constant(term.node) && uses_[term.node] == own_uses; own_uses = 1) {
      const Node& node = graph_.nodes[term.node];
      if (const auto multiple = as_multiple(graph_, term.node)) {
        term = {multiple->node, term.weight * multiple->weight};
        continue;
      }
      if (factor.code != input || (node.code != multiply && node.code != divide)) break;
      const int k = node.code == divide || is_shared(node.at[1]) ? 1 : 0;
      if (!is_shared(node.at[k]) || node.at[0] == node.at[1]) break;
      factor = {node.code, node.at[k]};
      term.node = node.at[1 - k];
    }
    return factor;
  }

  void gather(std::size_t index) {
    Term square = sum_.terms[index];
    Scaling scaling{peel(square, 1), {}};
    if (!graph_.is(square.node, multiply) || is_shared(square.node)) return;
    const Node& product = graph_.nodes[square.node];
    if (product.at[0] != product.at[1]) return;
    scaling.is_negative = square.weight < 0;
    Term root{product.at[0], std::sqrt(std::abs(square.weight))};
    scaling.inner = peel(root, 2);

    double constant = 0;
    parts_.clear();
    const auto opens = [&](Term term) {
      return uses_[term.node] == (term.node == product.at[0] ? 2 : 1);
    };
    for_each_term(graph_, root, pending_, opens, [&](Term part) {
      if (is_constant(part.node)) {
        constant += part.weight * graph_.value(part.node);
      } else {
        parts_.push_back(part);
      }
    });
    // An unknown that no other row has would only fill the map.
    const auto is_private = [&](Term part) { return uses_[part.node] == 1; };
    if (parts_.empty() || parts_.size() > most_unknowns ||
        std::ranges::any_of(parts_, is_private)) {
      return;
    }
    std::ranges::stable_sort(parts_, {}, &Term::node);
    key_.first = scaling;
    key_.second.clear();
    row_.clear();
    for (const auto& [node, weight] : parts_) {
      if (key_.second.empty() || key_.second.back() != node) {
        key_.second.push_back(node);
        row_.push_back(0);
      }
      row_.back() += weight;
    }
    row_.push_back(constant);
    Squares& squares = groups_[key_];
    squares.terms.push_back(index);
    squares.rows.insert(squares.rows.end(), row_.begin(), row_.end());
  }

  static Eigen::MatrixXd factorise(Squares& squares, std::size_t width) {
    using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    const auto columns = static_cast<Eigen::Index>(width);
    Eigen::MatrixXd matrix =
        Eigen::Map<Rows>(squares.rows.data(), std::ssize(squares.terms), columns);
    squares.rows = {};
    // The squares of a tiny column would underflow. Powers of two scale it exactly.
    const Eigen::RowVectorXd scales = matrix.cwiseAbs().colwise().maxCoeff().unaryExpr(
        [](double size) { return size > 0 ? std::exp2(std::logb(size)) : 1.0; });
    matrix.array().rowwise() /= scales.array();
    const Eigen::HouseholderQR<Eigen::Ref<Eigen::MatrixXd>> in_place(matrix);
    const Eigen::MatrixXd triangle = matrix.topRows(columns).triangularView<Eigen::Upper>();
    return triangle * scales.asDiagonal();
  }

  /// The zeros of the triangle are kept, so that all of its rows have one shape.
  Ref linear(std::span<const Ref> unknowns, const Eigen::RowVectorXd& row) {
    Ref sum = graph_.constant(row[row.size() - 1]);
    for (int k = 0; k < std::ssize(unknowns); ++k) {
      sum = graph_.append(add,
                          {sum, graph_.append(multiply, {graph_.constant(row[k]), unknowns[k]})});
    }
    return sum;
  }

  Term square_of(Ref root, const Scaling& scaling) {
    const auto scaled = [&](Ref ref, Factor factor) {
      return factor.code == input ? ref : graph_.append(factor.code, {ref, factor.by});
    };
    root = scaled(root, scaling.inner);
    return {scaled(graph_.append(multiply, {root, root}), scaling.outer),
            scaling.is_negative ? -1.0 : 1.0};
  }

  using Key = std::pair<Scaling, std::vector<Ref>>;

  Sum& sum_;
  Graph& graph_;
  std::vector<std::uint8_t> uses_;
  std::map<Key, Squares> groups_;
  // Workspace.
  Key key_;
  std::vector<Term> pending_, parts_;
  std::vector<double> row_;
};

}  // namespace

void collapse_squares(Sum& sum) { Collapser(sum).run(); }

}  // namespace manychain::detail::compiler
