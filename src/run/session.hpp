#pragma once

#include <memory>
#include <span>

#include "checkpoint/checkpoint.hpp"
#include "run/device_choice.hpp"
#include "run/wave.hpp"
#include "support/file_lock.hpp"
#include "support/float_environment.hpp"
#include "support/stopwatch.hpp"

namespace manychain::detail {

/// One call of the library: its device, ranks, clock and checkpoint. A job binds its target, calls
/// `open` once, and then `run` for each of its plans, in the same order every time.
class Session {
 public:
  explicit Session(const Options& options);

  [[nodiscard]] int threads() const { return threads_; }
  Binding bind(const Target& target, const std::optional<std::string>& column = {});

  /// Chooses the device and reads the checkpoint. `settings` are the job's own options, such as
  /// {"--seeds", "100"}, which a checkpoint must match too.
  void open(const Binding& binding, const PlanOn& plan_on, std::string_view command,
            const Settings& settings = {});
  [[nodiscard]] Device device() const { return backend_->kind(); }

  /// The defaults to make the next plan with: the usual ones, unless a checkpoint has others.
  [[nodiscard]] CommandDefaults defaults(const CommandDefaults& usual, const BoundTarget& target);

  /// Runs every group to its end, and returns the outcomes in order, on every rank.
  std::vector<Outcome> run(const Plan& plan, std::span<const Group> groups,
                           const MakeStrategy& make);

  /// Fills in the device, times and notes, and saves the finished run.
  void close(RunInfo& info, std::int64_t chains);

  /// Runs `job`, and turns a failure on any rank into one on all of them.
  template <class Job>
  auto on_every_rank(Job job) {
    try {
      auto result = job();
      ranks_.gather("");
      return result;
    } catch (...) {
      ranks_.share_failure();
      throw;
    }
  }

 private:
  class Part;

  void resume();
  PartState& begin_part(const Plan& plan);
  [[noreturn]] void refuse_checkpoint(std::string_view cause) const;
  void write_checkpoint();
  /// A failure must not cost the caller a run that can go on, so it becomes a note after `words`.
  void try_to_write_checkpoint(std::string_view words);
  [[nodiscard]] bool has_checkpoint() const { return !options_.checkpoint.empty(); }
  [[nodiscard]] bool goes_on(const Progress& now) const {
    return !options_.progress || options_.progress(now);
  }

  DefaultFloatEnvironment environment_;
  const Options& options_;
  Stopwatch clock_;
  Ranks ranks_;
  int threads_;
  std::unique_ptr<Backend> backend_;
  std::optional<FileLock> lock_;  ///< on the rank that writes the checkpoint
  RunState state_;
  StoredRun stored_;  ///< the parts of the checkpoint that have not begun again
  bool has_unsaved_work_ = false, is_out_of_time_ = false, is_cancelled_ = false;
  bool needs_witness_ = false;  ///< on the rank that writes the checkpoint
  double next_save_ = 0, compile_seconds_ = 0, run_seconds_ = 0;
  Effort effort_;
  std::vector<std::string> notes_;
};

}  // namespace manychain::detail
