#pragma once

#include <vector>

#include "search/oracle.hpp"
#include "tuning/modes.hpp"

namespace manychain::detail::search {

/// A local maximum, with the shape of the density around it.
struct Peak {
  Vector top;
  double height = 0;
  Component shape;
  /// Its Hessian settled. A peak at a wall, on a plateau or on a level ridge is not smooth, and
  /// may be one of endlessly many that belong together.
  bool is_smooth = false;
  double log_mass = 0;
  double efficiency = 0;  ///< of importance sampling from its shape
  /// The same from each coordinate's own curvature, which a climb can be compared with.
  double rough_log_mass = 0;
  bool is_mirrored = false, is_scanned = false;
};

/// The peaks that have been found, and the passes between them.
class Atlas {
 public:
  explicit Atlas(int dimension) : offset_(dimension), whitened_(dimension) {}

  [[nodiscard]] std::span<Peak> peaks() { return peaks_; }
  [[nodiscard]] std::span<const Peak> peaks() const { return peaks_; }
  [[nodiscard]] int size() const { return static_cast<int>(peaks_.size()); }
  [[nodiscard]] int rough_peaks() const;
  /// Of the smooth peaks: the neck of a funnel is higher than any, and holds nothing.
  [[nodiscard]] double best_height() const { return best_height_; }
  [[nodiscard]] double best_rough_log_mass() const { return best_rough_log_mass_; }

  /// In the peak's own sds.
  [[nodiscard]] double squared_distance(const Peak& peak, const Vector& x) const;
  /// Whether a point of this height lies on a known peak, so that a climb would find nothing new.
  [[nodiscard]] bool explains(const Vector& x, double height) const;

  void add(Peak peak);
  /// A path between two peaks whose lowest point has this height.
  void add_pass(int from, int to, double height);

  /// Each peak's share of the mass.
  [[nodiscard]] std::vector<double> shares() const;
  /// For each peak, the highest one that it reaches without going down by `depth`; often itself.
  [[nodiscard]] std::vector<int> summits(double depth) const;
  /// Whether a peak can stand for a mode. In one dimension, every valley parts the peaks for good.
  [[nodiscard]] bool is_mode(int peak) const {
    return peaks_[peak].is_smooth || offset_.size() == 1;
  }
  [[nodiscard]] FoundModes modes() const;

 private:
  struct Pass {
    int from, to;
    double height;
  };

  /// The shares of the modes that valleys of this depth keep apart.
  [[nodiscard]] std::vector<double> shares_apart(double depth) const;

  std::vector<Peak> peaks_;
  std::vector<Pass> passes_;  ///< the highest first
  double best_height_ = -HUGE_VAL, best_rough_log_mass_ = -HUGE_VAL;
  mutable Vector offset_, whitened_;
};

/// A walk crosses a valley this deep in one attempt of 50, so shallower ones keep nothing apart.
inline constexpr double deep_valley = 4;

}  // namespace manychain::detail::search
