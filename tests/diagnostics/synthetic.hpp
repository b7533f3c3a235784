#pragma once

#include <array>
#include <cmath>
#include <manychain/diagnose.hpp>
#include <random>
#include <utility>

namespace manychain::test {

inline constexpr std::array<std::pair<const char*, double VariableDiagnosis::*>, 12> statistics = {{
    {"mean", &VariableDiagnosis::mean},
    {"sd", &VariableDiagnosis::sd},
    {"q05", &VariableDiagnosis::q05},
    {"q50", &VariableDiagnosis::q50},
    {"q95", &VariableDiagnosis::q95},
    {"rhat", &VariableDiagnosis::rhat},
    {"rhat_basic", &VariableDiagnosis::rhat_basic},
    {"ess_bulk", &VariableDiagnosis::ess_bulk},
    {"ess_tail", &VariableDiagnosis::ess_tail},
    {"ess_mean", &VariableDiagnosis::ess_mean},
    {"mcse_mean", &VariableDiagnosis::mcse_mean},
    {"rhat_nested", &VariableDiagnosis::rhat_nested},
}};

struct DrawsSize {
  std::size_t chains, length;
};

/// One variable: stationary AR(1) chains of unit variance.
inline Draws autoregressive(DrawsSize size, double phi) {
  const auto [chains, length] = size;
  Draws draws;
  draws.names = {"x"};
  draws.chains = chains;
  draws.draws = length;
  std::mt19937_64 engine(1);
  std::normal_distribution<double> normal;
  for (std::size_t chain = 0; chain < chains; ++chain) {
    double x = normal(engine);
    for (std::size_t draw = 0; draw < length; ++draw) {
      x = phi * x + std::sqrt(1 - phi * phi) * normal(engine);
      draws.values.push_back(x);
    }
  }
  return draws;
}

}  // namespace manychain::test
