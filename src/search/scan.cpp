// Looks for other peaks on straight lines through a known one, which is how the period of a signal
// or the place of a spectral line is found. The numbers are empirical; see `make modes`.
#include "search/expedition.hpp"

namespace manychain::detail::search {
namespace {

constexpr std::size_t most_lines_of_each_kind = 32;
/// A line has random points, and points that are spaced as sinh out to 74 sds on each side.
constexpr int drawn_points = 192, spaced_points = 128;
constexpr double farthest_sinh = 5;
/// A line with this many peaks may have narrower ones between its points, so its high intervals
/// are split for as long as that multiplies the peaks.
constexpr std::size_t many_peaks = 4, most_points = 8000;
constexpr int pieces = 4;
constexpr double multiplied = 1.5;
constexpr std::size_t leads_per_line = 8;

/// Moves the coordinates of `array` together. Its points are offsets from the peak.
class Line {
 public:
  Line(Array array, double height) : array_(array), points_{{0, height}} {}

  /// The offsets whose heights it waits for.
  [[nodiscard]] std::span<const double> wanted() const { return wanted_; }
  void place(const Vector& top, double offset, Point x) const {
    x = top;
    x.segment(array_.first, array_.size).array() += offset;
  }

  void spread(Expedition& expedition, const Peak& peak);
  void read(const Expedition& expedition, const double* heights);
  void add_leads(const Vector& top, Leads& leads);

 private:
  struct Sample {
    double offset, height;
  };

  void split_high_intervals();

  Array array_;
  std::vector<Sample> points_;  ///< in order
  std::vector<Sample> peaks_;
  std::vector<double> wanted_;
  double high_ = NAN;  ///< the median of the first heights
};

void Line::spread(Expedition& expedition, const Peak& peak) {
  constexpr int points_per_reach = 4;
  const int j = array_.first;
  const double middle = peak.top.segment(j, array_.size).mean();
  Reach reach{};
  for (int i = 0; i < drawn_points; ++i) {
    const bool is_first = i % points_per_reach == 0;
    if (is_first) reach = Terrain::draw_reach(expedition.dice);
    const double x = is_first
                         ? expedition.terrain.draw_coordinate_from_data(expedition.dice, reach, j)
                         : expedition.terrain.draw_coordinate(expedition.dice, reach, j);
    wanted_.push_back(x - middle);
  }
  const double sd = peak.shape.marginal_sd(j), ratio = std::exp(2 * farthest_sinh / spaced_points);
  double growing = std::pow(ratio, expedition.dice.uniform());
  for (int i = 0; i < spaced_points; i += 2, growing *= ratio) {
    const double offset = sd * (growing - 1 / growing) / 2;
    wanted_.insert(wanted_.end(), {offset, -offset});
  }
}

void Line::read(const Expedition& expedition, const double* heights) {
  if (wanted_.empty()) return;
  for (const double offset : std::exchange(wanted_, {})) points_.push_back({offset, *heights++});
  std::ranges::sort(points_, {}, &Sample::offset);
  const std::size_t before = std::exchange(peaks_, {}).size();
  // A peak is a point that the line has risen to, and then fallen from, by more than rounding.
  Sample highest = points_.front();
  double lowest = -HUGE_VAL;
  bool is_rising = true;
  for (const Sample& point : points_) {
    if (is_rising && point.height > highest.height) {
      highest = point;
    } else if (is_rising && highest.height - point.height > expedition.resolvable(highest.height)) {
      peaks_.push_back(highest);
      is_rising = false, lowest = point.height;
    } else if (!is_rising && point.height - lowest > expedition.resolvable(point.height)) {
      is_rising = true, highest = point;
    } else if (!is_rising) {
      lowest = std::min(lowest, point.height);
    }
  }
  if (is_rising && std::isfinite(highest.height)) peaks_.push_back(highest);
  const auto peaks = static_cast<double>(peaks_.size());
  if (peaks_.size() >= many_peaks && peaks > multiplied * static_cast<double>(before)) {
    split_high_intervals();
  }
}

void Line::split_high_intervals() {
  if (std::isnan(high_)) {
    std::vector<Sample> sorted = points_;
    const auto median = sorted.begin() + std::ssize(sorted) / 2;
    std::ranges::nth_element(sorted, median, {}, &Sample::height);
    high_ = median->height;
  }
  std::vector<std::pair<double, double>> intervals;  // width and start
  for (std::size_t i = 1; i < points_.size(); ++i) {
    if (std::max(points_[i - 1].height, points_[i].height) < high_) continue;
    intervals.emplace_back(points_[i].offset - points_[i - 1].offset, points_[i - 1].offset);
  }
  std::ranges::sort(intervals, std::greater{});
  for (const auto& [width, start] : intervals) {
    if (points_.size() + wanted_.size() >= most_points) return;
    for (int piece = 1; piece < pieces; ++piece) wanted_.push_back(start + width * piece / pieces);
  }
}

void Line::add_leads(const Vector& top, Leads& leads) {
  std::erase_if(peaks_, [](const Sample& peak) { return peak.offset == 0; });
  std::ranges::stable_sort(peaks_, std::greater{}, &Sample::height);
  for (const Sample& peak : std::span(peaks_).first(std::min(leads_per_line, peaks_.size()))) {
    Lead& lead = leads.emplace_back(Lead{top, peak.height});
    place(top, peak.offset, Point(lead.x.data(), lead.x.size()));
  }
}

/// The small parameters first, since one element of a long array seldom has a mode of its own.
std::vector<Array> directions_of(const Terrain& terrain, Dice& dice) {
  std::vector<std::pair<double, Array>> ranked;
  std::vector<Array> directions;
  for (const Array array : terrain.arrays()) {
    if (array.size > 1 && directions.size() < most_lines_of_each_kind) directions.push_back(array);
    for (int j = 0; j < array.size; ++j) {
      ranked.emplace_back(array.size * dice.uniform(), Array{array.first + j, 1});
    }
  }
  std::ranges::sort(ranked, {}, [](const auto& entry) { return entry.first; });
  ranked.resize(std::min(ranked.size(), most_lines_of_each_kind));
  for (const auto& entry : ranked) directions.push_back(entry.second);
  return directions;
}

}  // namespace

Routine scan_leads(Expedition& expedition, int peak, Leads& leads) {
  const Peak& known = expedition.atlas.peaks()[peak];
  std::vector<Line> lines;
  for (const Array direction : directions_of(expedition.terrain, expedition.dice)) {
    lines.emplace_back(direction, known.height).spread(expedition, known);
  }
  std::vector<std::pair<const Line*, double>> wanted;
  const auto place = [&](std::size_t i, const Point& x) {
    wanted[i].first->place(known.top, wanted[i].second, x);
  };
  Heights heights;
  do {
    wanted.clear();
    for (const Line& line : lines) {
      for (const double offset : line.wanted()) wanted.emplace_back(&line, offset);
    }
    co_await expedition.oracle.ask(wanted.size(), place, heights);
    const double* next = heights.data();
    for (Line& line : lines)
      line.read(expedition, std::exchange(next, next + line.wanted().size()));
  } while (!wanted.empty());
  for (Line& line : lines) line.add_leads(known.top, leads);
}

}  // namespace manychain::detail::search
