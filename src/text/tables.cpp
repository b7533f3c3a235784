#include "text/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "text/format.hpp"

namespace manychain::detail::text {
namespace {

using Cells = std::vector<std::string>;

Cells joined(Cells left, const Cells& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::string ess_text(double ess) {
  return ess >= 10 && ess < 1e18 ? with_commas(std::llround(ess)) : fixed(ess, 1);
}

/// Empty for NaN, so that a column that nobody asked for is left out.
std::string unless_nan(double value, const std::string& text) {
  return std::isnan(value) ? "" : text;
}

std::string with_error(double value, double error) {
  if (std::isnan(value) || std::isnan(error)) return significant(value, 4);
  return fmt::format("{} +- {}", rounded_by(value, error, 2), rounded_by(error, error, 2));
}

/// The uncertainty that sets how many digits of a variable are worth showing.
double resolution(double mcse, double sd) { return mcse > 0 ? mcse : sd / 10; }

std::string device_line(const RunInfo& run) {
  std::string line = fmt::format("Ran on {} ({}) in {} s", run.device, printable(run.device_name),
                                 fixed(run.seconds.total, run.seconds.total < 1 ? 3 : 1));
  if (run.seconds.compile >= 0.05) {
    line += fmt::format(", {:.1f} s of it compiling", run.seconds.compile);
  }
  if (std::isfinite(run.steps_per_second)) {
    const double millions = run.steps_per_second / 1e6;
    line += millions < 999.5 ? fmt::format("; {:.3g} million steps per second", millions)
                             : fmt::format("; {:.3g} billion steps per second", millions / 1000);
  }
  return line + ".\n";
}

const Cells summary_headings = {"<variable", "mean",  "mcse", "sd",    "2.5%",
                                "50%",       "97.5%", "ess",  "R-hat", "nested R-hat"};

/// A tail can make the error of the mean far coarser than a quantile, so each is shown finely
/// enough to tell it from its neighbours.
std::string quantile_text(double quantile, std::initializer_list<double> neighbours, double error) {
  const double parts = std::isnan(error) ? 100 : 5;
  for (const double other : neighbours) {
    if (other != quantile) error = std::fmin(error, std::abs(other - quantile) / parts);
  }
  return rounded_by(quantile, error, 1);
}

Cells summary_cells(const VariableSummary& variable) {
  const double error = resolution(variable.mcse_mean, variable.sd);
  return {variable.name,
          variable.is_withheld() ? "withheld" : rounded_by(variable.mean, error, 2),
          rounded_by(variable.mcse_mean, error, 2),
          rounded_by(variable.sd, error, 1),
          quantile_text(variable.q025, {variable.q05}, error),
          quantile_text(variable.q50, {variable.q05, variable.q95}, error),
          quantile_text(variable.q975, {variable.q95}, error),
          ess_text(variable.ess),
          fixed(variable.rhat, 3),
          unless_nan(variable.rhat_nested, fixed(variable.rhat_nested, 4))};
}

std::string nan_line(const Posterior& posterior) {
  if (posterior.nan_count == 0) return "";
  constexpr std::size_t most_shown = 8;
  std::string line = fmt::format("The log-density was NaN at {}, rejected",
                                 counted(posterior.nan_count, "proposal"));
  const auto known = std::min(posterior.first_nan.size(), posterior.variables.size());
  for (std::size_t i = 0; i < std::min(known, most_shown); ++i) {
    line += fmt::format("{}{} = {:.6g}", i == 0 ? "; the first at " : ", ",
                        printable(posterior.variables[i].name), posterior.first_nan[i]);
  }
  return line + (known > most_shown ? ", and so on (see --json).\n" : ".\n");
}

std::string tempering_lines(const Tempering& tempering) {
  std::string rates;
  for (const double rate : tempering.swap_rates) rates.append(" ").append(fixed(rate, 2));
  return fmt::format("Tempering: {}, {}; swap rates from cold to hot:{}\n",
                     counted(std::ssize(tempering.inverse_temperatures), "temperature"),
                     counted(tempering.round_trips, "round trip"), rates);
}

std::string failed_groups(const GroupedResult& result, std::int64_t failures) {
  constexpr std::int64_t most_shown = 10;
  std::string lines;
  std::int64_t shown = 0;
  for (const auto& group : result.groups) {
    if (group.converged) continue;
    if (shown++ == most_shown) {
      return lines + fmt::format("  and {} more\n", with_commas(failures - most_shown));
    }
    lines += fmt::format("  - {}: {}\n", printable(group.label),
                         group.reasons.empty() ? "" : printable(group.reasons.front()));
  }
  return lines;
}

std::string best_step_lines(const CalibrateResult& result) {
  const auto& best = result.best;
  if (std::isnan(best.step_size)) {
    return "No step size on this grid moves the chains; try other --step-sizes.\n";
  }
  std::string lines = fmt::format("Best step size: {:.3g}", best.step_size);
  if (!std::isnan(best.low) && !std::isnan(best.high)) {
    lines += fmt::format(" (95% interval {:.3g} to {:.3g})", best.low, best.high);
  }
  lines += ".\n";
  if (best.at_edge) {
    lines += "It is at the edge of the grid, so a better one may lie beyond; widen --step-sizes.\n";
  }
  std::string move;
  for (const auto& [name, value] : result.options) {
    if (name == "move") move = " --move " + value;
  }
  if (result.preconditioned) {
    return lines + fmt::format(
                       "It multiplies the tuned covariance, which --step-size would turn off. To "
                       "sample so, use:{}\n",
                       move.empty() ? " --move gaussian" : move);
  }
  return lines + fmt::format("Use: --step-size {:.3g}{}\n", best.step_size, move);
}

/// Each note once, after the variables that share it.
std::string diagnosis_notes(const Diagnosis& result) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string_view> order;
  std::map<std::string_view, std::vector<std::string_view>> variables;
  for (const auto& variable : result.variables) {
    for (const auto& note : variable.notes) {
      auto& names = variables[note];
      if (names.empty()) order.emplace_back(note);
      names.emplace_back(variable.name);
    }
  }
  std::string lines;
  for (const auto note : order) {
    const auto& names = variables[note];
    lines += "  -";
    for (std::size_t i = 0; i < std::min(names.size(), most_named); ++i) {
      lines += fmt::format("{} {}", i == 0 ? "" : ",", printable(names[i]));
    }
    if (names.size() > most_named) lines += fmt::format(" and {} more", names.size() - most_named);
    lines += fmt::format(": {}\n", printable(note));
  }
  return lines;
}

}  // namespace

std::string to_text(const SampleResult& result) {
  std::string text =
      result.converged ? "Converged.\n" : "NOT CONVERGED: do not trust the numbers below.\n";
  for (const auto& reason : result.reasons) text += fmt::format("  - {}\n", printable(reason));
  Table table(summary_headings);
  for (const auto& variable : result.variables) table.add(summary_cells(variable));
  text += fmt::format("\n{}\n{} x {} after {} of warm-up; acceptance rate {}; seed {}.\n",
                      table.text(), counted(result.chains, "chain"), counted(result.steps, "step"),
                      with_commas(result.warmup), significant(result.acceptance, 3), result.seed);
  if (result.modes > 1) {
    text +=
        fmt::format("The posterior has {} modes, so a mean may lie between them.\n", *result.modes);
  }
  if (result.tempering) text += tempering_lines(*result.tempering);
  return text + nan_line(result) + device_line(result);
}

std::string to_text(const GroupedResult& result) {
  constexpr std::size_t most_rows = 40;
  const std::int64_t groups = std::ssize(result.groups);
  const std::int64_t converged = std::ranges::count_if(result.groups, &Posterior::converged);
  std::string text =
      fmt::format("{} of {} converged.\n", with_commas(converged), counted(groups, "data set"));
  if (converged < groups) text += "NOT CONVERGED:\n" + failed_groups(result, groups - converged);

  Table table(joined(joined({"<" + result.column}, summary_headings), {"acceptance", "<"}));
  std::size_t rows = 0;
  std::int64_t shown = 0;
  for (const auto& group : result.groups) {
    if (shown > 0 && rows + group.variables.size() > most_rows) break;
    Cells label = {group.label};
    Cells verdict = {significant(group.acceptance, 3), group.converged ? "" : "not converged"};
    if (group.variables.empty()) table.add(joined(joined(label, summary_cells({})), verdict));
    for (const auto& variable : group.variables) {
      table.add(joined(joined(label, summary_cells(variable)), verdict));
      label = verdict = {""};
    }
    rows += std::max<std::size_t>(group.variables.size(), 1);
    ++shown;
  }
  text += fmt::format("\n{}\n", table.text());
  if (shown < groups) {
    text += fmt::format("Shown: the first {} of {}. --summary FILE.csv and --json give them all.\n",
                        shown, with_commas(groups));
  }
  const auto with_nan = std::ranges::count_if(result.groups, &Posterior::nan_count);
  if (with_nan > 0) {
    const auto& first = *std::ranges::find_if(result.groups, &Posterior::nan_count);
    text += fmt::format("NaN occurred in {}. In {}: {}", counted(with_nan, "data set"),
                        printable(first.label), nan_line(first));
  }
  return text + fmt::format("{} per data set.\n", counted(result.chains, "chain")) +
         device_line(result);
}

std::string to_text(const CalibrateResult& result) {
  Table table({"step size", "acceptance", "squared jump (ESJD)", "ESS per step", "<"});
  for (const auto& row : result.rows) {
    table.add({significant(row.step_size, 4), with_error(row.acceptance, row.acceptance_se),
               with_error(row.esjd, row.esjd_se), with_error(row.ess_per_step, row.ess_per_step_se),
               row.remark});
  }
  const auto seeds = result.rows.empty() ? 0 : std::ssize(result.rows.front().replicates);
  return fmt::format(
      "{}\n{}\n{} x {} x {} per step size; +- is a standard error across seeds.\n"
      "ESS is that of the worst parameter.\n{}",
      best_step_lines(result), table.text(), counted(seeds, "seed"),
      counted(result.chains, "chain"), counted(result.steps, "step"), device_line(result));
}

std::string to_text(const StudyResult& result) {
  if (result.rows.empty()) return device_line(result);
  Cells headings;
  for (const auto& [name, value] : result.rows.front().settings) headings.push_back("<" + name);
  Table table(joined(
      headings, {"steps", "converged", "acceptance", "<variable", "mean", "sd of means",
                 "mean mcse", "R-hat", "R-hat 5%-95%", "bias", "rmse", "coverage", "withheld"}));
  for (const auto& row : result.rows) {
    const auto seeds = static_cast<double>(row.replicates.size());
    double acceptance = 0;
    for (const auto& replicate : row.replicates) acceptance += replicate.acceptance;
    Cells cell;
    for (const auto& [name, value] : row.settings) cell.push_back(value);
    cell = joined(cell, {with_commas(row.steps), fixed(100 * row.converged_fraction, 1) + "%",
                         significant(acceptance / seeds, 3)});
    for (const auto& variable : row.variables) {
      const double error = variable.sd_of_means / std::sqrt(seeds);
      table.add(joined(
          cell,
          {variable.name, rounded_by(variable.mean, error, 2), significant(variable.sd_of_means, 3),
           significant(variable.mean_mcse, 3), fixed(variable.rhat_median, 3),
           unless_nan(variable.rhat_q05,
                      fixed(variable.rhat_q05, 3) + "-" + fixed(variable.rhat_q95, 3)),
           unless_nan(variable.bias, rounded_by(variable.bias, error, 2)),
           unless_nan(variable.rmse, significant(variable.rmse, 3)),
           unless_nan(variable.coverage, fixed(100 * variable.coverage, 1) + "%"),
           variable.withheld_fraction > 0 ? fixed(100 * variable.withheld_fraction, 1) + "%"
                                          : ""}));
      cell.assign(cell.size(), "");
    }
  }
  return fmt::format("{}\n{} per row, from seed {}.\n{}", table.text(),
                     counted(std::ssize(result.rows.front().replicates), "replicate"), result.seed,
                     device_line(result));
}

std::string to_text(const OptimizeResult& result) {
  Table table({"<variable", "mode"});
  for (const auto& [name, value] : result.mode) table.add({name, significant(value, 7)});
  return fmt::format("Best log-density: {}, reached by {} of {}.\n\n{}\n{}",
                     significant(result.log_density, 10), with_commas(result.chains_agreeing),
                     counted(result.chains, "chain"), table.text(), device_line(result));
}

std::string to_text(const Diagnosis& result) {
  Table table({"<variable", "mean", "mcse", "sd", "5%", "50%", "95%", "bulk ess", "tail ess",
               "R-hat", "nested R-hat"});
  for (const auto& variable : result.variables) {
    const double error = resolution(variable.mcse_mean, variable.sd);
    table.add({variable.name, rounded_by(variable.mean, error, 2),
               rounded_by(variable.mcse_mean, error, 2), rounded_by(variable.sd, error, 1),
               quantile_text(variable.q05, {variable.q50}, error),
               quantile_text(variable.q50, {variable.q05, variable.q95}, error),
               rounded_by(variable.q95, error, 1), ess_text(variable.ess_bulk),
               ess_text(variable.ess_tail), fixed(variable.rhat, 3),
               unless_nan(variable.rhat_nested, fixed(variable.rhat_nested, 4))});
  }
  return fmt::format("{} x {}.\n{}\n{}", counted(static_cast<std::int64_t>(result.chains), "chain"),
                     counted(static_cast<std::int64_t>(result.draws), "draw"),
                     diagnosis_notes(result), table.text());
}

std::string to_text(const CompileResult& result) {
  std::string text = fmt::format("{} for {} ({}) in {:.2f} s: {}",
                                 result.was_cached ? "Found in the cache" : "Compiled",
                                 result.device, printable(result.architecture), result.seconds,
                                 counted(result.parameters, "parameter"));
  if (result.device == "cuda") {
    text += fmt::format(", {} registers, {} bytes of spills, {} bytes of stack", result.registers,
                        result.spill_bytes, result.stack_bytes);
  }
  text =
      fmt::format("{}{}.\n{}\n", result.passes.value_or(""), text, printable(result.file.string()));
  if (std::isnan(result.gradient_error)) return text;
  return text +
         fmt::format("The gradient's largest relative error is {:.1e}.\n", result.gradient_error);
}

std::string to_text(const std::vector<DeviceInfo>& devices) {
  Table table({"<device", "<name", "<usable", "<detail"});
  for (const auto& device : devices) {
    table.add({device.kind, device.name, device.usable ? "yes" : "no", device.detail});
  }
  return table.text();
}

}  // namespace manychain::detail::text
