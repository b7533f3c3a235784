#pragma once

#include <manychain/detail/math/operators.hpp>

// What a model's describe pass tells the library when it is traced: each operation on a `real`, in
// the order of the program.
namespace manychain::tape {

template <class... Op>
constexpr int count_of(const core::op::List<Op...>*) {
  return sizeof...(Op);
}
template <class Wanted, class... Op>
constexpr int index_of(const core::op::List<Op...>*) {
  int index = 0;
  static_cast<void>(((core::same<Wanted, Op> || (++index, false)) || ...));
  return index;
}

/// A primitive's code is its place in the table. These follow them; their results are 0 or 1.
enum Code : unsigned char {
  less = count_of(static_cast<const core::op::Table*>(nullptr)),
  less_or_equal,
  equal,
  unequal,
  both,
  either,
  opposite,
  codes,
};

template <class Op>
inline constexpr Code code_of =
    static_cast<Code>(index_of<Op>(static_cast<const core::op::Table*>(nullptr)));
template <>
inline constexpr Code code_of<core::op::Less> = less;
template <>
inline constexpr Code code_of<core::op::LessOrEqual> = less_or_equal;
template <>
inline constexpr Code code_of<core::op::Equal> = equal;
template <>
inline constexpr Code code_of<core::op::Unequal> = unequal;

/// A result that was recorded, or with the handle 0, a number that no parameter affects.
struct Operand {
  int handle;
  double value;
};

class Recorder {
 public:
  bool drops_constants = false;  ///< the parameter-free terms of densities are recorded as 0
  int rare_depth = 0;            ///< above 0 within a form that a kernel calls only if it must

  /// The handle of the next coordinate.
  virtual int coordinate() = 0;
  /// At least one operand has a handle. It may return 0 if the result is its value at any point.
  virtual int record(Code code, const Operand* operands) = 0;

 protected:
  ~Recorder() = default;
};

}  // namespace manychain::tape
