// Decides what a search tries next, and when it stops. The numbers are empirical; `make modes`
// shows what a change finds and misses, and `make bench-release` what it costs.
#include "search/mode_search.hpp"

#include "search/expedition.hpp"

namespace manychain::detail {
namespace search {
namespace {

constexpr int first_climbs = 4;
/// The climbs of one source in a wave, for all coordinates together and at the least and most.
constexpr int climbed_coordinates = 256, fewest_climbs = 8, most_climbs = 64;
constexpr std::size_t probes_per_wave = 4096;
/// The first wave is filled up with probes. Random points find nothing in many dimensions.
constexpr std::size_t least_evaluations = 10000, evaluations_per_coordinate = 3000;
constexpr int most_filled_coordinates = 32;
constexpr int brief_parts = 4;

constexpr int most_waves = 24;
/// Waves in a row that must find nothing: after a second peak, and after a lesser sign of one.
constexpr int quiet_waves_after_peak = 4, quiet_waves_after_sign = 2;
constexpr std::size_t scanned_per_wave = 2;
/// A bounded parameter that is spread over its whole range may have a narrow peak anywhere in it.
constexpr double unconstrained_log_odds_sd = 1;

/// A summit is not fitted if it is this much lower than the best, and lighter too.
constexpr double negligible_depth = 15, negligible_depth_per_coordinate = 1;
/// Climbs into a funnel's neck, or over a plateau, all end at different places.
constexpr int most_unsettled_fits = 2, most_vain_fits = 6, most_rough_peaks = 16;
constexpr int most_peaks = 4 * most_modes;
/// A new peak is news if it holds the first share beyond a deep valley, or the second anywhere.
constexpr double separate_news = 1e-4, nearby_news = 0.1;
/// The mixture may leave out this share of the mass.
constexpr double most_omitted = 1e-4;

}  // namespace
}  // namespace search

using namespace search;

class ModeSearch::Waves {
 public:
  Waves(const TargetInfo& info, Landmarks landmarks, SearchSettings settings)
      : settings_(settings),
        expedition_{Terrain(info, std::move(landmarks)), Dice(settings.seed), settings.roundoff},
        climbs_(std::max(fewest_climbs,
                         part(std::min(climbed_coordinates / info.dimension(), most_climbs)))),
        routine_(run()) {
    routine_.start();
  }

  [[nodiscard]] Oracle& oracle() { return expedition_.oracle; }
  void throw_if_failed() const { routine_.await_resume(); }
  [[nodiscard]] FoundModes found() const;

 private:
  template <class Count>
  [[nodiscard]] Count part(Count whole) const {
    return settings_.is_brief ? whole / brief_parts : whole;
  }
  [[nodiscard]] bool seeks_mass() const { return settings_.goal == SearchGoal::mass; }

  Routine run();
  Routine climb_from_zero();
  Routine wave(bool is_first);
  Routine follow_mirrors();
  Routine follow(Leads leads);
  [[nodiscard]] bool is_negligible(const Summit& summit) const;
  /// The peaks that matter, the best first.
  [[nodiscard]] std::vector<int> ranking() const;
  [[nodiscard]] bool has_news(int first_new_peak) const;
  [[nodiscard]] int quiet_waves_needed() const;

  SearchSettings settings_;
  Expedition expedition_;
  Atlas& atlas_ = expedition_.atlas;
  int climbs_;
  bool is_noisy_ = false, has_seen_low_summit_ = false, has_seen_oddity_ = false,
       is_still_finding_ = false;
  Routine routine_;
};

Routine ModeSearch::Waves::run() {
  co_await climb_from_zero();
  if (is_noisy_) co_return;
  co_await wave(true);
  for (int waves = 1, quiet = 0; quiet < quiet_waves_needed(); ++waves) {
    if (waves == most_waves || atlas_.size() >= most_peaks) {
      is_still_finding_ = quiet == 0;
      break;
    }
    const int known = atlas_.size();
    co_await wave(false);
    quiet = has_news(known) ? 0 : quiet + 1;
  }
}

/// Each point is evaluated twice, since a density that is itself random has no peaks to find.
Routine ModeSearch::Waves::climb_from_zero() {
  Leads leads(first_climbs, {Vector(expedition_.dimension()), 0});
  for (Lead& lead : leads) {
    for (double& x : lead.x) x = expedition_.dice.normal();
  }
  const auto place = [&](std::size_t i, Point x) { x = leads[i / 2].x; };
  Heights heights;
  co_await oracle().ask(2 * leads.size(), place, heights);
  for (std::size_t i = 0; i < leads.size(); ++i) {
    const double height = leads[i].height = heights[2 * i];
    const double most_rounding = std::sqrt(settings_.roundoff) * (1 + std::abs(height));
    is_noisy_ |= std::abs(height - heights[2 * i + 1]) > most_rounding;
  }
  if (!is_noisy_) co_await follow(std::move(leads));
}

Routine ModeSearch::Waves::wave(bool is_first) {
  Leads leads, scanned, probed;
  co_await draw_leads(expedition_, climbs_, leads);
  // The first wave looks around the best peak that its draws lead to.
  if (is_first || atlas_.size() == 0) co_await follow(std::exchange(leads, {}));
  std::vector<int> peaks = ranking();
  if (peaks.empty()) co_return;

  const int probed_peak = is_first ? peaks.front() : peaks[expedition_.dice.below(peaks.size())];
  std::erase_if(peaks, [&](int peak) { return atlas_.peaks()[peak].is_scanned; });
  if (peaks.empty()) peaks = {probed_peak};
  peaks.resize(std::min(peaks.size(), scanned_per_wave));
  for (const int peak : peaks) {
    atlas_.peaks()[peak].is_scanned = true;
    co_await scan_leads(expedition_, peak, scanned);
  }
  keep_highest(scanned, climbs_);

  const int filled = std::min(expedition_.dimension(), most_filled_coordinates);
  const std::size_t budget = part(least_evaluations + evaluations_per_coordinate * filled);
  const std::size_t unspent = budget - std::min(budget, oracle().asked());
  co_await probe_leads(expedition_, probed_peak, std::max(part(probes_per_wave), unspent), probed);
  keep_highest(probed, climbs_ / 2);

  for (Leads* more : {&scanned, &probed}) std::ranges::move(*more, std::back_inserter(leads));
  co_await follow(std::move(leads));
  co_await follow_mirrors();
}

/// Images have images of their own, until a symmetry's whole orbit is known.
Routine ModeSearch::Waves::follow_mirrors() {
  for (int known = 0; known < atlas_.size() && atlas_.size() < most_peaks;) {
    known = atlas_.size();
    Leads leads;
    for (const int peak : ranking()) {
      if (std::ssize(leads) >= most_modes) break;
      if (std::exchange(atlas_.peaks()[peak].is_mirrored, true)) continue;
      co_await mirror_leads(expedition_, peak, leads);
    }
    // An image that is as high as a known peak needs next to no climb.
    const auto is_high = [&](const Lead& lead) {
      return lead.height > atlas_.best_height() - negligible_depth;
    };
    keep_highest(leads, std::ranges::count_if(leads, is_high) + climbs_ / 2);
    co_await follow(std::move(leads));
    if (!seeks_mass()) break;
  }
}

Routine ModeSearch::Waves::follow(Leads leads) {
  std::vector<Summit> summits;
  co_await ascend(expedition_, std::move(leads), summits);
  std::ranges::stable_sort(summits, std::greater{}, [](const Summit& summit) {
    return std::pair(summit.has_settled, summit.height);
  });
  int unsettled = 0, vain = 0;
  for (Summit& summit : summits) {
    if (vain == most_vain_fits || atlas_.size() >= most_peaks) break;
    if (atlas_.explains(summit.x, summit.height)) continue;
    if (is_negligible(summit)) {
      has_seen_low_summit_ |= summit.has_settled;
      continue;
    }
    if (!summit.has_settled && ++unsettled > most_unsettled_fits) break;
    Charted charted{};
    co_await chart(expedition_, std::move(summit), charted);
    if (charted == Charted::as_smooth || charted == Charted::before) continue;
    ++vain;
    has_seen_oddity_ = true;
  }
}

bool ModeSearch::Waves::is_negligible(const Summit& summit) const {
  if (summit.height > atlas_.best_height() - negligible_depth) return false;
  const double depth = negligible_depth + negligible_depth_per_coordinate * expedition_.dimension();
  return !seeks_mass() || summit.rough_log_mass() < atlas_.best_rough_log_mass() - depth;
}

std::vector<int> ModeSearch::Waves::ranking() const {
  const std::vector<double> shares = atlas_.shares();
  std::vector<int> peaks;
  for (int peak = 0; peak < atlas_.size(); ++peak) {
    if (shares[peak] >= least_mode_share || !seeks_mass()) peaks.push_back(peak);
  }
  std::ranges::stable_sort(peaks, std::greater{}, [&](int peak) {
    return seeks_mass() ? shares[peak] : atlas_.peaks()[peak].height;
  });
  if (!seeks_mass()) peaks.resize(std::min(peaks.size(), scanned_per_wave));
  return peaks;
}

bool ModeSearch::Waves::has_news(int first_new_peak) const {
  const std::span<const Peak> peaks = std::as_const(atlas_).peaks();
  if (first_new_peak == atlas_.size()) return false;
  if (first_new_peak == 0) return true;
  if (!seeks_mass()) {
    const auto highest = [](std::span<const Peak> some) {
      return std::ranges::max_element(some, {}, &Peak::height)->height;
    };
    constexpr double least_rise = 1e-3;
    return highest(peaks) > highest(peaks.first(first_new_peak)) + least_rise;
  }
  const std::vector<double> shares = atlas_.shares();
  const std::vector<int> summits = atlas_.summits(deep_valley);
  const bool is_maze = atlas_.rough_peaks() > most_rough_peaks;
  for (int peak = first_new_peak; peak < atlas_.size(); ++peak) {
    if (is_maze && !peaks[peak].is_smooth) continue;
    if (shares[peak] > (summits[peak] == peak ? separate_news : nearby_news)) return true;
  }
  return false;
}

int ModeSearch::Waves::quiet_waves_needed() const {
  const int after_peak = settings_.is_brief ? quiet_waves_after_peak / 2 : quiet_waves_after_peak;
  // No slope leads from behind a wall to whatever lies there.
  if (atlas_.size() > 1 || atlas_.rough_peaks() > 0) return after_peak;
  for (const Peak& peak : atlas_.peaks()) {
    for (int j = 0; j < expedition_.dimension(); ++j) {
      const bool is_loose = expedition_.terrain.is_interval(j) &&
                            peak.shape.marginal_sd(j) > unconstrained_log_odds_sd;
      if (is_loose) return after_peak;
    }
  }
  return has_seen_low_summit_ ? after_peak * quiet_waves_after_sign / quiet_waves_after_peak : 0;
}

FoundModes ModeSearch::Waves::found() const {
  if (is_noisy_) return {};
  FoundModes found = atlas_.modes();
  std::vector<Mode>& modes = found.modes;
  if (!seeks_mass()) {
    std::ranges::stable_sort(modes, std::greater{}, &Mode::log_density);
    modes.resize(std::min<std::size_t>(modes.size(), 1));
    return found;
  }
  double omitted = 0;
  for (; std::ssize(modes) > most_modes ||
         (!modes.empty() && modes.back().shape.weight < least_mode_share);
       modes.pop_back()) {
    if (modes.back().shape.weight >= least_mode_share) omitted += modes.back().shape.weight;
  }
  found.is_plain &= !has_seen_oddity_ && routine_.is_done();
  found.is_unfinished = found.separate > 1 && (is_still_finding_ || omitted > most_omitted);
  if (found.is_unfinished) {
    modes.resize(1);  // the run will be refused, and more would only delay that
    found.is_plain = false;
  }
  return found;
}

ModeSearch::ModeSearch(const TargetInfo& info, Landmarks landmarks, SearchSettings settings)
    : waves_(std::make_unique<Waves>(info, std::move(landmarks), settings)) {
  waves_->throw_if_failed();
}

ModeSearch::~ModeSearch() = default;

std::span<const double> ModeSearch::questions() const { return waves_->oracle().questions(); }

void ModeSearch::answer(std::span<const double> log_densities) {
  waves_->oracle().answer(log_densities);
  waves_->throw_if_failed();
}

FoundModes ModeSearch::found() const { return waves_->found(); }

}  // namespace manychain::detail
