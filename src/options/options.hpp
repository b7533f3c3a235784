#pragma once

#include <cstdint>
#include <manychain/options.hpp>
#include <span>
#include <string>
#include <string_view>

#include "options/defaults.hpp"
#include "options/member.hpp"

namespace manychain::detail {

/// The most steps in one segment, and so in a run's warm-up or its used part.
inline constexpr int max_segment_steps = 2'000'000'000;
inline constexpr std::int64_t max_chains = 1 << 30;

enum class Command {
  help,
  sample,
  calibrate,
  study,
  optimize,
  diagnose,
  compile,
  example,
  devices
};

/// A set of commands has one bit for each.
constexpr unsigned bit(Command command) { return 1U << static_cast<unsigned>(command); }

/// How an option bears on a run's result, and so what a checkpoint and other ranks must match.
enum class Effect {
  by_its_text,
  by_what_it_names,  ///< the session compares the device that it chose, or the starts that it read
  none
};

/// A row of the option table.
struct Option {
  std::string_view name;
  Member member;
  std::string_view placeholder = "N";  ///< stands for the value in the help
  Range range{};
  unsigned commands = 0;
  std::string_view help{};  ///< an enumeration's help is the list of its choices
  std::string if_empty{};   ///< the default, for the help, of a member that Options leaves empty
  Effect effect = Effect::by_its_text;
  const char* why_not_varied = nullptr;  ///< null if a study may vary it
  bool ranks_may_differ = false;         ///< in its text: a path, or a choice of processors
};

/// In the order of `list_options`.
std::span<const Option> option_table();

/// Null if there is none. Underscores may stand for hyphens.
const Option* find_option(std::string_view name);

/// Its line in `--help`, which ends with its default.
std::string help_of(const Option& option);

/// Whether the text of this option is part of what a checkpoint and the other ranks must match.
bool identifies_run(std::string_view name);

/// Null for an option that a study may vary, and for a name that is not an option.
const char* why_not_varied(std::string_view name);

bool ranks_may_differ(std::string_view name);

/// Throws InputError for a value that no run could use.
void check_options(const Options& options);

}  // namespace manychain::detail
