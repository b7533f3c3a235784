#pragma once

#include <manychain/detail/math/apart.hpp>
#include <manychain/detail/math/terms.hpp>
#include <manychain/detail/model/checks.hpp>
#include <manychain/detail/model/tape.hpp>

namespace manychain::model {

struct Trace {
  bool constants_matter = false;
  long operations = 0, steps = 0;
  tape::Recorder* recorder = nullptr;
};

static thread_local Trace trace;

/// Counts an operation, and gives its result's handle if it is recorded.
static inline int note(tape::Code code, tape::Operand a, tape::Operand b = {},
                       tape::Operand c = {}) {
  Trace& own = trace;
  ++own.steps;
  // The cost of a model is counted in additions, of which the logistic function has one.
  if (code == tape::code_of<core::op::Add> || code == tape::code_of<core::op::Subtract> ||
      code == tape::code_of<core::op::InvLogit>) {
    ++own.operations;
  }
  if ((a.handle | b.handle | c.handle) == 0) return 0;
  const tape::Operand operands[] = {a, b, c};
  return own.recorder->record(code, operands);
}

class Traced;

/// Its argument brings the operators of reals along, as in `0.1 * (x > 0)`.
template <class Real>
struct TestOf {
  using ConditionOf = Real;

  bool holds = false;
  int handle = 0;

  TestOf() = default;
  TestOf(bool value, int recorded = 0) : holds(value), handle(recorded) {}

  [[nodiscard]] tape::Operand operand() const { return {handle, holds ? 1.0 : 0.0}; }

  [[gnu::noinline]] friend TestOf operator&&(TestOf a, TestOf b) {
    return {a.holds && b.holds, note(tape::both, a.operand(), b.operand())};
  }
  [[gnu::noinline]] friend TestOf operator||(TestOf a, TestOf b) {
    return {a.holds || b.holds, note(tape::either, a.operand(), b.operand())};
  }
  [[gnu::noinline]] friend TestOf operator!(TestOf a) {
    return {!a.holds, note(tape::opposite, a.operand())};
  }
  /// What is recorded must hold at every point.
  friend bool any(TestOf a) { return a.holds || a.handle != 0; }
};

using TracedTest = TestOf<Traced>;
#ifdef MANYCHAIN_MODEL_BRANCHES
using TracedMask = bool;
#else
using TracedMask = TracedTest;
#endif

/// The describe pass's number. It carries along how much of its value came from the
/// parameter-free terms of densities; anything but adding and subtracting such a term makes it
/// matter. A model that does not branch does the same operations at every point, so one pass
/// settles whether its kernel may drop those terms, and one pass can record them for the compiler.
class [[nodiscard]] Traced : public NumberOperators<Traced, TracedMask> {
 public:
  using Mask = TracedMask;

  Traced() = default;
  MANYCHAIN_INLINE Traced(double x) : value_(x) {}
  MANYCHAIN_INLINE Traced(TracedTest test) : value_(test.holds ? 1 : 0), handle_(test.handle) {}
  template <class T>
  Traced(const check::Quotient<T>& quotient) : value_(quotient.operator double()) {}

  static Traced parameter_free(double term) {
    if (term - term != 0) trace.constants_matter = true;  // it rejects the point
    if (trace.recorder != nullptr && trace.recorder->drops_constants) return -0.0;
    Traced result = term;
    result.constants_ = term;
    result.has_constants_ = true;
    return result;
  }

  /// The value, for a use in which its constants would matter.
  [[nodiscard]] double used() const {
    if (has_constants_) trace.constants_matter = true;
    return value_;
  }
  [[nodiscard]] double constants() const { return constants_; }
  [[nodiscard]] tape::Operand operand() const { return {handle_, value_}; }
  [[nodiscard]] Traced recorded_as(int handle) const {
    Traced result = *this;
    result.handle_ = handle;
    return result;
  }

  template <class Op, class... Operands>
  [[gnu::noinline]] static Traced apply(Op, Operands... x) {
    const int handle = note(tape::code_of<Op>, x.operand()...);
    if constexpr (core::op::Linear<Op>) {
      Traced result = Op::value(x.value_...);
      result.constants_ = Op::value(x.constants_...);
      result.has_constants_ = (x.has_constants_ || ...);
      return result.recorded_as(handle);
    } else {
      return Traced(Op::value(x.used()...)).recorded_as(handle);
    }
  }
  /// Both sides are used, since another point may take the other.
  [[gnu::noinline]] static Traced apply(core::op::Select, TracedTest test, Traced a, Traced b) {
    return Traced(core::op::Select::value(test.holds, a.used(), b.used()))
        .recorded_as(
            note(tape::code_of<core::op::Select>, test.operand(), a.operand(), b.operand()));
  }
  template <class Comparison>
  [[gnu::noinline]] static Mask compare(Comparison, Traced a, Traced b) {
    const bool holds = Comparison::holds(a.used(), b.used());
#ifdef MANYCHAIN_MODEL_BRANCHES
    return holds;
#else
    return {holds, note(tape::code_of<Comparison>, a.operand(), b.operand())};
#endif
  }

 private:
  double value_ = 0;
  double constants_ = 0;
  int handle_ = 0;
  bool has_constants_ = false;
};

}  // namespace manychain::model

template <>
struct manychain::core::ParameterFree<manychain::model::Traced> {
  static model::Traced lift(double term) { return model::Traced::parameter_free(term); }
};

template <class Form>
struct manychain::core::CallOf<Form, manychain::model::Traced> {
  template <class... Reals>
  [[gnu::noinline]] static model::Traced with(Reals... x) {
    tape::Recorder* const recorder = model::trace.recorder;
    if (recorder != nullptr) ++recorder->rare_depth;
    const model::Traced result = Form::value(x...);
    if (recorder != nullptr) --recorder->rare_depth;
    return result;
  }
};
