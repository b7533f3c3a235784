#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Starts other programs, with no shell between.
namespace manychain::detail {

struct Invocation {
  std::vector<std::string> words;  ///< the program's path, and its arguments
  std::vector<std::string> environment{};
  std::optional<int> input{};  ///< a descriptor; without one, the program reads nothing
  std::filesystem::path log = "/dev/null";  ///< takes all that it prints
  std::optional<pid_t> group{};             ///< a process group to join, or 0 for a new one
};

/// Returns the new process, or 0 with the cause in errno.
pid_t spawn(const Invocation& invocation);

/// Returns the status of a child, as waitpid gives it, once it has ended.
int wait_for(pid_t child);

}  // namespace manychain::detail
