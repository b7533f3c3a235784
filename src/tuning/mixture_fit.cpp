// Moves the components that a mixture has; mixture_growth.cpp adds to them.
#include "tuning/mixture_fit.hpp"

#include <cstdlib>
#include <new>
#include <numeric>

namespace manychain::detail {
namespace {

/// As PointColumns asks: the alignment in bytes, and the multiple to which a row is padded.
constexpr int row_alignment = 64, row_multiple = 16;
/// One cache line between rows, since a stride that is a power of two would crowd the cache.
constexpr int row_gap = row_alignment / sizeof(double);

/// The sd of log(target / mixture) grows as sqrt(d), so the ratio is raised to the power
/// `excess_power_scale` / sqrt(d), from 1 down to a least power. Empirical: more reaches further
/// into the tails, and rests on fewer points.
constexpr double excess_power_scale = 2, least_excess_power = 0.5;
/// The range of that log about its median. Empirical: no one point may decide a fit.
constexpr double least_counted_excess = -5, most_counted_excess = 6;

/// A component that is lighter than this, and rests on under `least_chains_for_shape` effective
/// chains, keeps its shape. Empirical; among very few chains every component would be held so.
constexpr double minor_weight = 0.5, least_chains_for_shape = 3;
constexpr int least_chains_to_keep_shape = 16;
/// Added to whitened variances, which are near 1, so that the Cholesky factor exists.
constexpr double ridge = 1e-6;

/// Weights under `negligible_weight` become 0, since products of them would be subnormal and slow.
/// The floor keeps `exp` in range, and is so low that the largest excess cannot lift it above that.
constexpr double log_responsibility_floor = -60, negligible_weight = 1e-20;
/// A component that explains fewer points is dropped: one point has no spread.
constexpr double least_points_of_component = 2;
/// Keeps the weights' sum positive if no point has any weight.
constexpr double weight_guard = 1e-9;

}  // namespace

MixtureFit::MixtureFit(const Snapshots& window, int dimension, std::size_t components)
    : window_(window),
      dimension_(dimension),
      count_(window.points()),
      rows_(named_rows + dimension + 2 * (static_cast<int>(components) + 1 - candidate)),
      stride_((count_ + row_multiple - 1) / row_multiple * row_multiple + row_gap),
      memory_(nullptr, std::free) {
  const launch::ComponentLayout layout = launch::ComponentLayout::of(dimension);
  const long rows = stride_ * rows_;
  memory_.reset(static_cast<double*>(std::aligned_alloc(
      row_alignment,
      sizeof(double) * (rows + moment_workspace * (dimension + layout.matrix_size())))));
  if (!memory_) throw std::bad_alloc();
  points_ = {coordinate(0).data(), stride_, stride_ - row_gap, dimension};
  workspace_ = memory_.get() + rows;
  for (int index = 0; index < rows_; ++index) {
    std::fill(row(index).data() + count_, row(index).data() + stride_, 0);
  }
  for (int j = 0; j < dimension; ++j)
    std::ranges::copy(window.coordinate(j).all, coordinate(j).begin());
}

MixtureFit::Row MixtureFit::row(int index) const {
  MANYCHAIN_EXPECT(index < rows_);
  return {memory_.get() + index * stride_, static_cast<std::size_t>(count_)};
}

void MixtureFit::evaluate(const Component& component, double weight, int k) {
  kernels_.evaluate(points_, component.values(), std::log(weight) + component.log_scale(),
                    log_terms(k).data(), precisions(k).data());
}

void MixtureFit::evaluate(const Mixture& mixture) {
  for (int k = 0; k < std::ssize(mixture); ++k) {
    evaluate(mixture[k], floored_weight(mixture, k), k);
    if (k == 0) {
      std::ranges::copy(log_terms(0), row(log_q).begin());
    } else {
      kernels_.log_add_exp(row(log_q).data(), log_terms(k).data(), points_.count);
    }
  }
}

std::vector<double> MixtureFit::log_ratios(const Mixture& mixture) {
  evaluate(mixture);
  const double normaliser = log_body_normaliser(dimension_);
  std::vector<double> ratios(count_);
  for (int i = 0; i < count_; ++i)
    ratios[i] = window_.log_density()[i] - row(log_q)[i] - normaliser;
  return ratios;
}

/// Weighing by target over mixture pulls components into the tails, where a chain would otherwise
/// stick.
void MixtureFit::weigh_by_excess() {
  const auto log_p = window_.log_density().all;
  const Row over = row(excess), log_mixture = row(log_q), log_weight = row(importance);
  for (int i = 0; i < count_; ++i) over[i] = log_p[i] - log_mixture[i];
  const double usual = typical(over);
  const double power =
      std::clamp(excess_power_scale / std::sqrt(dimension_), least_excess_power, 1.0);
  for (int i = 0; i < count_; ++i) {
    over[i] -= usual;
    log_weight[i] = power * std::min(most_counted_excess, std::max(least_counted_excess, over[i]));
  }
}

double MixtureFit::effective_chains(Row weight) const {
  double sum = 0, squares = 0;
  for (int chain = 0; chain < window_.chains; ++chain) {
    double own = 0;
    for (int i = chain; i < count_; i += window_.chains) own += weight[i];
    sum += own;
    squares += own * own;
  }
  return sum * sum / squares;
}

double MixtureFit::update(Component& component, int k, double pace) {
  const launch::ComponentLayout layout = component.layout();
  const int d = dimension_;
  const Row weight = row(weights), precision = precisions(k);
  double share = 0, share2 = 0, total = 0;
  const bool has_few_chains = component.weight < minor_weight &&
                              window_.chains >= least_chains_to_keep_shape &&
                              effective_chains(weight) < least_chains_for_shape;
  for (int i = 0; i < count_; ++i) {
    share += weight[i];
    share2 += weight[i] * weight[i];
    total += weight[i] *= precision[i];
  }
  if (!(total > 0)) return 0;
  std::fill(weight.data() + count_, weight.data() + stride_, 0);
  std::vector<double> sums(d + layout.matrix_size());
  kernels_.moments(points_, component.values(), weight.data(), workspace_, sums.data());
  for (double& sum : sums) sum /= total;
  if (!std::ranges::all_of(sums, [](double sum) { return std::isfinite(sum); })) return share;

  const std::span<double> centre(sums.data(), d), covariance(sums.data() + d, layout.matrix_size());
  if (has_few_chains) {
    // A chain or two would shrink it to where they happen to be, and no others could then join.
    component.shift(centre);
    return share;
  }
  double* entry = covariance.data();
  double trace = 0;
  for (int i = 0; i < d; ++i) {
    for (int j = layout.dense ? 0 : i; j <= i; ++j) *entry++ -= centre[i] * centre[j];
    trace += entry[-1];
  }
  // Few points say little about shape, so the old shape counts as the d points that a dense
  // covariance needs, or as the one that a diagonal needs.
  const double prior = layout.dense ? d : 1;
  const double doubt = prior / (prior + share * share / share2);
  for (double& value : covariance) value *= pace * (1 - doubt);
  for (int i = 0; i < d; ++i) {
    covariance[diagonal_index(layout, i)] += pace * doubt * trace / d + (1 - pace) + ridge;
    centre[i] *= pace;
  }
  component.shift(centre);
  component.reshape(covariance);
  return share;
}

void MixtureFit::refit(Mixture& mixture, int iterations, double pace) {
  const Row weight = row(weights);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    evaluate(mixture);
    if (mixture.size() == 1) {
      std::ranges::fill(weight, 1);
      update(mixture[0], 0, pace);
      continue;
    }
    weigh_by_excess();
    const Row log_mixture = row(log_q), log_weight = row(importance);
    for (int k = 0; k < std::ssize(mixture); ++k) {
      const Row log_term = log_terms(k);
      for (int i = 0; i < count_; ++i) {
        weight[i] =
            std::max(log_responsibility_floor, log_term[i] - log_mixture[i]) + log_weight[i];
      }
      kernels_.exp_in_place(weight.data(), points_.count);
      for (double& value : weight) value = value < negligible_weight ? 0 : value;
      mixture[k].weight = update(mixture[k], k, pace);
    }
    const double largest = std::ranges::max(mixture, {}, &Component::weight).weight;
    std::erase_if(mixture, [&](const Component& c) {
      return c.weight < std::min(least_points_of_component, largest);
    });
    double total = 0;
    for (Component& component : mixture) total += component.weight += weight_guard;
    for (Component& component : mixture) component.weight /= total;
  }
}

}  // namespace manychain::detail
