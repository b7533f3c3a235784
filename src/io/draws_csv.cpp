#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <manychain/error.hpp>
#include <map>
#include <unordered_set>

#include "io/csv_table.hpp"
#include "io/csv_writer.hpp"
#include "io/draws_formats.hpp"
#include "io/draws_weights.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"

namespace manychain::detail::io {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

std::optional<std::size_t> find_column(const CsvTable& table,
                                       std::initializer_list<std::string_view> spellings) {
  for (const std::string_view spelling : spellings) {
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      if (is_one_of(table.names()[column], {spelling})) return column;
    }
  }
  return {};
}

// For names that a variable may have too: a column that counts or labels has no fractions.
std::optional<std::size_t> find_index_column(const CsvTable& table,
                                             std::initializer_list<std::string_view> spellings) {
  const auto is_fraction = [](double x) { return x > std::floor(x); };
  for (const std::string_view spelling : spellings) {
    const auto column = find_column(table, {spelling});
    if (column && std::ranges::none_of(table.column(*column).values, is_fraction)) return column;
  }
  return {};
}

// From a comment such as "#     num_warmup = 1000 (Default)"; empty if there is none.
std::string_view stan_setting(const CsvTable& table, std::string_view key) {
  for (std::string_view rest = table.preamble(); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    const std::size_t equals = line.find('=');
    if (line.starts_with('#') && equals != std::string_view::npos &&
        trim(line.substr(1, equals - 1)) == key) {
      const std::string_view value = trim(line.substr(equals + 1));
      return value.substr(0, value.find_first_of(" ,;\t"));
    }
  }
  return {};
}

double thinned(const CsvTable& table, double iterations) {
  return std::ceil(iterations / parse_number(stan_setting(table, "thin")).value_or(1));
}

std::size_t saved_warmup_rows(const CsvTable& table) {
  if (const auto method = stan_setting(table, "method");
      !is_one_of(method, {"", "sample", "generate_quantities"})) {
    throw InputError(fmt::format(
        "{} comes from Stan's method {}, not from Markov chains; give the output of 'sample'",
        table.origin(), cite(method)));
  }
  // The fixed-parameter sampler, which has no step size, has no warm-up either.
  if (!is_one_of(stan_setting(table, "save_warmup"), {"1", "true"}) ||
      !find_column(table, {"stepsize__"}))
    return 0;
  const double warmup = parse_number(stan_setting(table, "num_warmup"))
                            .value_or(parse_number(stan_setting(table, "warmup")).value_or(0));
  const double rows = thinned(table, warmup);
  return rows > 0 ? static_cast<std::size_t>(std::min<double>(rows, table.rows())) : 0;
}

// CmdStan says above its draws how many it will make, and ends every line.
void refuse_unfinished_run(const CsvTable& table, std::size_t warmup_rows) {
  const auto samples = parse_number(stan_setting(table, "num_samples"));
  if (!samples) return;
  const std::size_t found = table.rows() - warmup_rows;
  if (const double expected = thinned(table, *samples); static_cast<double>(found) < expected) {
    throw InputError(fmt::format(
        "{} is cut short: it has {} of the {} draws that its num_samples and thin call for; wait "
        "for the run to end, run it again, or delete the line with num_samples to use these draws",
        table.origin(), found, expected));
  }
  if (table.ends_within_row()) {
    throw InputError(fmt::format(
        "{} has no line end, so it seems to be cut short; wait for the run to end, or copy the "
        "file again",
        table.place(table.rows() - 1)));
  }
}

// "z.2.1" becomes "z[2,1]".
std::string bracketed(const std::string& name) {
  const std::size_t dot = name.find('.');
  if (dot == std::string::npos || name.find_first_not_of(".0123456789", dot) != std::string::npos)
    return name;
  std::string indices = name.substr(dot + 1);
  std::replace(indices.begin(), indices.end(), '.', ',');
  return fmt::format("{}[{}]", name.substr(0, dot), indices);
}

// Sorts "chain2" before "chain10".
std::string natural_key(std::string_view label) {
  std::string key;
  while (!label.empty()) {
    const std::size_t digits = std::min(label.find_first_not_of(decimal_digits), label.size());
    if (digits > 0) key += fmt::format("0{:010}", digits);
    key += label.substr(0, std::max<std::size_t>(digits, 1));
    label.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return key;
}

using ChainRows = std::vector<std::vector<std::size_t>>;

template <class LabelOf>
ChainRows group_rows(std::size_t first, std::size_t last, LabelOf label_of) {
  std::map<decltype(label_of(first)), std::vector<std::size_t>> groups;
  auto current = groups.end();
  for (std::size_t row = first; row < last; ++row) {
    auto label = label_of(row);
    if (current == groups.end() || current->first != label)
      current = groups.try_emplace(std::move(label)).first;
    current->second.push_back(row);
  }
  ChainRows chains;
  chains.reserve(groups.size());
  for (auto& group : groups) chains.push_back(std::move(group.second));
  return chains;
}

ChainRows rows_by_chain(CsvTable& table, std::size_t column) {
  const std::vector<double> numbers = table.take_column(column).values;
  const bool exact = std::all_of(numbers.begin(), numbers.end(), [](double x) {
    return std::abs(x) < 0x1p53 && x == std::floor(x);
  });
  ChainRows chains =
      exact ? group_rows(0, table.rows(), [&](std::size_t row) { return numbers[row]; })
            : group_rows(0, table.rows(), [&](std::size_t row) {
                const std::string label = table.cell(row, column);
                if (label.empty() || label == "NA") throw InputError(table.fault(row, column));
                return natural_key(label);
              });
  for (const auto& rows : chains) {
    if (rows.size() == chains[0].size()) continue;
    throw InputError(
        fmt::format("the chains in {} differ in length: chain {} has {} draws, and chain {} has "
                    "{}; cut them to the same length",
                    table.origin(), cite(table.cell(chains[0][0], column)), chains[0].size(),
                    cite(table.cell(rows[0], column)), rows.size()));
  }
  return chains;
}

void sort_by_draw(CsvTable& table, std::size_t column, ChainRows& chains) {
  const std::vector<double> numbers = table.take_column(column).values;
  const auto earlier = [&](std::size_t a, std::size_t b) { return numbers[a] < numbers[b]; };
  for (auto& rows : chains) {
    for (const std::size_t row : rows) {
      if (std::isnan(numbers[row])) throw InputError(table.fault(row, column));
    }
    if (!std::is_sorted(rows.begin(), rows.end(), earlier))
      std::sort(rows.begin(), rows.end(), earlier);
    const auto repeat = std::adjacent_find(rows.begin(), rows.end(), std::not_fn(earlier));
    if (repeat == rows.end()) continue;
    throw InputError(
        fmt::format("draw {} occurs twice in one chain, again in {}; give one row per draw, a "
                    "column 'chain', and a column per variable",
                    numbers[*repeat], table.place(std::max(repeat[0], repeat[1]))));
  }
}

// `write_csv_draws` quotes a variable that is named like weights. Others quote all names or none.
bool is_marked_as_variable(const CsvTable& table, std::string_view name) {
  return table.preamble().starts_with("chain,draw,") &&
         table.preamble().find(fmt::format(",\"{}\"", name)) != std::string_view::npos;
}

void refuse_weight_columns(const CsvTable& table, bool from_stan) {
  for (std::size_t index = 0; index < table.names().size(); ++index) {
    const std::string& name = table.names()[index];
    if (!table.column(index).has_numbers || !is_named_like_weights(name)) continue;
    const bool is_variable = from_stan || is_marked_as_variable(table, name);
    refuse_weights(name, table.column(index).values,
                   is_variable ? SeriesOrigin::model : SeriesOrigin::sampler, table.origin());
  }
}

bool is_bookkeeping(std::string_view name) {
  return is_one_of(name, {"", ".draw", "unnamed: 0"}) || (name.ends_with("__") && name != "lp__");
}

}  // namespace

Draws read_csv_draws(const std::filesystem::path& file) {
  CsvTable table(read_file(file, "the draws", max_draws_bytes), fmt::format("'{}'", file.string()));
  if (const auto row = table.first_short_row()) {
    throw InputError(table.place(*row) +
                     " is cut short; remove it, or wait until the file is complete");
  }
  auto chain = find_column(table, {".chain", "chain__", "chain"});
  if (!chain) chain = find_index_column(table, {"walker", "walker_id", "chain_id"});
  const bool from_stan = !chain && (find_column(table, {"lp__"}) ||
                                    !stan_setting(table, "stan_version_major").empty());
  std::optional<std::size_t> draw;
  if (!from_stan) {
    draw = find_column(table, {".iteration", "iter__", "draw", "iteration", "iter", ".draw"});
    if (!draw) draw = find_index_column(table, {"step"});
  }
  const std::size_t first_row = from_stan ? saved_warmup_rows(table) : 0;
  if (from_stan) refuse_unfinished_run(table, first_row);
  if (first_row == table.rows()) {
    throw InputError(fmt::format("{} has no draws{}; give a file with a row per draw",
                                 table.origin(), first_row > 0 ? " after warm-up" : ""));
  }
  refuse_weight_columns(table, from_stan);
  ChainRows chains = chain ? rows_by_chain(table, *chain)
                           : group_rows(first_row, table.rows(), [](std::size_t) { return 0; });
  if (draw) sort_by_draw(table, *draw, chains);

  Draws draws;
  draws.chains = chains.size();
  draws.draws = chains[0].size();
  const std::size_t count = draws.chains * draws.draws;
  draws.values.reserve(count * table.names().size());
  std::unordered_set<std::string_view> seen;
  for (std::size_t index = 0; index < table.names().size(); ++index) {
    const std::string& name = table.names()[index];
    if (index == chain || index == draw || is_bookkeeping(name)) continue;
    const CsvTable::Column column = table.take_column(index);
    if (column.first_unreadable) {
      if (!column.has_numbers) continue;
      throw InputError(table.fault(*column.first_unreadable, index));
    }
    if (!seen.insert(name).second) {
      throw InputError(
          fmt::format("{} has two columns named {}; rename one", table.origin(), cite(name)));
    }
    draws.names.push_back(from_stan ? bracketed(name) : name);
    for (const auto& rows : chains) {
      for (const std::size_t row : rows) draws.values.push_back(column.values[row]);
    }
    if (name == "lp__") draws.log_density.assign(draws.values.end() - count, draws.values.end());
  }
  return draws;
}

void write_csv_draws(const Draws& draws, const std::filesystem::path& file) {
  CsvWriter csv(file);
  csv.add("chain", "draw");
  for (const std::string& name : draws.names)
    csv.add(CsvWriter::Text{name, is_named_like_weights(name)});
  csv.end_row();
  const std::size_t count = draws.chains * draws.draws;
  for (std::size_t row = 0; row < count; ++row) {
    csv.add(row / draws.draws, row % draws.draws);
    for (std::size_t i = row; i < draws.values.size(); i += count) csv.add(draws.values[i]);
    csv.end_row();
  }
  csv.commit();
}

}  // namespace manychain::detail::io
