#pragma once

#include <manychain/detail/core/record.hpp>
#include <manychain/detail/core/step.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// Takes steps `begin` to `end` with one replica, which stays in registers meanwhile.
template <KernelTarget Target, u32 Always, u32 Maybe>
MANYCHAIN_INLINE void run_replica(const Target& target, const launch::Job& job,
                                  Rows<typename Target::Real> rows, launch::Layout layout,
                                  const Philox<WordsOf<typename Target::Real>>& philox, int rung,
                                  u32 begin, u32 end, bool only_propose) {
  using Real = typename Target::Real;
  using Sum = SumOf<Real>;
  using Uses = Features<Always, Maybe>;
  constexpr int capacity = Target::capacity, variable_capacity = Target::variable_capacity;
  constexpr bool is_plain_walk =
      ((Always | Maybe) & ~(launch::uniform_noise | launch::custom)) == 0;
  // With the position in a cycle known, a GPU shares random blocks between steps at no cost.
  constexpr u32 unrolled =
      on_gpu && is_plain_walk && Target::is_light && capacity <= 16 ? (capacity == 1 ? 8 : 4) : 1;
  constexpr bool is_brief = Target::is_deferred || Uses::compiled(launch::tempering);
  constexpr int room = is_brief ? 0 : on_gpu ? (is_plain_walk ? 10 : 4) : 256;

  Buffer<Real, capacity> x, y, z;
  Buffer<Real, variable_capacity> variables;
  Replica<Target, Uses> replica(target, job, rows, layout, rung, x.at, y.at, z.at);
  WalkNoise<Real, capacity> noise({philox, job.segment, rung},
                                  Uses{job.features}(launch::uniform_noise));
  const int d = layout.dimension, first_check = layout.variables;
  RunningSums<Real, variable_capacity, (variable_capacity <= room)> sums(rows, layout.sums(),
                                                                         layout.variables);
  RunningSums<Real, capacity + 1, (capacity < room / 2)> checks(
      rows, layout.sums() + 2 * first_check, d + 1);
  const double* const shifts = job.shifts;
  // Sums in registers cost less to take than to test for; unwanted ones are simply not saved.
  constexpr bool always_records = unrolled > 1 && capacity < room / 2 && variable_capacity <= room;
  const bool records = job.record_every != 0 && rung == 0 && !only_propose;
  const u32 spacing = is_plain_walk && !Target::is_deferred
                          ? launch::random_walk_record_spacing(capacity)
                          : job.record_every;

  const auto record = [&](u32 t) MANYCHAIN_LAMBDA {
    target.emit(x.at, variables.at);
    each<variable_capacity>(layout.variables, [&](int i) MANYCHAIN_LAMBDA {
      sums.add(i, convert<Sum>(variables.at[i]) - read_only(shifts + i));
    });
    if ((t & (launch::check_spacing * spacing - 1)) != 0) return;
    checks.add(0, convert<Sum>(replica.log_density()) - read_only(shifts + first_check));
    each<capacity>(d, [&](int j) MANYCHAIN_LAMBDA {
      checks.add(1 + j, abs(convert<Sum>(x.at[j]) - read_only(shifts + first_check + 1 + j)));
    });
  };

  for (u32 first = begin / unrolled; first * unrolled < end; ++first) {
    const u32 skipped = begin > first * unrolled ? begin - first * unrolled : 0;
    const u32 left = end - first * unrolled;
    const u32 wanted = (left < unrolled ? (1U << left) - 1 : ~0U) >> skipped << skipped;
    each<unrolled>(unrolled, [&](int i) MANYCHAIN_LAMBDA {
      const u32 t = first * unrolled + i;
      noise.prepare(t, unrolled == 1 && t == begin);
      if (unrolled > 1 && (wanted >> i & 1U) == 0) return;
      replica.step(t, noise, only_propose);
      if ((t & (spacing - 1)) == 0 && (always_records || records)) record(t);
    });
  }
  if (only_propose) return;
  replica.save();
  if (!records) return;
  sums.save();
  checks.save();
}

/// Advances the chains from `chain` on, one per lane, through a job's steps.
template <KernelTarget Target, u32 Always, u32 Maybe>
MANYCHAIN_INLINE void advance(const launch::Launch& launch, const launch::Job& job, int chain) {
  using Real = typename Target::Real;
  const Target target(launch, job, chain);
  const bool is_tempered = Features<Always, Maybe>{job.features}(launch::tempering);
  const bool only_propose = Target::is_deferred && launch.only_propose != 0;
  const launch::Layout layout{target.dimension(), target.variables(), launch.layout.rungs,
                              launch.layout.marks};
  const Rows<Real> rows(launch, job, chain);
  const Ladder<Real, Target::capacity> ladder(job, rows, layout);
  const Philox<WordsOf<Real>> philox(job.seed, lane_words<Real>([&](int lane) MANYCHAIN_LAMBDA {
                                       return job.first_chain + chain + lane;
                                     }));
  if (job.begin == 0) {
    rows.clear(job.record_every != 0 ? layout.sums() : layout.counter(0),
               layout.counter(launch::fault));
    rows.set(layout.evidence(), Real(not_a_number));
    rows.clear(layout.rung_counters(0), layout.replica(0));
    if (is_tempered) ladder.begin_segment(job.fills_rungs != 0);
  }

  // The inner loop runs undisturbed up to the next stored draw or swap.
  for (int t = job.begin; t < job.end;) {
    const i64 draws[2] = {next_draw(job.sinks[0], chain, t), next_draw(job.sinks[1], chain, t)};
    i64 last = is_tempered ? t | (launch::cycle - 1) : job.end - 1;
    last = job.end - 1 < last ? job.end - 1 : last;
    last = draws[0] < last ? draws[0] : last;
    last = draws[1] < last ? draws[1] : last;
    const int stop = static_cast<int>(last) + 1;
    for (int rung = 0; rung < (is_tempered ? layout.rungs : 1); ++rung) {
      run_replica<Target, Always, Maybe>(target, job, rows, layout, philox, rung, t, stop,
                                         only_propose);
    }
    if (only_propose) return;
    for (int i = 0; i < 2; ++i) {
      const launch::Sink& sink = job.sinks[i];
      if ((i == 0 ? draws[0] : draws[1]) != last) continue;
      write_draw(target, rows, layout, sink, chain, (stop - 1 - sink.first_step) / sink.every);
    }
    if (is_tempered && stop % launch::cycle == 0)
      ladder.swap(philox, job.segment, t / launch::cycle);
    t = stop;
  }
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
