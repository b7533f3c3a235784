#include "schedule/annealing.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "schedule/optimum_checks.hpp"
#include "tuners/step_tuner.hpp"
#include "tuning/climb.hpp"

// Unless a comment derives it, a number here is empirical: slower cooling and longer stages find
// narrower basins, and take longer.
// The Rastrigin function of `bench/jobs.py` and tests/cli/test_optimize.py show both.
namespace manychain::detail {
namespace {

/// A stage takes one of a chain's 1,024 segments.
constexpr int most_stages = 500, stages_of_fixed_run = 100;
constexpr double slow_cooling = 0.7, fast_cooling = 0.25;
/// The best point has settled after this many cold stages in which it rose by no more than noise.
constexpr int calm_stages_needed = 3;
constexpr double cold_within = 2, noise_in_temperatures = 100;
/// Bounds on temperatures and coordinates, within float's range.
constexpr double huge = 1e30, tiny = 1e-30;
/// A log-density nearer to 0 than this is not resolved any more finely for that.
constexpr double least_magnitude = 1e-4;

/// How far the typical chain is below the highest.
double spread_of(std::span<const double> log_density) {
  return std::ranges::max(log_density) - typical(log_density);
}

}  // namespace

launch::Method annealing_method(const Plan& plan) {
  return plan.method.with(launch::Part::own_scale)
      .with(launch::Part::annealing)
      .with(launch::Part::single_site, plan.move != Move::custom);  // whose states may be discrete
}

int Annealing::leaders() const {
  constexpr int most = 128;
  return std::min(plan_.chains, most);
}

int Annealing::rescued_chains() const {
  constexpr int parts = 4;  // of the default chains, just the leaders
  return (plan_.chains - 1) / parts + 1;
}

/// Everything about every chain, often enough that the leaders' moves show the shape.
SinkPlan Annealing::window() const {
  constexpr int fewest_displacements = 64, displacements_per_coordinate = 8;
  constexpr int fewest_steps = 64, steps_per_coordinate = 16;
  // Twice a climb's for each coordinate, since only every other step walks.
  constexpr int fewest_steps_between = 24, steps_between_per_coordinate = 8;
  const int d = plan_.dimension;
  const int displacements =
      std::max(fewest_displacements,
               displacements_per_coordinate * std::min(d, launch::max_dense_dimension));
  int moves = (displacements - 1) / leaders() + 1;
  int every = std::max({std::max(fewest_steps, steps_per_coordinate * d) / moves,
                        fewest_steps_between, steps_between_per_coordinate * d});
  if (!plan_.lengths.empty()) {
    const int total = plan_.lengths.back();
    const int steps = std::max(total / stages_of_fixed_run, std::min(total, launch::cycle)) - 1;
    moves = std::clamp(steps / fewest_steps_between, 1, moves);
    every = std::max(1, steps / moves);
  }
  return {.chains = plan_.chains,
          .capacity = moves + 1,
          .end_column = plan_.columns().variable(plan_.variables),
          .every = every};
}

int Annealing::stages_left() const {
  return (plan_.lengths.empty() ? most_stages : plan_.lengths.back() / window().steps()) -
         state_.stages;
}

double Annealing::magnitude() const {
  return std::max(std::abs(best_.log_density),
                  least_magnitude * std::min(1.0, state_.first_temperature));
}

double Annealing::coldest() const { return std::max(plan_.roundoff() * magnitude(), tiny); }

bool Annealing::has_run_away() const {
  return std::ranges::any_of(state_.best_point, [](double x) { return std::abs(x) > huge; });
}

void Annealing::begin(const Snapshots& starts) {
  // The reference spans the default starts. A constrained coordinate is a logarithm, for which less
  // is already wide.
  constexpr double free_width = 10, transformed_width = 3, widths_in_range = 8;
  for (int j = 0; j < plan_.dimension; ++j) {
    const auto values = starts.coordinate(j).all;
    const double usual =
        plan_.info().coordinates[j].is_transformed ? transformed_width : free_width;
    const auto [low, high] = std::ranges::minmax(values);
    state_.origin.push_back(plan_.starts.points > 0 ? typical(values) : 0);
    state_.least_width.push_back(
        std::max({usual, plan_.init_radius, (high - low) / widths_in_range}));
  }
  if (plan_.is_shaped()) state_.shape = {Component(plan_.dimension)};
  const double spread = spread_of(starts.log_density().all);
  state_.temperature = state_.first_temperature = spread > 0 ? std::min(spread, huge) : 1;
  keep_best(starts);
  begin_stage();
}

void Annealing::begin_stage() {
  SinkPlan stage = window();
  if (course_.is_hurried()) stage.capacity = 1;
  Leg& leg = course_.begin_window(stage, {.method = annealing_method(plan_),
                                          .mixture = state_.shape,
                                          .ladder = reference(),
                                          .annealing_beta = 1 / state_.temperature});
  leg.phase = Phase::annealing;
}

void Annealing::proceed(Observation& seen) {
  const Snapshots& stage = seen.snapshots;
  if (stage.points() == 0) return begin_stage();  // it was cut short
  ++state_.stages;
  const double rise = keep_best(stage);
  const bool is_calm =
      state_.temperature <= cold_within * coldest() && rise <= noise_in_temperatures * coldest();
  state_.calm_stages = is_calm ? state_.calm_stages + 1 : 0;
  if (state_.calm_stages >= calm_stages_needed || stages_left() <= 0 || course_.is_hurried() ||
      has_run_away()) {
    return conclude(stage);
  }
  const double own_scale = learn_shape(stage);
  Placement placement = rescue(stage, own_scale);
  cool(stage, own_scale);
  begin_stage();
  course_.place(std::move(placement));
}

Placement Annealing::rescue(const Snapshots& window, double own_scale) {
  // Chains in the point's own basin lie about d T / 2 below it, or a little more on a ridge.
  constexpr double least_temperatures = 20, least_depth = 1e-3;
  // Annealing has its own chance first.
  const bool is_ending =
      state_.temperature <= cold_within * coldest() || stages_left() <= calm_stages_needed;
  if (found_.modes.empty() || !is_ending) return {};
  const Mode& mode = found_.modes.front();
  const double depth = mode.log_density - std::ranges::max(window.log_density().last());
  const double noise = std::max(state_.temperature, noise_in_temperatures * coldest());
  if (!(depth > std::max(least_temperatures * plan_.dimension * noise,
                         least_depth * std::min(1.0, state_.first_temperature)))) {
    return {};
  }
  state_.has_moved_chains = true;
  state_.calm_stages = 0;
  state_.shape = {mode.shape};
  state_.shape[0].rescale(best_step_size(plan_.dimension) * std::sqrt(state_.temperature) /
                          own_scale);
  Placement placement{rescued_chains(), mode.top};
  placement.point.push_back(mode.log_density);
  return placement;
}

double Annealing::keep_best(const Snapshots& window) {
  const auto log_density = window.log_density().all;
  // Of equal points the latest is kept, so that on a plateau some chain ends at the best.
  const auto point =
      log_density.rend() - 1 - std::max_element(log_density.rbegin(), log_density.rend());
  const double rise = log_density[point] - best_.log_density;
  if (!(rise >= 0)) return 0;
  best_.log_density = log_density[point];
  state_.best_point.resize(plan_.dimension);
  best_.variables.resize(plan_.variables);
  for (int j = 0; j < plan_.dimension; ++j) state_.best_point[j] = window.coordinate(j)[point];
  for (int i = 0; i < plan_.variables; ++i) best_.variables[i] = window.variable(i)[point];
  return rise;
}

/// Only the highest chains teach the shape, since it is their basin that must be refined.
double Annealing::learn_shape(const Snapshots& window) {
  const auto log_density = window.log_density().last();
  std::vector<int> order(window.chains);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](int chain) { return log_density[chain]; });
  order.resize(leaders());
  std::vector<double> values;
  for (int column = 0; column < window.columns.variable(0); ++column) {
    for (int draw = 0; draw < window.draws; ++draw) {
      for (const int chain : order) values.push_back(window.column(column).at(draw)[chain]);
    }
  }
  const Snapshots leading{
      .values = values, .draws = window.draws, .chains = leaders(), .columns = window.columns};
  if (plan_.is_shaped()) learn_from_displacements(leading, state_.shape[0]);
  return typical(leading.own_scale().last());
}

/// On a coordinate without constraints, the reference spans the starts and the best point.
std::vector<double> Annealing::reference() const {
  const launch::LadderLayout offsets{plan_.dimension};
  std::vector<double> values(offsets.size(0));
  for (int j = 0; j < plan_.dimension; ++j) {
    const double way =
        plan_.info().coordinates[j].is_transformed ? 0 : state_.best_point[j] - state_.origin[j];
    values[launch::LadderLayout::centre(j)] = state_.origin[j] + way / 2;
    values[offsets.inverse_width(j)] = 1 / std::max(state_.least_width[j], std::abs(way));
  }
  return values;
}

/// Cooling is slow while chains can still change basins, and fast once their steps are tiny.
void Annealing::cool(const Snapshots& window, double own_scale) {
  constexpr double tiny_reach = 1e-3;  // of the reference's width: the least single-site jump
  // The end of the stages is kept for settling.
  constexpr double share_for_cooling = 0.8, stages_to_spare = calm_stages_needed + 1;
  constexpr int fewest_for_spread = 16;
  constexpr double most_spreads = 8;
  const int d = plan_.dimension;
  const launch::LadderLayout offsets{d};
  double reach = 0;
  for (int j = 0; j < d; ++j) {
    const double step = own_scale * (plan_.is_shaped() ? state_.shape[0].marginal_sd(j) : 1);
    reach = std::max(reach, step * std::sqrt(d) * course_.move().ladder[offsets.inverse_width(j)]);
  }
  double& temperature = state_.temperature;
  const double stages = std::max(1.0, share_for_cooling * stages_left() - stages_to_spare);
  const double in_time = std::pow(coldest() / temperature, 1 / stages);
  temperature *= std::min(reach < tiny_reach ? fast_cooling : slow_cooling, in_time);
  // Above the chains' own spread, only the reference holds them and the stage is wasted.
  const double spread = spread_of(window.log_density().last());
  if (spread > 0 && plan_.chains >= fewest_for_spread) {
    temperature = std::min(temperature, most_spreads * spread);
  }
  temperature = std::max(temperature, coldest());
}

void Annealing::conclude(const Snapshots& window) {
  const std::vector<double>& point = state_.best_point;
  const double tolerance = std::sqrt(plan_.roundoff()) *
                           std::max(1.0, least_magnitude * magnitude()) *
                           std::min(1.0, state_.first_temperature);
  const std::optional<int> agreeing = count_agreeing(
      plan_, window, point, std::max(tolerance, noise_in_temperatures * coldest()), best_);
  std::vector<std::string>& notes = best_.notes;
  if (has_run_away()) {
    const auto j =
        std::ranges::max_element(point, {}, [](double x) { return std::abs(x); }) - point.begin();
    notes = {fmt::format(
        "no mode: the log-density keeps rising as {} runs off to {:.3g}, so it may be unbounded; "
        "give that parameter a bound or a proper prior",
        plan_.info().coordinates[j].name, point[j])};
  } else if (course_.is_hurried()) {
    notes = {fmt::format(
        "out of time: annealing was ended after {} steps, so this is only the best point so far; "
        "raise --max-time, or add --checkpoint to resume",
        course_.steps_taken())};
  } else {
    check_edges(course_, window, point, agreeing, best_);
    if (state_.has_moved_chains) {
      notes.emplace_back(
          "found by the search: annealing ended lower, so the chains that agree were moved to "
          "this point, and do not confirm it; try other seeds");
    }
    if (state_.calm_stages < calm_stages_needed) {
      notes.push_back(fmt::format(
          "not settled: the log-density was still rising after {} steps, so the mode is "
          "approximate or the density unbounded; give more --steps",
          course_.steps_taken()));
    } else if (!agreeing && plan_.chains > 1 && notes.empty()) {
      notes.emplace_back(
          "unconfirmed: no two chains ended at this point, so a higher one may exist; use more "
          "--chains or --steps");
    }
  }
  course_.finish();
}

}  // namespace manychain::detail
