#pragma once

#include <algorithm>
#include <cmath>
#include <manychain/detail/core/layout.hpp>
#include <span>
#include <vector>

namespace manychain::detail {

/// One column of Snapshots: [draw][chain].
struct Series {
  std::span<const double> all;
  std::size_t chains;

  [[nodiscard]] double operator[](std::size_t point) const { return all[point]; }
  [[nodiscard]] std::span<const double> at(int draw) const {
    return all.subspan(draw * chains, chains);
  }
  [[nodiscard]] std::span<const double> last() const { return all.last(chains); }
};

/// Draws of some of a group's chains, as a kernel stored them.
struct Snapshots {
  std::span<const double> values;  ///< [column][draw][chain]
  int draws = 0;
  int chains = 0;
  launch::Columns columns{};
  int first_column = 0;

  [[nodiscard]] int points() const { return draws * chains; }
  [[nodiscard]] Series coordinate(int j) const {
    MANYCHAIN_EXPECT(j < columns.dimension);
    return column(j);
  }
  [[nodiscard]] Series own_scale() const { return column(columns.own_scale()); }
  [[nodiscard]] Series log_density() const { return column(columns.log_density()); }
  [[nodiscard]] Series variable(int i) const { return column(columns.variable(i)); }

  [[nodiscard]] Series column(int index) const {
    const std::size_t size = points(), first = (index - first_column) * size;
    MANYCHAIN_EXPECT(index >= first_column && first + size <= values.size());
    return {values.subspan(first, size), static_cast<std::size_t>(chains)};
  }
};

/// One of the finite values, near their median; 0 if there is none. Its cost is bounded, since it
/// looks at an even sample of them.
inline double typical(std::span<const double> values) {
  constexpr std::size_t most = 128;  // their median is within about 0.1 sd of the true one
  double sample[most];
  std::size_t count = 0;
  for (std::size_t i = 0; i < values.size(); i += (values.size() + most - 1) / most) {
    if (std::isfinite(values[i])) sample[count++] = values[i];
  }
  if (count == 0) return 0;
  std::nth_element(sample, sample + count / 2, sample + count);
  return sample[count / 2];
}

}  // namespace manychain::detail
