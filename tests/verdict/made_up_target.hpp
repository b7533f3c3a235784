#pragma once

#include <manychain/error.hpp>
#include <string>

#include "plan/plan.hpp"

namespace manychain::test {

/// A target that can be planned for, and never run: x[0], x[1] and so on, and the derived `event`.
class MadeUpTarget final : public detail::BoundTarget {
 public:
  explicit MadeUpTarget(int dimension = 2) {
    for (int j = 0; j < dimension; ++j) {
      facts.variables.push_back("x[" + std::to_string(j) + "]");
      facts.coordinates.push_back({facts.variables.back()});
    }
    facts.variables.emplace_back("event");
    facts.parameters = dimension;
    facts.has_single = facts.has_proposal = true;
  }

  [[nodiscard]] detail::Plan plan(const Options& options = {}) const {
    return {options, *this, Device::cpu};
  }

  [[nodiscard]] const detail::TargetInfo& info() const override { return facts; }
  [[nodiscard]] std::unique_ptr<detail::Program> load(detail::Backend&,
                                                      const detail::KernelRequest&) const override {
    throw Error("a made-up target has no kernel");
  }
  [[nodiscard]] std::optional<double> host_log_density(const detail::Backend&, int,
                                                       std::span<const double>) const override {
    return std::nullopt;
  }
  [[nodiscard]] std::vector<double> constrain(int, std::span<const double> x) const override {
    return {x.begin(), x.end()};
  }
  [[nodiscard]] std::vector<double> unconstrain(int, std::span<const double> x) const override {
    return {x.begin(), x.end()};
  }

  detail::TargetInfo facts;
};

}  // namespace manychain::test
