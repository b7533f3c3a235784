#include "reference/reference.hpp"

#include <numeric>

#include "on_device.hpp"
#include "skewed_density.hpp"

namespace manychain::test {
namespace {

#ifdef MANYCHAIN_HAS_REFERENCE

using reference::Point;

double normal_density(const Point& x) {
  return -0.5 * std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
}

/// Counts the steps that differ from the reference's step from the same point.
int departures(const SampleResult& run, reference::Chain chain) {
  // The noise is made in float. A card's approximate logarithm has an absolute error, which
  // shows in the rare steps that are very short.
  const bool is_real_gpu = run.device == "cuda" && run.device_name != "Emulated GPU";
  const double tolerance = is_real_gpu ? 5e-4 : 5e-6;
  int count = 0;
  for (chain.number = 0; chain.number < run.draws.chains; ++chain.number) {
    Point x = chain.start(), next(chain.dimension);
    for (int t = 0; t < run.steps; ++t, x = next) {
      for (int j = 0; j < chain.dimension; ++j) next[j] = draw_of(run.draws, j, chain.number, t);
      const auto is_at = [&](const Point& point) {
        return std::ranges::equal(next, point,
                                  [&](double a, double b) { return std::abs(a - b) <= tolerance; });
      };
      const auto [proposal, margin] = chain.step(x, t);
      const bool accepts = margin > -30 * tolerance && is_at(proposal);
      const bool rejects = margin < 30 * tolerance && is_at(x);
      count += accepts || rejects ? 0 : 1;
    }
  }
  return count;
}

void expect_to_follow(const Target& target, double (*density)(const Point&), int dimension,
                      Move move, Options options) {
  options.move = move;
  options.seed = 0xFEDCBA9876543210;
  for (const int chains : {1, 31, 33, 1025}) {
    SCOPED_TRACE(testing::Message() << chains << " chains, dimension " << dimension);
    options.chains = chains;
    const SampleResult run = sample(target, options);
    ASSERT_EQ(std::ssize(run.draws.variable(0)), chains * run.steps);
    const double step_size = options.step_size.value_or(0);
    EXPECT_EQ(departures(run, {density, dimension, step_size, move == Move::uniform, run.seed, 0}),
              0);
  }
}

TEST_P(OnDevice, FunctorsFollowTheReference) {
  const Options options = fixed(1025, 21, 0.7);
  for (const int d : {1, 2, 4, 8, 10}) {
    expect_to_follow(normal_functor(d), normal_density, d, Move::gaussian, options);
  }
  expect_to_follow(skewed_functor(), skewed_density, 3, Move::gaussian, options);
  expect_to_follow(skewed_functor(), skewed_density, 3, Move::uniform, options);
}

TEST_P(OnDevice, ModelFilesFollowTheReference) {
  const Options options = fixed(1025, 21, 0.7);
  expect_to_follow(normal_model(1), normal_density, 1, Move::uniform, options);
  expect_to_follow(normal_model(11), normal_density, 11, Move::gaussian, options);
}

TEST_P(OnDevice, TheReferenceNoticesASmallDifference) {
  const SampleResult run = sample(normal_functor(2), fixed(256, 32, 1));
  const auto wider = [](const Point& x) { return 0.9 * normal_density(x); };
  EXPECT_EQ(departures(run, {normal_density, 2, 1, false, run.seed, 0}), 0);
  EXPECT_GT(departures(run, {normal_density, 2, 1.002, false, run.seed, 0}), 100);
  EXPECT_GT(departures(run, {wider, 2, 1, false, run.seed, 0}), 20);
}

#else

TEST(Reference, IsFollowed) {
  GTEST_SKIP() << "the reference sampler needs the CUDA toolkit's cuRAND";
}

#endif

/// Exact by quadrature: a step of length r is accepted with probability 2 Phi(-r/2).
TEST_P(OnDevice, AcceptanceRatesAreExact) {
  struct Case {
    int dimension;
    double step_size, rate;
  };
  for (const auto [d, step_size, rate] :
       {Case{1, 2.426, 0.4389}, Case{1, 2.38, 0.4449}, Case{2, 1.707, 0.3507},
        Case{4, 1.202, 0.2958}, Case{8, 0.846, 0.2655}, Case{10, 0.756, 0.2593}}) {
    constexpr int chains = 256, steps = 1024;
    Options options = fixed(chains, steps, step_size, 200);
    options.init_radius = 1.7;
    options.keep = 0;
    // The indicators of acceptance have an autocorrelation time below 1.5.
    const double error = std::sqrt(1.5 * rate * (1 - rate) / (chains * steps));
    EXPECT_NEAR(sample(normal_functor(d), options).acceptance, rate, 4 * error) << "d = " << d;
  }
}

TEST_P(OnDevice, SumsAndQuantilesAreThoseOfTheDraws) {
  const SampleResult run = sample(skewed_functor(), fixed(33, 100, 0.7));
  for (std::size_t i = 0; i < run.variables.size(); ++i) {
    std::vector<double> values(run.draws.variable(i).begin(), run.draws.variable(i).end());
    std::ranges::sort(values);
    const double mean = std::reduce(values.begin(), values.end()) / 3300;
    EXPECT_NEAR(run.variables[i].mean, mean, 1e-10 * (1 + std::abs(mean)));
    EXPECT_DOUBLE_EQ(run.variables[i].q50, (values[1649] + values[1650]) / 2);
    EXPECT_NEAR(run.variables[i].q05, std::lerp(values[164], values[165], 0.95), 1e-12);
  }
}

}  // namespace
}  // namespace manychain::test
