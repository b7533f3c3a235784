#pragma once

#include "search/dice.hpp"
#include "search/oracle.hpp"
#include "target/source.hpp"

namespace manychain::detail::search {

/// Consecutive coordinates of one parameter. A scalar is an array of one.
struct Array {
  int first, size;
};

/// How far from zero a random point lies.
struct Reach {
  double free_sd, logarithm_sd;
  bool is_far;
};

/// What is known of a target before it is evaluated: its ranges, its arrays and its data. It makes
/// random guesses at where a mode could be.
class Terrain {
 public:
  Terrain(const TargetInfo& info, Landmarks landmarks);

  [[nodiscard]] int dimension() const { return static_cast<int>(landmarks_.ranges.size()); }
  [[nodiscard]] std::span<const Array> arrays() const { return arrays_; }
  /// Whether coordinate j is a logarithm or log-odds.
  [[nodiscard]] bool is_transformed(int j) const {
    return std::isfinite(landmarks_.ranges[j].low) || std::isfinite(landmarks_.ranges[j].high);
  }
  [[nodiscard]] bool is_interval(int j) const {
    return std::isfinite(landmarks_.ranges[j].low) && std::isfinite(landmarks_.ranges[j].high);
  }

  static Reach draw_reach(Dice& dice);
  double draw_coordinate(Dice& dice, Reach reach, int j) const;
  /// The coordinate of one value of the data, or a draw if that is outside the range.
  double draw_coordinate_from_data(Dice& dice, Reach reach, int j) const;
  /// With `uses_data`, most arrays take their values from a column, and all from the same rows.
  void draw_point(Dice& dice, Reach reach, bool uses_data, Point x) const;

 private:
  void take_from_data(Dice& dice, Array array, Point x) const;

  Landmarks landmarks_;
  std::vector<Array> arrays_;
  // Workspace: how far down the columns each row of a point lies, and one array's values.
  mutable std::vector<double> row_shares_, values_;
};

}  // namespace manychain::detail::search
