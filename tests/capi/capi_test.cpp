#include <algorithm>
#include <filesystem>
#include <numeric>
#include <vector>

#include "capi/owned.hpp"

TEST_F(CApi, ACallbackWithBoundsGetsTheRightAnswer) {
  ASSERT_TRUE(succeeds(sample()));
  manychain_posterior posterior;
  ASSERT_TRUE(succeeds(manychain_result_posterior(result, 0, &posterior)));
  EXPECT_EQ(posterior.converged, 1) << posterior.reasons;
  EXPECT_EQ(posterior.chains, 70);
  EXPECT_EQ(posterior.steps, number("/steps"));
  ASSERT_EQ(posterior.variables, 2U);

  manychain_draws draws;
  ASSERT_TRUE(succeeds(manychain_result_draws(result, &draws)));
  const size_t kept = draws.chains * draws.draws;
  const double means[] = {1, 1.5};
  manychain_variable variable;
  for (size_t i = 0; i < 2; ++i) {
    ASSERT_TRUE(succeeds(manychain_result_variable(result, 0, i, &variable)));
    EXPECT_NEAR(variable.mean, means[i], 5 * variable.mcse_mean);
    const double* const values = draws.values + i * kept;
    EXPECT_NEAR(std::accumulate(values, values + kept, 0.0) / kept, means[i],
                5 * variable.sd / std::sqrt(kept));
  }
  EXPECT_STREQ(variable.name, "rate");
  EXPECT_EQ(variable.q975, number("/variables/rate/q975"));
  EXPECT_EQ(variable.rhat, number("/variables/rate/rhat"));
  EXPECT_TRUE(std::isnan(number("/variables/rate/rhat_nested")));

  const std::vector<double> on_host(draws.values, draws.values + 2 * kept);
  set("draws", "device");
  ASSERT_TRUE(succeeds(sample()));
  ASSERT_TRUE(succeeds(manychain_result_draws(result, &draws)));
  EXPECT_EQ(draws.memory, MANYCHAIN_HOST_MEMORY);
  EXPECT_EQ(std::vector(draws.values, draws.values + 2 * kept), on_host);
}

TEST_F(CApi, ACallbackTakesEveryMove) {
  set("ess", "2000");
  for (const char* move : {"gaussian", "uniform", "independence", "auto"}) {
    set("move", move);
    if (std::string(move) == "auto") set("temperatures", "3");
    ASSERT_TRUE(succeeds(sample()));
    EXPECT_EQ(number("/converged"), 1) << move;
    EXPECT_NEAR(number("/variables/rate/mean"), 1.5, 5 * number("/variables/rate/mcse_mean"));
  }
}

TEST_F(CApi, EachReasonHasAKind) {
  set("steps", "20");
  set("ess", "1e6");
  ASSERT_TRUE(succeeds(sample()));
  const int* kinds = nullptr;
  size_t count = 0;
  ASSERT_TRUE(succeeds(manychain_result_reason_kinds(result, 0, &kinds, &count)));
  EXPECT_EQ(count, number("/reasons"));
  EXPECT_EQ(std::count(kinds, kinds + count, MANYCHAIN_REASON_TOO_FEW_DRAWS), 1);
}

TEST_F(CApi, FilesAreWrittenAndDiagnosed) {
  const std::string stem = testing::TempDir() + "manychain-c-" + std::to_string(::getpid());
  const std::string draws_file = stem + ".csv", table = stem + "-table.csv", page = stem + ".html";
  set("trace", "1");
  ASSERT_TRUE(succeeds(sample()));
  EXPECT_TRUE(succeeds(manychain_result_write_draws(result, draws_file.c_str())));
  EXPECT_TRUE(succeeds(manychain_result_write_summary(result, table.c_str())));
  EXPECT_TRUE(succeeds(manychain_result_write_report(result, page.c_str())));

  manychain_draws draws;
  ASSERT_TRUE(succeeds(manychain_result_draws(result, &draws)));
  const std::vector<double> values(draws.values, draws.values + 2 * draws.chains * draws.draws);
  ASSERT_TRUE(succeeds(manychain_diagnose(values.data(), 2, draws.chains, draws.draws, nullptr,
                                          nullptr, result.out())));
  const double from_memory = number("/variables/x[1]/rhat");
  const char* const files[] = {draws_file.c_str()};
  ASSERT_TRUE(succeeds(manychain_diagnose_files(files, 1, options, result.out())));
  EXPECT_EQ(number("/variables/rate/rhat"), from_memory);
  EXPECT_TRUE(fails(manychain_result_write_report(result, page.c_str()), "no report"));
  for (const auto& file : {draws_file, table, page}) EXPECT_TRUE(std::filesystem::remove(file));
}

TEST_F(CApi, AModelIsFittedToEachDataSet) {
  const double y[] = {1, 11, 3, 13}, sd = 2;
  const char* const sites[] = {"north", "south", "north", "south"};
  const size_t rows = 4;
  ASSERT_TRUE(succeeds(manychain_data_set(data, "y", y, 1, &rows)));
  ASSERT_TRUE(succeeds(manychain_data_set(data, "sd", &sd, 0, nullptr)));
  ASSERT_TRUE(succeeds(manychain_data_set_labels(data, "site", sites, rows)));
  const char* const model = R"(void model(Model& m) {
    real mu = m.param("mu");
    for (int i = 0; i < 2; ++i) m += normal_lpdf(m.data("y")[i], mu, m.scalar("sd"));
  })";
  ASSERT_TRUE(succeeds(manychain_target_from_source(model, data, target.out())));
  data.out();
  ASSERT_TRUE(succeeds(manychain_sample_by(target, "site", options, result.out())));

  size_t groups = 0;
  manychain_posterior south;
  manychain_variable mu;
  ASSERT_TRUE(succeeds(manychain_result_groups(result, &groups)));
  ASSERT_TRUE(succeeds(manychain_result_posterior(result, 1, &south)));
  ASSERT_TRUE(succeeds(manychain_result_variable(result, 1, 0, &mu)));
  EXPECT_EQ(groups, 2U);
  EXPECT_STREQ(south.label, "south");
  EXPECT_NEAR(mu.mean, 12, 5 * mu.mcse_mean);
}

TEST_F(CApi, TheOtherJobsAreReadByPointer) {
  ASSERT_TRUE(succeeds(manychain_optimize(target, options, result.out())));
  EXPECT_NEAR(number("/mode/rate"), 1, 1e-3);

  const int64_t lengths[] = {50, 200};
  const char* const moves[] = {"gaussian", "uniform"};
  ASSERT_TRUE(succeeds(manychain_options_vary(options, "move", moves, 2)));
  ASSERT_TRUE(succeeds(manychain_options_truth(options, "rate", 1.5)));
  ASSERT_TRUE(succeeds(manychain_study(target, lengths, 2, 4, options, result.out())));
  EXPECT_EQ(number("/rows"), 4);
  EXPECT_LT(number("/rows/3/variables/rate/rmse"), 5 * number("/rows/3/variables/rate/mean_mcse"));

  set("steps", "200");
  ASSERT_TRUE(succeeds(manychain_calibrate(target, 0.1, 10, 3, 2, options, result.out())));
  EXPECT_GT(number("/rows/0/acceptance"), number("/rows/2/acceptance"));
  const char* text = nullptr;
  ASSERT_TRUE(succeeds(manychain_result_json(result, &text)));
  EXPECT_NE(std::string(text).find("\"best\""), std::string::npos);
}

TEST_F(CApi, TheFirstPointsAreTheGivenStart) {
  const double mu = 0.25, rate = 4;
  ASSERT_TRUE(succeeds(manychain_data_set(data, "mu", &mu, 0, nullptr)));
  ASSERT_TRUE(succeeds(manychain_data_set(data, "rate", &rate, 0, nullptr)));
  ASSERT_TRUE(succeeds(manychain_options_set_init(options, data)));
  double first[2] = {};
  use(
      [](const double* points, size_t, size_t, double*, void* user) {
        std::copy_n(points, 2, static_cast<double*>(user));
        return 1;
      },
      first);
  EXPECT_EQ(sample(), MANYCHAIN_CALLBACK_FAILED);
  EXPECT_EQ(first[0], mu);
  EXPECT_NEAR(first[1], rate, 1e-12);
}

TEST_F(CApi, ProgressStopsARunAndACheckpointResumesIt) {
  ASSERT_TRUE(succeeds(sample()));
  const double unbroken = number("/variables/mu/mean");
  const auto stop_later = [](const char*, double, int64_t steps, double, void*) {
    return steps > 20 ? 1 : 0;
  };
  ASSERT_TRUE(succeeds(manychain_options_set_progress(options, stop_later, nullptr)));
  EXPECT_TRUE(fails(sample(), "stopped", MANYCHAIN_STOPPED));

  const std::string file = testing::TempDir() + "manychain-c-" + std::to_string(::getpid());
  set("checkpoint", file.c_str());
  EXPECT_TRUE(fails(sample(), "saved", MANYCHAIN_RESUMABLE));
  ASSERT_TRUE(succeeds(manychain_options_set_progress(options, nullptr, nullptr)));
  ASSERT_TRUE(succeeds(sample()));
  EXPECT_EQ(number("/variables/mu/mean"), unbroken);
  std::filesystem::remove(file);
}
