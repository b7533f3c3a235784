#pragma once

#include <manychain/detail/math/number.hpp>
#include <manychain/detail/model/describer.hpp>

// What a watched text calls; see src/model/rewrite.hpp. It is compiled only to explain a describe
// pass that crashed, did not end, or found no finite log-density.
namespace manychain::model::watch {

static thread_local Watcher* watcher;

constexpr bool is_on() { return !__builtin_is_constant_evaluated() && watcher != nullptr; }

constexpr void at(int line) {
  if (is_on()) watcher->at(line);
}

constexpr bool turn(int line, bool goes_on) {
  if (is_on()) watcher->turn(line, goes_on);
  return goes_on;
}

constexpr void begin_argument() {
  if (is_on()) watcher->begin_argument();
}

template <class T>
constexpr const T& argument(int call, int position, const T& x) {
  if constexpr (core::BuiltIn<T>) {
    if (is_on()) watcher->argument(call, position, x);
  }
  if (is_on()) watcher->end_argument();
  return x;
}

}  // namespace manychain::model::watch
