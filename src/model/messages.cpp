#include <fmt/format.h>

#include <array>
#include <charconv>
#include <set>
#include <sstream>

#include "model/compilers.hpp"

namespace manychain::detail {
namespace {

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

const char* hint_for(std::string_view errors) {
  static constexpr std::array<std::pair<const char*, const char*>, 8> hints = {{
      {"'model' is not a member", "a model file defines `void model(Model& m)`"},
      {"no member named 'model'", "a model file defines `void model(Model& m)`"},
      {"variable length array", "for an array whose size comes from data, use m.scratch(name, n)"},
      {"'real' to 'double'", "a real never converts to double; declare the variable as real"},
      {"'real' to 'int'", "a real never converts to int; choose between values with select"},
      {"'HostName'", "a name must be a string literal, such as \"y\""},
      {"'std'", "a model file has no includes and no std::; write exp(x), not std::exp(x)"},
      {"/usr/include", "a model file has no includes; its functions are listed in docs/models.md"},
  }};
  for (const auto& [symptom, hint] : hints) {
    if (has(errors, symptom)) return hint;
  }
  return nullptr;
}

}  // namespace

std::string explain(const CompileFailure& failure, std::string_view source,
                    const std::string& name) {
  constexpr std::size_t most_errors = 5;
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
    if (asked_from != 0)
      text += fmt::format("\n{:5} | {}", asked_from, line_of(source, asked_from));
  }
  if (text.empty()) text = fmt::format("\n{:.2000}", failure.what());
  const char* const hint = has(source, "#include") ? hint_for("/usr/include") : hint_for(text);
  return fmt::format("the model '{}' does not compile:{}{}", name, text,
                     hint != nullptr ? fmt::format("\nhint: {}", hint) : "");
}

}  // namespace manychain::detail
