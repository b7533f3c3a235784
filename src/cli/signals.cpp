#include "cli/signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace manychain::cli {
namespace {

std::atomic<bool> stop_flag;
static_assert(std::atomic<bool>::is_always_lock_free);

}  // namespace

void catch_stop_signals() {
  for (const int number : {SIGTERM, SIGUSR1, SIGINT}) {
    struct sigaction action {};
    action.sa_handler = [](int) { stop_flag = true; };
    // A scheduler may send its signal twice, directly and through the launcher.
    action.sa_flags = number == SIGINT ? static_cast<int>(SA_RESTART | SA_RESETHAND) : SA_RESTART;
    ::sigaction(number, &action, nullptr);
  }
}

bool stop_requested() { return stop_flag; }

}  // namespace manychain::cli
