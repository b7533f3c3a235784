#include "support/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>

#include "support/stopwatch.hpp"

namespace manychain::detail {
namespace {

constexpr int look_milliseconds = 50;
/// How many looks may find a child idle before it is taken to be stuck, at each attempt. They are
/// counted rather than timed, since a job may be suspended.
constexpr std::array idle_looks_allowed = {10, 40, 160};
/// A child is slow once it has used this many seconds of processor time.
constexpr double slow_after = 0.25;
/// Where the stack has no limit, endless recursion would otherwise fill the machine's memory.
constexpr rlim_t largest_stack = 1U << 30U;

struct ChildState {
  ChildClock clock;
  std::atomic<bool> has_returned;
};

/// The child starts with every signal blocked, and only its own faults may end it.
void isolate(pid_t parent, int output) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  ::prctl(PR_SET_DUMPABLE, 0);
  sigset_t faults;
  sigemptyset(&faults);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    std::signal(fault, SIG_DFL);
    sigaddset(&faults, fault);
  }
  ::sigprocmask(SIG_UNBLOCK, &faults, nullptr);
  if (rlimit stack{}; ::getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur > largest_stack) {
    stack.rlim_cur = largest_stack;
    ::setrlimit(RLIMIT_STACK, &stack);
  }
#ifdef SYS_close_range
  if (output > 0) ::syscall(SYS_close_range, 0, output - 1, 0);
  ::syscall(SYS_close_range, output + 1, ~0U, 0);
#endif
}

[[noreturn]] void be_child(const std::function<std::string(ChildClock&)>& body, ChildState& state,
                           int output) {
  try {
    const std::string bytes = body(state.clock);
    state.clock.allow(0);
    for (std::string_view rest = bytes; !rest.empty();) {
      const ssize_t written = ::write(output, rest.data(), rest.size());
      if (written < 0) ::_exit(1);
      rest.remove_prefix(written);
    }
    state.has_returned = true;
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

/// Owns the child, and the end of the pipe that it writes to.
class Child {
 public:
  Child(pid_t id, int input) : id_(id), input_(input) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (!has_ended(WNOHANG)) {
      ::kill(id_, SIGKILL);
      has_ended(0);
    }
    ::close(input_);
  }

  ChildEnd follow(const ChildState& state, const std::function<void()>& meanwhile,
                  int most_idle_looks) {
    ChildEnd end;
    long restarts = 0;
    double started = 0, last_used = -1;
    // The pipe may have been copied by another thread's fork, so its closing is not relied on.
    for (int idle_looks = 0; !has_ended(read_into(end.output, look_milliseconds) ? WNOHANG : 0);) {
      const double used = processor_seconds(), allowed = state.clock.allowed;
      if (restarts != state.clock.restarts) {
        restarts = state.clock.restarts;
        started = used;
      }
      if (allowed > 0 && used - started > allowed) return {ChildEnd::How::overran, 0, {}};
      if (used > slow_after && meanwhile) meanwhile();
      idle_looks = used == last_used && !has_read_ ? idle_looks + 1 : 0;
      last_used = used;
      if (idle_looks > most_idle_looks) return {};
    }
    while (read_into(end.output, 0) && has_read_) continue;
    end.how = state.has_returned ? ChildEnd::How::returned : ChildEnd::How::crashed;
    end.signal = WIFSIGNALED(status_) ? WTERMSIG(status_) : 0;
    return end;
  }

 private:
  bool has_ended(int options) {
    while (!is_reaped_) {
      const pid_t found = ::waitpid(id_, &status_, options | __WALL);
      if (found == 0) break;
      is_reaped_ = found > 0 || errno != EINTR;
    }
    return is_reaped_;
  }

  /// Returns whether the pipe is still open.
  bool read_into(std::string& output, int milliseconds) {
    has_read_ = false;
    pollfd wanted{input_, POLLIN, 0};
    if (::poll(&wanted, 1, milliseconds) <= 0) return true;
    std::array<char, 16384> buffer;
    const ssize_t count = ::read(input_, buffer.data(), buffer.size());
    has_read_ = count > 0;
    if (has_read_) output.append(buffer.data(), count);
    return count != 0;
  }

  /// Where the system does not tell, the time that has passed stands in.
  double processor_seconds() {
    clockid_t clock{};
    timespec used{};
    if (::clock_getcpuclockid(id_, &clock) != 0 || ::clock_gettime(clock, &used) != 0)
      return watch_.seconds();
    return used.tv_sec + 1e-9 * used.tv_nsec;
  }

  pid_t id_;
  int input_;
  int status_ = 0;
  bool is_reaped_ = false, has_read_ = false;
  Stopwatch watch_;
};

ChildEnd attempt(const std::function<void()>& meanwhile,
                 const std::function<std::string(ChildClock&)>& body, int most_idle_looks) {
  const auto state = shared_with_children<ChildState>();
  std::array<int, 2> pipe{};
  if (::pipe2(pipe.data(), O_CLOEXEC) != 0) return {};
  sigset_t all, usual;
  sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &usual);
  const pid_t parent = ::getpid();
  // As fork, but with no SIGCHLD at the end, and without the handlers that libraries register:
  // OpenBLAS's stops its threads, and Open MPI's may print a warning. In exchange, a lock that
  // another thread holds just now stays locked in the child, which may then have to start again.
  const auto id = static_cast<pid_t>(::syscall(SYS_clone, 0, 0, 0, 0, 0));
  if (id == 0) {
    isolate(parent, pipe[1]);
    be_child(body, *state, pipe[1]);
  }
  ::pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  ::close(pipe[1]);
  if (id > 0) return Child(id, pipe[0]).follow(*state, meanwhile, most_idle_looks);
  ::close(pipe[0]);
  return {};
}

}  // namespace

std::shared_ptr<void> shared_bytes(std::size_t size) {
  void* const bytes =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (bytes == MAP_FAILED) throw std::bad_alloc();
  return {bytes, [size](void* mapped) { ::munmap(mapped, size); }};
}

ChildEnd run_in_child(const std::function<void()>& meanwhile,
                      const std::function<std::string(ChildClock&)>& body) {
  for (const int most_idle_looks : idle_looks_allowed) {
    if (ChildEnd end = attempt(meanwhile, body, most_idle_looks); end.how != ChildEnd::How::not_run)
      return end;
  }
  return {};
}

}  // namespace manychain::detail
