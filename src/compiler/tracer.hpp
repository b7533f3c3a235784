#pragma once

#include "compiler/graph.hpp"

namespace manychain::detail::compiler {

/// A log-density as a function of the coordinates, which are its graph's inputs.
struct Trace {
  Graph graph;
  Ref result = 0;
};

/// Makes a trace of what a front end records. It keeps every operation, even one that repeats
/// another or multiplies by 0, so that the rows of a loop look alike.
class Tracer final : public tape::Recorder {
 public:
  /// `operations` is how many will be recorded at most.
  Tracer(int dimension, std::size_t operations);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() = default;

  int coordinate() override { return ++coordinates_; }
  int record(Code code, const tape::Operand* operands) override;
  Trace finish(tape::Operand result) &&;

 private:
  Ref ref_of(tape::Operand operand) {
    return operand.handle == 0 ? graph_.constant(operand.value) : operand.handle - 1;
  }

  Graph graph_;
  int coordinates_ = 0;
  std::array<std::uint8_t, tape::codes> arities_{};
};

}  // namespace manychain::detail::compiler
