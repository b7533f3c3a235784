#include <fmt/format.h>

#include <cmath>
#include <manychain/detail/math/constraints.hpp>
#include <manychain/error.hpp>

#include "kernels/host_kernels.hpp"
#include "target/source.hpp"

namespace manychain::detail {
namespace {

/// Takes one step at a time: a pass that proposes, the callback, and a pass that accepts.
class CallbackProgram final : public Program {
 public:
  CallbackProgram(const Callback& callback, Backend& backend, bool with_jacobian)
      : callback_(callback),
        backend_(backend),
        dimension_(static_cast<int>(callback.parameters.size())),
        kernels_(backend.kind() == Device::cuda ? cuda_callback_kernels(dimension_)
                                                : host_kernels().callback) {
    std::vector<double> bounds;
    for (const auto& parameter : callback.parameters) {
      bounds.insert(bounds.end(), {parameter.lower, parameter.upper});
    }
    exchange_.bounds = bounds_.fill<double>(bounds);
    exchange_.with_jacobian = with_jacobian ? 1 : 0;
  }

  void run(Operation operation, std::span<launch::Job> jobs, launch::Launch launch) override {
    const launch::Kernel& kernel =
        operation == Operation::start ? kernels_.start : kernels_.advance;
    const std::size_t most = jobs.size() * launch.chains * launch.layout.rungs;
    exchange_.points = points_.reserve(most * dimension_);
    exchange_.values = values_.reserve(most);
    launch.target = exchange_memory_.fill<CallbackExchange>({&exchange_, 1});
    std::vector<launch::Job> single_steps;
    for (int done = 0;; ++done) {
      single_steps.clear();
      i64 count = 0;
      for (launch::Job job : jobs) {
        job.begin += done;
        if (job.begin >= job.end) continue;
        job.end = job.begin + 1;
        job.first_point = count;
        count +=
            i64{job.chains} * (job.method.has(launch::Part::tempering) ? launch.layout.rungs : 1);
        single_steps.push_back(job);
      }
      if (count == 0) return;
      launch.jobs = jobs_.fill<launch::Job>(single_steps);
      launch.only_propose = 1;
      backend_.run(kernel, launch, static_cast<int>(single_steps.size()));
      evaluate(count);
      launch.only_propose = 0;
      backend_.run(kernel, launch, static_cast<int>(single_steps.size()));
    }
  }

 private:
  /// The values start as NaN, so that one which the callback skips rejects its point.
  void evaluate(std::size_t count) {
    host_values_.assign(count, undefined);
    if (backend_.kind() == Device::cpu || callback_.device_memory) {
      backend_.upload(exchange_.values, host_values_.data(), count * sizeof(double));
      backend_.wait();
      callback_.evaluate(exchange_.points, count, exchange_.values);
      return;
    }
    host_points_.resize(count * dimension_);
    backend_.download(host_points_.data(), exchange_.points, host_points_.size() * sizeof(double));
    callback_.evaluate(host_points_.data(), count, host_values_.data());
    backend_.upload(exchange_.values, host_values_.data(), count * sizeof(double));
  }

  const Callback& callback_;
  Backend& backend_;
  int dimension_;
  CallbackKernels kernels_;
  CallbackExchange exchange_{};
  DeviceBuffer bounds_{backend_}, points_{backend_}, values_{backend_}, exchange_memory_{backend_},
      jobs_{backend_};
  std::vector<double> host_points_, host_values_;
};

class CallbackSource final : public TargetSource,
                             public BoundTarget,
                             public std::enable_shared_from_this<CallbackSource> {
  using One = Scalar<double>;

 public:
  explicit CallbackSource(Callback callback) : callback_(std::move(callback)) {
    const std::size_t d = callback_.parameters.size();
    if (d < 1 || d > max_callback_dimension) {
      throw InputError(
          fmt::format("a callback has {} parameters; give it 1 to {}", d, max_callback_dimension));
    }
    if (!callback_.evaluate) throw InputError("the callback has no function; set `evaluate`");
    for (const auto& [name, low, high] : callback_.parameters) {
      if (!(low < high)) {
        throw InputError(fmt::format(
            "the bounds of '{}' are {} and {}; the lower must be below the upper, and an absent "
            "bound is infinite",
            name, low, high));
      }
      const CoordinateFacts range = between(low, high).coordinate({}, 0);
      info_.coordinates.push_back(bounded_coordinate(name, range.low, range.high));
      info_.variables.push_back(name);
      identity_ += fmt::format("{} {:a} {:a}\n", name, low, high);
    }
    check_names(info_.variables);
    info_.parameters = static_cast<int>(d);
    info_.runs_on_cpu = !callback_.device_memory;
    info_.prefers_cpu = !callback_.device_memory;
    info_.evaluates_whole_steps = true;
    info_.cost = 1e9;
  }

  [[nodiscard]] Binding bind(const std::optional<std::string>& column, int,
                             const Patience&) const override {
    return bind_without_data(shared_from_this(), column, identity_);
  }

  [[nodiscard]] const TargetInfo& info() const override { return info_; }

  [[nodiscard]] std::unique_ptr<Program> load(Backend& backend,
                                              const KernelRequest& request) const override {
    return std::make_unique<CallbackProgram>(callback_, backend, request.with_jacobian);
  }

  [[nodiscard]] Landmarks landmarks(int) const override {
    Landmarks landmarks;
    for (const auto& [name, low, high] : callback_.parameters) {
      landmarks.ranges.push_back(between(low, high).coordinate({}, 0));
    }
    return landmarks;
  }

  [[nodiscard]] std::vector<double> constrain(int, std::span<const double> x) const override {
    return transform(x, [](auto constraint, One from, One& to) {
      core::Jacobian<One> unused;
      constraint.constrain(&from, 1, &to, unused);
    });
  }
  [[nodiscard]] std::vector<double> unconstrain(int,
                                                std::span<const double> values) const override {
    return transform(
        values, [](auto constraint, One from, One& to) { constraint.unconstrain(&from, 1, &to); });
  }
  [[nodiscard]] std::optional<double> host_log_density(const Backend&, int,
                                                       std::span<const double>) const override {
    return std::nullopt;
  }

 private:
  template <class Map>
  [[nodiscard]] std::vector<double> transform(std::span<const double> values, Map map) const {
    std::vector<double> result;
    for (const auto& parameter : callback_.parameters) {
      One value;
      map(between(parameter.lower, parameter.upper), values[result.size()], value);
      result.push_back(value.part[0]);
    }
    return result;
  }

  Callback callback_;
  TargetInfo info_;
  std::string identity_;
};

}  // namespace
}  // namespace manychain::detail

manychain::Target manychain::Target::from_callback(Callback callback) {
  return Target(std::make_shared<detail::CallbackSource>(std::move(callback)));
}
