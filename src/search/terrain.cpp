#include "search/terrain.hpp"

// The ranges and chances here are empirical. `make modes` shows what a change finds and misses.
namespace manychain::detail::search {

Terrain::Terrain(const TargetInfo& info, Landmarks landmarks) : landmarks_(std::move(landmarks)) {
  const auto parameter = [&](int j) { return base_name(info.coordinates[j].name); };
  for (int j = 0; j < dimension(); ++j) {
    if (j == 0 || parameter(j) != parameter(j - 1)) arrays_.push_back({j, 0});
    ++arrays_.back().size;
  }
}

Reach Terrain::draw_reach(Dice& dice) {
  struct Range {
    double low, high;
  };
  constexpr double far_share = 0.25;
  constexpr Range near_free{0.1, 100}, far_free{100, 1e6}, near_log{1, 10}, far_log{4, 60};
  const bool is_far = dice.chance(far_share);
  const Range free = is_far ? far_free : near_free, logarithm = is_far ? far_log : near_log;
  return {.free_sd = dice.log_uniform(free.low, free.high),
          .logarithm_sd = dice.log_uniform(logarithm.low, logarithm.high),
          .is_far = is_far};
}

double Terrain::draw_coordinate(Dice& dice, Reach reach, int j) const {
  constexpr double uniform_share = 0.85;
  if (is_interval(j) && !reach.is_far && dice.chance(uniform_share)) {
    const double share = dice.uniform();
    return std::log(share / (1 - share));
  }
  return (is_transformed(j) ? reach.logarithm_sd : reach.free_sd) * dice.normal();
}

double Terrain::draw_coordinate_from_data(Dice& dice, Reach reach, int j) const {
  if (landmarks_.columns.empty()) return draw_coordinate(dice, reach, j);
  const auto values = landmarks_.columns[dice.below(landmarks_.columns.size())].values;
  const double x = coordinate_of(landmarks_.ranges[j], values[dice.below(values.size())]);
  return std::isfinite(x) ? x : draw_coordinate(dice, reach, j);
}

void Terrain::draw_point(Dice& dice, Reach reach, bool uses_data, Point x) const {
  constexpr double share_from_data = 2.0 / 3;
  x.setConstant(HUGE_VAL);
  if (uses_data && !landmarks_.columns.empty()) {
    row_shares_.clear();
    for (const Array array : arrays_) {
      if (dice.chance(share_from_data)) take_from_data(dice, array, x);
    }
  }
  for (int j = 0; j < dimension(); ++j) {
    if (!std::isfinite(x[j])) x[j] = draw_coordinate(dice, reach, j);
  }
}

void Terrain::take_from_data(Dice& dice, Array array, Point x) const {
  constexpr double share_across_columns = 1.0 / 3;
  const std::span<const DataColumn> columns = landmarks_.columns;
  const std::size_t size = array.size, first = dice.below(columns.size());
  // An array reads down one column, or along the rows of a matrix, or along a row of a table.
  const bool goes_across = size > 1 && size <= columns.size() && dice.chance(share_across_columns);
  const std::size_t width = columns[first].width;
  const std::size_t per_row = goes_across ? size : size % width == 0 ? width : 1;
  const std::size_t offset = per_row == width ? 0 : dice.below(width);
  values_.resize(size);
  for (std::size_t i = 0; i < size; ++i) {
    const DataColumn& column = columns[goes_across ? (first + i) % columns.size() : first];
    if (i / per_row == row_shares_.size()) row_shares_.push_back(dice.uniform());
    const std::size_t rows = column.values.size() / column.width;
    const auto row = static_cast<std::size_t>(row_shares_[i / per_row] * static_cast<double>(rows));
    values_[i] = column.values[row * column.width + (offset + i % per_row) % column.width];
    if (std::isnan(values_[i])) return;
  }
  const auto ranges = std::span(landmarks_.ranges).subspan(array.first, size);
  if (ranges.back().is_gap) std::ranges::sort(values_);
  for (int i = 0; i < array.size; ++i) {
    const double origin = ranges[i].is_gap ? values_[i - 1] : 0;
    x[array.first + i] = coordinate_of(ranges[i], values_[i] - origin);
  }
}

}  // namespace manychain::detail::search
