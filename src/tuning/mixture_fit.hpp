#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/host_kernels.hpp"
#include "tuning/component.hpp"
#include "tuning/snapshots.hpp"

namespace manychain::detail {

/// Fits a mixture of t distributions to snapshots, by expectation-maximisation.
class MixtureFit {
 public:
  /// The components that it may add to the modes. Empirical: more follow a curved target better,
  /// and every independence step pays for each.
  static constexpr int most_grown = 8;

  /// For a mixture of up to this many components, to which one may be added.
  MixtureFit(const Snapshots& window, int dimension, std::size_t components = most_grown);

  /// The log of the target's density over the mixture's, at each point.
  std::vector<double> log_ratios(const Mixture& mixture);

  /// `pace` below 1 moves only that part of the way, which averages over windows.
  void refit(Mixture& mixture, int iterations, double pace);

  /// Tries a component where the target most exceeds the mixture, and keeps it if it helps on
  /// chains that it was not fitted to. It does not try if the mixture leaves no place
  /// uncovered, and its proposals have been accepted about as often as a normal target's would.
  bool try_new_component(Mixture& mixture, double acceptance, int modes = 1);

 private:
  using Row = std::span<double>;

  /// Rows for the coordinates follow these, and then two for each component.
  enum RowName { log_q, excess, importance, weights, trial, named_rows };
  /// The place, before the components' own, of the rows of one that is on trial.
  static constexpr int candidate = -1;

  [[nodiscard]] Row row(int index) const;
  [[nodiscard]] Row coordinate(int j) const { return row(named_rows + j); }
  [[nodiscard]] Row log_terms(int k) const { return coordinate(dimension_ + 2 * (k - candidate)); }
  [[nodiscard]] Row precisions(int k) const {
    return coordinate(dimension_ + 2 * (k - candidate) + 1);
  }
  [[nodiscard]] bool is_held_out(int point) const;
  void evaluate(const Component& component, double weight, int k);
  void evaluate(const Mixture& mixture);
  void weigh_by_excess();
  [[nodiscard]] double effective_chains(Row weight) const;
  /// Moves component k to the points as the `weights` row weighs them, and returns its sum.
  double update(Component& component, int k, double pace);
  Component seed_component(const Component& host, int seed, bool is_uncovered);
  /// Fits a candidate to half of the points, and returns whether it helps on the other half.
  bool passes_trial(Component& fresh);

  const HostKernels& kernels_ = host_kernels();
  Snapshots window_;
  int dimension_, count_, rows_;
  long stride_;
  std::unique_ptr<double, void (*)(void*)> memory_;
  PointColumns points_;
  double* workspace_;
};

}  // namespace manychain::detail
