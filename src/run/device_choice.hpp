#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "run/ranks.hpp"

namespace manychain::detail {

/// The plan that a job would run first if it got this device.
using PlanOn = std::function<Plan(Device)>;

struct DeviceChoice {
  std::unique_ptr<Backend> backend;
  std::vector<std::string> notes;
  double compile_seconds = 0;  ///< of the kernel that was tried
};

inline std::string fallback_note(const std::string& obstacle) {
  return "the CPU is used: " + obstacle;
}

/// The device that the options name. `auto` takes the GPU only if the job's kernel runs on that of
/// every rank, and otherwise says why not. Every rank must call this.
DeviceChoice choose_device(const Options& options, Ranks& ranks, const Binding& binding,
                           const PlanOn& plan_on);

}  // namespace manychain::detail
