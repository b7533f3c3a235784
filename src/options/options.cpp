#include "options/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <manychain/error.hpp>
#include <vector>

namespace manychain {
namespace detail {

const Option* find_option(std::string_view name) {
  const auto is_alike = [](char given, char known) {
    return (given == '_' ? '-' : given) == known;
  };
  for (const Option& option : option_table()) {
    if (std::ranges::equal(name, option.name, is_alike)) return &option;
  }
  return nullptr;
}

std::string help_of(const Option& option) {
  std::string help(option.help);
  if (option.member.is_flag()) return help;
  if (const Choices all = option.member.choices(); !all.empty()) {
    help += fmt::format("{}{} or {}", help.empty() ? "" : ": ",
                        fmt::join(all.first(all.size() - 1), ", "), all.back());
  }
  std::string usual = option.member.text(Options{});
  if (usual.empty()) usual = option.if_empty;
  return usual.empty() ? help : fmt::format("{} [{}]", help, usual);
}

bool identifies_run(std::string_view name) {
  const Option* option = find_option(name);
  return option != nullptr && option->effect == Effect::by_its_text;
}

const char* why_not_varied(std::string_view name) {
  const Option* option = find_option(name);
  return option == nullptr ? nullptr : option->why_not_varied;
}

bool ranks_may_differ(std::string_view name) {
  const Option* option = find_option(name);
  return option != nullptr && option->ranks_may_differ;
}

}  // namespace detail

bool is_option(std::string_view name) { return detail::find_option(name) != nullptr; }

void set_option(Options& options, std::string_view name, std::string_view value) {
  if (const detail::Option* option = detail::find_option(name); option != nullptr) {
    return option->member.set(options, {.name = option->name, .text = value});
  }
  std::vector<std::string_view> names;
  for (const detail::Option& option : detail::option_table()) names.push_back(option.name);
  throw InputError(
      fmt::format("'{:.80}' is not an option; the options are {}", name, fmt::join(names, ", ")));
}

std::vector<std::pair<std::string, std::string>> list_options(const Options& options) {
  const Options defaults;
  std::vector<std::pair<std::string, std::string>> changed;
  for (const detail::Option& option : detail::option_table()) {
    if (std::string text = option.member.text(options); text != option.member.text(defaults)) {
      changed.emplace_back(option.name, std::move(text));
    }
  }
  return changed;
}

}  // namespace manychain
