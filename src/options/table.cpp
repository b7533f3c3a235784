// Every option that can be set by name, and the rules between options. The command line, its help,
// `set_option`, checkpoints, studies and the bindings all follow from here.
#include <fmt/format.h>

#include <manychain/error.hpp>
#include <vector>

#include "options/options.hpp"

namespace manychain::detail {
namespace {

constexpr unsigned in_sample = bit(Command::sample);
constexpr unsigned in_calibrate = bit(Command::calibrate);
constexpr unsigned in_study = bit(Command::study);
constexpr unsigned in_optimize = bit(Command::optimize);
constexpr unsigned in_diagnose = bit(Command::diagnose);
constexpr unsigned in_compile = bit(Command::compile);
constexpr unsigned in_samplers = in_sample | in_calibrate | in_study;
constexpr unsigned in_runs = in_samplers | in_optimize;

constexpr const char* one_for_the_study =
    "it is the same for the whole study; run one study for each value";

constexpr const char* only_for_compile = "only `compile` uses it";

std::vector<Option> make_option_table() {
  return {
      {.name = "device",
       .member = {&Options::device, device_names},
       .placeholder = "NAME",
       .commands = in_runs | in_compile,
       .effect = Effect::by_what_it_names,
       .why_not_varied = one_for_the_study},
      {.name = "threads",
       .member = &Options::threads,
       .range = whole(1, 4096),
       .commands = in_runs | in_diagnose,
       .help = "Most CPU threads to use",
       .if_empty = "all",
       .effect = Effect::none,
       .why_not_varied = one_for_the_study,
       .ranks_may_differ = true},
      {.name = "chains",
       .member = &Options::chains,
       .range = whole(1, max_chains),
       .commands = in_runs | in_compile,
       .help = "Chains in each run",
       .if_empty = "by device and command"},
      {.name = "warmup",
       .member = &Options::warmup,
       .range = whole(0, max_segment_steps),
       .commands = in_samplers,
       .help = "Steps per chain that are dropped",
       .if_empty = "automatic"},
      {.name = "steps",
       .member = &Options::steps,
       .range = whole(1, max_segment_steps),
       .commands = in_sample | in_calibrate | in_optimize,
       .help = "Steps per chain",
       .if_empty = "automatic",
       .why_not_varied = "give the run lengths with --at"},
      {.name = "ess",
       .member = &Options::ess,
       .range = positive,
       .commands = in_sample,
       .help = "Effective sample size at which to stop",
       .if_empty = fmt::format("{:g}; --by: {:g}", sample_defaults.ess, sample_by_defaults.ess)},
      {.name = "max-steps",
       .member = &Options::max_steps,
       .range = whole(1, max_segment_steps),
       .commands = in_samplers,
       .help = "Most steps per chain that an automatic run takes"},
      {.name = "max-time",
       .member = &Options::max_time,
       .placeholder = "SECONDS",
       .range = positive,
       .commands = in_runs,
       .help = "Time after which the run stops",
       .effect = Effect::none,
       .why_not_varied = one_for_the_study},
      {.name = "move",
       .member = {&Options::move, move_names},
       .placeholder = "NAME",
       .commands = in_runs | in_compile},
      {.name = "temperatures",
       .member = &Options::temperatures,
       .placeholder = "K",
       .range = whole(1, 128),
       .commands = in_samplers | in_compile,
       .help = "Parallel tempering on K levels"},
      {.name = "step-size",
       .member = &Options::step_size,
       .placeholder = "S",
       .range = positive,
       .commands = in_sample | in_study | in_compile,
       .help = "A fixed isotropic step; no tuning"},
      {.name = "seed",
       .member = &Options::seed,
       .placeholder = "S",
       .commands = in_runs,
       .help = "Any 64-bit value",
       .why_not_varied = "give the number of replicates with --seeds"},
      {.name = "init",
       .member = &Options::init,
       .placeholder = "FILE",
       .commands = in_runs | in_compile,
       .help = "JSON starts by name: one point, or one per chain",
       .effect = Effect::by_what_it_names,
       .ranks_may_differ = true},
      {.name = "init-radius",
       .member = &Options::init_radius,
       .placeholder = "R",
       .range = positive,
       .commands = in_runs,
       .help = "Spread of the random starts, on the unconstrained scale"},
      {.name = "superchains",
       .member = &Options::superchains,
       .placeholder = "K",
       .range = whole(2, max_chains / 2),
       .commands = in_sample | in_study | in_diagnose,
       .help = "Sets of consecutive chains that share a start, for nested R-hat"},
      {.name = "precision",
       .member = {&Options::precision, precision_names},
       .placeholder = "NAME",
       .commands = in_runs | in_compile},
      {.name = "keep",
       .member = &Options::keep,
       .range = whole(0, std::int64_t{1} << 50),
       .commands = in_sample | in_study,
       .help = "Draws stored, for quantiles and files",
       .if_empty = fmt::format("at most {}; --by: {}; study: {}", sample_defaults.keep,
                               sample_by_defaults.keep, study_defaults.keep)},
      {.name = "checkpoint",
       .member = &Options::checkpoint,
       .placeholder = "FILE",
       .commands = in_runs,
       .help = "Save progress here, and resume from it if it exists",
       .effect = Effect::none,
       .why_not_varied = one_for_the_study,
       .ranks_may_differ = true},
      {.name = "checkpoint-interval",
       .member = &Options::checkpoint_interval,
       .placeholder = "SECONDS",
       .range = zero_or_more_seconds,
       .commands = in_runs,
       .help = "Time between saves",
       .effect = Effect::none,
       .why_not_varied = one_for_the_study},
      {.name = "gpu",
       .member = &Options::gpu,
       .placeholder = "INDEX",
       .range = whole(0, 1023),
       .commands = in_runs | in_compile,
       .help = "Which GPU to use",
       .if_empty = "the first; under MPI, by local rank",
       .effect = Effect::none,
       .why_not_varied = one_for_the_study,
       .ranks_may_differ = true},
      {.name = "no-search",
       .member = &Options::no_search,
       .commands = in_runs,
       .help = "Skip the search for other modes"},
      {.name = "check-gradient",
       .member = &Options::check_gradient,
       .commands = in_compile,
       .help = "Compare the gradient with differences at the starts",
       .effect = Effect::none,
       .why_not_varied = only_for_compile},
      {.name = "print-passes",
       .member = &Options::print_passes,
       .commands = in_compile,
       .help = "Show what each pass of the model compiler makes",
       .effect = Effect::none,
       .why_not_varied = only_for_compile},
  };
}

}  // namespace

std::span<const Option> option_table() {
  static const std::vector<Option> table = make_option_table();
  return table;
}

void check_options(const Options& options) {
  for (const Option& option : option_table()) {
    option.member.check(options, option.name, option.range);
  }
  if (options.step_size && options.move == Move::independence) {
    throw InputError(fmt::format(
        "--step-size {} sets a random walk's step, and --move independence has none; leave out one "
        "of them",
        *options.step_size));
  }
  const std::int64_t fixed = options.warmup.value_or(0) + options.steps.value_or(1);
  if (options.max_steps && fixed > *options.max_steps) {
    throw InputError(fmt::format(
        "--max-steps {} is below the {} steps that --warmup and --steps need; raise it or leave it "
        "out",
        *options.max_steps, fixed));
  }
}

}  // namespace manychain::detail
