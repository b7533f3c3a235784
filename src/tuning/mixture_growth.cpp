// Decides whether a mixture needs another component, and where.
#include "tuning/mixture_fit.hpp"

namespace manychain::detail {
namespace {

/// A component costs d^2 operations in every step, so there are few above this dimension.
/// Empirical: more would be accepted more often, and make each step slower.
constexpr int many_dimensions = 40, components_in_many_dimensions = 3;
/// Empirical: with fewer chains, half of them may not see all of the target.
constexpr int least_chains_to_hold_out = 8;

/// Thresholds on how badly a mixture fits. All are empirical: lower ones try more components that
/// noise suggested, at the host's cost, and higher ones leave tails thin and modes slow to reach.
class Misfit {
 public:
  /// Fitting k numbers to n points leaves an error of about sqrt(k / n) in the log-density.
  Misfit(const Mixture& mixture, int points)
      : dimension_(mixture[0].layout().dimension),
        noise_(std::sqrt(static_cast<double>(mixture[0].layout().matrix_size() * mixture.size()) /
                         points)) {}

  /// Accepted clearly less often than on a normal target, where the rate falls with the dimension
  /// because a t's radius varies more than a normal's.
  [[nodiscard]] bool is_wasteful(double acceptance) const {
    constexpr double rate_in_few_dimensions = 0.65, dimension_scale = 10;
    return acceptance <
           rate_in_few_dimensions * std::exp(-noise_) / std::sqrt(1 + dimension_ / dimension_scale);
  }
  /// `excess` is log(target / mixture) above its median. A chain waits there exp(excess) times as
  /// long as usual for an independence step: over twice as long if thin, and thousands if
  /// uncovered.
  [[nodiscard]] bool is_thin(double excess) const {
    constexpr double limit = 0.8, per_noise = 6;
    return excess > limit + per_noise * noise_;
  }
  [[nodiscard]] bool is_uncovered(double excess) const {
    constexpr double limit = 9, per_noise = 12;
    return excess > limit + per_noise * noise_;
  }

 private:
  int dimension_;
  double noise_;
};

/// The width of a new mode over that of its neighbour. Empirical bounds on one chain's estimate.
constexpr double narrowest_mode = 1e-4, widest_mode = 1e2;
/// A new component starts from the nearest twentieth of the points. Empirical: fewer are more
/// local, and noisier.
constexpr int points_per_neighbour = 20;
/// About twice the points that a covariance needs.
int least_neighbours(int dimension) { return 2 * dimension + 4; }
/// A point belongs to a new mode if its excess is this share of the seed's: halfway from the rest.
constexpr double excess_share_of_mode = 0.5;
/// A guess never outweighs the mixture that it joins.
constexpr double heaviest_seed = 0.5;

/// Empirical: enough for a candidate to settle, while the others are held still.
constexpr int trial_iterations = 5;
/// The candidate and the rest each keep some weight, so that either can recover.
constexpr double lightest_candidate = 1e-3, heaviest_candidate = 0.9;
/// Responsibilities at the floor fall under the next limit and become 0, which avoids subnormals.
constexpr double log_trial_floor = -45, negligible_responsibility = 1e-19;
/// The rise in the held-out points' mean log-density that earns a place. Empirical: with none,
/// components come and go by chance and the fit never settles.
constexpr double least_gain = 0.005;

}  // namespace

/// Points of one chain are alike, so whole chains are held out when there are enough.
bool MixtureFit::is_held_out(int point) const {
  return window_.chains >= least_chains_to_hold_out ? point % window_.chains >= window_.chains / 2
                                                    : point >= count_ / 2;
}

Component MixtureFit::seed_component(const Component& host, int seed, bool is_uncovered) {
  Component fresh = host;
  for (int j = 0; j < dimension_; ++j) fresh.mean()[j] = coordinate(j)[seed];
  fresh.weight = 0;
  // The scale that the chain found for itself while climbing says how wide its mode is.
  const auto own_scales = window_.own_scale().all;
  if (is_uncovered) {
    fresh.rescale(std::clamp(own_scales[seed] / typical(own_scales), narrowest_mode, widest_mode));
  }
  evaluate(fresh, 1, candidate);
  const Row nearness = log_terms(candidate), over = row(excess), weight = row(weights);
  std::vector<double> sorted(nearness.begin(), nearness.end());
  const int neighbours = std::max(count_ / points_per_neighbour, least_neighbours(dimension_));
  const auto last = sorted.begin() + std::min(count_ - 1, neighbours);
  std::nth_element(sorted.begin(), last, sorted.end(), std::greater{});
  for (int i = 0; i < count_; ++i) {
    const bool belongs =
        is_uncovered ? over[i] > excess_share_of_mode * over[seed] : !is_held_out(i);
    weight[i] = belongs && nearness[i] >= *last ? 1 : 0;
  }
  // A point that is not held out stands for one that is, too.
  fresh.weight = std::max(1.0, update(fresh, candidate, 1)) * (is_uncovered ? 1 : 2) / count_;
  fresh.weight = std::min(fresh.weight, heaviest_seed);
  return fresh;
}

bool MixtureFit::passes_trial(Component& fresh) {
  const Row weight = row(weights), with_fresh = row(trial), log_mixture = row(log_q),
            log_term = log_terms(candidate), own = row(importance);
  kernels_.exp_in_place(own.data(), points_.count);
  double fitted = 0, held_out = 0, gain = 0;
  for (int i = 0; i < count_; ++i) (is_held_out(i) ? held_out : fitted) += own[i];
  for (int iteration = 0;; ++iteration) {
    evaluate(fresh, fresh.weight, candidate);
    const double log_rest = std::log1p(-fresh.weight);
    for (int i = 0; i < count_; ++i) with_fresh[i] = log_mixture[i] + log_rest;
    kernels_.log_add_exp(with_fresh.data(), log_term.data(), points_.count);
    if (iteration == trial_iterations) break;
    for (int i = 0; i < count_; ++i)
      weight[i] = std::max(log_trial_floor, log_term[i] - with_fresh[i]);
    kernels_.exp_in_place(weight.data(), points_.count);
    for (int i = 0; i < count_; ++i)
      weight[i] *= is_held_out(i) || weight[i] < negligible_responsibility ? 0 : own[i];
    fresh.weight =
        std::clamp(update(fresh, candidate, 1) / fitted, lightest_candidate, heaviest_candidate);
  }
  for (int i = 0; i < count_; ++i) {
    if (is_held_out(i)) gain += own[i] * (with_fresh[i] - log_mixture[i]);
  }
  return gain > least_gain * held_out;
}

bool MixtureFit::try_new_component(Mixture& mixture, double acceptance, int modes) {
  const int most =
      modes - 1 + (dimension_ > many_dimensions ? components_in_many_dimensions : most_grown);
  if (!mixture[0].layout().dense || std::ssize(mixture) >= most) return false;
  evaluate(mixture);
  weigh_by_excess();
  const Row over = row(excess);
  int seed = static_cast<int>(std::ranges::max_element(over) - over.begin());
  const Misfit misfit(mixture, count_);
  if (!misfit.is_wasteful(acceptance) && !misfit.is_thin(over[seed])) return false;
  // A mode that one chain has found has no points among the held-out chains to vouch for it.
  const bool is_uncovered = misfit.is_uncovered(over[seed]);
  for (int i = 0; i < count_ && !is_uncovered; ++i) {
    if (!is_held_out(i) && (is_held_out(seed) || over[i] > over[seed])) seed = i;
  }
  int host = 0;
  for (int k = 1; k < std::ssize(mixture); ++k) {
    if (log_terms(k)[seed] > log_terms(host)[seed]) host = k;
  }
  Component fresh = seed_component(mixture[host], seed, is_uncovered);
  if (!is_uncovered && !passes_trial(fresh)) return false;
  for (Component& component : mixture) component.weight *= 1 - fresh.weight;
  mixture.push_back(fresh);
  return true;
}

}  // namespace manychain::detail
