#pragma once

#include <manychain/detail/core/proposal.hpp>
#include <manychain/detail/core/walk_noise.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// As many random numbers as one custom proposal asks for.
template <class Real, int Capacity>
class ProposalNoise {
  using Walk = WalkNoise<Real, Capacity>;
  static constexpr int prepared = Walk::shares_blocks ? Capacity : 0;

 public:
  MANYCHAIN_INLINE ProposalNoise(const Walk& walk, u32 step) : stream_(walk.stream()), step_(step) {
    if constexpr (prepared > 0) {
      walk.draw(step, prepared,
                [&](int j, Real z) MANYCHAIN_LAMBDA { prepared_[j] = walk.gain() * z; });
    }
  }

  MANYCHAIN_INLINE Real normal() {
    const int index = normals_++ - prepared;
    if constexpr (prepared > 0) {
      if (index < 0) return pick<prepared>(prepared_, index + prepared);
    }
    if (index % 8 == 0) refill_normals();
    return from_floats<Real>(pick<8>(block_of_normals_, index % 8));
  }
  MANYCHAIN_INLINE Real uniform() {
    if (uniforms_ % 4 == 0) block_ = next_block();
    return from_floats<Real>(Noise<Real>::uniform(pick<4>(block_.word, uniforms_++ % 4)));
  }

  [[nodiscard]] MANYCHAIN_INLINE bool exhausted() const { return purpose_ > blocks_per_step; }

 private:
  MANYCHAIN_INLINE Block<WordsOf<Real>> next_block() { return stream_(step_, purpose_++); }

  MANYCHAIN_INLINE void refill_normals() {
    constexpr auto gain = static_cast<float>(Noise<Real>::normal_gain);
    Walk::transform(next_block(), 8, false, [&](int i, FloatsOf<Real> z) MANYCHAIN_LAMBDA {
      block_of_normals_[i] = gain * z;
    });
  }

  Stream<Real> stream_;
  u32 step_;
  u32 purpose_ = for_proposals + 1;
  u32 uniforms_ = 0;
  int normals_ = 0;
  Block<WordsOf<Real>> block_;
  FloatsOf<Real> block_of_normals_[8];
  Real prepared_[prepared > 0 ? prepared : 1];
};

template <class Real, int Capacity>
using KernelProposal = Proposal<Real, ProposalNoise<Real, Capacity>>;

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
