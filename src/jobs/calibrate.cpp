#include <fmt/format.h>

#include <cmath>
#include <manychain/run.hpp>

#include "jobs/calibrate_curve.hpp"
#include "jobs/limits.hpp"
#include "plan/windows.hpp"
#include "run/session.hpp"

namespace manychain {
namespace detail {
namespace {

/// Each takes one of a chain's 1,024 segments, and warm-up needs the rest.
constexpr int max_step_sizes = 500;
/// Two draws in each half of a trial.
constexpr std::int64_t fewest_steps = 4;

std::vector<double> step_sizes_of(const CalibrateOptions& grid) {
  if (!(grid.low > 0 && grid.low <= grid.high && std::isfinite(grid.high)) || grid.count < 1 ||
      grid.count > max_step_sizes || (grid.count == 1) != (grid.low == grid.high)) {
    throw InputError(fmt::format(
        "--step-sizes {}:{}:{} is not a grid; give LOW:HIGH:COUNT with 0 < LOW < HIGH and a COUNT "
        "from 2 to {}, or S:S:1 for one step size",
        grid.low, grid.high, grid.count, max_step_sizes));
  }
  std::vector<double> sizes(grid.count, grid.low);
  for (int i = 1; i < grid.count; ++i) {
    sizes[i] = std::pow(
        10, std::lerp(std::log10(grid.low), std::log10(grid.high), i / (grid.count - 1.0)));
  }
  sizes.back() = grid.high;
  return sizes;
}

void check_calibration(const CalibrateOptions& grid, const Options& options) {
  check_seeds(grid.seeds);
  if (options.step_size) {
    throw InputError("calibrate takes its steps from --step-sizes; leave out --step-size");
  }
  if (options.move == Move::independence) {
    throw InputError(
        "--move independence has no step size to calibrate; use gaussian, uniform or custom");
  }
  if (options.steps && *options.steps < fewest_steps) {
    throw InputError(fmt::format("--steps {} is too few to measure an ESS; give {} or more",
                                 *options.steps, fewest_steps));
  }
  if (options.chains == 1 && grid.seeds == 1) {
    throw InputError(
        "calibrate compares chains, and has only one; raise --chains or --seeds to 2 or more");
  }
}

launch::Method trial_method(const CalibrateOptions& grid, Move move, const TargetInfo& info) {
  const launch::Method method = method_of(move, info);
  if (grid.precondition && !method.has(launch::Part::shape)) {
    throw InputError(fmt::format(
        "--precondition shapes a built-in step, and cannot shape --move {}; leave one out",
        move_names[static_cast<int>(move)]));
  }
  return method.with(launch::Part::shape, grid.precondition).with(launch::Part::jumps);
}

/// The plan of the default move, on a kernel that can make the trial move too.
Plan plan_for(Options options, const BoundTarget& target, Device device,
              const CommandDefaults& defaults, launch::Method trial) {
  // Over a hundred autocorrelation times of a walk, which is all that warms up in high dimensions.
  constexpr std::int64_t warm_up_per_coordinate = 384;
  const std::int64_t room = options.max_steps.value_or(INT64_MAX) - options.warmup.value_or(0);
  if (!options.steps) options.steps = std::clamp(room / 2, fewest_steps, defaults.trial_steps);
  options.return_draws = options.draws_on_device = options.trace = false;
  options.superchains.reset();
  options.keep = 0;
  options.move = Move::automatic;
  if (defaults.move == Move::gaussian && !options.warmup && !options.max_steps) {
    options.max_steps = std::min<std::int64_t>(
        *options.steps + warm_up_per_coordinate * target.info().dimension(), max_segment_steps);
  }
  Plan plan(options, target, device, defaults);
  plan.allow(trial);
  return plan;
}

/// A trial's sums skip steps only if that leaves them enough draws.
int trial_record_spacing(const Plan& plan) {
  constexpr std::int64_t fewest_draws = 16;
  const int spacing = launch::random_walk_record_spacing(plan.dimension);
  return plan.lengths.back() >= fewest_draws * spacing ? spacing : 1;
}

/// All the seeds, unless time ran out: then the most step sizes that two seeds finished.
std::vector<SeedTrials> finished_seeds(std::span<const Group> groups,
                                       const std::vector<Outcome>& outcomes) {
  std::vector<SeedTrials> seeds(groups.size());
  std::vector<std::size_t> counts;
  for (std::size_t r = 0; r < seeds.size(); ++r) {
    seeds[r] = {outcomes[r].trials, groups[r].seed};
    counts.push_back(seeds[r].trials.size());
  }
  std::ranges::sort(counts, std::greater{});
  const std::size_t count = counts[std::min<std::size_t>(1, counts.size() - 1)];
  if (count == 0) {
    throw Stopped(
        "the run reached --max-time before any step size was measured; raise it, or add "
        "--checkpoint to resume",
        false);
  }
  std::erase_if(seeds, [&](const SeedTrials& seed) { return seed.trials.size() < count; });
  for (SeedTrials& seed : seeds) seed.trials.resize(count);
  return seeds;
}

void add_notes(CalibrateResult& result, const std::vector<SeedTrials>& seeds,
               const CalibrateOptions& grid) {
  if (std::ssize(seeds) < grid.seeds || std::ssize(result.rows) < grid.count) {
    result.notes.push_back(
        fmt::format("out of time: only {} step sizes and {} seeds were finished; raise "
                    "--max-time, or add --checkpoint to resume",
                    result.rows.size(), seeds.size()));
  }
  const auto has_failed = [](const SeedTrials& seed) { return !seed.reasons.empty(); };
  if (const auto first = std::ranges::find_if(seeds, has_failed); first != seeds.end()) {
    result.best.low = result.best.high = undefined;
    result.notes.push_back(fmt::format(
        "not stationary: the chains of {} of {} seeds did not converge before the trials, so the "
        "table may be wrong and the best step has no interval. Seed {}: {}",
        std::ranges::count_if(seeds, has_failed), seeds.size(), first->seed,
        first->reasons[0].text));
  }
  double most = 0;
  for (const auto& row : result.rows) most = std::fmax(most, row.ess_per_step);
  if (const double draws = most * static_cast<double>(result.steps); draws > 0 && draws < 4) {
    result.notes.push_back(fmt::format(
        "short trials: at best a chain makes {:.2g} effective draws in {} steps, so the ESS is "
        "extrapolated and may be too high; use --steps {:.0f} or more{}",
        draws, result.steps, std::ceil(10 / most), grid.precondition ? "" : ", or --precondition"));
  }
}

/// In a session of its own, so that neither the results nor the checkpoint depend on it.
void add_traces(CalibrateResult& result, const Binding& binding, Plan plan, const TrialMove& move,
                const Mixture& shape, Options options) {
  options.communicator = nullptr;
  options.checkpoint.clear();
  options.max_time.reset();
  options.progress = {};
  Session session(options);
  const auto same_plan = [&](Device) { return plan; };
  session.open(binding, same_plan, "calibrate");
  if (plan.starts.points <= 1) plan.chains = 4;
  plan.rungs = 1;
  plan.trace = true;
  const int affordable = 2'000'000 / plan.variables / static_cast<int>(result.rows.size());
  plan.lengths = {std::clamp(affordable, 16, std::min(1000, trace_draws(plan).capacity))};
  const Group group{options.seed};
  for (CalibrateResult::Row& row : result.rows) {
    const auto make = [&](Course& course, ScheduleState&) {
      return std::make_unique<Replay>(
          course, MoveSetting{.method = move.method, .step_size = row.step_size, .mixture = shape});
    };
    row.trace = std::move(session.run(plan, {&group, 1}, make).front().traces.front());
  }
}

CalibrateResult run_calibration(Session& session, const Target& target,
                                const CalibrateOptions& grid, Options options) {
  TrialMove move{step_sizes_of(grid)};
  check_calibration(grid, options);
  const Binding binding = session.bind(target);
  const TargetInfo& info = binding.only_target().info();
  move.method = trial_method(grid, options.move, info);
  const CommandDefaults usual = calibrate_defaults(info.dimension());
  const double shape_size = grid.precondition ? Component(info.dimension()).layout().size() : 0;
  check_results_fit(grid.seeds, 8 * (grid.count * (3.0 * info.parameters + 16) + shape_size),
                    "fewer --step-sizes");
  const auto plan_on = [&](Device device) {
    return plan_for(options, binding.only_target(), device, usual, move.method);
  };
  session.open(binding, plan_on, "calibrate",
               {{"--step-sizes", fmt::format("{}:{}:{}", grid.low, grid.high, grid.count)},
                {"--seeds", std::to_string(grid.seeds)},
                {"--precondition", grid.precondition ? "on" : "off"}});
  const Plan plan = plan_for(options, binding.only_target(), session.device(),
                             session.defaults(usual, binding.only_target()), move.method);
  move.record_every = trial_record_spacing(plan);
  std::vector<Group> groups(grid.seeds);
  for (std::size_t r = 0; r < groups.size(); ++r) groups[r].seed = options.seed + r;
  const std::vector<SeedTrials> seeds =
      finished_seeds(groups, session.run(plan, groups, [&](Course& course, ScheduleState& state) {
        return std::make_unique<Calibration>(course, state, move);
      }));

  CalibrateResult result;
  result.seed = options.seed;
  result.steps = plan.lengths.back();
  result.preconditioned = grid.precondition;
  result.parameters.assign(info.variables.begin(), info.variables.begin() + info.parameters);
  fill_curve(result, seeds, move, plan.chains);
  add_notes(result, seeds, grid);
  session.close(result, plan.chains);
  options.device = session.device();
  if (options.trace) add_traces(result, binding, plan, move, seeds.front().shape, options);
  return result;
}

}  // namespace
}  // namespace detail

CalibrateResult calibrate(const Target& target, const CalibrateOptions& grid,
                          const Options& options) {
  detail::Session session(options);
  return session.on_every_rank(
      [&] { return detail::run_calibration(session, target, grid, options); });
}

}  // namespace manychain
