// From the end of a climb to a peak in the atlas: its shape, its mass, and the passes to its
// neighbours. Unless a comment derives it, a number is empirical; see `make modes`.
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <manychain/detail/core/t_mixture.hpp>
#include <numeric>

#include "search/expedition.hpp"

namespace manychain::detail::search {
namespace {

/// The spacing of a Hessian's differences, in sds.
constexpr double hessian_spacing = 0.05;
/// A round widens an axis by at most 100, since a lower curvature is not resolved. Twelve rounds
/// therefore undo any correlation that a double can hold.
constexpr double least_curvature = 1e-4;
constexpr int most_rounds = 12;
/// A Hessian has settled if each curvature is within this factor of the last round's.
constexpr double settled_curvature = 2, settled_gain = 0.01;
/// An axis is as long as it takes the log-density to change by this; in a normal, 1.22 sds.
constexpr double extent_fall = 0.75, extent_in_sds = 1.2247;
/// An axis that falls off this much sooner than the Hessian says is tangent to a curved ridge.
constexpr double least_straight_extent = 0.45;
/// With 256 draws a mass is good to about a fifth.
constexpr std::size_t weighing_draws = 256;
constexpr std::size_t neighbours = 4, points_to_neighbour = 15;

/// The distance along one direction at which the log-density has changed by `extent_fall`.
class Extent {
 public:
  static constexpr int trials = 4;

  [[nodiscard]] bool is_found() const { return outside_ < spread * spread * inside_; }
  [[nodiscard]] bool rises() const { return change_outside_ > 0; }
  [[nodiscard]] double at_most() const { return outside_; }
  [[nodiscard]] double trial(int i) const { return first_ * std::pow(spread, i); }
  /// As if the change grew with a power of the distance. At a wall it is the last point inside.
  [[nodiscard]] double length() const {
    if (!is_found()) return inside_;
    const double share = std::log(extent_fall / change_inside_) /
                         std::log(std::abs(change_outside_) / change_inside_);
    return inside_ * std::pow(outside_ / inside_, share > 0 ? share : 0.5);
  }

  void read(double top, const double* heights) {
    for (int i = 0; i < trials && trial(i) < outside_; ++i) {
      const double change = heights[i] - top;
      if (std::abs(change) < extent_fall) {
        inside_ = trial(i), change_inside_ = std::abs(change);
      } else {
        outside_ = trial(i), change_outside_ = change;
      }
    }
    first_ *= std::pow(spread, inside_ == 0 ? -trials : trials);
  }

 private:
  static constexpr double spread = 2.5;

  double first_ = 1 / spread;
  double inside_ = 0, outside_ = HUGE_VAL, change_inside_ = 0, change_outside_ = 0;
};

/// Axes that would whiten the density around a point. Above `max_dense_dimension` they stay along
/// the coordinates, and are stored as one column.
class PeakFit {
 public:
  PeakFit(Expedition& expedition, const Summit& summit)
      : expedition_(expedition),
        d_(expedition.dimension()),
        is_dense_(launch::ComponentLayout::of(d_).dense),
        x_(summit.x),
        height_(summit.height),
        axes_(is_dense_ ? Eigen::MatrixXd(summit.sd.asDiagonal()) : Eigen::MatrixXd(summit.sd)),
        is_smooth_(!is_dense_ && summit.has_settled),
        is_lost_(!is_dense_ && !summit.has_settled) {}

  /// It rises on, is level without end, or has come to a known peak.
  [[nodiscard]] bool is_lost() const { return is_lost_; }
  [[nodiscard]] bool is_known() const { return expedition_.atlas.explains(x_, height_); }
  Routine follow_hessian();
  Routine measure_extents();
  [[nodiscard]] Peak peak() const;

 private:
  [[nodiscard]] double spacing() const {
    return std::max(hessian_spacing, std::sqrt(expedition_.resolvable(height_)));
  }
  Routine confirm_curvature(int axis);
  /// Returns the Newton step, and whitens the axes.
  Vector read_hessian(const Heights& heights, double spacing);
  template <class To>
  void move_along(int axis, double length, To& x) const {
    if (is_dense_) {
      x += length * axes_.col(axis);
    } else {
      x[axis] += length * axes_(axis, 0);
    }
  }

  Expedition& expedition_;
  int d_;
  bool is_dense_;
  Vector x_, centre_;
  double height_;
  Eigen::MatrixXd axes_;
  bool is_smooth_, is_lost_;
};

Routine PeakFit::follow_hessian() {
  if (!is_dense_) co_return;
  std::vector<std::pair<int, int>> pairs;
  for (int i = 0; i < d_; ++i) {
    for (int j = 0; j <= i; ++j) pairs.emplace_back(i, j);
  }
  double spacing = 0, gain = 0;
  Vector step;
  const auto place_difference = [&](std::size_t index, Point x) {
    const auto [i, j] = pairs[index / 2];
    const double length = index % 2 == 0 ? spacing : -spacing;
    x = x_ + length * axes_.col(i);
    if (i != j) x += length * axes_.col(j);
  };
  const auto place_step = [&](std::size_t i, Point x) { x = x_ + step_lengths[i] * step; };
  Heights heights;
  for (int round = 0; round < most_rounds && !is_smooth_ && !is_lost_; ++round) {
    spacing = this->spacing();
    co_await expedition_.oracle.ask(2 * pairs.size(), place_difference, heights);
    if (std::isinf(std::ranges::min(heights))) break;  // a wall
    step = read_hessian(heights, spacing);
    co_await expedition_.oracle.ask(step_lengths.size(), place_step, heights);
    const int best = first_peak(height_, heights.data());
    gain = best < 0 ? 0 : heights[best] - std::exchange(height_, heights[best]);
    if (best >= 0) x_ += step_lengths[best] * step;
    is_smooth_ = is_smooth_ && gain < std::max(settled_gain, expedition_.resolvable(height_));
    is_lost_ = !axes_.allFinite() || is_known();
  }
  is_lost_ = is_lost_ || gain > extent_fall;
}

Vector PeakFit::read_hessian(const Heights& heights, double spacing) {
  const auto at = [&](int i, int j) { return &heights[i * (i + 1) + 2 * j]; };
  const auto bend = [&](int i, int j) { return 2 * height_ - at(i, j)[0] - at(i, j)[1]; };
  Eigen::MatrixXd curvature(d_, d_);
  Vector gradient(d_);
  for (int i = 0; i < d_; ++i) {
    gradient[i] = (at(i, i)[0] - at(i, i)[1]) / (2 * spacing);
    for (int j = 0; j < i; ++j) curvature(i, j) = (bend(i, j) - bend(i, i) - bend(j, j)) / 2;
    curvature(i, i) = bend(i, i);
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(curvature);
  const Eigen::ArrayXd values = solver.eigenvalues() / (spacing * spacing);
  is_smooth_ = (values > 1 / settled_curvature && values < settled_curvature).all();
  const Eigen::MatrixXd whitening =
      solver.eigenvectors() * values.abs().max(least_curvature).rsqrt().matrix().asDiagonal();
  axes_ = axes_.lazyProduct(whitening).eval();
  return axes_.lazyProduct(whitening.transpose().lazyProduct(gradient).eval());
}

/// Beside a level ridge the log-density falls with the fourth power, which passes for a curvature
/// at one spacing only.
Routine PeakFit::confirm_curvature(int axis) {
  constexpr double closer = 0.25;
  const double spacing = closer * this->spacing();
  const auto place = [&](std::size_t i, Point x) {
    x = x_;
    move_along(axis, i == 0 ? spacing : -spacing, x);
  };
  Heights heights;
  co_await expedition_.oracle.ask(2, place, heights);
  is_smooth_ = (2 * height_ - heights[0] - heights[1]) * settled_curvature > spacing * spacing;
}

Routine PeakFit::measure_extents() {
  constexpr int most_passes = 10;  // which span 16 orders of magnitude each way
  constexpr double negligible_side = 0.02;
  // Extents 2j and 2j + 1 go up and down axis j.
  std::vector<Extent> extents(2 * d_);
  std::vector<int> open(extents.size());
  std::iota(open.begin(), open.end(), 0);
  const auto place = [&](std::size_t i, Point x) {
    const int side = open[i / Extent::trials];
    const double length = extents[side].trial(static_cast<int>(i % Extent::trials));
    x = x_;
    move_along(side / 2, side % 2 == 0 ? length : -length, x);
  };
  Heights heights;
  for (int pass = 0; pass < most_passes && !open.empty() && !is_lost_; ++pass) {
    co_await expedition_.oracle.ask(open.size() * Extent::trials, place, heights);
    for (std::size_t i = 0; i < open.size(); ++i) {
      extents[open[i]].read(height_, &heights[i * Extent::trials]);
    }
    std::erase_if(open, [&](int side) {
      return extents[side].is_found() ||
             extents[side].at_most() < negligible_side * extents[side ^ 1].length();
    });
  }
  is_lost_ = is_lost_ || !open.empty();
  if (is_lost_) co_return;

  Vector sd(d_);
  centre_ = x_;
  for (int j = 0; j < d_; ++j) {
    const double up = extents[2 * j].length(), down = extents[2 * j + 1].length();
    sd[j] = (up + down) / (2 * extent_in_sds);
    if (!is_smooth_) move_along(j, (up - down) / 2, centre_);
  }
  if (int shortest = 0; is_smooth_ && sd.minCoeff(&shortest) < least_straight_extent) {
    co_await confirm_curvature(shortest);
  }
  is_lost_ = !is_smooth_ && std::ranges::any_of(extents, &Extent::rises);
  if (is_dense_) {
    axes_ *= sd.asDiagonal();
  } else {
    axes_.array() *= sd.array();
  }
}

Peak PeakFit::peak() const {
  std::vector<double> factor(axes_.data(), axes_.data() + d_);
  if (is_dense_) {
    // The axes times their transpose would square the condition number.
    const Eigen::MatrixXd upper =
        Eigen::HouseholderQR<Eigen::MatrixXd>(axes_.transpose()).matrixQR();
    factor.clear();
    for (int i = 0; i < d_; ++i) {
      for (int j = 0; j <= i; ++j) factor.push_back(upper(j, j) < 0 ? -upper(j, i) : upper(j, i));
    }
  }
  return {.top = x_,
          .height = height_,
          .shape = Component({centre_.data(), centre_.data() + d_}, factor),
          .is_smooth = is_smooth_};
}

/// By importance sampling from the body of its component. A draw that is higher than the peak has
/// landed on another.
Routine weigh(Expedition& expedition, Peak& peak) {
  constexpr int degrees = core::t_mixture::body_degrees;
  constexpr double rounding_slack = 0.1;
  const int d = expedition.dimension();
  std::vector<double> log_proposal(weighing_draws);
  Vector z(d);
  const auto place = [&](std::size_t i, Point x) {
    double product = 1;
    for (int k = 0; k < degrees / 2; ++k) product *= expedition.dice.uniform();
    const double radius = std::sqrt(degrees / (-2 * std::log(product)));
    for (double& value : z) value = radius * expedition.dice.normal();
    peak.shape.colour(z.data(), x.data());
    log_proposal[i] = -0.5 * (degrees + d) * std::log1p(z.squaredNorm() / degrees);
  };
  Heights heights;
  co_await expedition.oracle.ask(weighing_draws, place, heights);
  Eigen::ArrayXd log_weights(weighing_draws);
  for (int i = 0; i < log_weights.size(); ++i) {
    log_weights[i] =
        heights[i] > peak.height + rounding_slack ? -HUGE_VAL : heights[i] - log_proposal[i];
  }
  const double largest = peak.log_mass = log_weights.maxCoeff();
  if (std::isinf(largest)) co_return;
  const Eigen::ArrayXd weights = (log_weights - largest).exp();
  const double sum = weights.sum();
  peak.efficiency = sum * sum / weights.square().sum() / weighing_draws;
  peak.log_mass =
      largest + std::log(sum / weighing_draws) - peak.shape.log_scale() - log_body_normaliser(d);
}

/// Along straight lines from the newest peak to its nearest neighbours.
Routine find_passes(Expedition& expedition) {
  Atlas& atlas = expedition.atlas;
  const int newest = atlas.size() - 1;
  const std::span<const Peak> peaks = atlas.peaks();
  std::vector<std::pair<double, int>> nearest;
  nearest.reserve(newest);
  for (int other = 0; other < newest; ++other) {
    nearest.emplace_back(std::min(atlas.squared_distance(peaks[newest], peaks[other].top),
                                  atlas.squared_distance(peaks[other], peaks[newest].top)),
                         other);
  }
  std::erase_if(nearest, [](const auto& one) { return std::isnan(one.first); });
  std::ranges::sort(nearest);
  nearest.resize(std::min(nearest.size(), neighbours));
  const auto place = [&](std::size_t i, Point x) {
    // Unevenly, so that the points do not all fall on the peaks of a regular row.
    const double share =
        (static_cast<double>(i % points_to_neighbour) + expedition.dice.uniform()) /
        points_to_neighbour;
    x = (1 - share) * peaks[newest].top +
        share * peaks[nearest[i / points_to_neighbour].second].top;
  };
  Heights heights;
  co_await expedition.oracle.ask(nearest.size() * points_to_neighbour, place, heights);
  for (std::size_t i = 0; i < nearest.size(); ++i) {
    const auto path = std::span(heights).subspan(i * points_to_neighbour, points_to_neighbour);
    atlas.add_pass(newest, nearest[i].second, std::ranges::min(path));
  }
}

}  // namespace

Routine chart(Expedition& expedition, Summit summit, Charted& charted) {
  PeakFit fit(expedition, summit);
  co_await fit.follow_hessian();
  co_await fit.measure_extents();
  charted = fit.is_known() ? Charted::before : Charted::never;
  if (fit.is_lost()) co_return;
  Peak peak = fit.peak();
  if (!std::isfinite(peak.shape.log_scale())) co_return;
  peak.rough_log_mass = peak.height;
  for (int j = 0; j < expedition.dimension(); ++j) {
    // Where effects equal their centre to the last bit, a funnel's neck seems one spacing wide.
    constexpr double least_roundoffs = 4;
    const double sd = peak.shape.conditional_sd(j);
    const double unresolved = least_roundoffs * expedition.roundoff * std::abs(peak.top[j]);
    if (!peak.is_smooth && sd < unresolved) co_return;
    peak.rough_log_mass += std::log(sd);
  }
  co_await weigh(expedition, peak);
  if (std::isinf(peak.log_mass)) co_return;
  charted = peak.is_smooth ? Charted::as_smooth : Charted::as_rough;
  expedition.atlas.add(std::move(peak));
  co_await find_passes(expedition);
}

}  // namespace manychain::detail::search
