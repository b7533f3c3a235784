#pragma once

#include <manychain/detail/core/noise.hpp>
#include <manychain/detail/core/record.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// Default starts are uniform on (-2, 2), and every fourth on (-10, 10) to find distant modes.
/// When those fail, later attempts go through radii from 1/128 to 2^17.
template <class Real>
MANYCHAIN_INLINE Real start_radius(const launch::Job& job, WordsOf<Real> start, int attempt) {
  using Floats = FloatsOf<Real>;
  if (job.radius > 0) return job.radius;
  if (attempt >= 64) return static_cast<double>(1 << (attempt % 25)) / 128;
  if (attempt >= 8) return 2;
  return from_floats<Real>((start & 3U) == 3U ? native::splat<Floats>(10)
                                              : native::splat<Floats>(2));
}

/// A start that is far out in every coordinate falls to the widest mode. So with a move that can
/// drain stragglers, another chain in four starts up to 30 out, but in about one coordinate only.
template <class Real>
MANYCHAIN_INLINE Real scout_radius(Real usual, WordsOf<Real> start, WordsOf<Real> word, int d) {
  using Floats = FloatsOf<Real>;
  const Floats unpicked = native::splat<Floats>(0);
  const Floats picked =
      (word & 511U) * static_cast<u32>(d) < 640U ? native::splat<Floats>(30) : unpicked;
  return max(usual, from_floats<Real>((start & 3U) == 1U ? picked : unpicked));
}

/// Makes attempts `begin` to `end` at a start with a finite log-density. Chains that share a
/// start read the stream of the first of them.
template <KernelTarget Target>
MANYCHAIN_INLINE void start(const launch::Launch& launch, const launch::Job& job, int chain) {
  using Real = typename Target::Real;
  const Target target(launch, job, chain);
  const launch::Layout layout{target.dimension(), target.variables(), launch.layout.rungs,
                              launch.layout.marks};
  const Rows<Real> rows(launch, job, chain);
  const int d = layout.dimension, fault = layout.counter(launch::fault);
  const u32 shared = job.chains_per_start;
  const auto start = lane_words<Real>(
      [&](int lane) MANYCHAIN_LAMBDA { return (job.first_chain + chain + lane) / shared; });
  const Philox<WordsOf<Real>> philox(job.seed, start * shared);
  const Stream<Real> stream(philox, job.segment, 0);
  if (job.begin == 0) {
    rows.clear(0, job.start_is_given != 0 ? layout.evidence() : layout.sums());
    rows.clear(layout.sums(), layout.rows());
    rows.set(fault, Real(launch::no_start));
    rows.set(layout.scale(), Real(job.scale));
  }

  Buffer<Real, Target::capacity> x;
  for (int attempt = job.begin; attempt < job.end; ++attempt) {
    const auto pending = rows.get(fault) == launch::no_start;
    if (!Target::is_deferred && !any(pending)) break;
    const Real radius = start_radius<Real>(job, start, attempt);
    for (int j = 0; j < d; ++j) {
      const auto word = pick<4>(stream(attempt, for_proposals + j / 4).word, j % 4);
      const Real reach =
          attempt == 0 && job.explores != 0 ? scout_radius(radius, start, word, d) : radius;
      Real value = reach * (2.0 * from_floats<Real>(Noise<Real>::uniform(word)) - 1.0);
      if (job.start_is_given != 0) {
        const Real given = rows.get(layout.evidence() + j);
        value = select(given > -infinity, given, value);
      }
      rows.set_where(pending, j, value);
    }
    each<Target::capacity>(d, [&](int j) MANYCHAIN_LAMBDA { x.at[j] = rows.get(j); });
    const Real log_density = target.log_density(x.at, 0);
    if (Target::is_deferred && launch.only_propose != 0) return;
    rows.set_where(pending, d, log_density);
    rows.set_where(pending && log_density > -infinity, fault,
                   select(log_density == infinity, launch::infinite_density, launch::no_fault));
  }
  write_draw(target, rows, layout, job.sinks[0], chain, 0);
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
