#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "run/evaluate.hpp"
#include "run/readout.hpp"
#include "schedule/schedule.hpp"

namespace manychain::detail {

/// What has been spent on the steps that count.
struct Effort {
  double sampling_seconds = 0;
  double sampling_steps = 0;  ///< over all chains
  double host_seconds = 0;
};

/// The groups that advance together. Each tick is one launch, in which every group takes some
/// steps of its own leg; a group that finishes gives its slot to the next.
class Wave {
 public:
  using Retire = std::function<void(std::size_t group, Outcome)>;

  Wave(ChainStore& store, Program& program, int threads, Effort& effort);

  [[nodiscard]] bool has_room() const { return !free_.empty(); }
  [[nodiscard]] bool is_empty() const { return members_.empty(); }

  /// Starts a group, or resumes it if `saved` is what `save` gave. Throws InputError for its start.
  /// Any `first_starts`, as [chain][coordinate], are tried first, and then random ones.
  void admit(std::size_t group, std::unique_ptr<Schedule> schedule, SavedGroup* saved,
             std::span<const double> first_starts);
  /// Takes at most `slice` steps, and returns the most that any group took.
  int tick(int slice, const Retire& retire);
  void hurry();
  /// Adds every group's state to `saved`.
  void save(std::map<std::uint64_t, SavedGroup>& saved);

  /// Of the group that has been here longest.
  [[nodiscard]] Progress progress() const;

 private:
  struct Member {
    std::size_t group;
    int slot;
    std::unique_ptr<Schedule> schedule;
    int at = 0;                     ///< the next step of its leg's segment
    double seconds = 0, steps = 0;  ///< of sampling, since it last warmed up
    bool has_first_starts = false;
  };

  [[nodiscard]] std::vector<double> starts_of(int data_set) const;
  [[nodiscard]] launch::Job job_of(const Member& member, int end) const;
  void launch(Operation operation, int slice);
  /// Answers the groups that are searching, with as many points as `slice` steps would evaluate.
  /// Returns how many steps' worth it took.
  int search(int slice);
  /// Serves the groups whose legs are done, and marks the members that have retired.
  std::vector<char> observe(const Retire& retire);

  ChainStore& store_;
  const Plan& plan_;
  Program& program_;
  int threads_;
  Effort& effort_;
  Readout readout_;
  Evaluator evaluator_;
  std::vector<Member> members_;
  std::vector<int> free_;
  std::vector<double> starts_, records_;
  int starts_are_for_ = -1;
  DeviceBuffer record_memory_;
};

}  // namespace manychain::detail
