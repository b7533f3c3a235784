#include "cli/examples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <manychain/error.hpp>
#include <vector>

#include "support/atomic_file.hpp"
#include "support/embedded_file.hpp"
#include "text/format.hpp"

namespace manychain::detail {
std::span<const EmbeddedFile> example_files();
}

namespace manychain::cli {
namespace {

/// A model whose opening comment is a line of description, and later a command that runs it.
struct Example {
  std::string name;
  std::string description;
  std::string command;
};

std::vector<Example> all_examples() {
  std::vector<Example> examples;
  for (const auto& file : detail::example_files()) {
    const auto command = file.text.find("\n// manychain ");
    if (!file.name.ends_with(".cpp") || command == std::string_view::npos) continue;
    const auto comment_at = [&](std::size_t start) {
      const auto rest = file.text.substr(start + std::string_view("// ").size());
      return std::string(rest.substr(0, rest.find('\n')));
    };
    examples.push_back(
        {std::filesystem::path(file.name).stem(), comment_at(0), comment_at(command + 1)});
  }
  return examples;
}

bool belongs_to(const detail::EmbeddedFile& file, const Example& example) {
  return std::filesystem::path(file.name).stem() == example.name ||
         (example.command + " ").find(fmt::format(" {} ", file.name)) != std::string::npos;
}

/// Whether the file is already here. Throws if something else has its name.
bool is_present(const detail::EmbeddedFile& file) {
  std::error_code absent;
  if (!std::filesystem::exists(std::filesystem::symlink_status(file.name, absent))) return false;
  if (std::filesystem::file_size(file.name, absent) == file.text.size() &&
      detail::read_file(file.name, "the file", file.text.size()) == file.text) {
    return true;
  }
  throw InputError(fmt::format(
      "'{}' exists and differs from the example's, so nothing was written; move it, or run this in "
      "another folder",
      file.name));
}

}  // namespace

std::string list_examples() {
  detail::text::Table table({"<example", "<description"});
  for (const auto& example : all_examples()) table.add({example.name, example.description});
  return table.text() + "\nTo write one into this folder: manychain example NAME\n";
}

std::string write_example(const std::string& name) {
  const auto examples = all_examples();
  const auto example = std::ranges::find(examples, name, &Example::name);
  if (example == examples.end()) {
    throw InputError(fmt::format("there is no example '{}'; 'manychain example' lists them", name));
  }
  std::string text;
  std::vector<detail::EmbeddedFile> missing;
  for (const auto& file : detail::example_files()) {
    if (!belongs_to(file, *example)) continue;
    const bool present = is_present(file);
    if (!present) missing.push_back(file);
    text += fmt::format("{} {}\n", present ? "Kept" : "Wrote", file.name);
  }
  for (const auto& file : missing) {
    detail::AtomicFile copy(file.name);
    copy.write(file.text);
    copy.commit();
  }
  return fmt::format("{}Run it with:\n  {}\n", text, example->command);
}

}  // namespace manychain::cli
