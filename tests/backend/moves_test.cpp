// One harness for every move. Under the skewed target a known map turns a draw into three
// independent uniforms, whose Legendre polynomials and their products have mean 0.
#include <array>
#include <random>

#include "frozen_chains.hpp"
#include "on_device.hpp"
#include "plan/plan.hpp"

namespace manychain::test {
namespace {

using detail::MoveSetting;
using launch::Part;

constexpr int harness_chains = 256, harness_steps = 128;
constexpr double z_limit = 4.5;

/// The largest z-score of those means, from the spread of the chains.
class Departure {
 public:
  void add(std::size_t chain, std::span<const double> x) {
    const std::array u = {1 - 2 * std::exp(-std::exp(x[0])),
                          std::erf((x[1] - 0.8 * x[0]) / std::sqrt(2)),
                          std::erf((x[2] - 3) * std::sqrt(2))};
    for (int j = 0; j < 3; ++j) {
      sums_[j][chain] += u[j] * u[(j + 1) % 3];
      for (int n = 1; n <= degrees; ++n) sums_[3 * n + j][chain] += std::legendre(n, u[j]);
    }
  }

  [[nodiscard]] double worst() const {
    double worst = 0;
    for (const auto& sum : sums_) {
      const double z = std::abs(z_score(sum));
      worst = std::isnan(z) ? HUGE_VAL : std::max(worst, z);
    }
    return worst;
  }

 private:
  static constexpr int degrees = 4;
  std::vector<std::vector<double>> sums_{3 * (degrees + 1), std::vector<double>(harness_chains)};
};

std::vector<double> exact_starts() {
  std::mt19937_64 random(1);
  std::normal_distribution normal;
  std::vector<double> points;
  for (int chain = 0; chain < harness_chains; ++chain) {
    const double first = std::log(std::exponential_distribution()(random));
    points.insert(points.end(), {first, 0.8 * first + normal(random), 3 + 0.5 * normal(random)});
  }
  return points;
}

/// A poor fit, so that the Hastings term has much to correct.
detail::Mixture rough_mixture() {
  return {
      component_with(0.6, std::array{0.0, 0.3, 3.2}, std::array{0.8, 0.5, 1.0, 0.1, 0.0, 0.4}),
      component_with(0.4, std::array{-2.0, -1.0, 2.7}, std::array{1.5, 1.0, 1.2, 0.0, 0.2, 0.7})};
}

MoveSetting plain(launch::Method method, double step_size = 0.8) {
  return {.method = method, .step_size = step_size};
}

MoveSetting shaped(MoveSetting move, int independence_steps = 0) {
  move.method = detail::with_mixture(move.method.with(Part::shape), independence_steps);
  move.mixture = rough_mixture();
  return move;
}

constexpr int harness_rungs = 3;

MoveSetting tempered(MoveSetting move) {
  move.method = move.method.with(Part::tempering);
  // A reference at (1, 1, 2) with sds of 2.5, and then each rung's beta and step factor.
  move.ladder = {1, 1, 2, 0.4, 0.4, 0.4, 1, 1, 0.3, 1.5, 0, 3};
  return move;
}

/// At a temperature of 1, and with a reference so wide that the target is unchanged.
MoveSetting annealed(MoveSetting move) {
  move.method = move.method.with(Part::annealing).with(Part::single_site);
  move.ladder = {0, 0, 0, 0.01, 0.01, 0.01};
  return move;
}

const launch::Method gaussian_walk{}, uniform_walk = gaussian_walk.with(Part::uniform_noise);
const launch::Method users_proposal{.move = 1};

using BetweenCycles = void (*)(FrozenChains&);

/// From exact draws, with a move that never adapts. Hot replicas have no exact start, so they
/// settle first.
double frozen_departure(detail::Backend& backend, const Target& target, const MoveSetting& move,
                        BetweenCycles meddle = nullptr) {
  constexpr int settling_steps = 256, between_draws = launch::cycle / 2;
  const bool is_tempered = move.method.has(Part::tempering);
  FrozenChains chains(target, backend, move, exact_starts(), is_tempered ? harness_rungs : 1);
  if (is_tempered) chains.advance(settling_steps);
  Departure departure;
  for (int step = between_draws; step <= harness_steps; step += between_draws) {
    chains.advance(between_draws);
    if (meddle != nullptr && step % launch::cycle == 0) meddle(chains);
    for (int chain = 0; chain < harness_chains; ++chain) departure.add(chain, chains.point(chain));
  }
  EXPECT_GT(chains.acceptance(), 0.1);
  return departure.worst();
}

TEST_P(OnDevice, EveryMoveLeavesItsTargetInvariant) {
  const std::pair<const char*, MoveSetting> moves[] = {
      {"gaussian", plain(gaussian_walk)},
      {"uniform", plain(uniform_walk)},
      {"custom", plain(users_proposal)},
      {"shaped", shaped(plain(gaussian_walk))},
      {"shaped uniform", shaped(plain(uniform_walk))},
      {"independence", shaped(plain(gaussian_walk), launch::cycle)},
      {"cycle", shaped(plain(gaussian_walk), 3)},
      {"cycle with custom", shaped(plain(users_proposal), 5)},
      {"annealed, with single sites", annealed(plain(gaussian_walk))},
      {"tempered", tempered(plain(gaussian_walk))},
      {"tempered custom", tempered(plain(users_proposal))},
      {"tempered cycle", tempered(shaped(plain(gaussian_walk), 3))}};
  for (const auto& [name, move] : moves) {
    EXPECT_LT(frozen_departure(*backend(), skewed_functor(), move), z_limit) << name;
  }
}

TEST_P(OnDevice, TheHarnessFailsACustomMoveWithoutItsHastingsTerm) {
  const Target broken = skewed_functor({.hastings_weight = 0});
  EXPECT_GT(frozen_departure(*backend(), broken, plain(users_proposal)), 2 * z_limit);
}

TEST_P(OnDevice, TheHarnessFailsAMixtureWithoutItsHastingsTerm) {
  // With no inverse factor, the density that the kernel gives the mixture is constant.
  MoveSetting broken = shaped(plain(gaussian_walk), 3);
  for (detail::Component& component : broken.mixture) {
    detail::ComponentState state = component.state();
    std::ranges::fill(state.inverse, 0);
    component = detail::Component(state);
  }
  EXPECT_GT(frozen_departure(*backend(), skewed_functor(), broken), 2 * z_limit);
}

TEST_P(OnDevice, TheHarnessFailsSwapsThatAreAlwaysAccepted) {
  const BetweenCycles swap_coldest_pair = [](FrozenChains& chains) {
    const launch::Layout& layout = chains.layout();
    for (int chain = 0; chain < harness_chains; ++chain) {
      for (int row = 0; row < layout.replica_rows(); ++row) {
        std::swap(chains.at(chain, layout.position(0) + row),
                  chains.at(chain, layout.position(1) + row));
      }
      std::swap(chains.at(chain, layout.log_reference(0)),
                chains.at(chain, layout.log_reference(1)));
    }
  };
  const MoveSetting move = tempered(plain(gaussian_walk));
  EXPECT_GT(frozen_departure(*backend(), skewed_functor(), move, swap_coldest_pair), 2 * z_limit);
}

TEST_P(OnDevice, TheManualsExampleMoveLeavesItsTargetInvariant) {
  const Target target = skewed_functor_with_added_moves();
  const MoveSetting example = plain({.move = AddedMoves::example}, 0.3);
  EXPECT_LT(frozen_departure(*backend(), target, example), z_limit);
  // What it keeps about x goes stale whenever another move or a swap has had its turn.
  EXPECT_LT(frozen_departure(*backend(), target, shaped(example, 3)), z_limit);
  EXPECT_LT(frozen_departure(*backend(), target, tempered(example)), z_limit);
  const MoveSetting broken = plain({.move = AddedMoves::example_without_hastings_term}, 0.3);
  EXPECT_GT(frozen_departure(*backend(), target, broken), 2 * z_limit);
}

TEST_P(OnDevice, AMoveMayEvaluateTheTargetItself) {
  const Target target = skewed_functor_with_added_moves();
  const auto points = [&](int move) {
    const auto device = backend();
    FrozenChains chains(target, *device, shaped(plain({.move = move}, 0.3), 3), exact_starts());
    chains.advance(2 * launch::cycle);
    return chains.point(harness_chains - 1);
  };
  const std::vector<double> expected = points(AddedMoves::example);
  const std::vector<double> found = points(AddedMoves::example_that_evaluates);
  for (int j = 0; j < 3; ++j) EXPECT_NEAR(found[j], expected[j], 1e-12);
  EXPECT_NE(found[0], exact_starts()[std::size_t{3} * (harness_chains - 1)]);
}

struct RunCase {
  const char* name;
  Move move;
  bool is_fixed;
  int temperatures = 1;
};

/// Of a whole run, from one distant point. `warmup` is for a fixed step.
double run_departure(Device device, const Target& target, const RunCase& run_case, int warmup) {
  Options options{.device = device,
                  .threads = 1,
                  .chains = harness_chains,
                  .steps = harness_steps,
                  .move = run_case.move,
                  .temperatures = run_case.temperatures,
                  .seed = 11,
                  .init = Data().set("x", std::vector<double>{-15, 12, -10})};
  if (run_case.is_fixed) options.step_size = 0.8;
  if (run_case.is_fixed && run_case.temperatures == 1) options.warmup = warmup;
  const SampleResult run = sample(target, options);
  EXPECT_GT(run.acceptance, 0.1) << run_case.name;
  Departure departure;
  for (std::size_t chain = 0; chain < run.draws.chains; ++chain) {
    for (std::size_t i = 0; i < run.draws.draws; ++i) {
      const auto x = [&](int j) { return draw_of(run.draws, j, chain, i); };
      departure.add(chain, std::array{x(0), x(1), x(2)});
    }
  }
  return departure.worst();
}

constexpr RunCase fixed_walk{"gaussian", Move::gaussian, true};
constexpr RunCase tuned_custom{"tuned custom", Move::custom, false};

TEST_P(OnDevice, EveryMoveConvergesFromFarAway) {
  for (const RunCase& run : {fixed_walk,
                             {"uniform", Move::uniform, true},
                             {"custom", Move::custom, true},
                             {"tempered", Move::gaussian, true, 3},
                             {"tuned gaussian", Move::gaussian, false},
                             {"tuned uniform", Move::uniform, false},
                             tuned_custom,
                             {"independence", Move::independence, false},
                             {"auto", Move::automatic, false},
                             {"tempered auto", Move::automatic, false, 3}}) {
    EXPECT_LT(run_departure(GetParam(), skewed_functor(), run, 600), z_limit) << run.name;
  }
}

TEST_P(OnDevice, TheManualsExampleMoveIsTunedAndConverges) {
  EXPECT_LT(run_departure(GetParam(), skewed_functor_with_added_moves(), tuned_custom, 0), z_limit);
}

TEST_P(OnDevice, TheHarnessFailsChainsThatHaveNotArrived) {
  EXPECT_GT(run_departure(GetParam(), skewed_functor(), fixed_walk, 0), 2 * z_limit);
}

}  // namespace
}  // namespace manychain::test
