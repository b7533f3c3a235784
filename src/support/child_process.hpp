#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>

// Runs code that may crash or never end, such as a user's model, in a copy of this process.
namespace manychain::detail {

/// Zeroed memory that later children share with this process.
std::shared_ptr<void> shared_bytes(std::size_t size);

/// A value in which a child can leave word of where it was.
template <class T>
std::shared_ptr<T> shared_with_children() {
  static_assert(std::is_trivially_destructible_v<T>);
  const std::shared_ptr<void> bytes = shared_bytes(sizeof(T));
  return {bytes, new (bytes.get()) T{}};
}

/// The processor time that a child may take. It has no limit until it sets one.
struct ChildClock {
  /// Starts the clock afresh. This makes no system call, so it may be done at every step.
  void allow(double processor_seconds) {
    allowed = processor_seconds;
    ++restarts;
  }

  std::atomic<double> allowed;
  std::atomic<long> restarts;
};

struct ChildEnd {
  enum class How {
    returned,
    crashed,
    overran,
    not_run,  ///< no process could be made, or each one got stuck without doing any work
  };

  How how = How::not_run;
  int signal = 0;      ///< of a crash, if it is known
  std::string output;  ///< what the body returned
};

/// The child has only the calling thread, so `body` must not use OpenMP, MPI or CUDA, and it may
/// be run more than once. It has no open files, gets no signals, and runs no handlers, so the
/// program around the library does not notice it. It never outlives this call or this process.
/// While it is slow, this process calls `meanwhile`, which may be empty, or throw to end it.
ChildEnd run_in_child(const std::function<void()>& meanwhile,
                      const std::function<std::string(ChildClock&)>& body);

}  // namespace manychain::detail
