#pragma once

#include <manychain/detail/core/kernel_target.hpp>
#include <manychain/detail/core/rows.hpp>

// What a kernel keeps of its draws: running sums of all of them, and copies of a few.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// The sum and the sum of squares of up to `Capacity` channels. They continue from their stored
/// values, so that their bits do not depend on where a launch ends. `Local` sums live in
/// registers or on the stack until `save`.
template <class Real, int Capacity, bool Local>
class RunningSums {
  using Sum = SumOf<Real>;

 public:
  MANYCHAIN_INLINE RunningSums(Rows<Real> rows, int first_row, int count)
      : rows_(rows), first_row_(first_row), count_(count) {
    if constexpr (Local) {
      each<2 * Capacity, Capacity>(2 * count, [&](int i) MANYCHAIN_LAMBDA {
        local_.at[i] = rows.template get<Sum>(first_row + i);
      });
    }
  }

  MANYCHAIN_INLINE void add(int channel, Sum value) {
    if constexpr (Local) {
      local_.at[2 * channel] += value;
      local_.at[2 * channel + 1] += value * value;
    } else {
      const int row = first_row_ + 2 * channel;
      rows_.set(row, rows_.template get<Sum>(row) + value);
      rows_.set(row + 1, rows_.template get<Sum>(row + 1) + value * value);
    }
  }

  MANYCHAIN_INLINE void save() const {
    if constexpr (Local) {
      each<2 * Capacity, Capacity>(
          2 * count_, [&](int i) MANYCHAIN_LAMBDA { rows_.set(first_row_ + i, local_.at[i]); });
    }
  }

 private:
  Rows<Real> rows_;
  int first_row_;
  int count_;
  Buffer<Sum, Local ? 2 * Capacity : 0> local_;
};

/// The first step from `step` on after which the sink takes a draw of this chain or, on a GPU,
/// of any in its block: the compiler then knows that a whole warp takes the same steps.
template <class Real>
MANYCHAIN_INLINE i64 next_draw(const launch::Sink& sink, int chain, int step) {
  constexpr i64 never = 1LL << 32;
#ifdef MANYCHAIN_GPU_CODE
  if (Real::width == 1) chain = static_cast<int>(blockIdx.x * blockDim.x);
#endif
  if (chain >= sink.chains) return never;
  const u32 index =
      step <= sink.first_step ? 0U : static_cast<u32>(step - sink.first_step - 1) / sink.every + 1;
  return index < static_cast<u32>(sink.capacity) ? sink.first_step + i64{sink.every} * index
                                                 : never;
}

/// Copies the stored point of these chains into a sink, as its draw `index`.
template <KernelTarget Target>
MANYCHAIN_INLINE void write_draw(const Target& target, Rows<typename Target::Real> rows,
                                 const launch::Layout& layout, const launch::Sink& sink, int chain,
                                 int index) {
  using Real = typename Target::Real;
  const i64 stride = static_cast<i64>(sink.capacity) * sink.chains;
  double* const first = sink.values + static_cast<i64>(index) * sink.chains + chain;
  const int live = sink.chains - chain;
  if (live <= 0) return;
  const auto write = [&](int column, Real value) MANYCHAIN_LAMBDA {
    if (column < sink.first_column || column >= sink.end_column) return;
    double* const to = first + (column - sink.first_column) * stride;
    const Spread<Real> spread(value);
    if (live >= Real::width) {
      for (int lane = 0; lane < Real::width; ++lane) to[lane] = spread.lane[lane];
    } else {
      for (int lane = 0; lane < live; ++lane) to[lane] = spread.lane[lane];
    }
  };
  const int d = layout.dimension;
  Buffer<Real, Target::capacity> x;
  each<Target::capacity>(d, [&](int j) MANYCHAIN_LAMBDA { write(j, x.at[j] = rows.get(j)); });
  const launch::Columns columns{d};
  write(columns.own_scale(), rows.get(layout.own_scale()));
  write(columns.log_density(), rows.get(layout.log_density(0)));
  if (sink.end_column <= columns.variable(0)) return;
  Buffer<Real, Target::variable_capacity> variables;
  target.emit(x.at, variables.at);
  each<Target::variable_capacity>(layout.variables, [&](int i) MANYCHAIN_LAMBDA {
    write(columns.variable(i), variables.at[i]);
  });
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
