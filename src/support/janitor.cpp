#include "support/janitor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "support/spawn.hpp"

namespace manychain::detail {

Janitor::Janitor(const std::filesystem::path& litter) {
  // The path is an argument, never part of the script.
  constexpr const char* script =
      R"(trap '' HUP INT TERM USR1; read -r _; kill -TERM 0; [ -z "$1" ] || command -p rm -rf -- "$1")";
  std::array<int, 2> pipe{};
  if (::pipe2(pipe.data(), O_CLOEXEC) != 0) return;
  lifeline_ = pipe[1];

  // A group of its own, without which `kill 0` would reach the caller's.
  child_ = spawn({.words = {"/bin/sh", "-c", script, "manychain-janitor", litter.string()},
                  .input = pipe[0],
                  .group = 0});
  ::close(pipe[0]);
}

Janitor::~Janitor() {
  if (child_ != 0) {
    ::kill(child_, SIGKILL);
    wait_for(child_);
  }
  if (lifeline_ >= 0) ::close(lifeline_);
}

}  // namespace manychain::detail
