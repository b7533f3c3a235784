#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/slips.hpp"

// The texts that are compiled in place of a model file. Each keeps the file's lines.
namespace manychain::detail {

struct PortableText {
  std::string text;
  bool uses_cmath = false;
  std::vector<Slip> slips;  ///< which the text cannot mend
};

/// For every pass and back end: standard includes give way to detail/model/cmath.hpp, a call goes
/// to the file's own function wherever that can take the arguments, and a double starts as NaN.
PortableText portable_text(const Tokens& tokens, const Names& names);

/// For the describe pass: `a / b` between integers notices when it is used as a fraction, and a
/// Cholesky factor must look like one.
std::string with_checked_values(std::string_view text, const std::set<int>& but_lines = {});

struct Position {
  int line, column;
};

/// For the describe pass: where the compiler has found that a floating value becomes an integer,
/// the value must be whole.
std::string with_checked_cuts(std::string_view text, std::span<const Position> cuts);

/// A call whose arguments a Watcher is shown.
struct WatchedCall {
  int line;
  std::string function;
  std::vector<std::string> arguments;  ///< as written
};

/// For a describe pass that went wrong: statements, loops, and the arguments of the functions that
/// have a domain report to a Watcher. They know a call by its index in `calls`.
std::string watched_text(std::string_view text, std::vector<WatchedCall>& calls);

}  // namespace manychain::detail
