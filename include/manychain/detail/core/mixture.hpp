#pragma once

#include <manychain/detail/core/rows.hpp>
#include <manychain/detail/core/t_mixture.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// A group's tuned proposal: a mixture of multivariate t distributions, whose factors also shape
/// the random walk.
template <class Real, int Capacity>
class MixtureView {
  using Element = typename Real::Element;
  using Floats = FloatsOf<Real>;
  using Layout = launch::ComponentLayout;

 public:
  MANYCHAIN_INLINE MixtureView(const launch::MixtureParameters& parameters, int dimension)
      : values_(static_cast<const Element*>(parameters.components)),
        count_(parameters.count),
        layout_(Layout::of(dimension)) {}

  /// y = x + scale L z. The step's number picks the component, so the move stays symmetric.
  MANYCHAIN_INLINE void walk(u32 step, const Real* x, Real scale, const Real* z, Real* y) const {
    constexpr u32 golden_fraction = 2654435761U;  // of 2^32: it spreads consecutive steps evenly
    const Element* factor =
        component(((step * golden_fraction) >> 16) * count_ >> 16) + layout_.factor();
    each<Capacity>(layout_.dimension,
                   [&](int i) MANYCHAIN_LAMBDA { y[i] = x[i] + scale * row(factor, i, z); });
  }

  /// Draws y from the mixture; z is workspace.
  MANYCHAIN_INLINE void draw(const Stream<Real>& stream, u32 step, Real* z, Real* y) const {
    using N = Noise<Real>;
    fine_normals<Capacity>(stream, step, layout_.dimension, z);

    const auto choices = stream(step, for_choices);
    const Real radius =
        from_floats<Real>(t_mixture::radius<Real>(choices, stream(step, for_choices + 1)));
    const Real u = from_floats<Real>(N::uniform(choices.word[0]));
    if constexpr (Real::width == 1) {
      int k = 0;
      while (k + 1 < count_ && any(u > component(k)[Layout::cumulative_weight])) ++k;
      place(component(k), radius, z, [&](int i, Real value) MANYCHAIN_LAMBDA { y[i] = value; });
    } else {
      place(component(0), radius, z, [&](int i, Real value) MANYCHAIN_LAMBDA { y[i] = value; });
      for (int k = 1; k < count_; ++k) {
        const auto chosen = u > component(k - 1)[Layout::cumulative_weight];
        if (!any(chosen)) break;
        place(component(k), radius, z,
              [&](int i, Real value) MANYCHAIN_LAMBDA { y[i] = select(chosen, value, y[i]); });
      }
    }
  }

  /// Up to a constant; `offset` is workspace.
  MANYCHAIN_INLINE Real log_density(const Real* x, Real* offset) const {
    const int d = layout_.dimension;
    Floats top = native::splat<Floats>(-1e30), total{};
    const auto add = [&](Floats term) MANYCHAIN_LAMBDA {
      const Floats ratio = approximate::exp2(-native::abs(term - top));
      total = term > top ? total * ratio + 1.0F : total + ratio;
      top = term > top ? term : top;
    };
    for (int k = 0; k < count_; ++k) {
      const Element* c = component(k);
      each<Capacity>(d, [&](int j) MANYCHAIN_LAMBDA { offset[j] = x[j] - c[Layout::mean + j]; });
      Real squares = 0;
      each<Capacity>(d, [&](int i) MANYCHAIN_LAMBDA {
        squares += square(row(c + layout_.inverse(), i, offset));
      });
      const Floats r2 = to_floats(squares);
      const auto terms = t_mixture::log2_terms(
          c, d, r2 < t_mixture::farthest ? r2 : native::splat<Floats>(t_mixture::farthest));
      add(terms.first);
      add(terms.second);
    }
    return from_floats<Real>(0.693147181F * (top + approximate::log2(total)));
  }

 private:
  [[nodiscard]] MANYCHAIN_INLINE const Element* component(int k) const {
    MANYCHAIN_EXPECT(k >= 0 && k < count_);
    return values_ + k * layout_.size();
  }

  MANYCHAIN_INLINE Real row(const Element* matrix, int i, const Real* v) const {
    if (!layout_.dense) return matrix[i] * v[i];
    const Element* entries = matrix + i * (i + 1) / 2;
    Real sum = entries[i] * v[i];
    each<Capacity>(i, [&](int j) MANYCHAIN_LAMBDA { sum += entries[j] * v[j]; });
    return sum;
  }

  template <class Use>
  MANYCHAIN_INLINE void place(const Element* c, Real radius, const Real* z, Use use) const {
    each<Capacity>(layout_.dimension, [&](int i) MANYCHAIN_LAMBDA {
      use(i, c[Layout::mean + i] + radius * row(c + layout_.factor(), i, z));
    });
  }

  const Element* values_;
  int count_;
  Layout layout_;
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
