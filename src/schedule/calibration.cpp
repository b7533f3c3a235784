#include "schedule/calibration.hpp"

#include <cmath>

#include "schedule/windows.hpp"

namespace manychain::detail {

void Calibration::archive(Archive& fields) {
  Sampler::archive(fields);
  fields(task_, results_);
}

/// The survey is one more run of the default move, to judge the chains and measure their spread.
void Calibration::after_pilots() {
  results_.reasons = pilot_reasons_;
  if (is_hurried() || (!is_shaped() && !needs_verdict())) return next_trial();
  task_ = Task::survey;
  // A walk tuned on few chains in 120 dimensions is about three times slower than expected in its
  // worst coordinate, and 32 expected times leave its R-hat at the limit.
  const double steps = needs_verdict() ? 64 * expected_autocorrelation_time() : 0;
  const SinkPlan window = fit_window(
      plan_,
      {.least_steps = static_cast<int>(std::clamp(steps, 256.0, 256.0 + 256 * plan_.dimension))});
  Leg& leg = begin_frozen_segment(steps_of(window) / 2);
  leg.segment_end = steps_of(window);
  leg.sink = window;
  leg.record_every = plan_.record_every();
  leg.mark = 0;
}

void Calibration::on_frozen_leg(Observation& seen) {
  if (task_ == Task::pilots) return Sampler::on_frozen_leg(seen);
  if (task_ == Task::survey && !is_hurried()) return after_survey_leg(seen);
  if (task_ == Task::trials && leg_.end == leg_.segment_end) record_trial(seen);
  next_trial();
}

void Calibration::after_survey_leg(const Observation& seen) {
  if (const int half = leg_.end; half < leg_.segment_end) {
    Leg& leg = continue_segment(leg_.segment_end);
    leg.wants = want_snapshots | want_channels | want_positions;
    leg.split_step = half;
    return;
  }
  if (needs_verdict()) {
    Verdict verdict = judge(plan_, leg_, seen, summarise(plan_, leg_, tuning_, seen), 1.1);
    judge_precision(
        plan_, tuning_, seen.positions, [&](auto x) { return host_log_density(x); }, verdict);
    // A pilot that the bound kept too short says nothing against a survey that passes.
    std::erase_if(results_.reasons, [](const std::string& reason) {
      return reason.starts_with("too few draws") || reason.starts_with("chains disagree: R-hat");
    });
    if (verdict.needs_new_round || verdict.is_hopeless || verdict.rhat_factor > 1) {
      results_.reasons = verdict.reasons;
    }
  }
  if (is_shaped()) standardise_shape(seen.snapshots);
  next_trial();
}

/// Keeps the heaviest component, scaled so that it whitens the draws to a mean variance of 1.
void Calibration::standardise_shape(const Snapshots& window) {
  const int d = plan_.dimension;
  Component shape = *std::ranges::max_element(tuning_.mixture, {}, &Component::weight);
  std::vector<double> offset(d), whitened(d), sum(d);
  double squares = 0;
  for (int point = 0; point < window.points(); ++point) {
    for (int j = 0; j < d; ++j) offset[j] = window.column(j)[point] - shape.mean()[j];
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
  results_.shape = tuning_.mixture = {shape};
}

void Calibration::record_trial(const Observation& seen) {
  const double chains = plan_.chains, steps = chains * leg_.end;
  Trial& trial = results_.trials.emplace_back();
  trial.acceptance = seen.counters[launch::accepted].sum / steps;
  trial.squared_jump = seen.counters[launch::squared_jumps].sum / steps;
  const std::vector<ChannelSummary> channels = summarise(plan_, leg_, tuning_, seen);
  for (const ChannelSummary& channel : std::span(channels).first(plan_.info().parameters)) {
    trial.means.push_back(channel.mean);
    trial.between.push_back(chains > 1 ? channel.variance_of_means * (chains - 1) / chains : 0);
    trial.within.push_back(channel.within_variance * (channel.draws - 1) / channel.draws);
  }
}

void Calibration::next_trial() {
  task_ = Task::trials;
  const std::size_t done = results_.trials.size();
  if (is_hurried() || done == move_.step_sizes.size()) {
    outcome_.record = Archive::pack(results_);
    return finish();
  }
  Leg& leg = begin_frozen_segment(plan_.lengths.back());
  leg.phase = Phase::sampling;
  leg.features = (leg.features & launch::tempering) | move_.features;
  leg.independence_steps = 0;
  leg.scale = move_.step_sizes[done];
  leg.record_every = move_.record_every;
  leg.wants = want_channels;
}

Replay::Replay(const Plan& plan, Group group, const Backend& backend, u32 features,
               const Mixture& shape)
    : Schedule(plan, group, backend), features_(features) {
  tuning_.mixture = shape;
}

std::size_t Replay::sink_size() const { return centre_snapshot(plan_, 1).size(); }

void Replay::begin(const Observation&) {
  begin_segment(plan_.lengths.back(), features_, plan_.step_size.value_or(1));
}

void Replay::proceed(Observation&) { finish(); }

}  // namespace manychain::detail
