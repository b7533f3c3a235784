#pragma once

#include <span>
#include <vector>

#include "plan/leg.hpp"
#include "target/source.hpp"

namespace manychain::test {

/// Chains that take steps with a given move from given points, with no tuner and no schedule.
class FrozenChains {
 public:
  /// `starts` is [chain][coordinate], for whole tiles of chains.
  FrozenChains(const Target& target, detail::Backend& backend, const detail::MoveSetting& move,
               std::span<const double> starts, int rungs = 1)
      : backend_(backend), binding_(target.source().bind({}, 1)) {
    const detail::TargetInfo& info = binding_.only_target().info();
    layout_ = {.dimension = info.dimension(),
               .variables = static_cast<int>(info.variables.size()),
               .rungs = rungs,
               .marks = 1,
               .move_rows = info.moves[move.method.move].rows};
    program_ =
        binding_.only_target().load(backend, {.recipe = launch::Recipe{}.serving(move.method)});
    job_.chains = static_cast<int>(starts.size()) / layout_.dimension;
    state_.resize(std::size_t{1} * job_.chains * layout_.rows());
    for (int chain = 0; chain < job_.chains; ++chain) {
      for (int j = 0; j < layout_.dimension; ++j) {
        at(chain, layout_.given_start() + j) = starts[chain * layout_.dimension + j];
      }
    }
    std::vector<double> records(layout_.channels());
    records.insert(records.end(), move.ladder.begin(), move.ladder.end());
    detail::pack_mixture(move.mixture, records);
    job_.shifts = records_.fill<double>(records);
    job_.heat = {
        .ladder = job_.shifts + layout_.channels(), .annealing_beta = 1, .fills_rungs = true};
    job_.mixture = {job_.heat.ladder + move.ladder.size(), static_cast<int>(move.mixture.size())};
    job_.seed = seed;
    job_.step_size = move.step_size;
    job_.start = {.radius = 0,
                  .chains_per_start = 1,
                  .sends_scouts = false,
                  .is_given = true,
                  .only_evaluates = false};
    run(detail::Operation::start, 1);
    job_.method = move.method;
    job_.segment = 1;
    job_.end = 0;
  }

  static constexpr u64 seed = 11;

  void advance(int steps) { run(detail::Operation::advance, steps); }

  [[nodiscard]] const launch::Layout& layout() const { return layout_; }
  /// A change to it reaches the next step.
  double& at(int chain, int row) {
    return state_[(chain / launch::tile * layout_.rows() + row) * launch::tile +
                  chain % launch::tile];
  }
  std::vector<double> point(int chain) {
    std::vector<double> x(layout_.dimension);
    for (int j = 0; j < layout_.dimension; ++j) x[j] = at(chain, layout_.position(0) + j);
    return x;
  }
  double acceptance() {
    double accepted = 0;
    for (int chain = 0; chain < job_.chains; ++chain) {
      accepted += at(chain, layout_.counter(launch::accepted));
    }
    return accepted / job_.chains / job_.end;
  }

 private:
  void run(detail::Operation operation, int steps) {
    job_.state = memory_.fill<double>(state_);
    job_.begin = job_.end;
    job_.end += steps;
    launch::Job job = job_;
    program_->run(operation, {&job, 1}, {.layout = layout_, .chains = job_.chains});
    backend_.download(state_.data(), job_.state, state_.size() * sizeof(double));
  }

  detail::Backend& backend_;
  detail::Binding binding_;
  launch::Layout layout_{};
  detail::DeviceBuffer memory_{backend_}, records_{backend_};
  std::unique_ptr<detail::Program> program_;
  std::vector<double> state_;
  launch::Job job_{};
};

/// A component with this weight and mean, and a dense factor whose rows are packed in `factor`.
inline detail::Component component_with(double weight, std::span<const double> mean,
                                        std::span<const double> factor) {
  const int d = static_cast<int>(mean.size());
  std::vector<double> covariance;
  for (int i = 0; i < d; ++i) {
    for (int j = 0; j <= i; ++j) {
      double& entry = covariance.emplace_back();
      for (int k = 0; k <= j; ++k)
        entry += factor[i * (i + 1) / 2 + k] * factor[j * (j + 1) / 2 + k];
    }
  }
  detail::Component component(d);
  component.weight = weight;
  component.reshape(covariance);
  std::ranges::copy(mean, component.mean().begin());
  return component;
}

}  // namespace manychain::test
