#pragma once

#include <manychain/detail/lanes/config.hpp>

// How the host names an algorithm: a move of the catalogue, and the parts that are put around it.
namespace manychain::launch {

/// Moves repeat, and tempered replicas swap, every this many steps.
inline constexpr int cycle = 8;

/// What warm-up learns for a move. Each has a tuner in src/tuners.
enum class Tuned { step_size, step_size_and_shape };

/// What the host knows of a move.
struct MoveTraits {
  const char* name;  ///< as `--move` spells it
  Tuned tuned = Tuned::step_size;
  int rows = 0;  ///< of state that it keeps for each chain
  int rows_per_coordinate = 0;
  bool needs_users_proposal = false;
};

/// The Gaussian walk opens the catalogue.
inline constexpr int walk = 0;

/// Checkpoints store these numbers, so a new part goes last.
enum class Part {
  uniform_noise,  ///< a walk's increments are uniform
  shape,          ///< steps are multiplied by a tuned factor
  own_scale,      ///< each chain adapts its own step size, which only warm-up may do
  independence,   ///< the first steps of each cycle draw from a tuned mixture
  single_site,    ///< every other step moves one coordinate
  tempering,
  annealing,
  jumps,  ///< squared jump distances are summed
  holds,  ///< the longest run of rejections is counted
  count,
};

/// A set of parts.
struct Parts {
  u32 bits = 0;

  template <class... Each>
  static MANYCHAIN_HD constexpr Parts of(Each... parts) {
    return {(0U | ... | (1U << static_cast<int>(parts)))};
  }
  static constexpr Parts all() { return {of(Part::count).bits - 1}; }

  [[nodiscard]] MANYCHAIN_HD constexpr bool has(Part part) const {
    return (bits >> static_cast<int>(part) & 1U) != 0;
  }
  [[nodiscard]] MANYCHAIN_HD constexpr bool contains(Parts other) const {
    return (other.bits & ~bits) == 0;
  }
};

/// What the chains of one job do.
struct Method {
  int move = walk;  ///< its place in the catalogue
  Parts parts{};
  int independence_steps = 0;  ///< of each cycle

  [[nodiscard]] constexpr bool has(Part part) const { return parts.has(part); }
  [[nodiscard]] constexpr Method with(Part part, bool is_wanted = true) const {
    const u32 bit = Parts::of(part).bits;
    return {move, {is_wanted ? parts.bits | bit : parts.bits & ~bit}, independence_steps};
  }
  [[nodiscard]] constexpr Method with_independence(int steps) const {
    return {move, with(Part::independence, steps > 0).parts, steps};
  }

  [[nodiscard]] constexpr bool is_legal() const {
    const bool is_tuning = has(Part::own_scale) || has(Part::annealing);
    return independence_steps >= 0 && independence_steps <= cycle &&
           has(Part::independence) == (independence_steps > 0) &&
           (!has(Part::independence) || has(Part::shape)) &&     // which brings the mixture
           (!has(Part::single_site) || has(Part::annealing)) &&  // whose reference sizes its jumps
           !(is_tuning && (has(Part::tempering) || has(Part::independence)));
  }
};

/// What a kernel holds. A part that every job has needs no test, and one that none has, no code.
struct Recipe {
  u32 moves = 0;  ///< a bit for each place in the catalogue
  Parts always = Parts::all();
  Parts possible{};

  /// The least recipe that also serves `method`.
  [[nodiscard]] constexpr Recipe serving(Method method) const {
    return {moves | 1U << method.move,
            {always.bits & method.parts.bits},
            {possible.bits | method.parts.bits}};
  }
  [[nodiscard]] constexpr bool covers(Recipe other) const {
    return (other.moves & ~moves) == 0 && other.always.contains(always) &&
           possible.contains(other.possible);
  }
  [[nodiscard]] constexpr bool serves(Method method) const {
    return covers(Recipe{}.serving(method));
  }
};

/// The acceptance rate at which a Gaussian walk on a normal target jumps furthest: 0.44 in one
/// dimension and 0.234 in the limit (Gelman, Roberts and Gilks 1996), joined by a term in 1/d.
MANYCHAIN_HD constexpr double best_acceptance(double dimension) {
  constexpr double in_one_dimension = 0.44, in_the_limit = 0.234;
  return in_the_limit + (in_one_dimension - in_the_limit) / dimension;
}

/// A random walk needs about 3d steps per independent draw, so sums that skip d/2 lose little.
MANYCHAIN_HD constexpr int random_walk_record_spacing(int dimension) {
  constexpr int widest = 64;  // by then a record costs nothing beside its steps
  int spacing = 1;
  while (4 * spacing <= dimension && spacing < widest) spacing *= 2;
  return spacing;
}

}  // namespace manychain::launch
