#pragma once

#include <functional>
#include <random>
#include <vector>

#include "tuning/snapshots.hpp"

namespace manychain::test {

using Point = std::vector<double>;

/// Standard normals from a seed.
class Normals {
 public:
  explicit Normals(unsigned seed) : engine_(seed) {}
  double operator()() { return normal_(engine_); }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

/// Snapshots of made-up chains, whose own scales are 1.
class Window {
 public:
  struct Size {
    int dimension, draws, chains;
  };

  Window(Size size, const std::function<Point(int draw, int chain)>& point_of,
         const std::function<double(const Point&)>& log_density)
      : size_(size) {
    const int points = size.draws * size.chains;
    values_.resize(static_cast<std::size_t>(size.dimension + 2) * points);
    for (int point = 0; point < points; ++point) {
      Point columns = point_of(point / size.chains, point % size.chains);
      columns.insert(columns.end(), {1, log_density(columns)});
      for (std::size_t j = 0; j < columns.size(); ++j) values_[j * points + point] = columns[j];
    }
  }

  [[nodiscard]] detail::Snapshots snapshots() const {
    return {.values = values_,
            .draws = size_.draws,
            .chains = size_.chains,
            .columns = {size_.dimension}};
  }

 private:
  Size size_;
  std::vector<double> values_;
};

inline double standard_log_density(const Point& x) {
  double sum = 0;
  for (const double value : x) sum -= 0.5 * value * value;
  return sum;
}

}  // namespace manychain::test
