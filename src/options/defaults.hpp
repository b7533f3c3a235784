#pragma once

#include <algorithm>
#include <cstdint>
#include <manychain/options.hpp>

namespace manychain::detail {

/// What differs between commands when an option is left out. None depends on the machine's cores
/// or ranks, since the results depend on all of them.
struct CommandDefaults {
  std::int64_t cpu_chains = 0;
  std::int64_t gpu_chains = 0;
  double ess = 0;
  std::int64_t keep = 0;
  std::int64_t most_kept_values = 0;  ///< lowers `keep` where there are many variables; 0 for none
  Move move = Move::automatic;        ///< what `auto` stands for
  std::int64_t trial_steps = 0;       ///< of calibrate
};

/// An ESS of 10,000 puts a mean's Monte Carlo error at 1% of the posterior's sd. The kept draws
/// take 200 MB at most, which allows all of them for up to 249 variables.
inline constexpr CommandDefaults sample_defaults{.cpu_chains = 256,
                                                 .gpu_chains = 65536,
                                                 .ess = 10000,
                                                 .keep = 100000,
                                                 .most_kept_values = 25'000'000};

/// The data sets of `--by` fill a GPU between them. An ESS of 400 is the least that Vehtari et al.
/// (2021) recommend.
inline constexpr CommandDefaults sample_by_defaults{
    .cpu_chains = 32, .gpu_chains = 32, .ess = 400, .keep = 1024};

/// The replicates fill a GPU between them, and their means come from running sums.
inline constexpr CommandDefaults study_defaults{
    .cpu_chains = 256, .gpu_chains = 256, .ess = sample_defaults.ess, .keep = 0};

/// Annealing has no verdict and stores no draws.
inline constexpr CommandDefaults optimize_defaults{.cpu_chains = 512, .gpu_chains = 8192};

/// The error of a measured ESS falls with the chains, so a CPU takes as many as it can afford at
/// this dimension, in whole tiles of 32.
constexpr CommandDefaults calibrate_defaults(int dimension) {
  constexpr int coordinates = 8192, tile = 32, fewest_tiles = 2, most_tiles = 16;
  const std::int64_t tiles = std::clamp(coordinates / dimension / tile, fewest_tiles, most_tiles);
  // Empirical: above this, so few chains take far longer to perfect a mixture than to converge.
  constexpr int most_for_mixture = 32;
  // About ten autocorrelation times of a well-scaled walk.
  constexpr int fewest_steps = 512, steps_per_coordinate = 32;
  return {.cpu_chains = tiles * tile,
          .gpu_chains = 1024,
          .ess = sample_defaults.ess,
          .keep = 0,
          .move = dimension > most_for_mixture ? Move::gaussian : Move::automatic,
          .trial_steps = std::max(fewest_steps, steps_per_coordinate * dimension)};
}

}  // namespace manychain::detail
