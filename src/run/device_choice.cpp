#include "run/device_choice.hpp"

#include <fmt/format.h>

#include <manychain/error.hpp>

#include "support/stopwatch.hpp"

namespace manychain::detail {
namespace {

/// How one rank stands towards its GPU.
enum class Standing : char { ready, not_wanted, absent, unusable };

struct GpuTrial {
  Standing standing;
  std::string obstacle{};
  std::unique_ptr<Backend> backend{};
  double compile_seconds = 0;
};

/// Makes no context, since that takes time and memory.
void require_gpu_for(const Binding& binding) {
  require_gpu();
  for (const Binding::Shape& shape : binding.shapes) {
    const std::string obstacle = shape.target->gpu_obstacle();
    if (!obstacle.empty()) throw InputError(obstacle);
  }
}

/// A driver looks for a kernel's code, and reserves its local memory, only when it is launched. No
/// chain takes part, so the target is never evaluated; the run finds the compiled code cached.
void rehearse(Backend& backend, const Plan& plan) {
  const Task no_work{};
  backend.run({&no_work, 1});
  const std::unique_ptr<Program> program = plan.target->load(backend, plan.kernel);
  for (const Operation operation : {Operation::start, Operation::advance}) {
    launch::Job no_chains{};
    program->run(operation, {&no_chains, 1}, {});
  }
  backend.wait();
}

GpuTrial try_gpu(const Options& options, const Binding& binding, const PlanOn& plan_on) {
  std::unique_ptr<Backend> backend;
  try {
    require_gpu_for(binding);
    backend = make_cuda_backend(options);
  } catch (const NoGpu& error) {
    return {Standing::absent, error.what()};
  } catch (const Error& error) {
    return {Standing::unusable, error.what()};
  }
  // What this throws is a mistake in the options, and no reason to use the CPU.
  const Plan plan = plan_on(Device::cuda);
  const Stopwatch compiling;
  try {
    rehearse(*backend, plan);
  } catch (const Error& error) {
    return {Standing::unusable, error.what(), nullptr, compiling.seconds()};
  }
  return {Standing::ready, "", std::move(backend), compiling.seconds()};
}

/// Gives up this rank's GPU if any rank has none to use, and returns the reason. That is empty
/// where no rank has a GPU at all, as on most machines.
std::string agree_on_gpu(Ranks& ranks, GpuTrial& own) {
  const auto reports = ranks.gather(static_cast<char>(own.standing) + own.obstacle);
  const auto first = [&](Standing standing) {
    return std::ranges::find(reports, static_cast<char>(standing),
                             [](const std::string& report) { return report.front(); });
  };
  auto cause = first(Standing::unusable);
  if (cause == reports.end() && first(Standing::ready) != reports.end()) {
    cause = first(Standing::absent);
  }
  if (cause == reports.end() || own.standing == Standing::not_wanted) return "";
  own.backend.reset();
  const bool is_everywhere = std::ranges::count(reports, *cause) == std::ssize(reports);
  return (is_everywhere ? "" : fmt::format("on rank {}: ", cause - reports.begin())) +
         cause->substr(1);
}

}  // namespace

DeviceChoice choose_device(const Options& options, Ranks& ranks, const Binding& binding,
                           const PlanOn& plan_on) {
  const TargetInfo& info = binding.only_target().info();
  if (options.device == Device::cpu && !info.runs_on_cpu) {
    throw InputError(
        "this target reads GPU memory, so it cannot run on the CPU; use --device cuda");
  }
  const bool needs_gpu = options.device == Device::cuda || !info.runs_on_cpu;
  const bool may_choose = options.device == Device::automatic && !needs_gpu && !info.prefers_cpu;
  // A rank with no choice reports too, so that ranks with different options stay in step.
  GpuTrial trial = may_choose ? try_gpu(options, binding, plan_on) : GpuTrial{Standing::not_wanted};
  const std::string obstacle = agree_on_gpu(ranks, trial);
  if (needs_gpu) {
    require_gpu_for(binding);
    return {make_cuda_backend(options), {}};
  }
  if (trial.backend) return {std::move(trial.backend), {}, trial.compile_seconds};
  DeviceChoice choice{make_cpu_backend(thread_count(options)), info.cpu_notes,
                      trial.compile_seconds};
  if (!obstacle.empty()) choice.notes.insert(choice.notes.begin(), fallback_note(obstacle));
  return choice;
}

}  // namespace manychain::detail
