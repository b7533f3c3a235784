#pragma once

#include <manychain/detail/core/noise.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// The noise of a random walk, and the uniforms that accept its steps. A block gives four
/// uniforms or eight increments, so in low dimensions one block serves several steps.
template <class Real, int Capacity>
class WalkNoise {
  using Floats = FloatsOf<Real>;

 public:
  static constexpr int steps_per_block = Capacity == 1   ? 8
                                         : Capacity == 2 ? 4
                                         : Capacity <= 4 ? 2
                                                         : 1;
  static constexpr bool shares_blocks = steps_per_block > 1;

  MANYCHAIN_INLINE WalkNoise(Stream<Real> stream, bool uniform)
      : stream_(stream), uniform_(uniform) {}

  /// Call before each step; `first` if the step before it was not prepared.
  MANYCHAIN_INLINE void prepare(u32 step, bool first) {
    if (step % 4 == 0 || first) {
      const auto block = stream_(step / 4, for_accepting);
      each<4>(4, [&](int i) MANYCHAIN_LAMBDA {
        log_uniforms_[i] = Noise<Real>::log_uniform(block.word[i]);
      });
    }
    if constexpr (shares_blocks) {
      if (step % steps_per_block == 0 || first) {
        transform(stream_(step / steps_per_block, for_proposals), 8, uniform_,
                  [&](int i, Floats z) MANYCHAIN_LAMBDA { shared_[i] = z; });
      }
    }
  }

  [[nodiscard]] MANYCHAIN_INLINE Real log_uniform(u32 step) const {
    return from_floats<Real>(pick<4>(log_uniforms_, step % 4));
  }

  [[nodiscard]] MANYCHAIN_INLINE double gain() const {
    return uniform_ ? 1 : Noise<Real>::normal_gain;
  }

  /// Calls `use(j, z)` for each coordinate, with z symmetric about 0 and of sd 1 / `gain`.
  template <class Use>
  MANYCHAIN_INLINE void draw(u32 step, int dimension, Use use) const {
    if constexpr (shares_blocks) {
      each<Capacity>(dimension, [&](int j) MANYCHAIN_LAMBDA {
        const int offset = step % steps_per_block * (8 / steps_per_block);
        use(j, from_floats<Real>(pick<8>(shared_, offset + j)));
      });
    } else {
      // A GPU's loop over many blocks stays rolled, and is spared the tests for a short last one.
      constexpr bool has_own_last = on_gpu && Capacity > most_unrolled;
      const auto block = [&](int b, int count) MANYCHAIN_LAMBDA {
        transform(stream_(step, for_proposals + b), count, uniform_,
                  [&](int i, Floats z) MANYCHAIN_LAMBDA { use(8 * b + i, from_floats<Real>(z)); });
      };
      each<(Capacity + 7) / 8, rolled_on_cpu(Capacity)>(
          (dimension + (has_own_last ? 0 : 7)) / 8,
          [&](int b) MANYCHAIN_LAMBDA { block(b, has_own_last ? 8 : dimension - 8 * b); });
      if constexpr (has_own_last) {
        if (dimension % 8 != 0) block(dimension / 8, dimension % 8);
      }
    }
  }

  [[nodiscard]] MANYCHAIN_INLINE const Stream<Real>& stream() const { return stream_; }

  /// Gives up to `count` of a block's eight increments to `use`. The radii come first, so that a
  /// CPU overlaps their long chains of dependent operations.
  template <class Use>
  static MANYCHAIN_INLINE void transform(const Block<WordsOf<Real>>& block, int count, bool uniform,
                                         Use use) {
    Floats radii[4]{};
    each<4>(4, [&](int i) MANYCHAIN_LAMBDA {
      if (2 * i < count && !uniform) radii[i] = Noise<Real>::coarse_radius(block.word[i]);
    });
    each<4>(4, [&](int i) MANYCHAIN_LAMBDA {
      if (2 * i >= count) return;
      const auto pair = uniform ? Noise<Real>::centred_uniforms(block.word[i])
                                : Noise<Real>::coarse_pair(block.word[i], radii[i]);
      use(2 * i, pair.first);
      if (2 * i + 1 < count) use(2 * i + 1, pair.second);
    });
  }

 private:
  Stream<Real> stream_;
  bool uniform_;
  Floats log_uniforms_[4]{};
  Floats shared_[shares_blocks ? 8 : 1]{};
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
