#include "cli/commands.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <manychain/error.hpp>
#include <manychain/io.hpp>
#include <manychain/json.hpp>
#include <manychain/report.hpp>
#include <manychain/run.hpp>

#include "cli/examples.hpp"
#include "cli/signals.hpp"
#include "cli/values.hpp"
#include "text/progress.hpp"
#include "text/tables.hpp"

namespace manychain::cli {
namespace {

bool is_same_file(const std::string& first, const std::string& second) {
  std::error_code unknown;
  if (std::filesystem::equivalent(first, second, unknown)) return true;
  const auto resolved = [&](const std::string& file) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(file, unknown), unknown);
  };
  const auto path = resolved(first);
  return !path.empty() && path == resolved(second);
}

void check_outputs(const Arguments& arguments) {
  std::vector<std::pair<std::string_view, std::string>> taken = {{"the model", arguments.model}};
  for (const auto& file : arguments.data) taken.emplace_back("--data", file);
  for (const auto& file : arguments.draws_files) taken.emplace_back("the draws file", file);
  const auto option = [&](const char* name) {
    const auto found = arguments.options.find(name);
    return found == arguments.options.end() ? std::nullopt : std::optional(found->second);
  };
  if (const auto file = option("init")) taken.emplace_back("--init", *file);

  const auto claim = [&](std::string_view role, const std::optional<std::string>& file,
                         void (*check)(const std::filesystem::path&)) {
    if (!file) return;
    if (file->empty()) throw InputError(fmt::format("{} is empty; give a file name", role));
    for (const auto& [other_role, other] : taken) {
      if (!is_same_file(*file, other)) continue;
      throw InputError(fmt::format("{} '{}' would overwrite {} '{}'; choose another name", role,
                                   *file, other_role, other));
    }
    check(*file);
    taken.emplace_back(role, *file);
  };
  claim("--checkpoint", option("checkpoint"), check_writable);
  claim("--output", arguments.output, check_draws_file);
  claim("--summary", arguments.summary, check_writable);
  claim("--report", arguments.report, check_writable);
}

Status status_of(const auto&) { return Status::done; }

Status status_of(const SampleResult& result) {
  return result.converged ? Status::done : Status::not_converged;
}

Status status_of(const GroupedResult& result) {
  return result.converged() ? Status::done : Status::not_converged;
}

/// A file that fails costs neither the other files nor the table.
template <class Result>
Outcome deliver(const Result& result, const Arguments& arguments) {
  Outcome outcome{.status = status_of(result)};
  if constexpr (requires { result.notes; }) outcome.notes = result.notes;
  [[maybe_unused]] const auto save =
      [&](const std::optional<std::string>& file,
          void (*write)(const Result&, const std::filesystem::path&)) {
        try {
          if (file) write(result, *file);
        } catch (...) {
          outcome.status = Status::failure;
          outcome.errors.push_back(outcome_of_exception().errors.front());
        }
      };
  if constexpr (requires { write_draws(result, ""); }) save(arguments.output, write_draws);
  if constexpr (requires { write_summary(result, ""); }) save(arguments.summary, write_summary);
  if constexpr (requires { write_report(result, ""); }) save(arguments.report, write_report);
  outcome.output = arguments.json ? to_json(result).append("\n") : detail::text::to_text(result);
  return outcome;
}

/// The job of calling `run(target, options)` on every rank.
Job model_job(const Arguments& arguments, Communicator* ranks, auto run) {
  Options options = sampler_options_from(arguments);
  options.communicator = ranks;
  if (!options.checkpoint.empty()) catch_stop_signals();
  const Target target = Target::from_file(arguments.model, data_from(arguments));
  return [=]() mutable {
    const bool leads = ranks == nullptr || ranks->rank() == 0;
    detail::text::ProgressBar bar;
    options.progress = [&](const Progress& progress) {
      if (leads) bar.show(progress);
      return !stop_requested();
    };
    const auto result = run(target, options);
    return leads ? deliver(result, arguments) : Outcome{};
  };
}

/// The commands that other ranks have no part in.
Outcome run_alone(const Arguments& arguments) {
  Options options = sampler_options_from(arguments);
  switch (arguments.command) {
    case Command::diagnose: {
      const Draws draws = read_draws({arguments.draws_files.begin(), arguments.draws_files.end()});
      return deliver(diagnose(draws, {options.superchains, options.threads}), arguments);
    }
    case Command::compile: {
      if (!arguments.architecture.empty() && options.device == Device::automatic) {
        options.device = Device::cuda;
      }
      const Target target = Target::from_file(arguments.model, data_from(arguments));
      return deliver(compile(target, options, arguments.architecture), arguments);
    }
    case Command::example:
      return {.output = arguments.example ? write_example(*arguments.example) : list_examples()};
    case Command::devices:
      return deliver(devices(), arguments);
    default:
      return {.output = arguments.help};
  }
}

}  // namespace

Outcome outcome_of_exception() {
  try {
    throw;
  } catch (const InputError& error) {
    return {.status = Status::bad_input, .errors = {error.what()}};
  } catch (const Stopped& stop) {
    return {.status = stop.resumable() ? Status::resumable : Status::failure,
            .errors = {stop.what()}};
  } catch (const std::bad_alloc&) {
    return {.status = Status::failure,
            .errors = {"out of memory; use fewer --chains or --seeds, a smaller --keep, or smaller "
                       "files"}};
  } catch (const std::exception& error) {
    return {.status = Status::failure, .errors = {error.what()}};
  } catch (...) {
    return {.status = Status::failure, .errors = {"the model threw an exception of unknown type"}};
  }
}

Job prepare(const Arguments& arguments, Communicator* ranks) {
  const bool leads = ranks == nullptr || ranks->rank() == 0;
  if (leads) check_outputs(arguments);
  switch (arguments.command) {
    case Command::sample:
      if (!arguments.by) return model_job(arguments, ranks, sample);
      return model_job(arguments, ranks,
                       [column = *arguments.by](const Target& target, const Options& options) {
                         return sample_by(target, column, options);
                       });
    case Command::calibrate:
      return model_job(arguments, ranks,
                       [grid = grid_from(arguments)](const Target& target, const Options& options) {
                         return calibrate(target, grid, options);
                       });
    case Command::study:
      return model_job(
          arguments, ranks,
          [design = design_from(arguments)](const Target& target, const Options& options) {
            return study(target, design, options);
          });
    case Command::optimize:
      return model_job(arguments, ranks, optimize);
    default:
      return [=] { return leads ? run_alone(arguments) : Outcome{}; };
  }
}

}  // namespace manychain::cli
