#pragma once

#include <manychain/detail/core/layout.hpp>
#include <manychain/detail/core/noise.hpp>

// One component of a tuned proposal, after whitening: a t distribution, plus a little of a wider
// Cauchy so that no tail of the target is left uncovered. Its draw and its density must agree, or
// the sampler is biased, so both are here and nowhere else.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

namespace t_mixture {

/// Empirical: near enough to a normal to be accepted often, with tails that cover a skewed target.
inline constexpr int body_degrees = 8;
inline constexpr int tail_degrees = 1, tail_width = 2;
inline constexpr double tail_weight = 0.05;
/// Squared distances are cut here, which keeps them finite in float.
inline constexpr float farthest = 1e30F;

/// The base-2 log-densities of body and tail, each with its weight, at squared distance `r2`.
template <class Element, class Floats>
MANYCHAIN_INLINE Pair<Floats> log2_terms(const Element* component, int dimension, Floats r2) {
  const auto term = [&](int offset, int degrees, int width) MANYCHAIN_LAMBDA {
    const float per_r2 = 1.0F / static_cast<float>(degrees * width * width);
    return static_cast<float>(component[offset]) -
           0.5F * static_cast<float>(dimension + degrees) * approximate::log2(1.0F + per_r2 * r2);
  };
  return {term(launch::ComponentLayout::log2_body, body_degrees, 1),
          term(launch::ComponentLayout::log2_tail, tail_degrees, tail_width)};
}

/// The factor that makes a draw of a standard normal one. It reads words 1 to 3 of `choices`.
template <class Real>
MANYCHAIN_INLINE FloatsOf<Real> radius(const Block<WordsOf<Real>>& choices,
                                       const Block<WordsOf<Real>>& chi) {
  using N = Noise<Real>;
  using Floats = FloatsOf<Real>;
  static_assert(body_degrees == 8 && tail_degrees == 1,
                "the two chi-squares come from four uniforms and from one normal");
  constexpr float two_ln2 = 1.38629436F, least_precision = 1e-24F;
  const Floats product = (N::uniform(chi.word[0]) * N::uniform(chi.word[1])) *
                         (N::uniform(chi.word[2]) * N::uniform(chi.word[3]));
  const Floats body = (two_ln2 / body_degrees) * native::abs(approximate::log2(product));
  const Floats normal = N::fine_pair(choices.word[3], N::fine_radius(choices.word[2])).first;
  const auto in_tail = N::uniform(choices.word[1]) < static_cast<float>(tail_weight);
  const Floats precision = in_tail ? (1.0F / (tail_width * tail_width)) * normal * normal : body;
  return 1.0F / approximate::sqrt(precision + least_precision);
}

}  // namespace t_mixture

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
