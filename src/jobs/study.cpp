#include <fmt/format.h>

#include <cmath>
#include <manychain/run.hpp>
#include <set>

#include "jobs/limits.hpp"
#include "jobs/study_rows.hpp"
#include "jobs/withheld.hpp"
#include "run/session.hpp"
#include "schedule/sampling.hpp"
#include "support/digest.hpp"
#include "support/pack.hpp"

namespace manychain {
namespace detail {
namespace {

constexpr std::size_t max_cells = 4096, max_lengths = 256;

/// One combination of the varied values.
struct Cell {
  Settings settings;
  Options options;
  Settings data;
};

/// Sorted and distinct.
std::vector<int> lengths_of(const StudyOptions& design, const Options& options) {
  std::set<int> lengths;
  const auto at =
      design.at.empty() && options.steps ? std::vector{*options.steps} : std::vector(design.at);
  if (at.empty() || at.size() > max_lengths) {
    throw InputError(fmt::format("--at has {} run lengths; give from 1 to {}, as in --at 100,1000",
                                 at.size(), max_lengths));
  }
  for (const std::int64_t length : at) {
    if (length < 1 || length > max_segment_steps) {
      throw InputError(fmt::format("--at {} is out of range; give whole numbers from 1 to {}",
                                   length, max_segment_steps));
    }
    lengths.insert(static_cast<int>(length));
  }
  return {lengths.begin(), lengths.end()};
}

void check_axes(const std::vector<StudyOptions::Axis>& axes) {
  std::set<std::string> seen;
  std::size_t cells = 1;
  for (auto [name, values] : axes) {
    if (is_option(name)) std::ranges::replace(name, '_', '-');
    const auto refuse = [&name = name](const char* why) {
      return InputError(fmt::format("cannot vary '{}': {}", name, why));
    };
    if (const char* why = why_not_varied(name); why != nullptr) throw refuse(why);
    if (values.empty()) throw refuse("it has no values; give at least one");
    if (!seen.insert(name).second) throw refuse("it is given twice; list all its values at once");
    cells *= values.size();
    if (cells <= max_cells) continue;
    throw InputError(
        fmt::format("--vary makes over {} settings, the limit; give '{}' or another "
                    "name fewer values",
                    max_cells, name));
  }
}

/// The last axis changes fastest.
std::vector<Cell> cells_of(const std::vector<StudyOptions::Axis>& axes, const Options& options) {
  std::vector<Cell> cells = {{{}, options, {}}};
  for (const auto& [name, values] : axes) {
    for (const Cell& partial : std::exchange(cells, {})) {
      for (const std::string& value : values) {
        Cell& cell = cells.emplace_back(partial);
        cell.settings.emplace_back(name, value);
        if (is_option(name)) {
          set_option(cell.options, name, value);
        } else {
          cell.data.emplace_back(name, value);
        }
      }
    }
  }
  return cells;
}

/// A run of each replicate, which is judged at these lengths.
struct Pass {
  Options options;
  std::vector<int> lengths;

  [[nodiscard]] Plan plan(const BoundTarget& target, Device device,
                          const CommandDefaults& defaults = study_defaults) const {
    Plan made(options, target, device, defaults);
    made.lengths = lengths;
    return made;
  }
};

/// One pass gives every length, unless a length changes what precedes it or what is stored.
std::vector<Pass> passes_of(Options options, const std::vector<int>& lengths) {
  if (options.step_size && !options.warmup) options.warmup = 0;
  options.return_draws = options.draws_on_device = options.trace = false;
  const bool is_shared = options.keep.value_or(0) == 0 && (options.warmup || !options.max_steps);
  std::vector<Pass> passes;
  for (const int length : std::span(lengths).last(is_shared ? 1 : lengths.size())) {
    options.steps = length;
    passes.push_back({options, is_shared ? lengths : std::vector{length}});
  }
  return passes;
}

/// Cells that differ only in options share a binding.
std::map<Settings, Binding> bind_cells(Session& session, const Target& target,
                                       const std::vector<Cell>& cells) {
  std::map<Settings, Binding> bindings;
  for (const Cell& cell : cells) {
    if (bindings.contains(cell.data)) continue;
    Target varied = target;
    for (const auto& [name, value] : cell.data) varied = varied.source().with_value(name, value);
    bindings[cell.data] = session.bind(varied);
  }
  return bindings;
}

/// What a checkpoint must match. --truth is left out, since it changes no run.
Settings identity_of(const StudyOptions& design, const std::vector<int>& lengths,
                     const std::vector<Cell>& cells, const std::map<Settings, Binding>& bindings) {
  std::vector<std::string> axes;
  axes.reserve(design.vary.size());
  for (const auto& [name, values] : design.vary) {
    axes.push_back(fmt::format("{}={}", name, fmt::join(values, ",")));
  }
  std::uint64_t sum = 0;
  for (const Cell& cell : cells) {
    const Binding& binding = bindings.at(cell.data);
    sum = checksum(binding.data_identity, sum);
    if (!cell.options.init) continue;
    sum = checksum(pack(read_starts(*cell.options.init, binding.only_target().info()).values), sum);
  }
  return {{"--seeds", std::to_string(design.seeds)},
          {"--at", fmt::format("{}", fmt::join(lengths, ","))},
          {"--vary", fmt::format("{}", fmt::join(axes, " "))},
          {"varied data or starts", std::to_string(sum)}};
}

struct Replicates {
  std::map<std::int64_t, std::vector<Posterior>> by_length;
  int chains = 0;
};

/// A replicate that --max-time cut short is left out.
Replicates run_passes(Session& session, const std::vector<Pass>& passes, const BoundTarget& target,
                      std::span<const Group> groups) {
  Replicates replicates;
  for (const Pass& pass : passes) {
    const Plan plan = pass.plan(target, session.device(), session.defaults(study_defaults, target));
    replicates.chains = plan.chains;
    for (Outcome& outcome : session.run(plan, groups, make_strategy<Sampling>)) {
      for (Posterior& run : outcome.posteriors) {
        if (std::ranges::count(run.reason_kinds, ReasonKind::out_of_time) > 0) continue;
        replicates.by_length[run.steps].push_back(std::move(run));
      }
    }
  }
  return replicates;
}

StudyResult run_study(Session& session, const Target& target, const StudyOptions& design,
                      const Options& options) {
  check_seeds(design.seeds);
  check_axes(design.vary);
  const std::vector<int> lengths = lengths_of(design, options);
  const auto at = design.at.empty() ? std::vector<std::int64_t>{lengths[0]} : design.at;
  const std::vector<Cell> cells = cells_of(design.vary, options);
  const std::map<Settings, Binding> bindings = bind_cells(session, target, cells);

  const Cell* hardest = &cells.front();  // for a GPU
  std::vector<const TargetInfo*> infos;
  double bytes_per_seed = 0;
  for (const Cell& cell : cells) {
    const Binding& binding = bindings.at(cell.data);
    const TargetInfo& info = *infos.emplace_back(&binding.only_target().info());
    if (!info.why_not_gpu.empty()) hardest = &cell;
    bytes_per_seed += static_cast<double>(
        at.size() * (2 * sizeof(Posterior) + info.variables.size() * sizeof(VariableSummary)));
  }
  check_truths(design.truth, infos);
  check_results_fit(design.seeds, bytes_per_seed, "fewer values in --at and --vary");
  const Binding& tried = bindings.at(hardest->data);
  const auto first_plan = [&](Device device) {
    return passes_of(hardest->options, lengths).front().plan(tried.only_target(), device);
  };
  session.open(tried, first_plan, "study", identity_of(design, lengths, cells, bindings));

  // A bad cell is refused before any has run.
  for (const Cell& cell : cells) {
    for (const Pass& pass : passes_of(cell.options, lengths)) {
      static_cast<void>(pass.plan(bindings.at(cell.data).only_target(), session.device()));
    }
  }
  std::vector<Group> groups(design.seeds);
  for (std::size_t r = 0; r < groups.size(); ++r) groups[r].seed = options.seed + r;

  StudyResult result;
  result.seed = options.seed;
  std::size_t short_rows = 0;
  int chains = 0;
  for (const Cell& cell : cells) {
    const BoundTarget& bound = bindings.at(cell.data).only_target();
    Replicates replicates = run_passes(session, passes_of(cell.options, lengths), bound, groups);
    if (chains == 0) chains = replicates.chains;
    for (const std::int64_t length : at) {
      StudyResult::Row& row = result.rows.emplace_back(
          study_row(replicates.by_length[length], bound.info().variables, design.truth));
      row.settings = cell.settings;
      row.steps = length;
      if (row.replicates.size() < groups.size()) ++short_rows;
    }
  }
  if (short_rows > 0) {
    result.notes.push_back(
        fmt::format("out of time: {} of {} rows have fewer than {} replicates; raise --max-time, "
                    "or add --checkpoint to resume",
                    short_rows, result.rows.size(), groups.size()));
  }
  note_withheld_means(result);
  session.close(result, chains);
  return result;
}

}  // namespace
}  // namespace detail

StudyResult study(const Target& target, const StudyOptions& design, const Options& options) {
  detail::Session session(options);
  return session.on_every_rank([&] { return detail::run_study(session, target, design, options); });
}

}  // namespace manychain
