// Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021); Margossian et al. (2024).
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <manychain/diagnose.hpp>
#include <manychain/error.hpp>
#include <numeric>

#include "diagnostics/chains.hpp"
#include "diagnostics/copies.hpp"
#include "diagnostics/ess.hpp"
#include "diagnostics/pareto.hpp"
#include "diagnostics/ranks.hpp"

namespace manychain {
namespace detail {
namespace {

constexpr std::size_t min_rhat_draws = 4;
constexpr std::size_t min_ess_draws = 2 * min_geyer_draws;

/// The greatest of the sorted values that is at most their quantile.
double quantile_floor(std::span<const double> sorted, std::size_t percent) {
  return sorted[(sorted.size() - 1) * percent / 100];
}

/// Hyndman and Fan's type 7, the default of R and NumPy.
double quantile(std::span<const double> sorted, std::size_t percent) {
  const std::size_t hundredths = (sorted.size() - 1) * percent;
  const double below = sorted[hundredths / 100];
  if (hundredths % 100 == 0) return below;
  const double above = sorted[hundredths / 100 + 1];
  // The median's last bit decides the order of the two draws beside it, once they are folded.
  if (hundredths % 100 == 50) return std::midpoint(below, above);
  return std::lerp(below, above, static_cast<double>(hundredths % 100) / 100);
}

/// Diagnoses one variable after another, in the same buffers.
class Diagnoser {
 public:
  Diagnoser(const Draws& draws, std::size_t superchains, const NormalScores& scores)
      : chains_(draws.chains), draws_(draws.draws), superchains_(superchains), scores_(scores) {}

  void run(std::span<const double> values, VariableDiagnosis& result) {
    values_ = values;
    if (values.empty()) {
      result.notes.emplace_back("too few draws: there are none");
      return;
    }
    if (!check_finite(result)) return;
    ranking_.sort(values);
    const auto sorted = ranking_.sorted();
    result.q05 = quantile(sorted, 5);
    result.q50 = median_ = quantile(sorted, 50);
    result.q95 = quantile(sorted, 95);
    scale_ = unit_scale(std::max(-sorted.front(), sorted.back()));
    add_moments(result);
    if (values.size() > 1 && sorted.front() == sorted.back()) {
      result.notes.emplace_back("every draw is the same, so R-hat, ESS and MCSE are undefined");
      return;
    }
    if (heavy_tail(values)) {
      result.notes.emplace_back(
          "heavy tail: the mean and sd may not exist, and the MCSE cannot be trusted; use the "
          "quantiles");
    }
    if (superchains_ > 0) add_nested_rhat(result);
    if (draws_ < min_rhat_draws) {
      result.notes.push_back(
          fmt::format("too few draws: with {} per chain, R-hat (which needs {}) and ESS and MCSE "
                      "(which need {}) are undefined",
                      draws_, min_rhat_draws, min_ess_draws));
      return;
    }
    note_frozen_chains(result);
    add_split_statistics(result);
    explain_split_statistics(result);
  }

 private:
  bool check_finite(VariableDiagnosis& result) const {
    const auto is_bad = [](double value) { return !std::isfinite(value); };
    const auto first = std::find_if(values_.begin(), values_.end(), is_bad);
    if (first == values_.end()) return true;
    const auto index = static_cast<std::size_t>(first - values_.begin());
    const auto others = std::count_if(first + 1, values_.end(), is_bad);
    result.notes.push_back(fmt::format(
        "draw {} of chain {} (counting from 1) is {}{}, so every statistic is undefined",
        index % draws_ + 1, index / draws_ + 1, std::isnan(*first) ? "NaN" : "infinite",
        others > 0 ? fmt::format(", and {} more are not finite", others) : ""));
    return false;
  }

  /// A function that maps a draw to its scaled distance from the median, with no loss of digits.
  [[nodiscard]] auto standardiser() const {
    return [scale = scale_, shift = median_ * scale_](double x) { return x * scale - shift; };
  }

  void add_moments(VariableDiagnosis& result) const {
    const auto standard = standardiser();
    const auto size = static_cast<double>(values_.size());
    const double mean =
        sum_terms(values_.size(), [&](std::size_t i) { return standard(values_[i]); }) / size;
    const double squares = sum_terms(values_.size(), [&](std::size_t i) {
      const double deviation = standard(values_[i]) - mean;
      return deviation * deviation;
    });
    result.mean = (median_ * scale_ + mean) / scale_;
    if (size > 1) result.sd = std::sqrt(squares / (size - 1)) / scale_;
  }

  void add_nested_rhat(VariableDiagnosis& result) {
    series_.resize(values_.size());
    std::transform(values_.begin(), values_.end(), series_.begin(), standardiser());
    const std::size_t size = values_.size() / superchains_;
    std::vector<double> means(superchains_);
    double within = 0;
    for (std::size_t k = 0; k < superchains_; ++k) {
      const auto members = centre({series_.data() + k * size, size}, chains_ / superchains_);
      means[k] = members.mean;
      within += (members.between + members.within) / static_cast<double>(superchains_);
    }
    if (size == 1) {
      result.notes.emplace_back("too few draws: nested R-hat needs two in each superchain");
      return;
    }
    result.rhat_nested = std::sqrt(1 + centre(means, 1).within / within);
    if (within == 0) result.notes.emplace_back("no superchain varies, so nested R-hat is infinite");
  }

  void note_frozen_chains(VariableDiagnosis& result) const {
    constexpr std::size_t most_named = 8;
    std::vector<std::size_t> frozen;
    for (std::size_t chain = 0; chain < chains_; ++chain) {
      const auto x = values_.subspan(chain * draws_, draws_);
      if (std::equal(x.begin() + 1, x.end(), x.begin())) frozen.push_back(chain + 1);
    }
    const std::size_t count = frozen.size();
    if (count == 0) return;
    frozen.resize(std::min(count, most_named));
    result.notes.push_back(fmt::format(
        "frozen: chain{} {}{} of {} (counting from 1) never moved", count > 1 ? "s" : "",
        fmt::join(frozen, ", "),
        count > most_named ? fmt::format(" and {} more", count - most_named) : "", chains_));
  }

  /// Fills `series_` with `map` of the half-chains. A chain of odd length loses its middle draw.
  void split(const auto& map) {
    const std::size_t half = draws_ / 2;
    series_.resize(2 * chains_ * half);
    for (std::size_t part = 0; part < 2 * chains_; ++part) {
      const double* from = values_.data() + part / 2 * draws_ + part % 2 * (draws_ - half);
      double* to = series_.data() + part * half;
#pragma omp simd
      for (std::size_t i = 0; i < half; ++i) to[i] = map(from[i]);
    }
  }

  CentredChains half_chains() { return centre(series_, 2 * chains_); }

  double quantile_ess(std::size_t percent) {
    const double limit = quantile_floor(ranking_.sorted(), percent);
    split([limit](double x) { return x <= limit ? 1.0 : 0.0; });
    return geyer_ess(half_chains());
  }

  void add_split_statistics(VariableDiagnosis& result) {
    split(standardiser());
    const CentredChains plain = half_chains();
    result.rhat_basic = plain.rhat();
    result.ess_mean = geyer_ess(plain);
    result.mcse_mean = result.sd / std::sqrt(result.ess_mean);

    const double lower = quantile_ess(5);
    const double upper = quantile_ess(95);
    if (!std::isnan(lower) && !std::isnan(upper)) result.ess_tail = std::min(lower, upper);

    if (draws_ % 2 == 1) {
      split([](double x) { return x; });
      ranking_.sort(series_);
    }
    ranking_.score(scores_, series_);
    const CentredChains bulk = half_chains();
    result.ess_bulk = geyer_ess(bulk);
    ranking_.score_folded(median_, scores_, series_);
    // Two values in equal numbers fold into one, which leaves the bulk to decide.
    result.rhat = std::fmax(bulk.rhat(), half_chains().rhat());
  }

  void explain_split_statistics(VariableDiagnosis& result) const {
    if (std::isnan(result.rhat)) {
      result.notes.emplace_back(
          "only middle draws differ, and splitting drops them, so R-hat, ESS and MCSE are "
          "undefined");
      return;
    }
    if (std::isinf(result.rhat)) {
      result.notes.emplace_back(
          "R-hat is infinite: half-chains differ, but none varies in its distance from the median");
    }
    if (draws_ < min_ess_draws) {
      result.notes.push_back(fmt::format(
          "too few draws: with {} per chain, ESS and MCSE (which need {}) are undefined", draws_,
          min_ess_draws));
    } else if (std::isnan(result.ess_tail)) {
      result.notes.emplace_back(
          "tail ESS is undefined: the draws all lie on one side of the 5% or the 95% quantile");
    }
  }

  std::size_t chains_;
  std::size_t draws_;
  std::size_t superchains_;  ///< 0 for none
  const NormalScores& scores_;
  Ranking ranking_;
  std::vector<double> series_;

  std::span<const double> values_;
  double median_ = 0;
  double scale_ = 1;
};

void check_request(const Draws& draws, const DiagnoseOptions& options) {
  if (draws.draws > 0 && draws.chains > Ranking::max_size / draws.draws) {
    throw InputError(fmt::format("{} chains x {} draws is over the limit of {} draws; thin them",
                                 draws.chains, draws.draws, Ranking::max_size));
  }
  if (draws.values.size() != draws.names.size() * draws.chains * draws.draws) {
    throw InputError(
        fmt::format("{} values do not make {} variables x {} chains x {} draws; give every chain "
                    "the same length",
                    draws.values.size(), draws.names.size(), draws.chains, draws.draws));
  }
  if (options.threads && *options.threads < 1) {
    throw InputError(fmt::format("threads = {} is too few; use 1 or more", *options.threads));
  }
  if (const auto count = options.superchains;
      count && (*count < 2 || draws.chains % static_cast<std::size_t>(*count) != 0)) {
    throw InputError(
        fmt::format("superchains = {} does not split {} chains into two or more equal sets; use a "
                    "divisor of {}",
                    *count, draws.chains, draws.chains));
  }
}

}  // namespace
}  // namespace detail

Diagnosis diagnose(const Draws& draws, const DiagnoseOptions& options) {
  detail::check_request(draws, options);
  detail::refuse_copied_chains(
      draws, [](std::size_t chain) { return fmt::format("chain {}", chain + 1); });
  Diagnosis result{.chains = draws.chains, .draws = draws.draws, .variables = {}};
  for (const auto& name : draws.names) result.variables.emplace_back().name = name;
  if (result.variables.empty()) return result;

  constexpr std::size_t values_per_thread = 20000;
  const auto threads = std::clamp<std::size_t>(
      draws.values.size() / values_per_thread, 1,
      std::min(options.threads.value_or(omp_get_max_threads()), omp_get_num_procs()));
  const detail::NormalScores scores(draws.chains * (draws.draws / 2 * 2),
                                    static_cast<int>(threads));
  std::exception_ptr failure;
  // A variable is one thread's work from start to end, so the thread count changes no bit.
#pragma omp parallel num_threads(threads)
  {
    detail::Diagnoser diagnoser(draws, options.superchains.value_or(0), scores);
#pragma omp for schedule(dynamic)
    for (std::size_t index = 0; index < result.variables.size(); ++index) {
      try {
        diagnoser.run(draws.variable(index), result.variables[index]);
      } catch (...) {
#pragma omp critical(manychain_diagnose_failure)
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
  return result;
}

}  // namespace manychain
