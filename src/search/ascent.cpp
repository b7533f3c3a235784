// Climbs by L-BFGS (Nocedal 1980) on central differences. Unless a comment derives it, a number is
// empirical; `make modes` shows what a change finds and misses.
#include "search/expedition.hpp"

namespace manychain::detail::search {
namespace {

constexpr int remembered_steps = 12;
constexpr int fewest_iterations = 40, iterations_per_coordinate = 4, most_iterations = 120;
/// Each spacing is adapted until its second difference is this, which makes it 0.01 sd.
constexpr double second_difference = 1e-4;
/// At this rate a spacing reaches a scale of 1e30 or 1e-30 in eight iterations.
constexpr double fastest_adaptation = 1e4;
/// A spacing that is off by more than this says little about the slope.
constexpr double trusted_misfit = 30;
constexpr int most_adaptations = 16;
constexpr double first_spacing = 1e-3, widest_spacing = 1e35, narrowest_spacing = 1e-150;
/// A step of 2 in a logarithm multiplies its parameter by 7.
constexpr double longest_transformed_step = 2, widest_transformed_spacing = 0.5;
/// Steps that were taken under curvatures this different are forgotten.
constexpr double stale_curvature = 1e3;
constexpr double small_gain = 1e-5;
constexpr int most_small_gains = 2;
/// After a line search that failed, the next begins this much shorter.
constexpr double retreat = 64;
/// A mode this far below the best holds no mass, unless it is e^5 times as wide in every direction.
constexpr double hopeless_depth = 50, hopeless_depth_per_coordinate = 5;
/// A climb crawls if this many times its recent gain would not lift it out of that depth.
constexpr double patience = 30, gain_memory = 0.6;
constexpr int iterations_before_judging = 6;

class Climber {
 public:
  enum class State { climbing, settled, dropped };

  Climber(const Expedition& expedition, Lead lead)
      : expedition_(&expedition),
        x_(std::move(lead.x)),
        height_(lead.height),
        spacing_(first_spacing * x_.cwiseAbs().cwiseMax(1)),
        gradient_(Vector::Zero(x_.size())),
        variance_(Vector::Ones(x_.size())),
        direction_(x_.size()),
        last_gradient_(x_.size()),
        steps_(x_.size(), remembered_steps),
        bends_(x_.size(), remembered_steps) {
    for (int j = 0; j < x_.size(); ++j) {
      if (expedition.terrain.is_transformed(j)) spacing_[j] = first_spacing;
    }
  }

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] Summit summit() const {
    return {{x_, height_}, variance_.cwiseSqrt(), state_ == State::settled};
  }

  /// Points 2j and 2j + 1 are above and below coordinate j.
  void place_difference(int i, Point point) const {
    point = x_;
    point[i / 2] += i % 2 == 0 ? spacing_[i / 2] : -spacing_[i / 2];
  }
  void read_differences(const double* heights) {
    last_gradient_.swap(gradient_);
    is_resolved_ = true;
    for (int j = 0; j < x_.size(); ++j) read_coordinate(j, heights[2 * j], heights[2 * j + 1]);
    is_resolved_ = is_resolved_ || ++adaptations_ > most_adaptations;
    remember_step();
    choose_direction();
  }

  void place_step(int i, Point point) const { point = x_ + step_lengths[i] * direction_; }
  void read_steps(const double* heights);

 private:
  void read_coordinate(int j, double up, double down);
  void remember_step();
  void choose_direction();
  void forget_steps() { oldest_ = next_, has_stepped_ = false; }
  static int slot(int step) { return step % remembered_steps; }

  const Expedition* expedition_;
  Vector x_;
  double height_;
  Vector spacing_, gradient_, variance_, direction_, last_gradient_;
  /// The steps from `oldest_` to `next_`, the fall of the gradient over each, and their products.
  Eigen::MatrixXd steps_, bends_;
  std::array<double, remembered_steps> products_{};
  int oldest_ = 0, next_ = 0;
  bool has_stepped_ = false, is_resolved_ = false;
  double pace_ = 1, recent_gain_ = 0;
  int iterations_ = 0, adaptations_ = 0, small_gains_ = 0;
  State state_ = State::climbing;
};

void Climber::read_coordinate(int j, double up, double down) {
  const bool is_transformed = expedition_->terrain.is_transformed(j);
  const double h = spacing_[j], size = std::abs(height_);
  const double aim = std::max(second_difference, expedition_->resolvable(height_));
  double rise = (up - down) / 2, bend = std::abs(2 * height_ - up - down), misfit = 1;
  if (std::isinf(up) && std::isinf(down)) {
    rise = 0, bend = 1, misfit = 1 / fastest_adaptation;
  } else if (std::isinf(up) || std::isinf(down)) {
    // At a wall, only a slope that leads away from it can be followed.
    rise = std::isinf(up) ? std::min(height_ - down, 0.0) : std::max(up - height_, 0.0);
    bend = aim;
  } else {
    // Where the log-density is straight, the first difference bounds the spacing.
    const double most_rise = std::max(1.0, size / trusted_misfit);
    misfit = std::min({std::sqrt(aim / bend), most_rise / std::abs(rise), fastest_adaptation});
  }
  const double slope = gradient_[j] = rise / h;
  // A log-density rises to its peak by no more than a few times its size.
  constexpr double sizes = 4, least_size = 10;
  double variance = std::min(h * h / std::max(bend, aim / fastest_adaptation / fastest_adaptation),
                             sizes * std::max(size, least_size) / (slope * slope));
  if (is_transformed) variance = std::min(variance, longest_transformed_step / std::abs(slope));
  if (variance > stale_curvature * variance_[j] || variance_[j] > stale_curvature * variance) {
    forget_steps();
  }
  variance_[j] = variance;

  constexpr double least_roundoffs = 16;
  const double narrowest = least_roundoffs * expedition_->roundoff * std::abs(x_[j]);
  const double widest = is_transformed ? widest_transformed_spacing : widest_spacing;
  spacing_[j] = std::max({std::min(h * std::max(misfit, 1 / fastest_adaptation), widest), narrowest,
                          narrowest_spacing});
  is_resolved_ &= spacing_[j] < trusted_misfit * h && h < trusted_misfit * spacing_[j];
}

void Climber::remember_step() {
  if (!std::exchange(has_stepped_, false)) return;
  last_gradient_ -= gradient_;
  const double product = direction_.dot(last_gradient_);
  if (!(product > 0) || std::isinf(product)) return;
  steps_.col(slot(next_)) = direction_;
  bends_.col(slot(next_)) = last_gradient_;
  products_[slot(next_)] = product;
  oldest_ = std::max(oldest_, ++next_ - remembered_steps);
}

void Climber::choose_direction() {
  std::array<double, remembered_steps> shares{};
  direction_ = gradient_;
  for (int step = next_ - 1; step >= oldest_; --step) {
    const int k = slot(step);
    shares[k] = steps_.col(k).dot(direction_) / products_[k];
    direction_ -= shares[k] * bends_.col(k);
  }
  direction_.array() *= variance_.array();
  for (int step = oldest_; step < next_; ++step) {
    const int k = slot(step);
    direction_ += (shares[k] - bends_.col(k).dot(direction_) / products_[k]) * steps_.col(k);
  }
  double longest = longest_transformed_step;
  for (int j = 0; j < x_.size(); ++j) {
    if (expedition_->terrain.is_transformed(j))
      longest = std::max(longest, std::abs(direction_[j]));
  }
  direction_ *= pace_ * longest_transformed_step / longest;
}

void Climber::read_steps(const double* heights) {
  const int best = first_peak(height_, heights);
  const double negligible = std::max(small_gain, expedition_->resolvable(height_) / patience);
  double gain = 0;
  bool is_small = !(gradient_.dot(direction_) > negligible);
  if (best < 0) {
    pace_ /= retreat;
    if (pace_ < 1 / retreat) forget_steps();
  } else {
    direction_ *= step_lengths[best];
    x_ += direction_;
    gain = heights[best] - std::exchange(height_, heights[best]);
    has_stepped_ = true;
    pace_ = std::min(1.0, pace_ * step_lengths[best] * step_lengths.back());
    // A gain that grows with the step is the foot of a slope, however small it is.
    is_small = gain < negligible && best + 1 < std::ssize(step_lengths);
  }
  small_gains_ = is_small && is_resolved_ ? small_gains_ + 1 : 0;
  recent_gain_ = std::max(gain, gain_memory * recent_gain_);

  const double depth = expedition_->atlas.best_height() - height_ - hopeless_depth -
                       hopeless_depth_per_coordinate * static_cast<double>(x_.size());
  const bool crawls =
      ++iterations_ > iterations_before_judging && is_resolved_ && patience * recent_gain_ < depth;
  const bool has_settled = small_gains_ >= most_small_gains;
  if (expedition_->atlas.explains(x_, height_) || !x_.allFinite() || (crawls && !has_settled)) {
    state_ = State::dropped;
  } else if (has_settled) {
    state_ = State::settled;
  }
}

}  // namespace

Routine ascend(Expedition& expedition, Leads leads, std::vector<Summit>& summits) {
  const int d = expedition.dimension();
  const std::size_t differences = 2 * d, steps = step_lengths.size();
  std::vector<Climber> all;
  all.reserve(leads.size());
  std::vector<Climber*> climbing;
  for (Lead& lead : leads) {
    if (std::isinf(lead.height) || expedition.atlas.explains(lead.x, lead.height)) continue;
    climbing.push_back(&all.emplace_back(expedition, std::move(lead)));
  }
  const auto place_difference = [&](std::size_t i, const Point& x) {
    climbing[i / differences]->place_difference(static_cast<int>(i % differences), x);
  };
  const auto place_step = [&](std::size_t i, const Point& x) {
    climbing[i / steps]->place_step(static_cast<int>(i % steps), x);
  };
  Heights heights;
  const int most = std::min(fewest_iterations + iterations_per_coordinate * d, most_iterations);
  for (int iteration = 0; iteration < most && !climbing.empty(); ++iteration) {
    co_await expedition.oracle.ask(climbing.size() * differences, place_difference, heights);
    for (std::size_t i = 0; i < climbing.size(); ++i) {
      climbing[i]->read_differences(&heights[i * differences]);
    }
    co_await expedition.oracle.ask(climbing.size() * steps, place_step, heights);
    for (std::size_t i = 0; i < climbing.size(); ++i) climbing[i]->read_steps(&heights[i * steps]);
    std::erase_if(climbing, [](Climber* one) { return one->state() != Climber::State::climbing; });
  }
  for (const Climber& climber : all) {
    if (climber.state() != Climber::State::dropped) summits.push_back(climber.summit());
  }
}

}  // namespace manychain::detail::search
