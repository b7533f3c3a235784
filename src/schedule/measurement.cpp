#include "schedule/measurement.hpp"

#include <bit>
#include <climits>

#include "plan/windows.hpp"
#include "verdict/tails.hpp"

namespace manychain::detail {

bool Measurement::is_length(int step) const { return std::ranges::binary_search(lengths_, step); }

std::optional<int> Measurement::mark_at(int step) const {
  const auto found = std::ranges::find(lengths_, step, [](int length) { return length / 2; });
  if (found == lengths_.end()) return std::nullopt;
  return static_cast<int>(found - lengths_.begin());
}

std::vector<int> Measurement::batches_of(int length) const {
  return batch_ends(plan_, course_.leg().record_every, length);
}

void Measurement::begin(const FrozenMove& move, bool is_pilot) {
  state_ = {};
  Leg& leg = course_.begin_segment(0, move.setting);
  leg.segment_end = lengths_.back();
  leg.record_every = move.record_every;
  if (!is_pilot) leg.phase = Phase::sampling;
  leg.sink = stored_draws(plan_, is_pilot ? SinkPlan{} : kept_draws(plan_));
  leg.sink.every = spacing_for(lengths_.front());
  plan_leg();
}

/// Powers of two nest, so a run that passes through a length holds the draws of one that ends
/// there.
int Measurement::spacing_for(int length) const {
  const Leg& leg = course_.leg();
  const int least = recorded(length, leg.sink.capacity);
  const bool is_for_user = plan_.keep > 0 && leg.phase == Phase::sampling;
  return is_for_user ? least : static_cast<int>(std::bit_ceil(static_cast<unsigned>(least)));
}

void Measurement::go_on() {
  Leg& leg = course_.leg();
  const int length = *std::ranges::upper_bound(lengths_, leg.end);
  plan_leg();
  if (leg.sink.chains == 0) return;
  leg.thin_sink_by = spacing_for(length) / leg.sink.every;
  leg.sink.every *= leg.thin_sink_by;
}

void Measurement::plan_leg() {
  const int at = course_.leg().end;
  int end = course_.is_hurried() ? at + 1 : INT_MAX;
  for (const int length : lengths_) {
    std::vector<int> stops = batches_of(length);
    stops.insert(stops.end(), {length / 2, length});
    for (const int stop : stops) end = stop > at ? std::min(end, stop) : end;
  }
  Leg& leg = course_.continue_segment(end);
  leg.mark = mark_at(end).value_or(-1);
  if (plan_.chains < few_chains) leg.wants |= want_chain_sums;
  if (!is_length(end)) return;
  leg.wants |= want_channels | want_positions | (plan_.superchains > 0 ? want_chain_sums : 0U);
  leg.split_step = end / 2;
  leg.split_mark = mark_at(leg.split_step).value_or(0);
}

/// A leg of no steps, which reads a run that time has cut short. The last mark splits it.
void Measurement::plan_early_reading() {
  state_.is_cut_short = true;
  const int at = course_.leg().end, marked = state_.marked_step;
  Leg& leg = course_.continue_segment(at);
  leg.wants = want_channels | want_positions | want_chain_sums;
  leg.split_step = marked < at ? marked : 0;
  leg.split_mark = mark_at(marked).value_or(0);
}

std::optional<Measured> Measurement::observe(const Observation& seen) {
  const Leg& leg = course_.leg();
  const int at = leg.end;
  if (leg.mark >= 0) state_.marked_step = at;
  if (plan_.chains < few_chains) {
    state_.batch_sums[at].assign(seen.chain_sums.begin(), seen.chain_sums.end());
  }
  if (course_.is_hurried() && !is_length(at) && !state_.is_cut_short) {
    plan_early_reading();
    return std::nullopt;
  }
  if ((leg.wants & want_channels) == 0) {
    plan_leg();
    return std::nullopt;
  }

  Measured run = course_.measured(seen);
  const std::vector<int> ends = batches_of(at);
  std::vector<std::span<const double>> sums;
  for (const int end : ends) {
    if (state_.batch_sums.contains(end)) sums.emplace_back(state_.batch_sums[end]);
  }
  if (!ends.empty() && sums.size() == ends.size()) {
    use_batch_means(plan_, leg.record_every, ends, sums, run.channels);
  }
  allow_for_tails(plan_, seen.tails, run.channels);
  return run;
}

void Measurement::extend() {
  Leg& leg = course_.leg();
  const int length = lengths_.back();
  MANYCHAIN_EXPECT(lengths_.size() == 1 && length % leg.end == 0 && length > leg.end);
  const std::vector<int> ends = batches_of(length);
  std::erase_if(state_.batch_sums,
                [&](const auto& sums) { return std::ranges::count(ends, sums.first) == 0; });
  // Doubling puts the new half at this very step, so a leg of no steps saves the sums there.
  if (length / 2 == leg.end) {
    course_.continue_segment(leg.end).mark = 0;
    if (plan_.chains < few_chains) leg.wants = want_chain_sums;
  } else {
    plan_leg();
  }
  leg.segment_end = length;
  if (leg.sink.chains == 0) return;
  leg.thin_sink_by = recorded(recorded(length, leg.sink.every), leg.sink.capacity);
  leg.sink.every *= leg.thin_sink_by;
}

}  // namespace manychain::detail
