#pragma once

#include <manychain/options.hpp>
#include <manychain/target.hpp>
#include <memory>
#include <vector>

// What depends on the compiler: nvcc, or a host compiler with or without the emulated runtime.
namespace manychain::test {

/// Changes to the skewed target. They are data, because each type of functor takes seconds to
/// build.
struct Variant {
  const double* centre = nullptr;  ///< where x[2] has its mean, in place of 3
  double hastings_weight = 1;
  double tilt_on_gpu = 0;
  double second_mode = 0;  ///< if not 0, x[2] has 70% of its mass this much higher
};

/// exp(x[0]) ~ Exponential(1), x[1] ~ Normal(0.8 x[0], 1), x[2] ~ Normal(3, 0.5), and the derived
/// quantity exp(x[0]). Its custom proposal drifts upwards.
Target skewed_functor(Variant variant = {});

/// The places of three moves that are not in the catalogue. `--move custom` names the first.
struct AddedMoves {
  static constexpr int example = 1, example_without_hastings_term = 2, example_that_evaluates = 3;
};

/// The skewed target, with those moves after the walk.
Target skewed_functor_with_added_moves();

/// A standard normal in 1, 2, 4, 8 or 10 dimensions, for the fixed Gaussian step only.
Target normal_functor(int dimension);

std::vector<Device> devices_under_test();

/// A stream that does not wait for the default one.
std::shared_ptr<void> make_stream();

}  // namespace manychain::test
