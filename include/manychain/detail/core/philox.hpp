#pragma once

#include <manychain/detail/lanes/convert.hpp>

#ifdef MANYCHAIN_GPU_CODE
#include <curand_philox4x32_x.h>
#endif

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

template <class Words>
struct Block {
  Words word[4];
};

/// Philox4x32-10 (Salmon et al. 2011) with counter (low, high, chain, 0): the block at offset
/// 4 (2^32 high + low) of cuRAND's subsequence `chain`.
template <class Words>
class Philox;

#ifdef MANYCHAIN_GPU_CODE

template <>
class Philox<u32> {
 public:
  __device__ Philox(u64 seed, u32 chain)
      : key_{static_cast<u32>(seed), static_cast<u32>(seed >> 32)}, chain_(chain) {}

  __device__ __forceinline__ Block<u32> operator()(u32 low, u32 high) const {
    const uint4 block = curand_Philox4x32_10(uint4{low, high, chain_, 0}, key_);
    return {{block.x, block.y, block.z, block.w}};
  }

 private:
  uint2 key_;
  u32 chain_;
};

#endif

#ifndef __CUDA_ARCH__

/// Each word sits in the low half of a 64-bit lane, where the multiplier wants it; the high
/// halves are ignored. So a vector of chains is worked as two, the even and the odd lanes.
template <class Words>
class Philox {
  static constexpr bool is_vector = sizeof(Words) > 4;
  using Wide = Either<is_vector, native::Longs, u64>;

 public:
  MANYCHAIN_INLINE Philox(u64 seed, Words chain) : chain_(chain) {
    for (u32 round = 0; round < 10; ++round) {
      keys_[round][0] = Wide{} + (static_cast<u32>(seed) + round * 0x9E3779B9U);
      keys_[round][1] = Wide{} + (static_cast<u32>(seed >> 32) + round * 0xBB67AE85U);
    }
  }

  MANYCHAIN_HD __attribute__((noinline)) Block<Words> operator()(u32 low, u32 high) const {
    if constexpr (is_vector) {
      const auto chains = __builtin_bit_cast(Wide, chain_);
      Block<Wide> even{{Wide{} + low, Wide{} + high, chains, Wide{}}};
      Block<Wide> odd{{even.word[0], even.word[1], chains >> 32, Wide{}}};
      rounds<0>(even, odd);
      const auto merge = [&](int i) MANYCHAIN_LAMBDA {
        return __builtin_bit_cast(Words, (even.word[i] & 0xFFFFFFFFULL) | (odd.word[i] << 32));
      };
      return {{merge(0), merge(1), merge(2), merge(3)}};
    } else {
      Block<Wide> c{{low, high, chain_, 0}};
      rounds<0>(c);
      return {{u32(c.word[0]), u32(c.word[1]), u32(c.word[2]), u32(c.word[3])}};
    }
  }

 private:
  static MANYCHAIN_INLINE Wide multiply(Wide word, u32 factor) {
    if constexpr (is_vector) {
      return native::multiply_low_halves(word, Wide{} + factor);
    } else {
      return (word & 0xFFFFFFFFULL) * factor;
    }
  }

  template <int Round, class... Blocks>
  MANYCHAIN_INLINE void rounds(Blocks&... blocks) const {
    const auto round = [&](Block<Wide>& c) MANYCHAIN_LAMBDA {
      const Wide first = multiply(c.word[0], 0xD2511F53U);
      const Wide second = multiply(c.word[2], 0xCD9E8D57U);
      c.word[0] = (second >> 32) ^ (c.word[1] ^ keys_[Round][0]);
      c.word[1] = second;
      c.word[2] = (first >> 32) ^ (c.word[3] ^ keys_[Round][1]);
      c.word[3] = first;
    };
    (round(blocks), ...);
    if constexpr (Round < 9) rounds<Round + 1>(blocks...);
  }

  Wide keys_[10][2];
  Words chain_;
};

#endif

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
