#include "tuners/tuner.hpp"

#include "plan/windows.hpp"
#include "tuners/shape_tuner.hpp"
#include "tuners/step_tuner.hpp"

namespace manychain::detail {

std::unique_ptr<Tuner> make_tuner(const Plan& plan, TunerState& state, const FoundModes& found) {
  if (plan.is_shaped()) return std::make_unique<ShapeTuner>(plan, state, found);
  return std::make_unique<StepTuner>(plan, state.step);
}

std::size_t largest_window(const Plan& plan) {
  return std::max(climb_window(plan).size(), fit_window(plan).size());
}

Tempering tempering_of(const Plan& plan, std::span<const double> ladder, const Observation& seen,
                       int steps) {
  Tempering tempering;
  tempering.round_trips = static_cast<std::int64_t>(seen.counters[launch::round_trips].sum);
  const launch::LadderLayout offsets{plan.dimension};
  const int sweeps = steps / launch::cycle;
  for (int rung = 0; rung < plan.rungs; ++rung) {
    if (!ladder.empty()) tempering.inverse_temperatures.push_back(ladder[offsets.beta(rung)]);
    if (rung + 1 == plan.rungs) break;
    const int attempts = (sweeps + 1 - rung % 2) / 2;
    tempering.swap_rates.push_back(seen.counters[launch::swaps_with_hotter(rung)].sum /
                                   plan.chains / attempts);
  }
  return tempering;
}

}  // namespace manychain::detail
