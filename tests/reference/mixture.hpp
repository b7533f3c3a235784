#pragma once

#include <cmath>
#include <numbers>
#include <vector>

// The tuned proposal's density, from the textbook formula of a multivariate t.
namespace reference {

using Point = std::vector<double>;

struct Component {
  double weight;
  Point mean;
  std::vector<double> factor;  ///< lower triangular, by rows
};

using Mixture = std::vector<Component>;

inline double log_density(const Mixture& mixture, const Point& x) {
  const auto d = static_cast<double>(x.size());
  double density = 0;
  for (const auto& [weight, mean, factor] : mixture) {
    Point z;
    double squares = 0, determinant = 1;
    for (std::size_t i = 0, entry = 0; i < x.size(); ++i) {
      double rest = x[i] - mean[i];
      for (const double earlier : z) rest -= factor[entry++] * earlier;
      determinant *= factor[entry];
      squares += std::pow(z.emplace_back(rest / factor[entry++]), 2);
    }
    const auto t = [&](double degrees, double width) {
      const double spread = degrees * width * width;
      return std::tgamma((degrees + d) / 2) / std::tgamma(degrees / 2) /
             std::pow(spread * std::numbers::pi, d / 2) *
             std::pow(1 + squares / spread, -(degrees + d) / 2);
    };
    density += weight / determinant * (0.95 * t(8, 1) + 0.05 * t(1, 2));
  }
  return std::log(density);
}

}  // namespace reference
