#pragma once

#include <manychain/detail/math/operators.hpp>
#include <manychain/detail/math/terms.hpp>
#include <manychain/detail/model/checks.hpp>

namespace manychain::model {

struct Trace {
  bool constants_matter = false;
  long operations = 0;
};

static thread_local Trace trace;

class Traced;
using TracedTest = Condition<Traced, bool, 0>;
#ifdef MANYCHAIN_MODEL_BRANCHES
using TracedMask = bool;
#else
using TracedMask = TracedTest;
#endif

/// The describe pass's number. It carries along how much of its value came from the
/// parameter-free terms of densities; anything but adding and subtracting such a term makes it
/// matter. A model that does not branch does the same operations at every point, so one pass
/// settles whether its kernel may drop those terms.
class [[nodiscard]] Traced : public NumberOperators<Traced, TracedMask> {
 public:
  using Mask = TracedMask;

  Traced() = default;
  MANYCHAIN_INLINE Traced(double x) : value_(x) {}
  MANYCHAIN_INLINE Traced(TracedTest test) : value_(test.part[0] ? 1 : 0) {}
  template <class T>
  Traced(const check::Quotient<T>& quotient) : value_(quotient.operator double()) {}

  static Traced parameter_free(double term) {
    if (term - term != 0) trace.constants_matter = true;  // it rejects the point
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

  template <class Op, class... Operands>
  static Traced apply(Op, Operands... x) {
    if constexpr (adds<Op>) ++trace.operations;
    if constexpr (core::op::Linear<Op>) {
      Traced result = Op::value(x.value_...);
      result.constants_ = Op::value(x.constants_...);
      result.has_constants_ = (x.has_constants_ || ...);
      return result;
    } else {
      return Op::value(x.used()...);
    }
  }
  /// Both sides are used, since another point may take the other.
  static Traced apply(core::op::Select, TracedTest test, Traced a, Traced b) {
    return core::op::Select::value(test.part[0], a.used(), b.used());
  }
  template <class Comparison>
  static Mask compare(Comparison, Traced a, Traced b) {
    return Comparison::holds(a.used(), b.used());
  }

 private:
  /// The cost of a model is counted in additions, of which the logistic function has one.
  template <class Op>
  static constexpr bool adds =
      core::same<Op, core::op::Add> || core::same<Op, core::op::Subtract> ||
      core::same<Op, core::op::InvLogit>;

  double value_ = 0;
  double constants_ = 0;
  bool has_constants_ = false;
};

}  // namespace manychain::model

template <>
struct manychain::core::ParameterFree<manychain::model::Traced> {
  static model::Traced lift(double term) { return model::Traced::parameter_free(term); }
};
