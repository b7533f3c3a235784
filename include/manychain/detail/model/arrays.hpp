#pragma once

#include <manychain/detail/lanes/config.hpp>

namespace manychain::model {

/// An index with the line that it was written on. The line costs nothing where it is unused.
struct Index {
  int value;
  int line;

  MANYCHAIN_INLINE Index(int index, int at = __builtin_LINE()) : value(index), line(at) {}
};

/// The arrays of a model file: data, parameters and scratch. `Get` is what an element reads as;
/// `Guard` checks an index, or lets it through.
template <class Stored, class Get, class Guard, int MaxRows>
class Array {
 public:
  static constexpr int max_rows = MaxRows;

  MANYCHAIN_INLINE Array(Stored* values, int rows, int cols, Guard guard)
      : values_(values), rows_(rows), cols_(cols), guard_(guard) {}

  [[nodiscard]] MANYCHAIN_INLINE int size() const { return rows_ * cols_; }
  [[nodiscard]] MANYCHAIN_INLINE int rows() const { return rows_; }
  [[nodiscard]] MANYCHAIN_INLINE int cols() const { return cols_; }

  MANYCHAIN_INLINE Get operator[](Index i) const { return at(guard_.within(i, size(), "index")); }
  MANYCHAIN_INLINE Get operator()(Index i, Index j) const {
    return at(guard_.within(i, rows_, "row") * cols_ + guard_.within(j, cols_, "column"));
  }

  [[nodiscard]] MANYCHAIN_INLINE Stored* begin() const {
    show(0, size());
    return values_;
  }
  [[nodiscard]] MANYCHAIN_INLINE Stored* end() const { return values_ + size(); }

  MANYCHAIN_INLINE void require_size(int wanted) const { guard_.equal(size(), wanted, "values"); }
  MANYCHAIN_INLINE void require_square() const { guard_.equal(cols_, rows_, "columns"); }

 private:
  [[nodiscard]] MANYCHAIN_INLINE Get at(int i) const {
    if constexpr (core::same<Get, double> || core::same<Get, int>) {
      show(i, i + 1);
      return core::read_only(values_ + i);
    } else {
      return values_[i];
    }
  }

  /// A guard may want to know which data are read.
  MANYCHAIN_INLINE void show([[maybe_unused]] int begin, [[maybe_unused]] int end) const {
    if constexpr (requires { guard_.show(values_, 0, 0); }) guard_.show(values_, begin, end);
  }

  Stored* values_;
  int rows_, cols_;
  Guard guard_;
};

}  // namespace manychain::model
