#pragma once

#include <manychain/detail/core/philox.hpp>
#include <manychain/detail/lanes/approximate.hpp>

// Random words to noise. docs/random-numbers.md gives the same rules as formulas.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// What a block is for: the low 13 bits of the counter's high word.
enum Purpose : u32 { for_accepting = 0, for_swapping = 1, for_choices = 2, for_proposals = 4 };
inline constexpr u32 blocks_per_step = 1U << 13;

/// One rung's part of a chain's stream in one segment, addressed by step and purpose.
template <class Real>
struct Stream {
  const Philox<WordsOf<Real>>& philox;
  u32 base;

  MANYCHAIN_INLINE Stream(const Philox<WordsOf<Real>>& generator, u32 segment, int rung)
      : philox(generator), base(segment << 20 | static_cast<u32>(rung) << 13) {}

  MANYCHAIN_INLINE Block<WordsOf<Real>> operator()(int step, u32 purpose) const {
    return philox(static_cast<u32>(step), base + purpose);
  }
};

template <class Floats>
struct Pair {
  Floats first, second;
};

/// Transforms for the lanes of `Real`. Each result is the midpoint of its cell, so none is 0 or 1.
template <class Real>
struct Noise {
  using Floats = FloatsOf<Real>;
  using Words = WordsOf<Real>;

  /// In [2^-24, 1 - 2^-24].
  static MANYCHAIN_INLINE Floats uniform(Words word) {
    return native::from_bits<Floats>((word >> 9) | 0x3F800000U) - (1.0F - 0x1p-24F);
  }

  static MANYCHAIN_INLINE Floats log_uniform(Words word) {
    return 0.693147181F * approximate::log2(uniform(word));
  }

  /// What `radius` leaves out, sqrt(2 log 2): a walk folds it into its scale.
  static constexpr double normal_gain = 1.1774100225154747;

  static MANYCHAIN_INLINE Floats radius(Floats u) {
    return approximate::sqrt(native::abs(approximate::log2(u)));
  }

  /// Box-Muller over a half turn; bit 31 of `sign` negates both, which makes the pair exactly
  /// symmetric whatever the errors of the approximate functions.
  static MANYCHAIN_INLINE Pair<Floats> polar(Floats size, Floats angle, Words sign) {
    const auto reach = native::from_bits<Floats>(native::to_bits(size) ^ (sign & 0x80000000U));
    return {reach * approximate::sin(angle), reach * approximate::cos(angle)};
  }

  /// A random walk is exact with any symmetric step, so one word is enough for two normals: bits 0
  /// to 19 give the radius, 20 to 30 the angle and 31 the sign.
  static MANYCHAIN_INLINE Floats coarse_radius(Words word) {
    return radius(native::from_bits<Floats>(merge<0x000FFFFFU, 0x41000000U>(word)) -
                  (8.0F - 0x1p-21F));
  }
  static MANYCHAIN_INLINE Pair<Floats> coarse_pair(Words word, Floats size) {
    const Floats turn = native::from_bits<Floats>(merge<0x007FF000U, 0x3F800000U>(word >> 8));
    return polar(size, turn * 3.14159265F - (1.5F - 0x1p-12F) * 3.14159265F, word);
  }
  static MANYCHAIN_INLINE Pair<Floats> coarse_normals(Words word) {
    return coarse_pair(word, static_cast<float>(normal_gain) * coarse_radius(word));
  }

  /// Two normals from two words, for proposals whose density enters the acceptance ratio.
  static MANYCHAIN_INLINE Floats fine_radius(Words word) {
    return static_cast<float>(normal_gain) * radius(uniform(word));
  }
  static MANYCHAIN_INLINE Pair<Floats> fine_pair(Words word, Floats size) {
    return polar(size, 3.14159265F * (uniform(word << 1) - 0.5F), word);
  }

  /// Two 16-bit uniforms with mean 0 and sd 1, exactly symmetric.
  static MANYCHAIN_INLINE Pair<Floats> centred_uniforms(Words word) {
    const auto centre = [](Words half) MANYCHAIN_LAMBDA {
      // A spare low bit makes the centre, which lies between two values, a float too.
      const Floats value = native::from_bits<Floats>(half << 1 | 0x42800000U);
      return (value - (64.5F - 0x1p-17F)) * 3.46410162F;
    };
    return {centre(word & 0xFFFFU), centre(word >> 16)};
  }

 private:
  /// (word & Mask) | Bits. With two constants, a GPU compiler would make two instructions of it.
  template <u32 Mask, u32 Bits>
  static MANYCHAIN_INLINE Words merge(Words word) {
#ifdef __CUDA_ARCH__
    asm("lop3.b32 %0, %0, %1, %2, 0xEA;" : "+r"(word) : "n"(Mask), "r"(Bits));
    return word;
#else
    return (word & Mask) | Bits;
#endif
  }
};

/// Fills z with standard normals that are fit for a move with a Hastings term.
template <int Capacity, class Real>
MANYCHAIN_INLINE void fine_normals(const Stream<Real>& stream, u32 step, int wanted, Real* z) {
  using N = Noise<Real>;
  const int count = wanted < Capacity ? wanted : Capacity;  // or GCC warns of overruns
  // The blocks after the first, which a walk in a low dimension shares between steps.
  each<(Capacity + 3) / 4, rolled_on_cpu(Capacity)>((count + 3) / 4, [&](int b) MANYCHAIN_LAMBDA {
    const auto block = stream(step, for_proposals + 1 + b);
    const FloatsOf<Real> radii[2] = {N::fine_radius(block.word[0]), N::fine_radius(block.word[2])};
    each<2>(2, [&](int i) MANYCHAIN_LAMBDA {
      const int j = 4 * b + 2 * i;
      if (j >= count) return;
      const auto pair = N::fine_pair(block.word[2 * i + 1], radii[i]);
      z[j] = from_floats<Real>(pair.first);
      if (j + 1 < count) z[j + 1] = from_floats<Real>(pair.second);
    });
  });
}

/// `values[index]`, without making a GPU keep them in memory.
template <int N, class T>
MANYCHAIN_INLINE T pick(const T* values, int index) {
  if constexpr (on_gpu) {
    T picked = values[0];
    each<N>(N, [&](int i) MANYCHAIN_LAMBDA {
      const T value = values[i];  // or the compiler chooses between addresses
      picked = index == i ? value : picked;
    });
    return picked;
  } else {
    return values[index];
  }
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
