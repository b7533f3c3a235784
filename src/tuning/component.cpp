#include "tuning/component.hpp"

#include <algorithm>
#include <cmath>
#include <manychain/detail/core/t_mixture.hpp>
#include <manychain/error.hpp>
#include <numbers>

namespace manychain::detail {
namespace {

using Layout = launch::ComponentLayout;

void multiply(Layout layout, const double* matrix, const double* v, double* product) {
  for (int i = 0; i < layout.dimension; ++i) {
    double sum = 0;
    for (int j = layout.dense ? 0 : i; j <= i; ++j) sum += *matrix++ * v[j];
    product[i] = sum;
  }
}

/// The log of a multivariate t's normaliser, for a factor of `width` times the identity.
double log_t_normaliser(double degrees, double width, int d) {
  int sign = 0;
  return ::lgamma_r(0.5 * (degrees + d), &sign) - ::lgamma_r(0.5 * degrees, &sign) -
         0.5 * d * std::log(degrees * width * width * std::numbers::pi);
}

}  // namespace

double log_body_normaliser(int dimension) {
  return log_t_normaliser(core::t_mixture::body_degrees, 1, dimension);
}

Component::Component(int dimension) : dimension_(dimension), values_(layout().size()) {
  for (int i = 0; i < dimension; ++i) {
    values_[layout().factor() + diagonal_index(layout(), i)] = 1;
    values_[layout().inverse() + diagonal_index(layout(), i)] = 1;
  }
  namespace t = core::t_mixture;
  values_[Layout::log2_tail] = (std::log(t::tail_weight / (1 - t::tail_weight)) +
                                log_t_normaliser(t::tail_degrees, t::tail_width, dimension) -
                                log_body_normaliser(dimension)) /
                               std::numbers::ln2;
}

Component::Component(const ComponentState& state) : Component(static_cast<int>(state.mean.size())) {
  if (std::ssize(state.factor) != layout().matrix_size() ||
      state.inverse.size() != state.factor.size()) {
    throw InputError("its tuned proposal has matrices of the wrong size");
  }
  weight = state.weight;
  log_scale_ = state.log_scale;
  std::ranges::copy(state.mean, values_.begin() + Layout::mean);
  std::ranges::copy(state.factor, values_.begin() + layout().factor());
  std::ranges::copy(state.inverse, values_.begin() + layout().inverse());
}

ComponentState Component::state() const {
  const auto from = [&](int offset) { return values_.begin() + offset; };
  return {.weight = weight,
          .log_scale = log_scale_,
          .mean = {from(Layout::mean), from(layout().factor())},
          .factor = {from(layout().factor()), from(layout().inverse())},
          .inverse = {from(layout().inverse()), values_.end()}};
}

double Component::marginal_sd(int j) const {
  const double* const diagonal = &values_[layout().factor() + diagonal_index(layout(), j)];
  double squares = 0;
  for (int back = 0; back <= (layout().dense ? j : 0); ++back)
    squares += diagonal[-back] * diagonal[-back];
  return std::sqrt(squares);
}

double Component::conditional_sd(int j) const {
  double squares = 0;
  for (int i = j; i < (layout().dense ? dimension_ : j + 1); ++i) {
    const double entry = values_[layout().inverse() + diagonal_index(layout(), i) - (i - j)];
    squares += entry * entry;
  }
  return 1 / std::sqrt(squares);
}

void Component::regress_on(int j, double* slopes) const {
  const double* const factor = &values_[layout().factor()];
  const double* const row = factor + diagonal_index(layout(), j) - j;
  const double variance = std::pow(marginal_sd(j), 2);
  std::vector<double> z(dimension_);
  for (int i = 0; i <= j; ++i) z[i] = row[i] / variance;
  multiply(layout(), factor, z.data(), slopes);
}

void Component::whiten(const double* v, double* z) const {
  multiply(layout(), &values_[layout().inverse()], v, z);
}

void Component::colour(const double* z, double* x) const {
  multiply(layout(), &values_[layout().factor()], z, x);
  for (int j = 0; j < dimension_; ++j) x[j] += values_[Layout::mean + j];
}

void Component::shift(std::span<const double> z) {
  std::vector<double> moved(dimension_);
  colour(z.data(), moved.data());
  std::ranges::copy(moved, mean().begin());
}

void Component::rescale(double factor) {
  for (int i = 0; i < layout().matrix_size(); ++i) {
    values_[layout().factor() + i] *= factor;
    values_[layout().inverse() + i] /= factor;
  }
  log_scale_ -= dimension_ * std::log(factor);
}

const Component& heaviest(const Mixture& mixture) {
  return *std::ranges::max_element(mixture, {}, &Component::weight);
}

double floored_weight(const Mixture& mixture, std::size_t k) {
  constexpr double shared_equally = 0.1;  // so it costs at most a tenth of the acceptance rate
  return (1 - shared_equally) * mixture[k].weight +
         shared_equally / static_cast<double>(mixture.size());
}

void pack_mixture(const Mixture& mixture, std::vector<double>& record) {
  double largest = -HUGE_VAL, cumulative = 0;
  for (const Component& component : mixture) largest = std::max(largest, component.log_scale());
  for (std::size_t k = 0; k < mixture.size(); ++k) {
    const std::size_t first = record.size();
    record.insert(record.end(), mixture[k].values(),
                  mixture[k].values() + mixture[k].layout().size());
    const double weight = floored_weight(mixture, k);
    const double log2_peak =
        std::log2(weight) + (mixture[k].log_scale() - largest) / std::numbers::ln2;
    record[first + Layout::cumulative_weight] = cumulative += weight;
    record[first + Layout::log2_body] += log2_peak;
    record[first + Layout::log2_tail] += log2_peak;
  }
}

}  // namespace manychain::detail
