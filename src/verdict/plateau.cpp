#include "verdict/plateau.hpp"

#include <cmath>

#include "verdict/precision.hpp"

// A place on a ray is a logarithm: of a free coordinate's distance, or of the factor by which
// several have moved out or closed in. A transformed coordinate is one already. The mass per unit
// of it must fall for the posterior to be proper.
namespace manychain::detail {
namespace {

constexpr std::size_t near_points = 2, far_points = 6;
/// The near places only pick out the rays that are worth following. Most targets have none, and so
/// are never evaluated further out than some billion times the size of their draws.
constexpr double near_distance = 14, near_distance_in_logarithms = 20, near_step = 2;
constexpr double most_near_fall = 0.1 * near_step;
/// Far beyond any prior's scale, at 1e78 to 1e95, where a cube does not yet overflow; and the
/// places for chains that are beyond 1e60 themselves.
constexpr std::array<double, 3> far_places = {180, 220, 600}, farthest_places = {560, 600, 640};
/// Far under the 0.04 by which a Gamma(0.001, 0.001) falls between those places.
constexpr double far_tolerance = 1e-6;
/// This far short of where a parameter rounds to its bound, its distance from it has five digits.
constexpr double short_of_bound = 9, step_at_bound = 4, tolerance_at_bound = 2e-5;
/// A model that takes `exp` of a coordinate fails between the last two, where that overflows or
/// underflows; a wall that it means lies elsewhere. Between the first two, even a normal with an sd
/// of a million falls by twice the tolerance.
constexpr std::array<double, 3> exponent_places = {180, 700, 750};
constexpr double exponent_tolerance = 1e-7;

int sign_of(double value) { return value > 0 ? 1 : -1; }

std::string_view array_of(const Coordinate& coordinate) {
  const std::size_t bracket = coordinate.name.find('[');
  return std::string_view(coordinate.name).substr(0, bracket == std::string::npos ? 0 : bracket);
}

}  // namespace

PlateauProbe::PlateauProbe(const Plan& plan, const Positions& positions)
    : coordinates_(plan.info().coordinates) {
  if (plan.move == Move::custom) return;  // its states may be discrete, or confined by the proposal
  const auto first = positions.point(0), last = positions.point(positions.chains() - 1);
  bases_ = {std::vector(first.begin(), first.end()), std::vector(last.begin(), last.end())};
  for (int j = 0; j < plan.dimension; ++j) {
    near_.insert(near_.end(), {{Ray::axis, j, -1}, {Ray::axis, j, 1}});
  }
  // Beside a term that is about to overflow, rounding makes the density level in everything else.
  const auto overflowing = std::ranges::find_if(
      near_, [&](const Ray& ray) { return start_of(ray) > farthest_places.back(); });
  if (overflowing != near_.end()) {
    near_ = {*overflowing};
  } else {
    add_outward_ray();
    add_closing_rays();
  }
  ask();
}

/// Chains that have run away together, as in a regression that separates its data, show a direction
/// that no axis has.
void PlateauProbe::add_outward_ray() {
  for (int j = 0; j < std::ssize(coordinates_); ++j) {
    const Ray axis{Ray::axis, j, sign_of(bases_[0][j])};
    const bool is_open = end_of(axis) >= farthest_places.back();
    if (is_open && start_of(axis) > near_distance) outlying_.push_back(j);
  }
  if (outlying_.size() < 2) return;
  near_.push_back({Ray::outward, outlying_[0], sign_of(bases_[0][outlying_[0]])});
}

void PlateauProbe::add_closing_rays() {
  // The scale is an sd, a variance or a precision, or multiplies effects that are not centred.
  constexpr int rates[] = {-1, -2, 2, 1};
  constexpr std::size_t most_rays = 256;
  const std::size_t most = near_.size() + most_rays;
  const int d = static_cast<int>(coordinates_.size());
  std::vector<int> scales, centres = {-1};
  for (int j = 0; j < d; ++j) {
    if (!array_of(coordinates_[j]).empty()) continue;
    (coordinates_[j].is_transformed ? scales : centres).push_back(j);
  }
  // A free scalar may be the logarithm of a scale.
  scales.insert(scales.end(), centres.begin() + 1, centres.end());
  std::vector<std::pair<int, int>> arrays;
  for (int first = 0, end = 1; first < d; first = end++) {
    const std::string_view array = array_of(coordinates_[first]);
    if (array.empty() || coordinates_[first].is_transformed) continue;
    while (end < d && array_of(coordinates_[end]) == array) ++end;
    arrays.emplace_back(first, end - first);
  }
  for (const int scale : scales) {
    for (const auto& [first, count] : arrays) {
      for (const int rate : rates) {
        for (const int centre : centres) {
          const Ray ray{Ray::closing, scale, rate, first, count, centre};
          if (near_.size() == most) return;
          if (centre != scale && end_of(ray) >= farthest_places.back()) near_.push_back(ray);
        }
      }
    }
  }
}

bool PlateauProbe::is_logarithm(const Ray& ray) const {
  return ray.kind == Ray::exponent ||
         (ray.kind == Ray::axis && coordinates_[ray.coordinate].is_transformed);
}

/// Where the chains are.
double PlateauProbe::start_of(const Ray& ray) const {
  if (ray.kind == Ray::closing || ray.kind == Ray::outward) return 0;
  const double a = bases_[0][ray.coordinate], b = bases_[1][ray.coordinate];
  if (is_logarithm(ray)) return std::max(ray.rate * a, ray.rate * b);
  return a == 0 && b == 0 ? 0 : std::log(std::abs(a) + std::abs(b));
}

double PlateauProbe::end_of(const Ray& ray) const {
  return reach_of(coordinates_[ray.coordinate], ray.rate > 0, Precision::double_);
}

PlateauProbe::Stops PlateauProbe::near_stops(const Ray& ray) const {
  // Terms that cancel, such as two lgammas, keep some digits up to 1e10 and none beyond 1e13.
  // Chains that are there may be on a plateau of rounding errors, which the true fall before it
  // betrays.
  constexpr double with_digits = 23, without_digits = 30;
  const double start = start_of(ray);
  const double beyond = start + (is_logarithm(ray) ? near_distance_in_logarithms : near_distance);
  const double last = std::min(start > without_digits ? with_digits : beyond + near_step,
                               end_of(ray) - short_of_bound);
  return {{last - near_step, last, last}, most_near_fall, Rise::any};
}

PlateauProbe::Stops PlateauProbe::far_stops(const Ray& ray) const {
  const double start = start_of(ray), end = end_of(ray);
  Stops stops{far_places, far_tolerance, Rise::any};
  if (ray.kind == Ray::exponent) {
    stops = {exponent_places, exponent_tolerance, Rise::any};
  } else if (ray.kind != Ray::axis) {
    for (double& place : stops.at) place /= 2;  // for a variance, or chains that are far out
    // A free scalar may be no logarithm, and then these places are near enough to lead to a mode.
    if (ray.kind == Ray::closing && !coordinates_[ray.coordinate].is_transformed) {
      stops.rise = Rise::none;
    }
  } else if (end < farthest_places.back()) {
    const double last = end - short_of_bound;
    stops = {{last - step_at_bound, last, last + step_at_bound}, tolerance_at_bound, Rise::any};
  } else if (start > 2 * far_places[0] - far_places[1]) {
    stops.at = farthest_places;
  }
  if (start >= stops.at[0]) stops.rise = start > end ? Rise::steady : Rise::none;
  return stops;
}

int PlateauProbe::volume_growth(const Ray& ray) const {
  const auto is_free = [&](int j) { return !coordinates_[j].is_transformed; };
  if (ray.kind == Ray::outward) return static_cast<int>(std::ranges::count_if(outlying_, is_free));
  if (ray.kind == Ray::closing) return -ray.count;
  return is_logarithm(ray) ? 0 : 1;
}

bool PlateauProbe::is_level(const Ray& ray, const Stops& stops,
                            std::span<const double> log_densities) const {
  constexpr double roundoff = 64 * 0x1p-52, most_later_fall = 0.01;
  const auto rise_to = [&](std::size_t i) {
    return log_densities[i] - log_densities[i - 1] +
           volume_growth(ray) * (stops.at[i] - stops.at[i - 1]);
  };
  const double rise = rise_to(1);
  if (!std::isfinite(rise)) return false;
  if (rise > stops.tolerance && stops.rise != Rise::any) {
    return stops.rise == Rise::steady && std::abs(rise_to(2) - rise) < most_later_fall;
  }
  // A huge log-density would hide a fall in its rounding.
  if (rise - roundoff * std::abs(log_densities[1]) < -stops.tolerance) return false;
  if (log_densities.size() == near_points) return true;
  if (ray.kind == Ray::exponent) return !std::isfinite(log_densities[2]);
  // Overflow at the last place says nothing.
  return !std::isfinite(rise_to(2)) || rise_to(2) > -most_later_fall;
}

void PlateauProbe::add_point(const Ray& ray, std::vector<double> x, double at) {
  if (ray.kind == Ray::outward) {
    for (const int j : outlying_) {
      x[j] = coordinates_[j].is_transformed ? x[j] + sign_of(x[j]) * at : x[j] * std::exp(at);
    }
  } else if (ray.kind != Ray::closing) {
    x[ray.coordinate] = ray.rate * (is_logarithm(ray) ? at : std::exp(at));
  } else {
    x[ray.coordinate] += ray.rate * at;
    const double centre = ray.centre < 0 ? 0 : x[ray.centre];
    // Only about zero can a double hold the far places' tiny distances.
    const double new_centre = near_.empty() ? 0 : centre;
    if (ray.centre >= 0) x[ray.centre] = new_centre;
    for (double& effect : std::span(x).subspan(ray.first, ray.count)) {
      effect = new_centre + (effect - centre) * std::exp(-at);
    }
  }
  points_.insert(points_.end(), x.begin(), x.end());
}

void PlateauProbe::ask() {
  constexpr std::size_t most_values = 1U << 18U;
  points_.clear();
  const std::vector<Ray>& rays = near_.empty() ? far_ : near_;
  for (asked_ = 0; asked_ < rays.size() && points_.size() < most_values && !found_; ++asked_) {
    const Ray& ray = rays[asked_];
    if (near_.empty()) {
      const Stops stops = far_stops(ray);
      for (const std::vector<double>& base : bases_) {
        for (const double place : stops.at) add_point(ray, base, place);
      }
    } else {
      const Stops stops = near_stops(ray);
      for (std::size_t i = 0; i < near_points; ++i) add_point(ray, bases_[0], stops.at[i]);
    }
  }
}

void PlateauProbe::answer(std::span<const double> log_densities) {
  const bool is_near = !near_.empty();
  std::vector<Ray>& rays = is_near ? near_ : far_;
  const std::size_t each = is_near ? near_points : far_points;
  MANYCHAIN_EXPECT(log_densities.size() == asked_ * each);
  for (std::size_t i = 0; i < asked_ && !found_; ++i) {
    const Ray ray = rays[i];
    const auto own = log_densities.subspan(i * each, each);
    if (is_near) {
      if (is_level(ray, near_stops(ray), own)) far_.push_back(ray);
      if (ray.kind == Ray::axis && !is_logarithm(ray) && !std::isfinite(own.back())) {
        near_.push_back({Ray::exponent, ray.coordinate, ray.rate});
      }
    } else if (const Stops stops = far_stops(ray); is_level(ray, stops, own.first(each / 2)) &&
                                                   is_level(ray, stops, own.last(each / 2))) {
      found_ = {.coordinate = ray.coordinate, .sign = sign_of(ray.rate)};
    }
  }
  rays.erase(rays.begin(), rays.begin() + static_cast<std::ptrdiff_t>(asked_));
  ask();
}

}  // namespace manychain::detail
