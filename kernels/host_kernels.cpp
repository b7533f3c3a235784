// Nothing from the standard library may be used here: the linker could pick this file's AVX2 copy
// of an inline function for the whole program.
#include "kernels/host_kernels.hpp"

#include "kernels/callback_target.hpp"

namespace manychain::detail {
namespace {

using Real = Packet<double>;
using Layout = launch::ComponentLayout;
constexpr int width = Real::width;
constexpr int max_whitened = launch::max_dense_dimension;

Layout layout_of(PointColumns points) { return Layout::of(points.dimension); }

/// Calls `use(i, z_i)` for each whitened coordinate of the packet of points from `first` on.
template <class Use>
MANYCHAIN_INLINE void whiten(PointColumns points, long first, const double* component, Use use) {
  const Layout layout = layout_of(points);
  const double* entry = component + layout.inverse();
  core::Buffer<Real, max_whitened> offsets;
  for (int i = 0; i < points.dimension; ++i) {
    const Real offset =
        core::load<Real>(points.values + i * points.stride + first) - component[Layout::mean + i];
    Real z = 0;
    if (layout.dense) {
      offsets.at[i] = offset;
      for (int j = 0; j < i; ++j) z += *entry++ * offsets.at[j];
    }
    use(i, z + *entry++ * offset);
  }
}

void evaluate(PointColumns points, const double* component, double offset, double* log_density,
              double* precision) {
  constexpr double ln2 = 0.6931471805599453;
  namespace t = core::t_mixture;
  constexpr float degrees = t::body_degrees;
  const auto d = static_cast<float>(points.dimension);
  for (long first = 0; first < points.count; first += width) {
    Real squares = 0;
    whiten(points, first, component, [&](int, Real z) MANYCHAIN_LAMBDA { squares += z * z; });
    const auto r2 = core::to_floats(select(squares < t::farthest, squares, t::farthest));
    const auto [body, tail] = t::log2_terms(component, points.dimension, r2);
    const auto ratio = approximate::exp2(-native::abs(body - tail));
    core::store(log_density + first,
                offset + ln2 * core::from_floats<Real>((body > tail ? body : tail) +
                                                       approximate::log2(1.0F + ratio)));
    core::store(precision + first, core::from_floats<Real>((d + degrees) / (degrees + r2)));
  }
}

void moments(PointColumns points, const double* component, const double* weights, double* workspace,
             double* sums) {
  const Layout layout = layout_of(points);
  const int d = points.dimension, count = d + layout.matrix_size();
  auto* const totals = reinterpret_cast<native::Doubles*>(workspace);
  for (int i = 0; i < count; ++i) totals[i] = native::Doubles{};
  const auto add = [](native::Doubles& total, Real a, Real b) MANYCHAIN_LAMBDA {
    total = total + a.part[0] * b.part[0] + a.part[1] * b.part[1];
  };
  core::Buffer<Real, max_whitened> earlier;
  for (long first = 0; first < points.count; first += width) {
    const Real weight = core::load<Real>(weights + first);
    native::Doubles* product = totals + d;
    whiten(points, first, component, [&](int i, Real z) MANYCHAIN_LAMBDA {
      z = select(weight > 0.0, z, 0.0);  // a point without weight may be anywhere
      const Real weighted = weight * z;
      add(totals[i], weight, z);
      if (layout.dense) {
        earlier.at[i] = z;
        for (int j = 0; j < i; ++j) add(*product++, weighted, earlier.at[j]);
      }
      add(*product++, weighted, z);
    });
  }
  for (int i = 0; i < count; ++i) {
    sums[i] = 0;
    for (int lane = 0; lane < native::doubles_per_vector; ++lane) sums[i] += totals[i][lane];
  }
}

void exp_in_place(double* values, long count) {
  for (long i = 0; i < count; i += width)
    core::store(values + i, exp(core::load<Real>(values + i)));
}

void log_add_exp(double* total, const double* terms, long count) {
  for (long i = 0; i < count; i += width) {
    core::store(total + i, log_sum_exp(core::load<Real>(total + i), core::load<Real>(terms + i)));
  }
}

using Callback = core::CallbackTarget<Real, max_callback_dimension>;

constexpr HostKernels kernels{{{core::cpu_start<Callback>, width},
                               {core::cpu_advance<Callback, core::CallbackContents>, width}},
                              evaluate,
                              moments,
                              exp_in_place,
                              log_add_exp};

}  // namespace

const HostKernels& MANYCHAIN_HOST_KERNELS() { return kernels; }

}  // namespace manychain::detail
