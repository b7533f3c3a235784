#include "support/janitor.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace manychain::detail {

Janitor::Janitor(const std::filesystem::path& litter) {
  // The path is an argument, never part of the script.
  constexpr const char* script =
      R"(trap '' HUP INT TERM USR1; read -r _; kill -TERM 0; [ -z "$1" ] || command -p rm -rf -- "$1")";
  std::array<int, 2> pipe{};
  if (::pipe2(pipe.data(), O_CLOEXEC) != 0) return;
  lifeline_ = pipe[1];

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe[0], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  // A group of its own, without which `kill 0` would reach the caller's.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setpgroup(&attributes, 0);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const std::array<const char*, 6> words = {"sh",           "-c",   script, "manychain-janitor",
                                            litter.c_str(), nullptr};
  const std::array<char*, 1> no_variables{};
  if (posix_spawn(&child_, "/bin/sh", &actions, &attributes, const_cast<char* const*>(words.data()),
                  no_variables.data()) != 0) {
    child_ = 0;
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  ::close(pipe[0]);
}

Janitor::~Janitor() {
  if (child_ != 0) {
    ::kill(child_, SIGKILL);
    while (::waitpid(child_, nullptr, 0) < 0 && errno == EINTR) continue;
  }
  if (lifeline_ >= 0) ::close(lifeline_);
}

}  // namespace manychain::detail
