// Whatever the model and wherever it is cut, the program has the trace's value and its gradient.
#include <gtest/gtest.h>

#include <random>

#include "compiler/interpreter.hpp"

namespace manychain::detail::compiler {
namespace {

constexpr int dimension = 5;

class RandomModel {
 public:
  explicit RandomModel(unsigned seed) : data_(seed) {
    for (Ref j = 0; j < dimension; ++j) pool_.push_back({&graph_, j});
    Value total = pool_[0];
    for (int loop = 0; loop < 4; ++loop) {
      const unsigned form = data_();
      Value state = pool_[1];
      // Each row of a loop makes the same choices of form, and other choices of data.
      for (int row = 0, rows = 1 + static_cast<int>(data_() % 12); row < rows; ++row) {
        form_.seed(form);
        state = bounded(state + expression(2));
        const Value term = form_() % 3 == 0 ? linear().squared() : expression(3);
        total = form_() % 2 == 0 ? total + term : total - term * state;
      }
      pool_.push_back(form_() % 2 == 0 ? state : bounded(total));
    }
    result_ = total.ref;
  }

  [[nodiscard]] Trace trace() const { return {graph_, result_}; }

 private:
  static Value bounded(Value x) { return x.with(tape::code_of<core::op::Tanh>); }
  double datum() { return static_cast<double>(data_() % 7) / 4 - 0.6; }
  Value leaf() { return pool_[(form_() % 2 == 0 ? form_() : data_()) % pool_.size()]; }
  Value linear() { return leaf() * datum() + leaf() - datum(); }

  Value expression(int depth) {
    if (depth == 0) return form_() % 2 == 0 ? leaf() : linear();
    const Value x = bounded(expression(depth - 1));
    const auto code = static_cast<Code>(form_() % tape::less);
    if (code == choose) {
      const Value is_positive = x.constant(0).with(tape::less, x);
      return is_positive.chooses(x.with(root) * x, leaf());  // NaN on its idle side
    }
    // Within the domain of every primitive.
    const Value share = x * 0.3 + 0.5;
    if (operation(code).arity == 1) return share.with(code);
    const Value other = bounded(expression(depth - 1)) + 1.5;
    if (operation(code).arity == 2) return share.with(code, other);
    return {&graph_, graph_.append(code, {share.ref, other.ref, x.ref})};
  }

  std::mt19937 data_, form_;
  Graph graph_{dimension};
  std::vector<Value> pool_;
  Ref result_ = 0;
};

TEST(RandomModels, EveryCutGivesTheValueAndTheGradient) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const Trace original = RandomModel(seed).trace();
    std::mt19937 engine(seed);
    std::vector<double> x(dimension);
    for (double& value : x) value = std::normal_distribution<>()(engine);
    const double expected = evaluate(original, x);
    ASSERT_TRUE(std::isfinite(expected));
    std::vector<double> slopes(dimension);
    for (int j = 0; j < dimension; ++j) {
      constexpr double h = 1e-6;
      std::vector<double> up = x, down = x;
      up[j] += h, down[j] -= h;
      slopes[j] = (evaluate(original, up) - evaluate(original, down)) / (2 * h);
    }

    Trace trace = original;
    share(trace);
    Sum sum = split_terms(trace);
    collapse_squares(sum);
    join_terms(sum);
    const auto sometimes = [&](Ref) { return engine() % 5 == 0; };
    for (const CutRule& rule : {CutRule{128, 320}, {3, 320, sometimes}, {4, 8}, {2, 1}}) {
      Program program = cut(sum, rule);
      merge_rows(program);
      const auto [value, gradient] = evaluate(program, x);
      ASSERT_NEAR(value, expected, 1e-11 * (1 + std::abs(expected)));
      for (int j = 0; j < dimension; ++j) {
        ASSERT_NEAR(gradient[j], slopes[j], 1e-5 * (1 + std::abs(slopes[j])));
      }
    }
  }
}

}  // namespace
}  // namespace manychain::detail::compiler
