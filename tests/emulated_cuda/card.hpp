#pragma once

#include <cuda_runtime_api.h>

#include <climits>
#include <filesystem>
#include <vector>

namespace emulated {

/// What a test may change about the machine, and what has been asked of it so far.
struct Card {
  int driver_version = CUDART_VERSION;  ///< 0 for no driver
  int architecture = 90;
  long launches_that_work = LONG_MAX;  ///< later ones find no code for the card

  long launches = 0, waits = 0;
  long activations = 0;  ///< calls that would make a context
  std::vector<std::filesystem::path> modules{};
};

Card& card();

}  // namespace emulated
