#pragma once

#include <coroutine>
#include <exception>
#include <utility>

namespace manychain::detail::search {

/// A function that can wait for log-densities. It runs when it is awaited, and then its caller
/// goes on. So the search reads as plain loops, while many searches share each launch.
class [[nodiscard]] Routine {
 public:
  // NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static)
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct ReturnToCaller : std::suspend_always {
    [[nodiscard]] std::coroutine_handle<> await_suspend(Handle done) const noexcept {
      return done.promise().caller;
    }
  };

  struct promise_type {
    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr failure;

    Routine get_return_object() { return Routine(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    ReturnToCaller final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { failure = std::current_exception(); }
  };

  [[nodiscard]] bool await_ready() const { return false; }
  // NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)
  [[nodiscard]] Handle await_suspend(std::coroutine_handle<> caller) const {
    handle_.promise().caller = caller;
    return handle_;
  }
  void await_resume() const {
    if (handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
  }

  Routine(Routine&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Routine& operator=(Routine&&) = delete;
  ~Routine() {
    if (handle_) handle_.destroy();
  }

  /// For the outermost routine, which nothing awaits.
  void start() const { handle_.resume(); }
  [[nodiscard]] bool is_done() const { return handle_.done(); }

 private:
  explicit Routine(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace manychain::detail::search
