#pragma once

#include <map>
#include <string>

#include "compiler/program.hpp"

namespace manychain::detail::compiler {

/// One data set's program, as <manychain/detail/model/program.hpp> reads it.
struct Tables {
  std::vector<int> integers;
  std::vector<double> data;
};

/// Collects the loops of any number of programs, so that one kernel serves them all. No number of
/// the data enters the source.
class Emitter {
 public:
  Tables add(const Program& program);

  /// A struct called `Code`, for program::value and perhaps program::value_and_gradient.
  [[nodiscard]] std::string source(bool with_gradient) const;

 private:
  struct Loop {
    std::shared_ptr<const Shape> shape;
    std::string is_fixed;
  };

  std::vector<Loop> loops_;
  std::map<std::pair<std::string, std::string>, int> kinds_;
  int slots_ = 0;
};

}  // namespace manychain::detail::compiler
