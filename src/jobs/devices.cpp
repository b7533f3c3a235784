#include <fmt/format.h>

#include <manychain/error.hpp>
#include <manychain/run.hpp>

#include "jobs/gradient_check.hpp"
#include "run/device_choice.hpp"
#include "support/stopwatch.hpp"

namespace manychain {
namespace {

constexpr const char* cpu_architecture = "native";
/// For `--device cuda` on a machine without a GPU, such as a cluster's login node.
constexpr const char* default_gpu_architecture = "sm_90";

std::string architecture_for(const Options& options, const std::string& wanted) {
  if (options.device == Device::cpu && !wanted.empty() && wanted != cpu_architecture) {
    throw InputError(
        fmt::format("--arch {} is for a GPU; leave it out, or use --device cuda", wanted));
  }
  if (options.device == Device::cpu) return cpu_architecture;
  if (!wanted.empty()) return wanted;
  try {
    return detail::make_cuda_backend(options)->architecture();
  } catch (const Error&) {
    return options.device == Device::cuda ? default_gpu_architecture : cpu_architecture;
  }
}

CompileResult compile_for(const detail::BoundTarget& target, const Options& options,
                          const std::string& architecture) {
  const Device device = architecture == cpu_architecture ? Device::cpu : Device::cuda;
  const detail::Plan plan(options, target, device);
  // A model that cannot be traced is told so before its kernel is compiled.
  const auto passes =
      options.print_passes ? std::optional(target.passes(plan.kernel)) : std::nullopt;
  const double error = options.check_gradient ? detail::gradient_error(plan) : undefined;
  CompileResult result = target.compile(plan.kernel, architecture);
  result.device = device == Device::cuda ? "cuda" : "cpu";
  result.architecture = architecture;
  result.parameters = plan.dimension;
  result.gradient_error = error;
  result.passes = passes;
  if (device == Device::cpu) result.notes = plan.info().cpu_notes;
  return result;
}

CompileResult compile_as_a_run_would(const detail::BoundTarget& target, const Options& options,
                                     const std::string& gpu_architecture) {
  std::string obstacle = target.gpu_obstacle();
  try {
    if (obstacle.empty()) return compile_for(target, options, gpu_architecture);
  } catch (const Error& error) {
    obstacle = error.what();
  }
  CompileResult result = compile_for(target, options, cpu_architecture);
  result.notes.insert(result.notes.begin(), detail::fallback_note(obstacle));
  return result;
}

}  // namespace

CompileResult compile(const Target& target, const Options& options,
                      const std::string& architecture) {
  const detail::Stopwatch clock;
  detail::check_options(options);
  const std::string chosen = architecture_for(options, architecture);
  const detail::Binding binding = target.source().bind({}, 1);
  const bool may_fall_back =
      options.device == Device::automatic && architecture.empty() && chosen != cpu_architecture;
  CompileResult result = may_fall_back
                             ? compile_as_a_run_would(binding.only_target(), options, chosen)
                             : compile_for(binding.only_target(), options, chosen);
  result.seconds = clock.seconds();
  return result;
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> all = detail::describe_gpus();
  all.insert(all.begin(), detail::describe_cpu());
  return all;
}

const char* version() { return MANYCHAIN_VERSION; }

}  // namespace manychain
