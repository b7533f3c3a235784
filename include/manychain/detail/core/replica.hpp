#pragma once

#include <manychain/detail/core/ladder.hpp>
#include <manychain/detail/core/mixture.hpp>
#include <manychain/detail/core/policy.hpp>
#include <manychain/detail/core/walk_noise.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// A proposed point, once the target has been evaluated there. The point itself is in `y`.
template <class Real>
struct Candidate {
  Real log_density;
  Real gain;       ///< of the log of the density that this replica samples
  Real log_ratio;  ///< the Hastings term, log q(x | y) - log q(y | x)
};

/// Which parts a job uses, as far as possible decided when the kernel is compiled.
template <class Contents>
MANYCHAIN_INLINE bool uses(launch::Parts of_job, launch::Part part) {
  constexpr u32 always = Contents::recipe.always.bits, possible = Contents::recipe.possible.bits;
  return launch::Parts{always}.has(part) || launch::Parts{possible & of_job.bits}.has(part);
}

/// What a move works on: one replica of the chains in the lanes of a `Real`, which stays in
/// registers between its constructor and `save`. A move changes `y`, `z` and its own rows.
template <KernelTarget TargetType, class ContentsType>
struct Replica {
  using Target = TargetType;
  using Contents = ContentsType;
  using Real = typename Target::Real;
  using Mask = typename Real::Mask;
  static constexpr int capacity = Target::capacity;
  static constexpr bool is_single = same<typename Real::Element, float>;

  const Target& target;
  const launch::Job& job;
  const launch::Method method;
  const Rows<Real> rows;
  const launch::Layout layout;
  const int rung;
  const bool only_proposes;  ///< a callback's first pass
  const WalkNoise<Real, capacity>& noise;
  /// The current point, the proposed one, and workspace. The arrays are the caller's: an object
  /// that held them could not stay in registers.
  Real *const x, *const y, *const z;

  const MixtureView<Real, capacity> mixture{job.mixture, layout.dimension};
  const LadderView<Real, capacity> ladder{job, rows, layout};
  Real log_density{};
  Real step_size = job.step_size;
  Tally<Real> acceptances{};

  MANYCHAIN_INLINE void load() {
    const int first = layout.position(rung);
    for_coordinates([&](int j) MANYCHAIN_LAMBDA { x[j] = rows.get(first + j); });
    log_density = rows.get(layout.log_density(rung));
  }

  MANYCHAIN_INLINE void save() const {
    const int first = layout.position(rung);
    for_coordinates([&](int j) MANYCHAIN_LAMBDA { rows.set(first + j, x[j]); });
    rows.set(layout.log_density(rung), log_density);
    if (is_cold()) rows.add(layout.counter(launch::accepted), acceptances.total());
  }

  [[nodiscard]] MANYCHAIN_INLINE bool has(launch::Part part) const {
    return uses<Contents>(method.parts, part);
  }
  /// Whether it samples the target itself. Only such replicas are counted and summed.
  [[nodiscard]] MANYCHAIN_INLINE bool is_cold() const {
    return !has(launch::Part::tempering) || rung == 0;
  }
  /// Row `index` of those that the move asked for in its traits.
  [[nodiscard]] MANYCHAIN_INLINE int own_row(int index) const {
    MANYCHAIN_EXPECT(index >= 0 && index < layout.move_rows);
    return layout.move_state(rung) + index;
  }

  template <class Body>
  MANYCHAIN_INLINE void for_coordinates(Body body) const {
    each<capacity>(layout.dimension, body);
  }
  /// Fills `z` with the standard normals of this step.
  MANYCHAIN_INLINE void draw_normals(u32 step) const {
    fine_normals<capacity>(noise.stream(), step, layout.dimension, z);
  }

  /// Evaluates the target at `y`.
  MANYCHAIN_INLINE Candidate<Real> evaluated(Real log_ratio) const {
    Real value = target.log_density(y, rung);
    const bool is_odd = !only_proposes && any(!((is_single ? abs(value) : value) < infinity));
    if (__builtin_expect(is_odd ? 1 : 0, 0) != 0) value = report(value);
    return {value, value - log_density, log_ratio};
  }
  static MANYCHAIN_INLINE Candidate<Real> evaluated(Candidate<Real> candidate) { return candidate; }

  /// Counts a NaN, flags +infinity, and keeps `y` as the suspect. Both become rejections. In single
  /// precision -infinity is suspect too: the host asks whether double agrees.
  MANYCHAIN_INLINE Real report(Real value) const {
    const int nans = layout.counter(launch::nan_count), fault = layout.counter(launch::fault);
    const Mask is_nan = !(value <= infinity), is_infinite = value == infinity;
    const Mask is_suspect = is_single ? !(value > -infinity) : is_nan;
    const Mask is_first =
        rows.get(fault) == 0.0 && (is_infinite || (is_suspect && rows.get(nans) == 0.0));
    if (any(is_first)) {
      for_coordinates(
          [&](int j) MANYCHAIN_LAMBDA { rows.set_where(is_first, layout.suspect() + j, y[j]); });
    }
    rows.add(nans, Real(is_nan));
    rows.set_where(is_infinite, fault, launch::infinite_density);
    return select(is_infinite, -infinity, value);
  }
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
