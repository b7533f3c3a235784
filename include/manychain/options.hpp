#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <manychain/communicator.hpp>
#include <manychain/data.hpp>
#include <manychain/export.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace manychain {

enum class Device { automatic, cuda, cpu };
enum class Move { automatic, gaussian, uniform, independence, custom };
enum class Precision { double_, single };

/// What `--device`, `--move` and `--precision` call these values, in their order.
inline constexpr std::array device_names = {"auto", "cuda", "cpu"};
inline constexpr std::array move_names = {"auto", "gaussian", "uniform", "independence", "custom"};
inline constexpr std::array precision_names = {"double", "single"};

struct Progress {
  std::string_view phase;  ///< "compiling", "warm-up", "sampling" or "annealing"
  double fraction = 0;     ///< of the current phase or round; of the groups, when there are many
  std::int64_t steps = 0;  ///< per chain so far, warm-up included
  double seconds = 0;
};

/// An option that is left empty is chosen automatically. docs/options.md describes each.
struct Options {
  Device device = Device::automatic;
  std::optional<int> threads{};
  std::optional<std::int64_t> chains{};
  std::optional<std::int64_t> warmup{};
  std::optional<std::int64_t> steps{};
  std::optional<double> ess{};
  std::optional<std::int64_t> max_steps{};
  std::optional<double> max_time{};  ///< seconds
  Move move = Move::automatic;
  int temperatures = 1;
  std::optional<double> step_size{};
  std::uint64_t seed = 0;
  std::optional<Data> init{};  ///< by name, on the natural scale: one point, or one per chain
  std::optional<double> init_radius{};
  std::optional<std::int64_t> superchains{};
  Precision precision = Precision::double_;
  std::optional<std::int64_t> keep{};
  std::filesystem::path checkpoint{};
  double checkpoint_interval = 30;  ///< seconds

  bool return_draws = true;      ///< fill SampleResult::draws
  bool draws_on_device = false;  ///< fill SampleResult::device_draws instead
  bool trace = false;            ///< record a few chains closely, warm-up included, for plots

  std::optional<int> gpu{};  ///< the caller's current device, or the local rank's, if empty
  void* stream = nullptr;    ///< a cudaStream_t
  Communicator* communicator = nullptr;

  /// Called on the calling thread between launches. Returning false saves the checkpoint, if
  /// there is one, and throws Stopped.
  std::function<bool(const Progress&)> progress{};

  bool no_search = false;  ///< skips the search for other modes

  // For `compile`.
  bool check_gradient = false, print_passes = false;
};

struct CalibrateOptions {
  double low = 0;  ///< `count` step sizes from `low` to `high`, evenly spaced in the logarithm
  double high = 0;
  int count = 0;
  std::int64_t seeds = 16;
  bool precondition = false;  ///< scale the tuned covariance, not the identity
};

struct StudyOptions {
  /// An option or a data value, and the values that it takes.
  struct Axis {
    std::string name;
    std::vector<std::string> values;
  };

  std::int64_t seeds = 100;
  std::vector<std::int64_t> at{};  ///< run lengths
  std::vector<Axis> vary{};
  std::vector<std::pair<std::string, double>> truth{};  ///< "mu", "x[2]" or "x[*]"
};

/// Sets an option from text, by its command-line name without dashes: ("step-size", "0.5").
/// Underscores may stand for hyphens. Throws InputError for an unknown name or a bad value.
MANYCHAIN_API void set_option(Options& options, std::string_view name, std::string_view value);

MANYCHAIN_API bool is_option(std::string_view name);

/// The options that differ from their defaults, as `set_option` takes them.
MANYCHAIN_API std::vector<std::pair<std::string, std::string>> list_options(const Options& options);

}  // namespace manychain
