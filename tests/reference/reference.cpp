#include "reference.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

#define QUALIFIERS static inline
#include <curand_kernel.h>

namespace reference {
namespace {

constexpr std::uint64_t start_segment = 0, run_segment = 1;
constexpr std::uint64_t accepting = 0, choosing = 2, proposing = 4;

/// Word i, counted on through the following purposes.
std::uint32_t word(const Chain& chain, std::uint64_t segment, std::uint64_t purpose,
                   std::uint64_t position, int i) {
  const std::uint64_t block = ((segment << 20U) + purpose + i / 4) << 32U | position;
  return words(chain.seed, chain.number, 4 * block)[i % 4];
}

/// The middle of cell `index` when (0, 1) is cut into 2^bits.
double midpoint(std::uint32_t index, int bits) { return std::ldexp(index + 0.5, -bits); }

std::array<double, 2> box_muller(double u, double v, bool negate) {
  const double radius = (negate ? -1 : 1) * std::sqrt(-2 * std::log(u));
  const double angle = std::numbers::pi * (v - 0.5);
  return {radius * std::sin(angle), radius * std::cos(angle)};
}

}  // namespace

std::array<std::uint32_t, 4> words(std::uint64_t seed, std::uint64_t chain, std::uint64_t offset) {
  curandStatePhilox4_32_10_t state;
  curand_init(seed, chain, offset, &state);
  return {curand(&state), curand(&state), curand(&state), curand(&state)};
}

double uniform(std::uint32_t word) { return midpoint(word / 512, 23); }

std::array<double, 2> coarse_normals(std::uint32_t word) {
  return box_muller(midpoint(word % (1U << 20U), 20), midpoint((word >> 20U) % 2048, 11),
                    word >= 1U << 31U);
}

std::array<double, 2> fine_normals(std::uint32_t radius, std::uint32_t angle) {
  return box_muller(uniform(radius), uniform(2 * angle), angle >= 1U << 31U);
}

std::array<double, 2> centred_uniforms(std::uint32_t word) {
  return {std::sqrt(12.0) * (midpoint(word % 65536, 16) - 0.5),
          std::sqrt(12.0) * (midpoint(word / 65536, 16) - 0.5)};
}

Point Chain::start() const {
  for (int attempt = 0; attempt < 1008; ++attempt) {
    double radius = attempt < 8 && number % 4 == 3 ? 10 : 2;
    if (attempt >= 64) radius = std::ldexp(1, attempt % 25 - 7);
    Point x(dimension);
    for (int j = 0; j < dimension; ++j) {
      x[j] = radius * (2 * uniform(word(*this, start_segment, proposing, attempt, j)) - 1);
    }
    if (std::isfinite(log_density(x))) return x;
  }
  throw std::runtime_error("the reference chain found no start");
}

Transition Chain::step(const Point& from, int t) const {
  int sharing = 8;
  while (sharing > 1 && sharing * dimension > 8) sharing /= 2;
  Point to(dimension);
  for (int j = 0; j < dimension; ++j) {
    const int i = t % sharing * (8 / sharing) + j;
    const std::uint32_t bits = word(*this, run_segment, proposing, t / sharing, i / 2);
    const auto pair = uniform_steps ? centred_uniforms(bits) : coarse_normals(bits);
    to[j] = from[j] + step_size * pair[i % 2];
  }
  const double u = uniform(word(*this, run_segment, accepting, t / 4, t % 4));
  return {to, log_density(to) - log_density(from) - std::log(u)};
}

Transition Chain::independence_step(const Mixture& mixture, const Point& from, int t) const {
  const auto choice = [&](int i) { return word(*this, run_segment, choosing, t, i); };
  auto component = mixture.begin();
  for (double u = uniform(choice(0)); u > component->weight; ++component) u -= component->weight;
  double precision = std::pow(fine_normals(choice(2), choice(3))[0], 2) / 4;
  if (uniform(choice(1)) >= 0.05) {
    precision = 0;
    for (int i = 4; i < 8; ++i) precision -= std::log(uniform(choice(i))) / 4;
  }
  const auto normal = [&](int j) {
    const auto own = [&](int i) {
      return word(*this, run_segment, proposing + 1, t, j / 2 * 2 + i);
    };
    return fine_normals(own(0), own(1))[j % 2];
  };
  Point to = component->mean;
  for (int i = 0, entry = 0; i < dimension; ++i) {
    for (int j = 0; j <= i; ++j)
      to[i] += component->factor[entry++] * normal(j) / std::sqrt(precision);
  }
  const double u = uniform(word(*this, run_segment, accepting, t / 4, t % 4));
  const double hastings =
      reference::log_density(mixture, from) - reference::log_density(mixture, to);
  return {to, log_density(to) - log_density(from) + hastings - std::log(u)};
}

}  // namespace reference
