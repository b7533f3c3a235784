#include <gtest/gtest.h>

#include <random>

#include "compiler/compiler.hpp"
#include "compiler/emit.hpp"
#include "compiler/interpreter.hpp"

namespace manychain::detail::compiler {
namespace {

const CutRule usual{128, 320};

/// A model of four coordinates, written as a loop of `m +=` would record it.
class Passes : public testing::Test {
 protected:
  void operator+=(Value term) { total = total + term; }

  struct Design {
    double offset = 0;
    int distinct_x = INT32_MAX;
  };

  /// y = a + b x with the sd exp(s), in the way that normal_lpdf has it.
  void add_regression(int rows, Design design) {
    const auto [offset, distinct_x] = design;
    const Value sd = s.with(exponential);
    for (int i = 0; i < rows; ++i) {
      const double x = std::sin(i % distinct_x), y = offset + 2 * x + noise(engine);
      const Value z = (a.constant(y) - (a + b * x)) * (a.constant(std::sqrt(0.5)) / sd);
      *this += (sd.with(logarithm) + 0.92).with(negate) - z.squared();
    }
  }

  [[nodiscard]] Trace traced() const { return {graph, total.ref}; }
  [[nodiscard]] Trace shared() const {
    Trace trace = traced();
    share(trace);
    return trace;
  }
  [[nodiscard]] Program compiled() const { return compile(traced()).program; }

  static std::ptrdiff_t count(const Graph& in, Code code) {
    return std::ranges::count(in.nodes, code, &Node::code);
  }
  static std::size_t most_rows(const Program& program) {
    return std::ranges::max_element(program.runs, {}, &Run::rows)->rows();
  }

  using Run = compiler::Run;

  Graph graph{4};
  Value a{&graph, 0}, b{&graph, 1}, c{&graph, 2}, s{&graph, 3}, total = a * 0.5;
  std::vector<double> point = {0.3, 1.7, -0.6, 0.2};
  std::mt19937 engine{1};
  std::normal_distribution<> noise;
};

TEST(Tracer, FoldsOnlyWhatNoRowCanDifferIn) {
  Tracer tracer(1, 8);
  const tape::Operand x{tracer.coordinate(), 5};
  const auto record = [&](Code code, tape::Operand first, tape::Operand second) {
    return tracer.record(code, std::array{first, second, x}.data());
  };
  EXPECT_EQ(record(add, x, {0, -0.0}), x.handle);
  EXPECT_EQ(record(tape::either, {0, 0}, x), x.handle);
  EXPECT_EQ(record(tape::both, x, {0, 0}), 0);
  EXPECT_EQ(record(choose, {0, 0}, {0, 7}), x.handle);
  const int product = record(multiply, x, {0, 0});
  EXPECT_EQ(std::move(tracer).finish({product, 0}).graph.size(), 2);
}

TEST_F(Passes, ShareDoesOnceWhatEveryRowDoesButNotWhatDataRepeat) {
  add_regression(50, {.distinct_x = 2});
  const Trace trace = shared();
  EXPECT_EQ(count(trace.graph, logarithm), 1);
  EXPECT_EQ(count(trace.graph, divide), 1);
  EXPECT_EQ(count(trace.graph, multiply), count(graph, multiply));
  EXPECT_EQ(evaluate(trace, point), evaluate(traced(), point));
}

TEST_F(Passes, SplitTermsTakesOutWeightsAndSharedRejections) {
  for (int i = 0; i < 3; ++i) {
    const Value outside = s.with(tape::less, s.constant(0));
    *this += outside.chooses(s.constant(-infinity), (b * i).with(exponential) * -3 + 1);
  }
  const Sum sum = split_terms(shared());
  EXPECT_EQ(sum.rejections.size(), 1U);
  ASSERT_EQ(sum.terms.size(), 7U);
  EXPECT_EQ(sum.terms[1].weight, -3);
  EXPECT_DOUBLE_EQ(evaluate(sum, point), evaluate(traced(), point));
  point[3] = -1;
  EXPECT_EQ(evaluate(sum, point), -infinity);
}

TEST_F(Passes, ARejectionThatIsSubtractedStaysATerm) {
  const Value outside = s.with(tape::less, s.constant(1));
  total = total - outside.chooses(s.constant(-infinity), b) + outside;
  EXPECT_EQ(evaluate(split_terms(shared()), point), infinity);
}

TEST_F(Passes, CollapseKeepsTheDigitsOfARegressionNearAMillion) {
  add_regression(500, {.offset = 1e6});
  Sum sum = split_terms(shared());
  const std::size_t before = sum.terms.size();
  collapse_squares(sum);
  EXPECT_EQ(sum.terms.size(), before + 3);
  EXPECT_EQ(std::ranges::count(sum.terms, 0, &Term::weight), 500);
  point[0] += 1e6;
  // The normal equations would be off by about 500 x 1e12 x 1e-16.
  EXPECT_NEAR(evaluate(sum, point), evaluate(traced(), point), 1e-6);
}

TEST_F(Passes, CollapseHoldsAtScalesWhoseSquaresUnderflow) {
  const Value inverse_sd = s * 1e170;
  for (int i = 0; i < 20; ++i) {
    total = total - ((a * 1e-170 - 1e-170 * noise(engine)) * inverse_sd).squared();
  }
  EXPECT_LE(most_rows(compiled()), 2U);
  EXPECT_NEAR(evaluate(compiled(), point).value, evaluate(traced(), point), 1e-12);
}

TEST_F(Passes, AnUnknownThatOverflowsStillRejectsThePoint) {
  const Value huge = (s * 1e4).with(exponential);
  for (int i = 0; i < 20; ++i) total = total - (a + huge * (i + 2) - noise(engine)).squared();
  EXPECT_EQ(evaluate(compiled(), point).value, -infinity);
}

TEST_F(Passes, ThePartsOfAStatementStillCancelRowByRow) {
  for (int i = 0; i < 5000; ++i) {
    const double large = 1e10 * (2 + noise(engine));
    *this += b * large - c * noise(engine) - large * point[1];
  }
  // Apart, each sum would pass 1e14, and be rounded by 0.01 in every row.
  EXPECT_NEAR(evaluate(compiled(), point).value, evaluate(traced(), point), 1e-3);
  EXPECT_EQ(compile(traced()).loose_constants, 0);
  *this += a.constant(-1e12);
  EXPECT_EQ(compile(traced()).loose_constants, 1e12);
}

TEST_F(Passes, AnIndicatorThatIsNeverSetGivesTheSameLoops) {
  Emitter first, both;
  for (const int period : {2, 1000}) {
    total = a * 0.5;
    for (int i = 1; i < 50; ++i) {
      *this += (a * noise(engine) + b * (i % period == 0 ? 1 : 0)).with(exponential);
    }
    if (period == 2) first.add(compiled());
    both.add(compiled());
  }
  EXPECT_EQ(both.source(false), first.source(false));
}

TEST_F(Passes, CollapseTakesEachGroupAndEachScaleApart) {
  const Value twice_variance = s.with(exponential) * 2;
  for (int i = 0; i < 40; ++i) {
    const Value mean = i % 2 == 0 ? a : b;
    total = total - (mean - noise(engine)).squared() / twice_variance;
    *this += ((c * noise(engine) - noise(engine)) * (1.0 / (1 + i))).squared() * -0.5;
  }
  EXPECT_LE(most_rows(compiled()), 2U);
  EXPECT_NEAR(evaluate(compiled(), point).value, evaluate(traced(), point), 1e-12);
}

TEST_F(Passes, TheCostOfARegressionDoesNotGrowWithItsRows) {
  add_regression(100, {});
  const double small = compiled().cost();
  total = a * 0.5;
  add_regression(10000, {});
  EXPECT_EQ(compiled().cost(), small);
}

TEST_F(Passes, TermsThatShareARowsWorkNeedNoSlotForIt) {
  for (int i = 0; i < 100; ++i) {
    const Value log_rate = a + b * noise(engine);
    *this += log_rate * (i + 1);
    total = total - log_rate.with(exponential);
  }
  Sum sum = split_terms(shared());
  EXPECT_GT(cut(sum, usual).slots, 100);
  join_terms(sum);
  EXPECT_LT(cut(sum, usual).slots, 10);
  EXPECT_NEAR(evaluate(sum, point), evaluate(traced(), point), 1e-9);
}

TEST_F(Passes, EqualRowsMergeUnderAWeight) {
  for (int i = 0; i < 900; ++i) *this += (a + b * (i % 3)).with(exponential);
  Program program = cut(split_terms(shared()), usual);
  EXPECT_EQ(most_rows(program), 900U);
  merge_rows(program);
  EXPECT_EQ(most_rows(program), 3U);
  EXPECT_NEAR(evaluate(program, point).value / evaluate(traced(), point), 1, 1e-13);
}

TEST_F(Passes, ARecurrenceIsOneRunInSequenceAndItsTermsAreAnother) {
  Value state = c;
  for (int i = 0; i < 300; ++i) {
    state = state * a + noise(engine);
    *this += (state * b).with(exponential);
  }
  const Program program = compiled();
  std::vector<bool> long_runs;
  for (const Run& run : program.runs) {
    if (run.rows() > 250) long_runs.push_back(run.is_sequence);
  }
  EXPECT_EQ(long_runs, (std::vector{true, false}));
}

TEST_F(Passes, TheCodeStaysSmallWhenEveryRowHasAnotherLength) {
  for (int row = 0; row < 100; ++row) {
    Value sum = c;
    for (int k = 0; k < row; ++k) sum = sum + (a * noise(engine)) * b;
    *this += (sum * 0.01).with(exponential);
  }
  Program whole_rows = cut(split_terms(shared()), usual);
  find_fixed_columns(whole_rows);
  EXPECT_GT(whole_rows.code_size(), 10000U);
  EXPECT_LT(compiled().code_size(), 100U);
}

TEST_F(Passes, TheIdleSideOfAChoiceAddsNothingThroughAnyCut) {
  const Value is_positive = c.constant(0).with(tape::less, c);
  *this += is_positive.chooses((c * b).with(root) * s, b.squared());
  for (const CutRule& rule : {usual, CutRule{2, 1}}) {
    const std::vector<double> expected = {0.5, 2 * point[1], 0, 0};
    EXPECT_EQ(evaluate(cut(split_terms(shared()), rule), point).gradient, expected);
  }
}

TEST_F(Passes, OneSourceServesDataOfOtherValuesAndLengths) {
  Emitter first, both;
  add_regression(40, {.offset = 12345});
  first.add(compiled());
  both.add(compiled());
  total = a * 0.5;
  add_regression(700, {});
  both.add(compiled());
  EXPECT_EQ(both.source(true), first.source(true));
}

TEST_F(Passes, EachPassIsListed) {
  add_regression(1000, {});
  std::string log;
  compile(traced(), &log);
  for (const char* part :
       {"== trace: 4 coordinates", "== collapse squares: ", " = Log v", "adds the term"}) {
    EXPECT_NE(log.find(part), std::string::npos) << part;
  }
  EXPECT_LT(log.size(), 40000U);
}

}  // namespace
}  // namespace manychain::detail::compiler
