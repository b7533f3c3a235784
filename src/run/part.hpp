#pragma once

#include <deque>

#include "run/session.hpp"

namespace manychain::detail {

/// Drives one plan's groups to their end: feeds the wave, sizes its launches, and between them
/// reports progress, saves and stops. Ranks share out the groups if there are enough, and
/// otherwise the chains of each.
class Session::Part {
 public:
  Part(Session& session, PartState& state, const Plan& plan, std::span<const Group> groups,
       const MakeStrategy& make);

  void run();

 private:
  /// What ranks must agree on between launches.
  struct Wishes {
    bool cancel = false, time_is_up = false, save = false, is_done = true;
    int slice = INT32_MAX;
  };

  void refresh(Program& program);
  void fill(Wave& wave);
  void retire(std::size_t group, Outcome outcome);
  void adapt_slice(int steps, double seconds);
  Wishes agree(const Wishes& own);
  void share_results(std::map<std::uint64_t, SavedGroup> running);
  void save(Wave& wave, bool is_stopping);

  Session& session_;
  PartState& state_;
  const Plan& plan_;
  std::span<const Group> groups_;
  const MakeStrategy& make_;
  bool splits_chains_;
  Ranks alone_{nullptr};
  std::deque<std::size_t> waiting_;
  std::map<std::size_t, std::vector<double>> carried_starts_;  ///< see `positions_as_starts`
  std::size_t own_groups_ = 0, retired_ = 0;
  std::vector<std::size_t> unshared_;  ///< finished here since the ranks last exchanged results
  int slice_ = 1;
};

}  // namespace manychain::detail
