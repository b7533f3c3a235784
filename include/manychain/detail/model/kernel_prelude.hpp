#pragma once

#include <manychain/detail/core/kernel.hpp>
#include <manychain/detail/model/model.hpp>
#include <manychain/detail/model/preparation.hpp>

// What comes before a model file in its kernel. The library has already defined, in
// manychain::model::table, what the describe pass found (see src/model/kernel_source.cpp).
namespace manychain::model {

#ifdef MANYCHAIN_MODEL_BRANCHES
inline constexpr bool branches = true;
#else
inline constexpr bool branches = false;
#endif

#if defined(MANYCHAIN_MODEL_FOR_GPU) || defined(MANYCHAIN_MODEL_BRANCHES)
using real = Scalar<table::Element>;
#else
using real = Packet<table::Element>;
#endif

/// Looking names up at compile time leaves only constants in the kernel.
struct KernelName : table::Entry {
  template <int N>
  MANYCHAIN_LOOK_UP KernelName(const char (&text)[N]) : table::Entry(find(text)) {}

 private:
  static MANYCHAIN_LOOK_UP table::Entry find(const char* text) {
    for (int i = 0; table::name(i) != nullptr; ++i) {
      const char* name = table::name(i);
      int j = 0;
      while (name[j] != '\0' && name[j] == text[j]) ++j;
      if (name[j] == text[j]) return table::entry(i);
    }
    return {};
  }
};

/// Without branches, the describe pass has seen every index that the kernel will use. With them,
/// a bad index makes the point's log-density +infinity, and the host then finds the line.
struct KernelGuard {
  bool* failed;

  MANYCHAIN_INLINE int within(Index i, int size, const char*) const {
    if (!branches || (i.value >= 0 && i.value < size)) return i.value;
    *failed = true;
    return 0;
  }
  MANYCHAIN_INLINE void equal(int size, int wanted, const char*) const {
    if (branches && size != wanted) *failed = true;
  }
};

template <class Stored, class Get>
using KernelArray = Array<Stored, Get, KernelGuard, table::max_square_rows>;

class KernelContext {
  using Element = table::Element;

 public:
  using Real = real;
  using Name = KernelName;

  /// `variables` receives the parameters, and the derived quantities if `emits`.
  MANYCHAIN_INLINE KernelContext(const launch::DataSlot* all_slots, int data_set, const real* x,
                                 real* variables, real* scratch, bool emits, bool* failed)
      : base_(reinterpret_cast<const char*>(all_slots)),
        slots_(all_slots + static_cast<i64>(data_set) * table::slots),
        x_(x),
        variables_(variables),
        scratch_(scratch),
        emits_(emits),
        guard_{failed} {}

  [[nodiscard]] MANYCHAIN_INLINE auto data(Name name) const {
    return read<Element, double>(name.reals);
  }
  [[nodiscard]] MANYCHAIN_INLINE auto integers(Name name) const {
    return read<int, int>(name.integers);
  }
  [[nodiscard]] MANYCHAIN_INLINE double scalar(Name name) const {
    return read<Element, double>(name.scalar)[0];
  }
  [[nodiscard]] MANYCHAIN_INLINE int integer(Name name) const {
    return name.integer_value >= 0 ? name.integer_value : read<int, int>(name.integer)[0];
  }

  template <class Constraint>
  MANYCHAIN_INLINE KernelArray<const real, const real&> parameter(Name name, ParameterShape asked,
                                                                  Constraint constraint,
                                                                  core::Jacobian<real>& map) const {
    guard_.equal(asked.rows, name.rows, "");
    guard_.equal(asked.cols, name.cols, "");
    if (core::same<Constraint, core::Unconstrained> && !emits_) {
      return {x_ + name.coordinate, name.rows, name.cols, guard_};
    }
    ParameterShape shape(name.rows, name.cols);
    shape.rank = asked.rank;
    real* const values = variables_ + name.variable;
    if (shape.size() > 0) constraint.constrain(x_ + name.coordinate, shape, values, map);
    return {values, name.rows, name.cols, guard_};
  }

  [[nodiscard]] MANYCHAIN_INLINE KernelArray<real, real&> scratch(Name name, int rows,
                                                                  int cols) const {
    if (branches && (rows < 0 || cols < 0 || i64{rows} * cols > name.scratch_size)) {
      *guard_.failed = true;
      return {scratch_, 0, 0, guard_};
    }
    return {scratch_ + name.scratch, rows, cols, guard_};
  }

  MANYCHAIN_INLINE void derived(Name name, int, int i, int j, real value) const {
    const int cell = guard_.within(i - name.first_row, name.rows, "") * name.cols +
                     guard_.within(j - name.first_col, name.cols, "");
    const int index = name.cells >= 0 ? table::cells[name.cells + cell] : cell;
    if (branches && (index < 0 || name.rows == 0)) {
      *guard_.failed = true;
    } else if (emits_) {
      variables_[name.variable + index] = value;
    }
  }

 private:
  template <class Stored, class Get>
  [[nodiscard]] MANYCHAIN_INLINE KernelArray<const Stored, Get> read(table::Shape shape) const {
    // An offset of 0: the branch was taken in describing other data sets, but not this one.
    if (shape.slot < 0 || (branches && core::read_only(&slots_[shape.slot].offset) == 0)) {
      *guard_.failed = true;
      return {reinterpret_cast<const Stored*>(base_), 0, 0, guard_};
    }
    const launch::DataSlot* slot = slots_ + shape.slot;
    return {reinterpret_cast<const Stored*>(base_ + core::read_only(&slot->offset)),
            shape.rows >= 0 ? shape.rows : core::read_only(&slot->rows),
            shape.cols >= 0 ? shape.cols : core::read_only(&slot->cols), guard_};
  }

  const char* base_;
  const launch::DataSlot* slots_;
  const real* x_;
  real* variables_;
  real* scratch_;
  bool emits_;
  KernelGuard guard_;
};

using Model = BasicModel<KernelContext>;
using Proposal = core::KernelProposal<real, table::dimension>;

#ifdef __CUDACC_RTC__
namespace user {
// NVRTC cannot be told to flatten a caller, and would leave a large model as a call.
static MANYCHAIN_INLINE void model(Model&);
}  // namespace user
#endif

}  // namespace manychain::model
