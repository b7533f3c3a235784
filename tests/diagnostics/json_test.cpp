#include <gtest/gtest.h>

#include <manychain/json.hpp>
#include <nlohmann/json.hpp>

#include "support/fields.hpp"

namespace manychain::test {
namespace {

nlohmann::json parsed(const auto& result) { return nlohmann::json::parse(to_json(result)); }

void expect_keys(const nlohmann::json& object, std::initializer_list<const char*> keys) {
  for (const char* key : keys) EXPECT_TRUE(object.contains(key)) << key;
}

TEST(Json, KeepsNumbersExactAndVariablesInOrder) {
  SampleResult result;
  result.seed = UINT64_MAX;
  result.variables = {{.name = "z", .mean = 0.1 + 0.2, .sd = 2, .rhat = HUGE_VAL}, {.name = "a"}};
  result.first_nan = {-1e-300, 3};
  result.tempering = {{1, 0}, {0.5}, 7};
  const auto json = parsed(result);
  EXPECT_EQ(json["seed"].get<std::uint64_t>(), UINT64_MAX);
  EXPECT_EQ(json["variables"]["z"]["mean"].get<double>(), 0.1 + 0.2);
  EXPECT_TRUE(json["variables"]["z"]["sd"].is_number_float());
  EXPECT_TRUE(json["variables"]["z"]["rhat"].is_null());
  EXPECT_TRUE(json["variables"]["a"]["mean"].is_null());
  EXPECT_EQ(json["first_nan"]["z"].get<double>(), -1e-300);
  EXPECT_EQ(json["tempering"]["round_trips"].get<int>(), 7);
  EXPECT_LT(to_json(result).rfind("\"z\""), to_json(result).rfind("\"a\""));
  expect_keys(json, {"device", "chains", "warmup", "steps", "acceptance", "converged", "reasons",
                     "steps_per_second"});
  expect_keys(json["seconds"], {"compile", "warmup", "sampling", "total"});
  expect_keys(json["variables"]["a"],
              {"mcse_mean", "q025", "q05", "q50", "q95", "q975", "ess", "rhat_nested"});
}

TEST(Json, KeepsAnyLabelAsText) {
  GroupedResult result;
  for (const char* label : {"a\"\\\n\x1b", "Z\xc3\xbcrich", "Z\xfcrich", "Z\xe4rich", ""}) {
    result.groups.emplace_back().label = label;
  }
  const auto groups = parsed(result)["groups"];
  EXPECT_EQ(groups.size(), 5U);
  expect_keys(groups, {"a\"\\\n\x1b", "Z\xc3\xbcrich", "Z\\xfcrich", "Z\\xe4rich", ""});
  expect_keys(groups[""], {"seed", "converged", "reasons", "acceptance", "variables"});
}

TEST(Json, SpellsTheKindsOfReasonsWhateverTheirWording) {
  SampleResult result;
  result.reasons = {"one", "two"};
  result.reason_kinds = {ReasonKind::stuck, ReasonKind::out_of_time};
  EXPECT_EQ(parsed(result)["reason_kinds"].dump(), R"(["stuck","out of time"])");
}

TEST(Json, GivesRegistersOnlyForCuda) {
  CompileResult result;
  for (const char* device : {"cpu", "cuda"}) {
    result.device = device;
    const auto json = parsed(result);
    EXPECT_TRUE(json.contains("parameters"));
    for (const char* key : {"registers", "spill_bytes", "stack_bytes"}) {
      EXPECT_EQ(json.contains(key), result.device == "cuda") << key;
    }
  }
}

struct LeavesOneOut : Posterior {
  double listed, forgotten;
  static constexpr void for_each_field(auto visit) { visit("listed", &LeavesOneOut::listed); }
};
static_assert(!detail::lists_each_member_once<LeavesOneOut>());

struct ListsOneTwice {
  double low, high;
  static constexpr void for_each_field(auto visit) {
    visit("low", &ListsOneTwice::low);
    visit("high", &ListsOneTwice::low);
  }
};
static_assert(!detail::lists_each_member_once<ListsOneTwice>());

TEST(Json, HasTheDocumentedKeysForEachJob) {
  CalibrateResult calibration;
  calibration.rows.resize(2);
  expect_keys(parsed(calibration)["rows"][1], {"step_size", "acceptance", "acceptance_se", "esjd",
                                               "esjd_se", "ess_per_step", "ess_per_step_se"});
  expect_keys(parsed(calibration)["best"], {"step_size", "low", "high"});

  StudyResult study;
  study.rows.emplace_back().variables.push_back({.name = "x"});
  const auto row = parsed(study)["rows"][0];
  expect_keys(row, {"settings", "steps", "converged_fraction"});
  expect_keys(row["variables"]["x"],
              {"mean", "sd_of_means", "mean_mcse", "rhat_median", "bias", "rmse", "coverage"});

  expect_keys(parsed(OptimizeResult{}), {"mode", "log_density", "chains_agreeing"});
}

}  // namespace
}  // namespace manychain::test
