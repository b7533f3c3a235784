#include <benchmark/benchmark.h>

#include <cmath>
#include <manychain/diagnose.hpp>
#include <random>

#include "diagnostics/ess.hpp"

namespace {

struct Size {
  std::int64_t chains, length, variables;
};

/// Stationary AR(1) chains, as bench/peers/diagnostics_arviz.py makes.
manychain::Draws autoregressive(Size size, double phi) {
  manychain::Draws draws;
  draws.chains = size.chains;
  draws.draws = size.length;
  std::mt19937_64 engine(1);
  std::normal_distribution<double> normal;
  for (int variable = 0; variable < size.variables; ++variable) {
    draws.names.push_back(std::to_string(variable));
    for (std::size_t chain = 0; chain < draws.chains; ++chain) {
      double x = normal(engine);
      for (std::size_t draw = 0; draw < draws.draws; ++draw) {
        x = phi * x + std::sqrt(1 - phi * phi) * normal(engine);
        draws.values.push_back(x);
      }
    }
  }
  return draws;
}

void diagnose(benchmark::State& state) {
  const auto draws = autoregressive({state.range(0), state.range(1), 10},
                                    static_cast<double>(state.range(2)) / 100);
  const manychain::DiagnoseOptions options{.threads = static_cast<int>(state.range(3))};
  while (state.KeepRunning()) benchmark::DoNotOptimize(manychain::diagnose(draws, options));
  state.SetItemsProcessed(state.iterations() * std::ssize(draws.values));
}
BENCHMARK(diagnose)
    ->ArgNames({"chains", "draws", "phi_percent", "threads"})
    ->ArgsProduct({{1024}, {1000}, {0, 90}, {1, 2}})
    ->Args({4, 1000, 90, 1})
    ->Args({4, 256000, 90, 1})
    ->Args({65536, 16, 90, 1})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

void batch_means_ess(benchmark::State& state) {
  const auto draws = autoregressive({state.range(0), 32, 1}, 0.3);
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(manychain::detail::geyer_ess(draws.values, draws.chains, draws.draws));
  }
}
BENCHMARK(batch_means_ess)->ArgName("chains")->Arg(4)->Arg(32);

}  // namespace
