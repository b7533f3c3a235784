#pragma once

#include <manychain/detail/core/record.hpp>
#include <manychain/detail/moves/assembly.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// Takes steps `begin` to `end` with one replica, which stays in registers meanwhile.
template <KernelTarget Target, class Contents>
MANYCHAIN_INLINE void run_replica(const Target& target, const launch::Job& job,
                                  Rows<typename Target::Real> rows, launch::Layout layout,
                                  const Philox<WordsOf<typename Target::Real>>& philox, int rung,
                                  u32 begin, u32 end, bool only_propose) {
  using Real = typename Target::Real;
  using Sum = SumOf<Real>;
  using Fast = Policy<Target, Contents>;
  constexpr int capacity = Target::capacity, variable_capacity = Target::variable_capacity;
  constexpr u32 unrolled = Fast::unrolled_steps;

  Buffer<Real, capacity> x, y, z;
  Buffer<Real, variable_capacity> variables;
  WalkNoise<Real, capacity> noise({philox, job.segment, rung},
                                  uses<Contents>(job.method.parts, launch::Part::uniform_noise));
  Replica<Target, Contents> replica{target,       job,   job.method, rows, layout, rung,
                                    only_propose, noise, x.at,       y.at, z.at};
  typename Assembly<decltype(replica)>::Move move;
  replica.load();
  move.load(replica);

  const int first_check = layout.log_density_channel();
  RunningSums<Real, variable_capacity, Fast::has_local_sums> sums(rows, layout.sums(),
                                                                  layout.variables);
  RunningSums<Real, capacity + 1, Fast::has_local_checks> checks(rows, layout.sums(first_check),
                                                                 layout.checks());
  const double* const shifts = job.shifts;
  const bool records = job.record_every != 0 && rung == 0 && !only_propose;
  const u32 spacing = Fast::record_spacing != 0 ? Fast::record_spacing : job.record_every;
  MANYCHAIN_EXPECT(!records || spacing == static_cast<u32>(job.record_every));

  const auto record = [&](u32 t) MANYCHAIN_LAMBDA {
    target.emit(x.at, variables.at);
    each<variable_capacity>(layout.variables, [&](int i) MANYCHAIN_LAMBDA {
      sums.add(i, convert<Sum>(variables.at[i]) - read_only(shifts + i));
    });
    if ((t & (launch::check_spacing * spacing - 1)) != 0) return;
    checks.add(0, convert<Sum>(replica.log_density) - read_only(shifts + first_check));
    each<capacity>(layout.dimension, [&](int j) MANYCHAIN_LAMBDA {
      const int channel = layout.spread_channel(j);
      checks.add(channel - first_check, abs(convert<Sum>(x.at[j]) - read_only(shifts + channel)));
    });
  };

  // A compiler optimises the whole step again at each level that it is inlined through, so the
  // usual loop is written out.
  if constexpr (unrolled == 1) {
    for (u32 t = begin; t < end; ++t) {
      noise.prepare(t, t == begin);
      step(replica, move, t);
      if ((t & (spacing - 1)) == 0 && records) record(t);
    }
  } else {
    for (u32 first = begin / unrolled; first * unrolled < end; ++first) {
      const u32 skipped = begin > first * unrolled ? begin - first * unrolled : 0;
      const u32 left = end - first * unrolled;
      const u32 wanted = (left < unrolled ? (1U << left) - 1 : ~0U) >> skipped << skipped;
      each<unrolled>(unrolled, [&](int i) MANYCHAIN_LAMBDA {
        const u32 t = first * unrolled + i;
        noise.prepare(t, false);
        if ((wanted >> i & 1U) == 0) return;
        step(replica, move, t);
        if ((t & (spacing - 1)) == 0 && (Fast::always_records || records)) record(t);
      });
    }
  }
  if (only_propose) return;
  replica.save();
  move.save(replica);
  if (!records) return;
  sums.save();
  checks.save();
}

/// Advances the chains from `chain` on, one per lane, through a job's steps.
template <KernelTarget Target, class Contents>
MANYCHAIN_INLINE void advance(const launch::Launch& launch, const launch::Job& job, int chain) {
  using Real = typename Target::Real;
  constexpr launch::Recipe recipe = Contents::recipe;
  MANYCHAIN_EXPECT(job.method.is_legal() && recipe.serves(job.method));
  constexpr bool may_temper = recipe.possible.has(launch::Part::tempering);
  const Target target(launch, job, chain);
  const bool is_tempered = uses<Contents>(job.method.parts, launch::Part::tempering);
  const bool only_propose = Target::is_deferred && launch.only_propose != 0;
  const launch::Layout layout = layout_of(target, launch);
  const Rows<Real> rows(launch, job, chain);
  const LadderView<Real, Target::capacity> ladder(job, rows, layout);
  const Philox<WordsOf<Real>> philox(job.seed, lane_words<Real>([&](int lane) MANYCHAIN_LAMBDA {
                                       return job.first_chain + chain + lane;
                                     }));
  if (job.begin == 0) {
    rows.clear(job.record_every != 0 ? layout.sums() : layout.counter(0),
               layout.counter(launch::fault));
    rows.set(layout.suspect(), Real(not_a_number));
    rows.clear(layout.counter(launch::accepted_at(0)), layout.counter(layout.counters()));
    if constexpr (may_temper) {
      if (is_tempered) ladder.begin_segment(job.heat.fills_rungs);
    }
  }

  // The inner loop runs undisturbed up to the next stored draw or swap.
  for (int t = job.begin; t < job.end;) {
    const i64 draws[2] = {next_draw<Real>(job.sinks[0], chain, t),
                          next_draw<Real>(job.sinks[1], chain, t)};
    i64 last = is_tempered ? t | (launch::cycle - 1) : job.end - 1;
    last = job.end - 1 < last ? job.end - 1 : last;
    last = draws[0] < last ? draws[0] : last;
    last = draws[1] < last ? draws[1] : last;
    const int stop = static_cast<int>(last) + 1;
    for (int rung = 0; rung < (is_tempered ? layout.rungs : 1); ++rung) {
      run_replica<Target, Contents>(target, job, rows, layout, philox, rung, t, stop, only_propose);
    }
    if (only_propose) return;
    for (int i = 0; i < 2; ++i) {
      const launch::Sink& sink = job.sinks[i];
      if ((i == 0 ? draws[0] : draws[1]) != last) continue;
      write_draw(target, rows, layout, sink, chain, (stop - 1 - sink.first_step) / sink.every);
    }
    if constexpr (may_temper) {
      if (is_tempered && stop % launch::cycle == 0) {
        ladder.swap(philox, job.segment, t / launch::cycle);
      }
    }
    t = stop;
  }
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
