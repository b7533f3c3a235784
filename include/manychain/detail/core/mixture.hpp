#pragma once

#include <manychain/detail/core/chain.hpp>
#include <manychain/detail/core/noise.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// A group's tuned proposal: a mixture of multivariate t distributions, whose factors also shape
/// the random walk. Each component is a t with 8 degrees of freedom plus a little of a wider
/// Cauchy, so that no tail of the target is left uncovered.
template <class Real, int Capacity>
class Mixture {
  using Element = typename Real::Element;
  using Floats = FloatsOf<Real>;
  using Layout = launch::ComponentLayout;

 public:
  MANYCHAIN_INLINE Mixture(const launch::Job& job, int dimension)
      : values_(static_cast<const Element*>(job.components)),
        count_(job.num_components),
        layout_{dimension, dimension <= launch::max_dense_dimension} {}

  /// y = x + scale L z. The step's number picks the component, so the move stays symmetric.
  MANYCHAIN_INLINE void walk(u32 step, const Real* x, Real scale, const Real* z, Real* y) const {
    const Element* factor =
        component(((step * 2654435761U) >> 16) * count_ >> 16) + layout_.factor();
    each<Capacity>(layout_.dimension,
                   [&](int i) MANYCHAIN_LAMBDA { y[i] = x[i] + scale * row(factor, i, z); });
  }

  /// Draws y from the mixture; z is workspace.
  MANYCHAIN_INLINE void draw(const Stream<Real>& stream, u32 step, Real* z, Real* y) const {
    using N = Noise<Real>;
    const int d = layout_.dimension;
    // The blocks after the first, which a walk in a low dimension shares between steps.
    each<(Capacity + 3) / 4, rolled_on_cpu(Capacity)>((d + 3) / 4, [&](int b) MANYCHAIN_LAMBDA {
      const auto block = stream(step, for_proposals + 1 + b);
      const Floats radii[2] = {N::fine_radius(block.word[0]), N::fine_radius(block.word[2])};
      each<2>(2, [&](int i) MANYCHAIN_LAMBDA {
        const int j = 4 * b + 2 * i;
        if (j >= d) return;
        const auto pair = N::fine_pair(block.word[2 * i + 1], radii[i]);
        z[j] = from_floats<Real>(pair.first);
        if (j + 1 < d) z[j + 1] = from_floats<Real>(pair.second);
      });
    });

    const auto choices = stream(step, for_choices);
    const auto chi = stream(step, for_choices + 1);
    const Floats product = (N::uniform(chi.word[0]) * N::uniform(chi.word[1])) *
                           (N::uniform(chi.word[2]) * N::uniform(chi.word[3]));
    const Floats body = (1.38629436F / 8) * native::abs(approximate::log2(product));
    const Floats normal = N::fine_pair(choices.word[3], N::fine_radius(choices.word[2])).first;
    const auto in_tail = N::uniform(choices.word[1]) < static_cast<float>(Layout::tail_weight);
    const Floats precision = in_tail ? 0.25F * normal * normal : body;
    const Real radius = from_floats<Real>(1.0F / approximate::sqrt(precision + 1e-24F));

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
      Floats r2 = to_floats(squares);
      r2 = r2 < 1e30F ? r2 : native::splat<Floats>(1e30);
      add(static_cast<float>(c[Layout::log2_body]) -
          0.5F * static_cast<float>(d + 8) * approximate::log2(1.0F + 0.125F * r2));
      add(static_cast<float>(c[Layout::log2_tail]) -
          0.5F * static_cast<float>(d + 1) * approximate::log2(1.0F + 0.25F * r2));
    }
    return from_floats<Real>(0.693147181F * (top + approximate::log2(total)));
  }

 private:
  [[nodiscard]] MANYCHAIN_INLINE const Element* component(int k) const {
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
