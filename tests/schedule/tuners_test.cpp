// Tuners are shown made-up windows: independent draws of a normal, and a chosen acceptance rate.
#include <gtest/gtest.h>

#include <random>

#include "tuners/step_tuner.hpp"
#include "verdict/made_up_target.hpp"

namespace manychain::detail {
namespace {

using launch::Part;

constexpr Room ample{.budget = 1'000'000};
const FoundModes no_modes;

class Tuners : public testing::Test {
 protected:
  /// x[1] has this sd, and x[0] has 1.
  Observation window_of(const Plan& plan, const SinkPlan& sink, double sd, double acceptance) {
    const int points = sink.points();
    values_.assign(std::size_t{1} * points * plan.columns().variable(0), 1);
    for (int point = 0; point < points; ++point) {
      const double a = normal_(random_), b = normal_(random_);
      values_[point] = a;
      values_[points + point] = sd * b;
      values_[plan.columns().log_density() * points + point] = -0.5 * (a * a + b * b);
    }
    Observation seen;
    seen.snapshots = {.values = values_,
                      .draws = sink.capacity,
                      .chains = sink.chains,
                      .columns = plan.columns()};
    seen.counters.resize(plan.layout().counters());
    seen.counters[launch::accepted].sum = acceptance * plan.chains * sink.steps();
    return seen;
  }

  /// Runs a tuner to its end, and returns the methods of its windows.
  std::vector<launch::Method> tune(const Plan& plan, Tuner& tuner, Room room,
                                   const std::function<double(const Window&)>& acceptance,
                                   double sd = 1) {
    tuner.begin(window_of(plan, {.chains = 64, .capacity = 1}, 1, 0).snapshots, room);
    std::vector<launch::Method> methods;
    while (const std::optional<Window> window = tuner.plan_window(room)) {
      const launch::Method method = methods.emplace_back(window->move.method);
      EXPECT_TRUE(method.is_legal() && plan.kernel.recipe.serves(method));
      const int steps = window->snapshots.steps();
      Observation seen = window_of(plan, window->snapshots, sd, acceptance(*window));
      seen.counters[launch::accepted_independent].sum =
          seen.counters[launch::accepted].sum * method.independence_steps / launch::cycle;
      room.taken += steps;
      tuner.observe(seen, steps, room);
    }
    EXPECT_LE(room.taken, room.budget);
    return methods;
  }

  static double best(const Window&) { return launch::best_acceptance(2); }

  test::MadeUpTarget target;
  TunerState state;

 private:
  std::mt19937_64 random_{5};
  std::normal_distribution<double> normal_;
  std::vector<double> values_;
};

TEST_F(Tuners, AFixedStepNeedsNoWindow) {
  const Plan plan = target.plan({.step_size = 0.3});
  const auto tuner = make_tuner(plan, state, no_modes);
  EXPECT_TRUE(tune(plan, *tuner, ample, best).empty());
  EXPECT_EQ(tuner->freeze().setting.step_size, 0.3);
  EXPECT_EQ(tuner->freeze().setting.method.parts.bits, 0);
}

TEST_F(Tuners, AStepSizeSettlesAtTheBestAcceptanceRate) {
  const Plan plan = target.plan({.move = Move::custom});
  const auto tuner = make_tuner(plan, state, no_modes);
  const auto law = [](double step_size) { return std::erfc(step_size / 0.01); };
  tune(plan, *tuner, ample, [&](const Window& window) { return law(window.move.step_size); });
  EXPECT_NEAR(law(tuner->freeze().setting.step_size), launch::best_acceptance(2), 1e-6);
}

TEST_F(Tuners, TheDefaultMoveClimbsThenFitsAndFreezesWithoutAdaptation) {
  const Plan plan = target.plan();
  const auto tuner = make_tuner(plan, state, no_modes);
  const std::vector<launch::Method> methods = tune(plan, *tuner, ample, best, 50);
  EXPECT_TRUE(methods.front().has(Part::own_scale));
  EXPECT_TRUE(methods.back().has(Part::independence));
  const FrozenMove frozen = tuner->freeze();
  EXPECT_FALSE(frozen.setting.method.has(Part::own_scale));
  EXPECT_TRUE(frozen.setting.method.has(Part::holds));
  EXPECT_TRUE(frozen.runaways.empty());
  const Component& shape = heaviest(frozen.setting.mixture);
  // Each log sd has a standard error near 1 / sqrt(2 x 1,024 points).
  EXPECT_NEAR(std::log(shape.marginal_sd(1) / shape.marginal_sd(0) / 50), 0, 4.5 / 32);
  EXPECT_LT(frozen.autocorrelation_time, autocorrelation_time(2, {}));

  tuner->reopen(500);
  EXPECT_GE(tuner->plan_window(ample).value_or(Window{}).snapshots.steps(), 500);
}

TEST_F(Tuners, AWalkHasIndependenceStepsInWarmUpOnly) {
  const Plan plan = target.plan({.move = Move::gaussian});
  const auto tuner = make_tuner(plan, state, no_modes);
  EXPECT_TRUE(tune(plan, *tuner, ample, best).back().has(Part::independence));
  EXPECT_EQ(tuner->freeze().setting.method.parts.bits, launch::Parts::of(Part::shape).bits);
}

TEST_F(Tuners, WindowsStayWithinAnyBudget) {
  const Plan plan = target.plan({.temperatures = 3});
  for (const std::int64_t budget : {0, 1, 9, 40, 100, 400}) {
    state = {};
    const auto tuner = make_tuner(plan, state, no_modes);
    tune(plan, *tuner, {.budget = budget}, best);
    EXPECT_TRUE(tuner->freeze().setting.method.has(Part::tempering)) << budget;
  }
}

TEST_F(Tuners, ACoordinateOfAbsurdWidthIsARunaway) {
  const Plan plan = target.plan();
  const auto tuner = make_tuner(plan, state, no_modes);
  tune(plan, *tuner, ample, best, 1e40);
  EXPECT_EQ(tuner->freeze().runaways, std::vector{1});
}

TEST(Methods, ARecipeServesJustWhatItWasMadeFor) {
  const launch::Method shaped = launch::Method{}.with(Part::shape);
  const launch::Recipe recipe = launch::Recipe{}.serving(shaped).serving(with_mixture(shaped, 7));
  EXPECT_TRUE(recipe.serves(with_mixture(shaped, 2)));
  EXPECT_FALSE(recipe.serves({})) << "its kernel would shape every step";
  EXPECT_FALSE(recipe.serves(shaped.with(Part::tempering)));
  EXPECT_FALSE(recipe.serves({.move = 1, .parts = shaped.parts}));
  EXPECT_FALSE(shaped.with(Part::tempering).with(Part::annealing).is_legal());
  EXPECT_FALSE(with_mixture({}, 1).is_legal());
}

TEST(Methods, EveryNameOfAMoveIsInTheCatalogue) {
  const test::MadeUpTarget target;
  std::vector<int> uses(target.facts.moves.size());
  for (std::size_t move = 0; move < move_names.size(); ++move) {
    ++uses.at(method_of(static_cast<Move>(move), target.facts).move);
  }
  EXPECT_EQ(std::ranges::count(uses, 0), 0) << "a move of the catalogue has no name in options.hpp";
}

}  // namespace
}  // namespace manychain::detail
