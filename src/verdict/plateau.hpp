#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "plan/leg.hpp"
#include "plan/plan.hpp"

namespace manychain::detail {

/// Looks far out for a direction in which the posterior's mass does not die away. However deep such
/// a plateau lies, and though no chain ever reaches it, it makes the posterior improper. The probe
/// evaluates nothing: it asks, and goes on when it is answered. docs/verdict.md gives its rule.
class PlateauProbe {
 public:
  PlateauProbe(const Plan& plan, const Positions& positions);

  /// [point][coordinate]; empty once it is over.
  [[nodiscard]] std::span<const double> questions() const { return points_; }
  void answer(std::span<const double> log_densities);
  [[nodiscard]] std::optional<Plateau> found() const { return found_; }

 private:
  struct Ray {
    enum Kind {
      axis,      ///< one coordinate goes out, in the direction of `rate`
      exponent,  ///< the same for a free coordinate that the model may take as a logarithm
      closing,   ///< a scale goes out at `rate`, while an array of effects closes in on a centre
      outward,   ///< all coordinates that are far out already go on together
    };

    Kind kind;
    int coordinate;
    int rate;
    int first = 0, count = 0;  ///< the array
    int centre = -1;           ///< a coordinate, or zero if negative
  };

  /// Which rises count as level. Short of the chains a rise may merely lead to them; but if they
  /// are at the end of the range, one that does not slacken has driven them there.
  enum class Rise { any, steady, none };

  /// Two places on a ray that are compared, and a third that can only speak against a plateau.
  struct Stops {
    std::array<double, 3> at;
    double tolerance;
    Rise rise;
  };

  void add_outward_ray();
  void add_closing_rays();
  /// Whether a place on the ray is its coordinate's own value.
  [[nodiscard]] bool is_logarithm(const Ray& ray) const;
  [[nodiscard]] double start_of(const Ray& ray) const;
  [[nodiscard]] double end_of(const Ray& ray) const;
  [[nodiscard]] Stops near_stops(const Ray& ray) const;
  [[nodiscard]] Stops far_stops(const Ray& ray) const;
  /// How fast the logarithm of the volume that the ray sweeps grows along it.
  [[nodiscard]] int volume_growth(const Ray& ray) const;
  [[nodiscard]] bool is_level(const Ray& ray, const Stops& stops,
                              std::span<const double> log_densities) const;
  void add_point(const Ray& ray, std::vector<double> x, double at);
  void ask();

  const std::vector<Coordinate>& coordinates_;
  /// Two chains, since a density may be level along one line by accident.
  std::array<std::vector<double>, 2> bases_;
  std::vector<int> outlying_;    ///< the coordinates of the outward ray
  std::vector<Ray> near_, far_;  ///< still to be tried there
  std::size_t asked_ = 0;        ///< rays at the front of `near_` or, once it is empty, of `far_`
  std::vector<double> points_;
  std::optional<Plateau> found_;
};

}  // namespace manychain::detail
