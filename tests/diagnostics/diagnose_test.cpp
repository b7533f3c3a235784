#include <gtest/gtest.h>

#include <algorithm>
#include <manychain/error.hpp>
#include <manychain/json.hpp>

#include "diagnostics/ess.hpp"
#include "diagnostics/synthetic.hpp"

namespace manychain::test {
namespace {

VariableDiagnosis diagnose_one(const Draws& draws, const DiagnoseOptions& options = {}) {
  return diagnose(draws, options).variables.at(0);
}

testing::AssertionResult has_note(const VariableDiagnosis& result, const std::string& part) {
  std::string all;
  for (const auto& note : result.notes) all += note + "\n";
  return testing::AssertionResult(all.find(part) != std::string::npos) << all;
}

void freeze(Draws& draws, std::size_t chain) {
  double* first = &draws.values[chain * draws.draws];
  std::fill_n(first, draws.draws, *first);
}

TEST(Diagnose, FindsTheEssOfAnAutoregression) {
  const auto result = diagnose_one(autoregressive({64, 2000}, 0.5));
  const double exact = 64 * 2000 / 3.0;
  // Sokal's sd of a windowed estimate, sqrt(2 (2 window + 1) / S), for a window of 20 lags.
  const double error = exact * std::sqrt(2 * 41.0 / (64 * 2000));
  EXPECT_NEAR(result.ess_mean, exact, 4 * error);
  EXPECT_NEAR(result.ess_bulk, exact, 4 * error);
  EXPECT_NEAR(result.mean, 0, 4 * result.mcse_mean);
  EXPECT_LT(result.rhat, 1.01);
  EXPECT_TRUE(result.notes.empty());
}

TEST(Diagnose, SeesAChainThatIsShiftedOrNarrow) {
  auto shifted = autoregressive({4, 1000}, 0);
  auto narrow = shifted;
  for (std::size_t i = 0; i < 1000; ++i) {
    shifted.values[i] += 1;
    narrow.values[i] /= 4;
  }
  EXPECT_GT(diagnose_one(shifted).rhat, 1.05);
  EXPECT_GT(diagnose_one(narrow).rhat, 1.05);
  EXPECT_LT(diagnose_one(narrow).rhat_basic, 1.01);
}

TEST(Diagnose, AveragesTiedRanks) {
  auto draws = autoregressive({8, 96}, 0);
  for (double& value : draws.values) value = value > 1.2816 ? 1 : 0;
  const auto result = diagnose_one(draws);
  EXPECT_NEAR(result.rhat, 1, 0.02);
  // With two values, ranking is a linear map.
  EXPECT_NEAR(result.rhat, result.rhat_basic, 1e-12);
  EXPECT_NEAR(result.ess_bulk, result.ess_mean, 1e-8);
  EXPECT_TRUE(std::isnan(result.ess_tail));
  EXPECT_TRUE(has_note(result, "tail ESS is undefined"));
}

TEST(Diagnose, StillReportsWhenAFewShortChainsNeverMove) {
  auto draws = autoregressive({4096, 20}, 0);
  for (const std::size_t chain : {5, 900, 4095}) freeze(draws, chain);
  const auto result = diagnose_one(draws);
  EXPECT_LT(result.rhat, 1.01);
  EXPECT_GT(result.ess_bulk, 4096 * 20 / 2);
  EXPECT_TRUE(has_note(result, "chains 6, 901, 4096 of 4096"));
}

TEST(Diagnose, NamesAFrozenChain) {
  auto draws = autoregressive({4, 1000}, 0.3);
  freeze(draws, 2);
  const auto result = diagnose_one(draws);
  EXPECT_GT(result.rhat, 1.1);
  EXPECT_TRUE(has_note(result, "frozen: chain 3 of 4"));
}

TEST(Diagnose, CapsTheEssOfAntitheticChains) {
  const auto result = diagnose_one(autoregressive({1, 1000}, -0.9));
  EXPECT_DOUBLE_EQ(result.ess_mean, 3000);
  EXPECT_DOUBLE_EQ(result.ess_bulk, 3000);
}

TEST(Diagnose, GivesAValueOrSaysTooFewDraws) {
  for (const std::size_t chains : {0, 1, 4}) {
    for (std::size_t length = 0; length <= 13; ++length) {
      SCOPED_TRACE(testing::Message() << chains << " x " << length);
      const auto result = diagnose_one(autoregressive({chains, length}, 0));
      const bool has_ess = chains > 0 && length >= 12;
      EXPECT_EQ(std::isfinite(result.mean), chains * length >= 1);
      EXPECT_EQ(std::isfinite(result.sd), chains * length >= 2);
      EXPECT_EQ(std::isfinite(result.rhat), chains > 0 && length >= 4);
      EXPECT_EQ(std::isfinite(result.ess_bulk), has_ess);
      EXPECT_EQ(std::isfinite(result.mcse_mean), has_ess);
      EXPECT_NE(static_cast<bool>(has_note(result, "too few draws")), has_ess);
    }
  }
}

TEST(Diagnose, GivesNestedRhatForOneDrawPerChain) {
  auto draws = autoregressive({4, 1}, 0);
  draws.values = {0, 2, 4, 6};  // variance 8 between the two superchains, 2 within each
  EXPECT_DOUBLE_EQ(diagnose_one(draws, {.superchains = 2}).rhat_nested, std::sqrt(5.0));
  EXPECT_TRUE(has_note(diagnose_one(draws, {.superchains = 4}), "nested R-hat needs"));
}

TEST(Diagnose, LocatesADrawThatIsNotFinite) {
  for (const double bad : {undefined, HUGE_VAL, -HUGE_VAL}) {
    auto draws = autoregressive({4, 100}, 0);
    draws.values[136] = bad;
    const auto result = diagnose_one(draws, {.superchains = 2});
    for (const auto& [name, member] : statistics) EXPECT_TRUE(std::isnan(result.*member)) << name;
    EXPECT_TRUE(has_note(result, "draw 37 of chain 2"));
  }
}

TEST(Diagnose, IgnoresScaleAndOffset) {
  auto draws = autoregressive({4, 501}, 0.5);
  for (double& value : draws.values) value = (value + 1e9) - 1e9;  // so that the offset is exact
  const auto plain = diagnose_one(draws, {.superchains = 2});
  for (const auto& [scale, offset] : {std::pair{1e-20, 0.0}, {1e-300, 0}, {1e300, 0}, {1, 1e9}}) {
    SCOPED_TRACE(scale);
    auto moved = draws;
    for (double& value : moved.values) value = value * scale + offset;
    const auto result = diagnose_one(moved, {.superchains = 2});
    EXPECT_NEAR(result.sd / scale / plain.sd, 1, 1e-12);
    EXPECT_NEAR(result.mcse_mean / scale / plain.mcse_mean, 1, 1e-12);
    EXPECT_NEAR(result.rhat_basic, plain.rhat_basic, 1e-12);
    EXPECT_NEAR(result.rhat_nested, plain.rhat_nested, 1e-12);
    EXPECT_NEAR(result.rhat, plain.rhat, 1e-5);  // rounding may reorder two folded draws
    EXPECT_EQ(result.ess_bulk, plain.ess_bulk);
    EXPECT_EQ(result.ess_tail, plain.ess_tail);
    EXPECT_NEAR(detail::geyer_ess(moved.values, 4, 501), detail::geyer_ess(draws.values, 4, 501),
                1e-8);
  }
}

TEST(Diagnose, GivesTheSameBitsOnAnyThreadCount) {
  auto draws = autoregressive({5 * 16, 1001}, 0.9);
  draws.names = {"a", "b", "c", "d", "e"};
  draws.chains = 16;
  EXPECT_EQ(to_json(diagnose(draws, {.superchains = 4, .threads = 1})),
            to_json(diagnose(draws, {.superchains = 4, .threads = 3})));
}

TEST(Diagnose, RefusesABadRequest) {
  auto draws = autoregressive({4, 10}, 0);
  for (const int count : {-2, 0, 1, 3, 8}) {
    EXPECT_THROW(diagnose(draws, {.superchains = count}), InputError) << count;
  }
  EXPECT_THROW(diagnose(draws, {.threads = 0}), InputError);
  draws.values.pop_back();
  EXPECT_THROW(diagnose(draws), InputError);
  draws.chains = draws.draws = std::size_t{1} << 32U;
  draws.values.clear();
  EXPECT_THROW(diagnose(draws), InputError);
}

TEST(GeyerEss, IsTheEssOfTheMeanForHalfChains) {
  const auto draws = autoregressive({4, 64}, 0.6);
  EXPECT_NEAR(detail::geyer_ess(draws.values, 8, 32), diagnose_one(draws).ess_mean, 1e-9);
}

TEST(GeyerEss, IsUndefinedForShortConstantOrInfiniteSeries) {
  std::vector<double> values(40, 0.1);
  EXPECT_TRUE(std::isnan(detail::geyer_ess(values, 4, 10)));
  values[3] = 1;
  EXPECT_GT(detail::geyer_ess(values, 4, 10), 0);
  EXPECT_TRUE(std::isnan(detail::geyer_ess(values, 8, 5)));
  for (const double bad : {undefined, HUGE_VAL}) {
    values[7] = bad;
    EXPECT_TRUE(std::isnan(detail::geyer_ess(values, 4, 10)));
  }
}

}  // namespace
}  // namespace manychain::test
