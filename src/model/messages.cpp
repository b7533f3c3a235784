#include "model/messages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <set>
#include <sstream>

namespace manychain::detail {
namespace {

constexpr std::size_t most_errors = 5;
/// A function of detail/model/checks.hpp.
constexpr const char* cut_quotient = "integer_division_drops_a_remainder";

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

/// The number in "<model>:12:3:" or "<model>(12):", or 0.
int model_line(std::string_view message) {
  const auto at = message.find(model_placeholder);
  if (at == std::string_view::npos || at + model_placeholder.size() >= message.size()) return 0;
  int line = 0;
  std::from_chars(&message[at + model_placeholder.size()] + 1, message.data() + message.size(),
                  line);
  return line;
}

std::string line_of(std::string_view source, int number) {
  std::istringstream lines{std::string(source)};
  std::string line;
  for (int i = 0; i < number; ++i) std::getline(lines, line);
  return line.substr(0, 200);
}

std::string in_users_terms(std::string message) {
  for (auto at = message.find(" {aka "); at != std::string::npos; at = message.find(" {aka ")) {
    message.erase(at, message.find('}', at) + 1 - at);
  }
  for (const char* space : {"manychain::", "baseline::", "model::", "user::", "core::"}) {
    replace_all(message, space, "");
  }
  replace_all(message, "Traced", "real");
  replace_all(message, "BasicModel<DescribeContext>", "Model");
  return message.substr(0, 400);
}

/// The first hint whose symptom is in the errors, or in the user's lines among them.
const char* hint_for(std::string_view errors) {
  constexpr const char* no_model = "a model file defines `void model(Model& m)`";
  constexpr const char* dropped =
      "this value is computed and then dropped; to add it to the log-density write `m += ...`, "
      "and check that the line before does not end with a `;` too soon";
  constexpr const char* no_value = "give the variable a value where it is declared";
  constexpr const char* no_return = "end every path through the function with `return`";
  constexpr const char* random =
      "a model draws no random numbers; make the quantity a parameter, with its density";
  constexpr const char* matrix = "index a matrix as Y(i, k), and with integers";
  constexpr const char* one_at_a_time = "a density takes one value at a time; loop over the array";
  constexpr const char* power = "for a power write pow(x, y) or square(x)";
  constexpr const char* stays_real =
      "a real never converts to double or int; declare the variable as real, or choose between "
      "values with select";
  static constexpr auto hints = std::to_array<std::pair<const char*, const char*>>({
      {cut_quotient, "a division of integers drops the remainder; write `1.0 * a / b`"},
      {"'model' is not a member", no_model},
      {"no member named 'model'", no_model},
      {" ~ ", "in place of `y ~ normal(mu, sd)` write `m += normal_lpdf(y, mu, sd)`"},
      {"'target'", "in place of `target +=` write `m +=`"},
      {"'operator|'", "separate the arguments of a density with commas"},
      {"_lpdf(Array<", one_at_a_time},
      {"_lpmf(Array<", one_at_a_time},
      {"variable length array", "for an array whose size comes from data, use m.scratch(name, n)"},
      {"ignoring return", dropped},
      {"unused-value", dropped},
      {"unused-comparison", dropped},
      {"uninitialized", no_value},
      {"return-type", no_return},
      {"=overflow", "an int ends at 2147483647; compute in double, as in `1.0 * n * n`"},
      {"'rand'", random},
      {"_rng'", random},
      {"logical-not", "`!a > b` negates a alone; write `!(a > b)`"},
      {"'real' to 'double'", stays_real},
      {"'real' to 'int'", stays_real},
      {"'double' and 'real'", stays_real},
      {"'int' and 'real'", stays_real},
      {"'Model' and", "add to the log-density with `m += x`"},
      {"for array subscript", matrix},
      {"subscripted value", matrix},
      {"'HostName'", "a name must be a string literal, such as \"y\""},
      {"'std'",
       "of std:: a model has the functions of <cmath>, min and max; for an array use "
       "m.scratch(name, n)"},
      {"^", power},
      {"**", power},
  });
  for (const auto& [symptom, hint] : hints) {
    if (has(errors, symptom)) return hint;
  }
  return nullptr;
}

std::string quoted_line(std::string_view source, int number) {
  return fmt::format("\n{:5} | {}", number, line_of(source, number));
}

}  // namespace

std::string explain(const CompileFailure& failure, std::string_view source,
                    const std::string& name) {
  std::istringstream output(failure.what());
  std::string text;
  std::set<int> lines_shown;
  int asked_from = 0;  // the user's line that led into one of our headers
  for (std::string message; lines_shown.size() < most_errors && std::getline(output, message);) {
    const int own_line = model_line(message);
    if (own_line != 0) asked_from = own_line;
    const auto error = message.find("error: ");
    if (error == std::string::npos || !lines_shown.insert(asked_from).second) continue;
    if (own_line == 0) {
      message =
          fmt::format("{}{}: {}", model_placeholder,
                      asked_from != 0 ? fmt::format(":{}", asked_from) : "", message.substr(error));
    }
    message = in_users_terms(message);
    replace_all(message, model_placeholder, name);
    text += fmt::format("\n{}", message);
    if (asked_from != 0) text += quoted_line(source, asked_from);
  }
  if (text.empty()) text = fmt::format("\n{:.2000}", failure.what());
  const char* const hint = hint_for(is_about_a_cut_quotient(failure) ? cut_quotient : text);
  return fmt::format("the model '{}' does not compile:{}{}", name, text,
                     hint != nullptr ? fmt::format("\nhint: {}", hint) : "");
}

std::string explain(std::vector<Slip> slips, std::string_view source, const std::string& name) {
  std::ranges::stable_sort(slips, {}, &Slip::line);
  const auto same_line = [](const Slip& a, const Slip& b) { return a.line == b.line; };
  slips.erase(std::unique(slips.begin(), slips.end(), same_line), slips.end());
  slips.resize(std::min(slips.size(), most_errors));
  std::string text;
  for (const auto& [line, what] : slips) {
    text += fmt::format("{}{}:{}: {}{}", text.empty() ? "" : "\n", name, line, what,
                        quoted_line(source, line));
  }
  return text;
}

std::set<int> lines_in(const CompileFailure& failure) {
  std::set<int> lines;
  std::istringstream output(failure.what());
  for (std::string message; std::getline(output, message);) {
    if (!has(message, "warning: ")) lines.insert(model_line(message));
  }
  return lines;
}

std::vector<Position> cuts_in(const std::string& log) {
  std::vector<Position> cuts;
  std::istringstream output(log);
  for (std::string message; std::getline(output, message);) {
    if (!message.starts_with(model_placeholder) || has(message, "to 'float'") ||
        has(message, "to 'bool'") ||
        !(has(message, "[-Wfloat-conversion]") || has(message, "[-Wliteral-conversion]"))) {
      continue;
    }
    Position& cut = cuts.emplace_back();
    std::sscanf(&message[model_placeholder.size()], ":%d:%d", &cut.line, &cut.column);
  }
  return cuts;
}

bool is_about_a_cut_quotient(const CompileFailure& failure) {
  return has(failure.what(), cut_quotient);
}

}  // namespace manychain::detail
