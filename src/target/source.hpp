#pragma once

#include <manychain/detail/core/launch.hpp>
#include <manychain/detail/math/constraint_facts.hpp>
#include <manychain/run.hpp>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "target/patience.hpp"

// A target goes through three stages: its source, as the user gave it; bound to data, so that its
// names and sizes are known; and loaded on a back end as a program.

namespace manychain::detail {

inline constexpr int max_dimension = 4096;
inline constexpr int max_variables = 16384;

/// Where an unconstrained coordinate stops being able to move its parameter, for a number type
/// with unit roundoff `epsilon`: beyond `log(scale * epsilon)` below, or its negative above.
struct Coordinate {
  std::string name;
  bool is_transformed = false;
  double lower_scale = 0;  ///< the bound's size over the range that the transform covers
  double upper_scale = 0;
};

Coordinate bounded_coordinate(std::string name, double low, double high);

/// Not finite for a value outside the range.
double coordinate_of(const CoordinateFacts& range, double value);

/// "theta" for "theta[2]".
inline std::string_view base_name(std::string_view variable) {
  return variable.substr(0, variable.find('['));
}

struct DataColumn {
  std::span<const double> values;  ///< row by row, and not empty
  std::size_t width = 1;
};

/// What tells a search where to look, in one data set.
struct Landmarks {
  std::vector<CoordinateFacts> ranges;
  std::vector<DataColumn> columns{};
};

/// Of the moves in the catalogue, in its order.
std::span<const launch::MoveTraits> catalogue_traits();

struct TargetInfo {
  std::vector<Coordinate> coordinates;
  std::vector<std::string> variables;  ///< parameters, then derived quantities
  int parameters = 0;
  std::vector<int> fixed_parameters;  ///< of `variables`, those that a constraint holds still
  std::span<const launch::MoveTraits> moves = catalogue_traits();
  bool has_proposal = false;
  bool has_single = false;
  bool runs_on_cpu = true;
  std::string why_not_gpu;   ///< empty unless the target itself prevents that
  bool prefers_cpu = false;  ///< a GPU would only slow it down
  /// Every call has a point for each chain and temperature, as a callback is promised.
  bool evaluates_whole_steps = false;
  double cost = 1;  ///< roughly, operations per evaluation
  std::vector<std::string> cpu_notes;

  [[nodiscard]] int dimension() const { return static_cast<int>(coordinates.size()); }
};

struct KernelRequest {
  launch::Recipe recipe;
  Precision precision = Precision::double_;
  bool with_jacobian = true;
};

enum class Operation { start, advance };

class Program {
 public:
  virtual ~Program() = default;

  /// Fills in the launch's `jobs` and `target`, and runs it. It may change the jobs.
  virtual void run(Operation operation, std::span<launch::Job> jobs, launch::Launch launch) = 0;
};

/// Returns the log-density at x, and fills the gradient unless that is empty.
using Gradient = std::function<double(std::span<const double> x, std::span<double> gradient)>;

class BoundTarget {
 public:
  virtual ~BoundTarget() = default;

  [[nodiscard]] virtual const TargetInfo& info() const = 0;
  /// Empty if it can run on a GPU. This may search for a compiler, so ask only once there is a GPU.
  [[nodiscard]] virtual std::string gpu_obstacle() const { return info().why_not_gpu; }
  /// The program may refer to this object and to the back end.
  [[nodiscard]] virtual std::unique_ptr<Program> load(Backend& backend,
                                                      const KernelRequest& request) const = 0;
  /// Compiles without loading, for a GPU architecture or "native".
  [[nodiscard]] virtual CompileResult compile(const KernelRequest& request,
                                              const std::string& architecture) const;

  // The next three are of the first data set, with the Jacobian and all constants. They throw
  // InputError unless the target is a model file that can be traced.
  [[nodiscard]] virtual Gradient gradient() const;
  [[nodiscard]] virtual double whole_log_density(std::span<const double> x) const;
  /// What each pass of the model compiler makes.
  [[nodiscard]] virtual std::string passes(const KernelRequest& request) const;

  /// In double, as a kernel has it: with the Jacobian, and without dropped constants. It is empty
  /// if the host cannot compute it, and throws InputError if the model has a mistake at this point.
  [[nodiscard]] virtual std::optional<double> host_log_density(const Backend& backend, int data_set,
                                                               std::span<const double> x) const = 0;
  /// Likewise the parameters and derived quantities. It is empty if the host cannot compute them,
  /// or the model has a mistake at this point.
  [[nodiscard]] virtual std::vector<double> host_variables(int /*data_set*/,
                                                           std::span<const double> /*x*/) const {
    return {};
  }
  /// They may refer to this object.
  [[nodiscard]] virtual Landmarks landmarks(int /*data_set*/) const {
    return {std::vector<CoordinateFacts>(info().dimension())};
  }
  /// Parameters from coordinates.
  [[nodiscard]] virtual std::vector<double> constrain(int data_set,
                                                      std::span<const double> x) const = 0;
  /// Coordinates from parameters. NaN stands for a parameter that was not given, and for its
  /// coordinates; a value outside its constraint gives an infinite coordinate.
  [[nodiscard]] virtual std::vector<double> unconstrain(
      int data_set, std::span<const double> parameters) const = 0;
};

/// Data sets that give a model the same parameters share one bound target, and so one kernel.
struct Binding {
  struct Shape {
    std::shared_ptr<const BoundTarget> target;
    std::vector<std::size_t> sets;  ///< the target's data set i is sets[i] of the whole
  };

  std::vector<Shape> shapes;
  std::vector<std::string> labels;
  std::map<std::size_t, std::string> mistakes;  ///< of the sets that are in no shape
  /// Why a set that is in a shape will find no start. It stays there, since checkpoints number the
  /// groups by their places.
  std::map<std::size_t, std::string> domain_errors{};
  /// Hashes that tell a checkpoint whether anything has changed.
  std::string model_identity, data_identity;

  [[nodiscard]] const BoundTarget& only_target() const { return *shapes.front().target; }
};

class TargetSource {
 public:
  virtual ~TargetSource() = default;

  /// With a column, one data set for each of its labels.
  [[nodiscard]] virtual Binding bind(const std::optional<std::string>& column, int threads,
                                     const Patience& patience = {}) const = 0;
  /// The same target with a data value replaced, for `study`. Throws InputError if it cannot be.
  [[nodiscard]] virtual Target with_value(const std::string& name, const std::string& text) const;
};

/// For a target that has no data: one shape with one set.
Binding bind_without_data(std::shared_ptr<const BoundTarget> target,
                          const std::optional<std::string>& column, std::string identity);

/// Throws InputError unless the names are distinct and not empty.
void check_names(const std::vector<std::string>& names);

/// Runs one of two kernels, with a target that was uploaded once.
class KernelProgram final : public Program {
 public:
  KernelProgram(Backend& backend, launch::Kernel start, launch::Kernel advance,
                std::string_view target);

  void run(Operation operation, std::span<launch::Job> jobs, launch::Launch launch) override;

 private:
  Backend& backend_;
  launch::Kernel start_, advance_;
  DeviceBuffer target_memory_, jobs_;
  const void* target_;
};

}  // namespace manychain::detail
