#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "mixture.hpp"

// Metropolis-Hastings for one chain, in double, written from docs/random-numbers.md. It shares
// no code with the library, and its random words come from curand_init and curand.
namespace reference {

/// Four words from a position in one chain's stream.
std::array<std::uint32_t, 4> words(std::uint64_t seed, std::uint64_t chain, std::uint64_t offset);

double uniform(std::uint32_t word);
std::array<double, 2> coarse_normals(std::uint32_t word);
std::array<double, 2> fine_normals(std::uint32_t radius, std::uint32_t angle);
std::array<double, 2> centred_uniforms(std::uint32_t word);

struct Transition {
  Point proposal;
  double margin;  ///< the log of the density ratio over the uniform; above 0 accepts
};

/// A chain of a run with a fixed step and no warm-up.
struct Chain {
  std::function<double(const Point&)> log_density;
  int dimension;
  double step_size;
  bool uniform_steps;
  std::uint64_t seed;
  std::uint64_t number;

  [[nodiscard]] Point start() const;
  [[nodiscard]] Transition step(const Point& from, int t) const;
  [[nodiscard]] Transition independence_step(const Mixture& mixture, const Point& from,
                                             int t) const;
};

}  // namespace reference
