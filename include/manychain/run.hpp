#pragma once

#include <manychain/export.hpp>
#include <manychain/options.hpp>
#include <manychain/results.hpp>
#include <manychain/target.hpp>
#include <string>
#include <vector>

// With Options::communicator, every rank makes the same call and gets the same result.
namespace manychain {

MANYCHAIN_API SampleResult sample(const Target& target, const Options& options = {});

/// One posterior for each label in a column of a model file's data.
MANYCHAIN_API GroupedResult sample_by(const Target& target, const std::string& column,
                                      const Options& options = {});

MANYCHAIN_API CalibrateResult calibrate(const Target& target, const CalibrateOptions& grid,
                                        const Options& options = {});

MANYCHAIN_API StudyResult study(const Target& target, const StudyOptions& design,
                                const Options& options = {});

/// The mode on the natural scale, by simulated annealing.
MANYCHAIN_API OptimizeResult optimize(const Target& target, const Options& options = {});

struct CompileResult {
  std::string device;          ///< "cpu" or "cuda"
  std::string architecture;    ///< "sm_90", "native"
  std::filesystem::path file;  ///< the cubin or shared object, in the cache
  bool was_cached = false;
  int parameters = 0;
  int registers = 0;  ///< this and the next two are for CUDA
  int spill_bytes = 0;
  int stack_bytes = 0;
  double seconds = 0;
  std::vector<std::string> notes;
  bool uses_trace = false;            ///< the kernel runs generated loops, not the model's text
  double gradient_error = undefined;  ///< with Options::check_gradient
  std::optional<std::string> passes;  ///< with Options::print_passes

  static constexpr void for_each_field(auto visit) {
    visit("device", &CompileResult::device);
    visit("architecture", &CompileResult::architecture);
    visit("file", &CompileResult::file);
    visit("was_cached", &CompileResult::was_cached);
    visit("parameters", &CompileResult::parameters);
    visit("registers", &CompileResult::registers);
    visit("spill_bytes", &CompileResult::spill_bytes);
    visit("stack_bytes", &CompileResult::stack_bytes);
    visit("seconds", &CompileResult::seconds);
    visit("notes", &CompileResult::notes);
    visit("uses_trace", &CompileResult::uses_trace);
    visit("gradient_error", &CompileResult::gradient_error);
    visit("passes", &CompileResult::passes);
  }
};

/// Fills the cache with the kernel that `sample` needs for these options. For CUDA it needs no
/// GPU; an empty `architecture` is that of the GPU present, or sm_90.
MANYCHAIN_API CompileResult compile(const Target& target, const Options& options = {},
                                    const std::string& architecture = "");

struct DeviceInfo {
  std::string kind;  ///< "cpu" or "cuda"
  std::string name;
  bool usable = false;
  std::string detail;  ///< its memory and architecture, or why it cannot be used

  static constexpr void for_each_field(auto visit) {
    visit("kind", &DeviceInfo::kind);
    visit("name", &DeviceInfo::name);
    visit("usable", &DeviceInfo::usable);
    visit("detail", &DeviceInfo::detail);
  }
};

MANYCHAIN_API std::vector<DeviceInfo> devices();

MANYCHAIN_API const char* version();

}  // namespace manychain
