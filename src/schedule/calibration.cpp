#include "schedule/calibration.hpp"

#include <cmath>

#include "plan/windows.hpp"

namespace manychain::detail {
namespace {

/// The survey need only show that the chains have arrived: Gelman et al. (2013).
constexpr double survey_rhat_limit = 1.1;

/// A bounded warm-up may end without a pilot's verdict.
bool needs_verdict(const Plan& plan) { return plan.warmup || plan.max_steps; }

}  // namespace

SinkPlan survey_window(const Plan& plan, const FrozenMove& move) {
  // R-hat falls to 1.1 after 10 autocorrelation times. A walk tuned on few chains in 120 dimensions
  // is about three times slower than expected in its worst coordinate, and this leaves twice that.
  constexpr double times = 64;
  constexpr double fewest_steps = 256, most_more_per_coordinate = 256;
  const double steps =
      std::clamp(needs_verdict(plan) ? times * move.autocorrelation_time : 0, fewest_steps,
                 fewest_steps + most_more_per_coordinate * plan.dimension);
  return fit_window(plan, {.least_steps = static_cast<int>(steps)});
}

Calibration::Calibration(Course& course, ScheduleState& state, const TrialMove& move)
    : course_(course),
      plan_(course.plan()),
      move_(move),
      warm_up_(course, state, Sampling::Goal::warm_up),
      warmed_(state.sampling),
      stage_(state.calibration),
      results_(state.outcome.trials) {}

void Calibration::begin(const Snapshots& starts) {
  warm_up_.begin(starts);
  go_on_if_warmed_up();
}

void Calibration::proceed(Observation& seen) {
  if (stage_ == CalibrationStage::warm_up) {
    warm_up_.proceed(seen);
    return go_on_if_warmed_up();
  }
  if (stage_ == CalibrationStage::survey && !course_.is_hurried()) return after_survey_leg(seen);
  const Leg& leg = course_.leg();
  if (stage_ == CalibrationStage::trials && leg.end == leg.segment_end) record_trial(seen);
  next_trial();
}

void Calibration::go_on_if_warmed_up() {
  if (!warm_up_.is_warmed_up()) return;
  results_.reasons = warmed_.pilot_reasons;
  if (course_.is_hurried() || (!is_shaped() && !needs_verdict(plan_))) return next_trial();
  stage_ = CalibrationStage::survey;
  const SinkPlan window = survey_window(plan_, warmed_.frozen);
  Leg& leg = course_.begin_segment(window.steps() / 2, warmed_.frozen.setting);
  leg.segment_end = window.steps();
  leg.sink = window;
  leg.record_every = warmed_.frozen.record_every;
  leg.mark = 0;
}

void Calibration::after_survey_leg(const Observation& seen) {
  if (const int half = course_.leg().end; half < course_.leg().segment_end) {
    Leg& leg = course_.continue_segment(course_.leg().segment_end);
    leg.wants = want_snapshots | want_channels | want_positions;
    leg.split_step = half;
    return;
  }
  if (needs_verdict(plan_)) {
    Measured run = course_.measured(seen);
    run.rhat_limit = survey_rhat_limit;
    const Verdict verdict = judge(run);
    // A pilot that the bound kept too short says nothing against a survey that passes.
    if (warmed_.pilot_was_only_short) results_.reasons.clear();
    if (!verdict.is_sound()) results_.reasons = word(verdict, run);
  }
  if (is_shaped()) standardise_shape(seen.snapshots);
  next_trial();
}

/// Keeps the heaviest component, scaled so that it whitens the draws to a mean variance of 1.
void Calibration::standardise_shape(const Snapshots& window) {
  const int d = plan_.dimension;
  Component shape = heaviest(warmed_.frozen.setting.mixture);
  std::vector<double> offset(d), whitened(d), sum(d);
  double squares = 0;
  for (int point = 0; point < window.points(); ++point) {
    for (int j = 0; j < d; ++j) offset[j] = window.coordinate(j)[point] - shape.mean()[j];
    shape.whiten(offset.data(), whitened.data());
    for (int j = 0; j < d; ++j) {
      sum[j] += whitened[j];
      squares += whitened[j] * whitened[j];
    }
  }
  for (const double total : sum) squares -= total * total / window.points();
  const double sd = std::sqrt(squares / d / window.points());
  if (std::isnormal(sd)) shape.rescale(sd);
  shape.weight = 1;
  results_.shape = {shape};
}

void Calibration::record_trial(const Observation& seen) {
  const double chains = plan_.chains, steps = chains * course_.leg().end;
  Trial& trial = results_.trials.emplace_back();
  trial.acceptance = seen.counters[launch::accepted].sum / steps;
  trial.squared_jump = seen.counters[launch::squared_jumps].sum / steps;
  const Measured run = course_.measured(seen);
  for (const ChannelSummary& channel : std::span(run.channels).first(plan_.info().parameters)) {
    trial.means.push_back(channel.mean);
    trial.between.push_back(chains > 1 ? channel.variance_of_means * (chains - 1) / chains : 0);
    trial.within.push_back(channel.within_variance * (channel.draws - 1) / channel.draws);
  }
}

void Calibration::next_trial() {
  stage_ = CalibrationStage::trials;
  const std::size_t done = results_.trials.size();
  if (course_.is_hurried() || done == move_.step_sizes.size()) return course_.finish();
  const MoveSetting& tuned = warmed_.frozen.setting;
  Leg& leg = course_.begin_segment(
      plan_.lengths.back(),
      {.method = move_.method.with(launch::Part::tempering, !tuned.ladder.empty()),
       .step_size = move_.step_sizes[done],
       .mixture = results_.shape,
       .ladder = tuned.ladder});
  leg.phase = Phase::sampling;
  leg.record_every = move_.record_every;
  leg.wants = want_channels;
}

}  // namespace manychain::detail
