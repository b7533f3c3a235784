#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "options/options.hpp"

namespace manychain::cli {

using detail::Command;

/// The command line as it was typed, sorted by meaning.
struct Arguments {
  Command command = Command::help;
  std::string help;  ///< what Command::help prints

  std::string model;
  std::vector<std::string> data;
  std::vector<std::string> set;
  std::map<std::string, std::string> options;  ///< for `set_option`

  std::optional<std::string> by;
  std::string step_sizes;
  std::optional<std::string> seeds;
  bool precondition = false;
  std::string at;
  std::vector<std::string> vary;
  std::vector<std::string> truth;
  std::vector<std::string> draws_files;
  std::string architecture;
  std::optional<std::string> example;

  std::optional<std::string> output;
  std::optional<std::string> summary;
  std::optional<std::string> report;
  bool json = false;
};

/// Throws InputError for a command line that has no meaning. It does not look at the values.
Arguments parse_arguments(int count, const char* const* words);

}  // namespace manychain::cli
