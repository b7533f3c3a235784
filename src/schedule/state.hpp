#pragma once

#include <map>
#include <vector>

#include "schedule/outcome.hpp"
#include "schedule/rounds.hpp"
#include "tuners/tuner.hpp"

// All that the host remembers of a group, as plain data. The classes of this folder keep nothing
// else between legs, so a copy of it resumes the group. src/checkpoint/format.hpp stores it.
namespace manychain::detail {

struct TraceState {
  std::vector<double> values;  ///< [draw][variable][chain]
  std::int64_t thin = 1;
};

struct CourseState {
  Leg leg;
  MoveSetting move;
  std::vector<double> shifts;     ///< [channel]: subtracted before summing
  std::int64_t steps_before = 0;  ///< per chain, before the current segment
  std::int64_t nans_before = 0, nans_in_segment = 0;
  std::vector<double> first_nan;
  TraceState trace;
  Placement placement;  ///< before the leg's first step
  bool is_hurried = false, is_finished = false;
};

enum class SearchStage { waiting, running, over };

struct SearchState {
  SearchStage stage = SearchStage::waiting;
  /// While it runs with a checkpoint: the log-densities so far, and a hash of their points.
  std::vector<double> answers{};
  std::uint64_t questions_hash = 0;
  FoundModes found{};
};

struct MeasurementState {
  int marked_step = 0;
  bool is_cut_short = false;
  std::map<int, std::vector<double>> batch_sums;  ///< by step
};

struct SamplingState {
  enum class Stage { tuning, burning, measuring, collecting, warmed_up };

  Stage stage = Stage::tuning;
  FrozenMove frozen;
  RoundState round;
  MeasurementState measurement;
  std::vector<WordedReason> pilot_reasons;  ///< empty unless the last pilot failed
  bool pilot_was_only_short = false;        ///< it failed on R-hat alone
};

enum class CalibrationStage { warm_up, survey, trials };

struct AnnealingState {
  double temperature = 1, first_temperature = 1;
  int stages = 0, calm_stages = 0;
  std::vector<double> origin, least_width, best_point;
  Mixture shape;
  bool has_moved_chains = false;  ///< to the search's best point
};

struct ScheduleState {
  CourseState course;
  Outcome outcome;
  TunerState tuner;
  SamplingState sampling;
  CalibrationStage calibration = CalibrationStage::warm_up;
  AnnealingState annealing;
  SearchState search;
};

}  // namespace manychain::detail
