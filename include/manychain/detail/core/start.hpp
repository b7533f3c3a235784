#pragma once

#include <manychain/detail/core/noise.hpp>
#include <manychain/detail/core/record.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// docs/random-numbers.md gives the same rules as a table.
struct StartRule {
  static constexpr double usual_radius = 2;  ///< Stan's
  /// One start in four is wide, to find distant modes, in the first few attempts.
  static constexpr double wide_radius = 10;
  static constexpr u32 kinds = 4, wide_kind = 3, scout_kind = 1;
  static constexpr int wide_attempts = 8;
  /// When this many have failed, attempts go through the radii from 2^-7 to 2^17.
  static constexpr int usual_attempts = 64, swept_radii = 25;
  static constexpr double smallest_radius = 0x1p-7;
  /// A scout's coordinate is far out with probability (scout_odds / 512) / d.
  static constexpr double scout_radius = 30;
  static constexpr u32 scout_odds = 640, scout_bits = 511;
};

template <class Real>
MANYCHAIN_INLINE Real start_radius(const launch::Job& job, WordsOf<Real> start, int attempt) {
  using Floats = FloatsOf<Real>;
  if (job.start.radius > 0) return job.start.radius;
  if (attempt >= StartRule::usual_attempts) {
    return (1 << (attempt % StartRule::swept_radii)) * StartRule::smallest_radius;
  }
  if (attempt >= StartRule::wide_attempts) return StartRule::usual_radius;
  return from_floats<Real>(start % StartRule::kinds == StartRule::wide_kind
                               ? native::splat<Floats>(StartRule::wide_radius)
                               : native::splat<Floats>(StartRule::usual_radius));
}

/// A start that is far out in every coordinate falls to the widest mode. So with a move that can
/// bring stragglers in, another chain in four starts further out, but in about one coordinate only.
template <class Real>
MANYCHAIN_INLINE Real scout_radius(Real usual, WordsOf<Real> start, WordsOf<Real> word, int d) {
  using Floats = FloatsOf<Real>;
  const Floats unpicked = native::splat<Floats>(0);
  const Floats picked = (word & StartRule::scout_bits) * static_cast<u32>(d) < StartRule::scout_odds
                            ? native::splat<Floats>(StartRule::scout_radius)
                            : unpicked;
  return max(usual, from_floats<Real>(
                        start % StartRule::kinds == StartRule::scout_kind ? picked : unpicked));
}

/// Draws a point for each chain that has no start yet, and returns whether there is one. Chains
/// that share a start read the stream of the first of them.
template <class Real>
MANYCHAIN_INLINE bool draw_start(const launch::Job& job, const launch::Layout& layout,
                                 const Rows<Real>& rows, int chain, int attempt) {
  const int d = layout.dimension, fault = layout.counter(launch::fault);
  if (attempt == 0) {
    rows.clear(0, job.start.is_given ? layout.given_start() : layout.sums());
    rows.clear(layout.sums(), layout.rows());
    rows.set(fault, Real(launch::no_start));
    rows.set(layout.own_scale(), Real(job.step_size));
  }
  const auto pending = rows.get(fault) == launch::no_start;
  if (!any(pending)) return false;
  const u32 shared = job.start.chains_per_start;
  const auto start = lane_words<Real>(
      [&](int lane) MANYCHAIN_LAMBDA { return (job.first_chain + chain + lane) / shared; });
  const Philox<WordsOf<Real>> philox(job.seed, start * shared);
  const Stream<Real> stream(philox, job.segment, 0);
  const Real radius = start_radius<Real>(job, start, attempt);
  for (int j = 0; j < d; ++j) {
    const auto word = pick<4>(stream(attempt, for_proposals + j / 4).word, j % 4);
    const Real reach =
        attempt == 0 && job.start.sends_scouts ? scout_radius(radius, start, word, d) : radius;
    Real value = reach * (2.0 * from_floats<Real>(Noise<Real>::uniform(word)) - 1.0);
    if (job.start.is_given) {
      const Real given = rows.get(layout.given_start() + j);
      value = select(given > -infinity, given, value);
    }
    rows.set_where(pending, j, value);
  }
  return true;
}

/// Makes attempts `begin` to `end` at a start with a finite log-density, or evaluates given points.
/// The two share one call of the target, so that a model is compiled into this kernel once.
template <KernelTarget Target>
MANYCHAIN_INLINE void start(const launch::Launch& launch, const launch::Job& job, int chain) {
  using Real = typename Target::Real;
  if (chain >= job.chains) return;
  const Target target(launch, job, chain);
  const launch::Layout layout = layout_of(target, launch);
  const bool only_evaluates = job.start.only_evaluates;
  const Rows<Real> rows(job, only_evaluates ? layout.point_rows() : layout.rows(), chain);
  const int fault = layout.counter(launch::fault);

  Buffer<Real, Target::capacity> x;
  for (int attempt = job.begin; attempt < job.end; ++attempt) {
    const bool has_points = only_evaluates || draw_start(job, layout, rows, chain, attempt);
    if (!Target::is_deferred && !has_points) break;
    each<Target::capacity>(layout.dimension,
                           [&](int j) MANYCHAIN_LAMBDA { x.at[j] = rows.get(j); });
    const Real log_density = target.log_density(x.at, 0);
    if (Target::is_deferred && launch.only_propose != 0) return;
    if (only_evaluates) {
      rows.set(layout.log_density(0), log_density);
      break;
    }
    const auto pending = rows.get(fault) == launch::no_start;
    rows.set_where(pending, layout.log_density(0), log_density);
    rows.set_where(pending && log_density > -infinity, fault,
                   select(log_density == infinity, launch::infinite_density, launch::no_fault));
  }
  write_draw(target, rows, layout, job.sinks[0], chain, 0);
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
