#include <bit>
#include <set>

#include "checks.hpp"
#include "reference/reference.hpp"

namespace core_test {
namespace {

template <class Check>
void for_generators(Check check) {
  for_flavours_with("rk4", [&](const Flavour& flavour) {
    if (flavour.philox != nullptr) check(flavour);
  });
}

TEST(Philox, GivesThePublishedBlockForZero) {
  for_generators([](const Flavour& flavour) {
    EXPECT_EQ(flavour.philox(0, 0, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  });
}

TEST(Philox, SeedsAndChainsGiveDistinctStreams) {
  for_generators([](const Flavour& flavour) {
    std::set<std::uint32_t> seen;
    for (const std::uint64_t seed : {0ULL, 1ULL, 2ULL, 1ULL << 32U, ~0ULL}) {
      for (std::uint32_t i = 0; i < 3 * 8; ++i) {
        for (const std::uint32_t word : flavour.philox(seed, i % 3, i / 3)) seen.insert(word);
      }
    }
    EXPECT_EQ(seen.size(), 5 * 3 * 8 * 4);
  });
}

/// The largest z-score over 1,000 chains of a bit, or of the agreement of two neighbours' bits.
template <class FirstWord>
double worst_bit(FirstWord first_word) {
  std::vector<std::uint32_t> words;
  for (std::uint32_t chain = 0; chain <= 1000; ++chain) words.push_back(first_word(chain));
  double worst = 0;
  for (int bit = 0; bit < 32; ++bit) {
    for (int turn = -1; turn < 32; ++turn) {
      int ones = 0;
      for (int chain = 0; chain < 1000; ++chain) {
        ones += (words[chain] ^ (turn < 0 ? 0 : std::rotl(words[chain + 1], turn))) >> bit & 1U;
      }
      worst = std::max(worst, std::abs(ones - 500) / std::sqrt(250));
    }
  }
  return worst;
}

TEST(Philox, NeighbouringChainsAreUnrelated) {
  for_generators([](const Flavour& flavour) {
    EXPECT_LT(worst_bit([&](std::uint32_t chain) { return flavour.philox(0, chain, 0)[0]; }), 4.5);
  });
  EXPECT_GT(worst_bit([](std::uint32_t chain) { return std::minstd_rand(chain + 1)(); }), 9);
}

TEST(Noise, StepsAreExactlySymmetric) {
  for_generators([](const Flavour& flavour) {
    std::mt19937 random(5);
    for (std::uint32_t half = 0; half < 65536; ++half) {
      const std::uint32_t word = random() << 16U | half;
      const Values noise = flavour.noise(word, 0);
      const Values flipped = flavour.noise(word ^ 1U << 31U, 0), inverted = flavour.noise(~word, 0);
      ASSERT_TRUE(noise[2] == -flipped[2] && noise[3] == -flipped[3]) << word;
      ASSERT_TRUE(noise[4] == -inverted[4] && noise[5] == -inverted[5]) << word;
    }
  });
}

#ifdef MANYCHAIN_HAS_REFERENCE

TEST(Philox, EqualsCurandBitForBit) {
  for_generators([](const Flavour& flavour) {
    std::mt19937_64 random(6);
    const auto draw = [&] { return random() % 8 == 0 ? ~0ULL : random() >> random() % 64; };
    for (int i = 0; i < 20000; ++i) {
      const std::uint64_t seed = draw(), block = draw() / 4;
      const auto chain = static_cast<std::uint32_t>(draw());
      ASSERT_EQ(flavour.philox(seed, chain, block), reference::words(seed, chain, 4 * block));
    }
  });
}

TEST(Noise, FollowsItsFormulas) {
  for_generators([](const Flavour& flavour) {
    std::mt19937 random(7);
    for (std::uint32_t i = 0; i < 20000; ++i) {
      const std::uint32_t word = i < 4 ? (i << 31U) - i / 2 : random(), angle = random();
      const auto coarse = reference::coarse_normals(word), flat = reference::centred_uniforms(word),
                 fine = reference::fine_normals(word, angle);
      const double u = reference::uniform(word);
      const Values truth = {u,       std::log(u), coarse[0], coarse[1],
                            flat[0], flat[1],     fine[0],   fine[1]};
      const Values noise = flavour.noise(word, angle);
      ASSERT_EQ(noise[0], u);
      for (int j = 1; j < 8; ++j) ASSERT_NEAR(noise[j], truth[j], 4e-6) << j << " of " << word;
    }
  });
}

#else

TEST(Philox, EqualsCurandBitForBit) { GTEST_SKIP() << "it needs the CUDA toolkit's cuRAND"; }

#endif

}  // namespace
}  // namespace core_test
