#pragma once

#include <map>
#include <string>
#include <vector>

#include "options/defaults.hpp"
#include "schedule/state.hpp"

// What a checkpoint holds, as plain data.
namespace manychain::detail {

/// One group's chains, in a form that depends on neither the back end, the ranks nor the kernel.
struct SavedChains {
  /// By the names of launch::Layout::for_each_block: [row][chain].
  std::map<std::string, std::vector<double>> blocks;
  std::vector<double> sink, trace;  ///< [column][draw][chain], the draws made so far
};

struct SavedGroup {
  ScheduleState schedule;
  int at = 0;  ///< the next step of its leg
  SavedChains chains;
};

/// A run is a list of parts, one for each plan, whose groups are numbered from 0. A group that is
/// in neither map has not begun.
struct PartState {
  CommandDefaults defaults;  ///< as its plan resolved them
  std::map<std::uint64_t, Outcome> finished;
  std::map<std::uint64_t, SavedGroup> running;
  std::vector<double> witness;  ///< see run/witness.hpp
  bool is_migrated = false;     ///< from another release; this is not stored
};

/// Everything that decides a run's result, by name: "model", "data", "--seed".
using Identity = std::map<std::string, std::string>;

struct RunState {
  Identity identity;
  CommandDefaults defaults;  ///< those that the run began with, for the parts still to come
  std::vector<PartState> parts;
};

}  // namespace manychain::detail
