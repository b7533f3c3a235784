#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "checkpoint/state.hpp"
#include "plan/leg.hpp"
#include "plan/plan.hpp"
#include "run/ranks.hpp"

namespace manychain::detail {

/// A back end's memory for the chains of several groups, each in a slot.
class ChainStore {
 public:
  /// Takes as many slots as are wanted and fit. Throws InputError if one does not. With several
  /// `ranks`, each holds its share of every group, and reading is collective.
  ChainStore(Backend& backend, Ranks& ranks, const Plan& plan, std::size_t sink_size,
             std::size_t wanted_slots);

  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Share& share() const { return share_; }
  [[nodiscard]] int slots() const { return slots_; }
  [[nodiscard]] double* state(int slot) const { return memory_ + slot * slot_size_; }
  /// This rank's part of a leg's sink or trace.
  [[nodiscard]] launch::Sink sink(int slot, const Leg& leg) const;
  [[nodiscard]] launch::Sink trace(int slot, const Leg& leg) const;

  /// `starts` is [point][coordinate], with one point, or one per chain or superchain.
  void set_starts(int slot, std::span<const double> starts);
  void place(int slot, const Placement& placement);
  [[nodiscard]] Task mark_task(int slot, int mark) const;
  [[nodiscard]] Task thin_task(int slot, const Leg& leg) const;

  SavedChains save(int slot, const Leg& leg, int at);
  void restore(int slot, const Leg& leg, int at, const SavedChains& saved);

  /// Joins the ranks' arrays of [outer][own chains...] into one of [outer][all chains...].
  std::vector<double> join(std::span<const double> own, std::size_t outer);
  [[nodiscard]] bool is_split() const { return ranks_.size() > 1; }

 private:
  [[nodiscard]] launch::Sink localise(const SinkPlan& sink, double* values) const;

  Backend& backend_;
  Ranks& ranks_;
  const Plan& plan_;
  Share share_;
  std::size_t state_size_, sink_size_, slot_size_;
  int slots_;
  std::shared_ptr<void> owner_;
  double* memory_;
  DeviceBuffer staging_{backend_};
};

/// Packs the first `draws` draws of a sink as [column][draw][chain].
Task pack_sink_task(const launch::Sink& sink, int draws, double* to);

}  // namespace manychain::detail
