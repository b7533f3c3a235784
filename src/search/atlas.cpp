#include "search/atlas.hpp"

#include <numeric>

namespace manychain::detail::search {
namespace {

/// What `modes` counts: this share of the mass, behind a valley that a plot would show.
constexpr double counted_share = 1e-3, visible_valley = 0.5;
/// Empirical: a proposal that is this good brings every chain in within a few windows.
constexpr double plain_efficiency = 0.15;

}  // namespace

int Atlas::rough_peaks() const {
  return size() - static_cast<int>(std::ranges::count(peaks_, true, &Peak::is_smooth));
}

double Atlas::squared_distance(const Peak& peak, const Vector& x) const {
  offset_ = x - peak.top;
  peak.shape.whiten(offset_.data(), whitened_.data());
  return whitened_.squaredNorm();
}

bool Atlas::explains(const Vector& x, double height) const {
  // Empirical. The height must be about what the peak's Gaussian gives, or a spike on its slope
  // would be taken for part of it.
  constexpr double slack = 0.3, slack_per_fall = 0.3, least_reach = 9;
  const auto d = static_cast<double>(x.size());
  return std::ranges::any_of(peaks_, [&](const Peak& peak) {
    const double fall = peak.height - height;
    if (fall < -slack || fall > d + least_reach) return false;
    const double distance2 = squared_distance(peak, x);
    if (!peak.is_smooth) return distance2 < d + least_reach;
    return distance2 < 2 * d + least_reach &&
           std::abs(fall - distance2 / 2) < slack + slack_per_fall * distance2 / 2;
  });
}

void Atlas::add(Peak peak) {
  if (peak.is_smooth) {
    best_height_ = std::max(best_height_, peak.height);
    best_rough_log_mass_ = std::max(best_rough_log_mass_, peak.rough_log_mass);
  }
  peaks_.push_back(std::move(peak));
}

void Atlas::add_pass(int from, int to, double height) {
  height = std::min({height, peaks_[from].height, peaks_[to].height});
  passes_.insert(std::ranges::upper_bound(passes_, height, std::greater{}, &Pass::height),
                 {from, to, height});
}

std::vector<double> Atlas::shares() const {
  std::vector<double> shares;
  if (peaks_.empty()) return shares;
  const double heaviest = std::ranges::max_element(peaks_, {}, &Peak::log_mass)->log_mass;
  for (const Peak& peak : peaks_) shares.push_back(std::exp(peak.log_mass - heaviest));
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

/// As water sinks, each pass joins two islands, and the lower one's top has then shown its
/// prominence.
std::vector<int> Atlas::summits(double depth) const {
  std::vector<int> island(peaks_.size());
  std::iota(island.begin(), island.end(), 0);
  std::vector<int> summit = island;
  const auto root = [](const std::vector<int>& parent, int peak) {
    while (parent[peak] != peak) peak = parent[peak];
    return peak;
  };
  for (const Pass& pass : passes_) {
    int high = root(island, pass.from), low = root(island, pass.to);
    if (high == low) continue;
    if (peaks_[high].height < peaks_[low].height) std::swap(high, low);
    island[low] = high;
    if (peaks_[low].height - pass.height < depth) summit[low] = high;
  }
  for (int& peak : summit) peak = root(summit, peak);
  return summit;
}

std::vector<double> Atlas::shares_apart(double depth) const {
  const std::vector<int> summit = summits(depth);
  const std::vector<double> own = shares();
  std::vector<double> joined(own.size());
  for (int peak = 0; peak < size(); ++peak) {
    if (is_mode(peak)) joined[summit[peak]] += own[peak];
  }
  std::erase_if(joined, [](double share) { return share < counted_share; });
  return joined;
}

FoundModes Atlas::modes() const {
  FoundModes found;
  const std::vector<double> share = shares(), separate = shares_apart(deep_valley);
  found.count = std::max(1, static_cast<int>(shares_apart(visible_valley).size()));
  found.separate = static_cast<int>(separate.size());
  if (found.separate > 1) found.least_separate_share = std::ranges::min(separate);
  found.is_plain = !peaks_.empty() && found.count == found.separate;
  for (int i = 0; i < size(); ++i) {
    const Peak& peak = peaks_[i];
    found.is_plain &=
        share[i] < counted_share || (peak.is_smooth && peak.efficiency > plain_efficiency);
    found.modes.push_back({.shape = peak.shape,
                           .top = {peak.top.begin(), peak.top.end()},
                           .log_density = peak.height,
                           .log_mass = peak.log_mass});
    found.modes.back().shape.weight = share[i];
  }
  std::ranges::stable_sort(found.modes, std::greater{}, &Mode::log_mass);
  return found;
}

}  // namespace manychain::detail::search
