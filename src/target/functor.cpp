#include <fmt/format.h>

#include <algorithm>
#include <manychain/detail/compiled_functor.hpp>
#include <manychain/error.hpp>

#include "target/source.hpp"

namespace manychain::detail {
namespace {

class FunctorSource final : public TargetSource,
                            public BoundTarget,
                            public std::enable_shared_from_this<FunctorSource> {
 public:
  explicit FunctorSource(CompiledFunctor functor) : functor_(std::move(functor)) {
    const int d = functor_.dimension, variables = d + functor_.derived;
    if (d > max_dimension || variables > max_variables) {
      throw InputError(
          fmt::format("the functor has {} parameters and {} variables; the limits are {} and {}", d,
                      variables, max_dimension, max_variables));
    }
    info_.variables = functor_.names;
    for (int i = 0; functor_.names.empty() && i < variables; ++i) {
      info_.variables.push_back(i < d ? fmt::format("x[{}]", i)
                                      : fmt::format("derived[{}]", i - d));
    }
    if (std::ssize(info_.variables) != variables) {
      throw InputError(fmt::format(
          "the functor's names() gives {} names for {} variables; give one for each parameter and "
          "each derived quantity",
          info_.variables.size(), variables));
    }
    check_names(info_.variables);
    for (int j = 0; j < d; ++j) info_.coordinates.push_back({info_.variables[j]});
    info_.parameters = d;
    info_.moves = functor_.moves;
    info_.has_proposal = functor_.has_proposal;
    info_.has_single = functor_.cpu[1].start.on_cpu != nullptr;
    info_.runs_on_cpu = functor_.cpu[0].start.on_cpu != nullptr;
    info_.cost = 1e4;
    if (functor_.gpu[0].start.queue == nullptr) {
      info_.why_not_gpu = "the functor was not compiled by nvcc; compile its file as CUDA";
    }
  }

  [[nodiscard]] Binding bind(const std::optional<std::string>& column, int,
                             const Patience&) const override {
    return bind_without_data(shared_from_this(), column, functor_.type);
  }

  [[nodiscard]] const TargetInfo& info() const override { return info_; }

  [[nodiscard]] std::unique_ptr<Program> load(Backend& backend,
                                              const KernelRequest& request) const override {
    const auto& sets = backend.kind() == Device::cuda ? functor_.gpu : functor_.cpu;
    const KernelSet& set = sets[request.precision == Precision::single ? 1 : 0];
    const auto advance = std::ranges::find_if(set.advance, [&](const KernelSet::Advance& one) {
      return one.recipe.covers(request.recipe);
    });
    if (advance == set.advance.end()) throw Error("the functor was compiled without this move");
    return std::make_unique<KernelProgram>(backend, set.start, advance->kernel, functor_.bytes);
  }

  [[nodiscard]] std::vector<double> constrain(int, std::span<const double> x) const override {
    return {x.begin(), x.end()};
  }
  [[nodiscard]] std::optional<double> host_log_density(const Backend& backend, int,
                                                       std::span<const double> x) const override {
    if (!functor_.on_host || backend.points_to_device(functor_.bytes)) return std::nullopt;
    return functor_.on_host(x.data());
  }
  [[nodiscard]] std::vector<double> unconstrain(int,
                                                std::span<const double> values) const override {
    return {values.begin(), values.end()};
  }

 private:
  CompiledFunctor functor_;
  TargetInfo info_;
};

}  // namespace

Target make_functor_target(int interface_version, const CompiledFunctor& functor) {
  if (interface_version != launch::interface_version) {
    throw Error(
        fmt::format("the functor was compiled with the headers of another manychain: its kernels "
                    "have interface "
                    "{}, and this library {}; compile it again",
                    interface_version, launch::interface_version));
  }
  return Target(std::make_shared<FunctorSource>(functor));
}

}  // namespace manychain::detail
