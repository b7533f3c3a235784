#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <numeric>

#include "io/files.hpp"

namespace manychain::test {
namespace {

SampleResult counting_result(const Names& names, std::size_t chains, std::size_t draws) {
  SampleResult result;
  result.draws.names = names;
  result.draws.chains = chains;
  result.draws.draws = draws;
  result.draws.values.resize(names.size() * chains * draws);
  std::iota(result.draws.values.begin(), result.draws.values.end(), 0.5);
  return result;
}

// For a child process: exits with 1 if the write is reported to have failed.
void write_to_a_full_disk(const std::filesystem::path& file) {
  const rlimit limit{8192, 8192};
  ::setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    write_draws(counting_result({"x"}, 4, 10'000), file);
  } catch (const Error&) {
    std::exit(1);
  }
}

const Names draws_files = {
    "run.csv",
#ifdef MANYCHAIN_HAS_NETCDF
    "run.nc",
#endif
};

}  // namespace

using Write = Files;

TEST_F(Write, CsvIsTidyAndNamesStayText) {
  SampleResult result = counting_result({"z[0,1]", "=1+1"}, 2, 1);
  result.draws.values = {0.1, undefined, 1e-300, -HUGE_VAL};
  write_draws(result, folder / "run.csv");
  EXPECT_EQ(load("run.csv"), "chain,draw,\"z[0,1]\",'=1+1\n0,0,0.1,1e-300\n1,0,NaN,-Inf\n");
}

TEST_F(Write, AwkwardNamesReadBack) {
  const SampleResult result =
      counting_result({"draw", "chain", "a/b", "=1+1", "</script>", "L[0,0]", "L[1,0]", "L[1,1]",
                       "w[3]", "w[7]", "w_dim_0", "v[01]", "\xCE\xB8"},
                      2, 3);
  for (const std::string& name : draws_files) {
    write_draws(result, folder / name);
    const Draws read = read_draws({folder / name});
    EXPECT_EQ(read.names, result.draws.names) << name;
    EXPECT_EQ(read.values, result.draws.values) << name;
  }
}

TEST_F(Write, AFailedWriteLeavesTheEarlierFileAndNothingElse) {
  for (const std::string& name : draws_files) {
    EXPECT_EXIT(write_to_a_full_disk(save(name, "earlier")), testing::ExitedWithCode(1), "");
    EXPECT_EQ(load(name), "earlier");
    std::filesystem::remove(folder / name);
    EXPECT_TRUE(std::filesystem::is_empty(folder));
  }
}

TEST_F(Write, PathsAreCheckedWithoutATrace) {
  check_draws_file(folder / "run.csv");
  EXPECT_TRUE(std::filesystem::is_empty(folder));
  check_writable(save("kept.csv", "earlier"));
  EXPECT_EQ(load("kept.csv"), "earlier");
  EXPECT_REFUSED(check_writable(folder / "absent" / "run.csv"), "No such file");
  EXPECT_REFUSED(check_writable(folder), "not a regular file");
  EXPECT_REFUSED(check_writable(folder / std::string(300, 'x')), "too long");
  EXPECT_REFUSED(check_draws_file(folder / "run.txt"), ".nc");
  EXPECT_REFUSED(write_draws(SampleResult{}, folder / "run.csv"), "no draws");
}

#ifdef MANYCHAIN_HAS_NETCDF
TEST_F(Write, ThinningThatDoesNotDivideTheRunReadsBack) {
  SampleResult result = counting_result({"mu", "z[0,0]", "z[0,1]", "z[1,0]", "z[1,1]"}, 3, 142);
  result.steps = 1000;
  result.draws.thin = 7;
  result.draws.first_step = 6;
  result.draws.log_density = counting_result({"lp"}, 3, 142).draws.values;
  write_draws(result, folder / "run.nc");
  const Draws read = read_draws({folder / "run.nc"});
  EXPECT_EQ((Shape{read.chains, read.draws}), (Shape{3, 142}));
  EXPECT_EQ(read.thin, 7);
  EXPECT_EQ(read.first_step, 6);
  EXPECT_EQ(read.names, result.draws.names);
  EXPECT_EQ(read.values, result.draws.values);
  EXPECT_EQ(read.log_density, result.draws.log_density);
  EXPECT_REFUSED(read_draws({save("cut.nc", load("run.nc").substr(0, 5000))}), "cut short");
}

TEST_F(Write, NetcdfLargerThanOneBlockReadsBack) {
  for (const Shape& shape : {Shape{2, 200'001}, Shape{2001, 100}}) {
    const SampleResult result = counting_result({"x[0]", "x[1]", "x[2]"}, shape[0], shape[1]);
    write_draws(result, folder / "run.nc");
    EXPECT_TRUE(read_draws({folder / "run.nc"}).values == result.draws.values);
  }
}
#else
TEST_F(Write, NetcdfIsRefusedBeforeTheRun) {
  EXPECT_REFUSED(check_draws_file(folder / "run.nc"), "no NetCDF");
}
#endif

TEST_F(Write, GroupLabelsStayTextAndFailedGroupsKeepARow) {
  const Names labels = {"=1+1", "@x", "'-y", "-1", "007", "</script>", "a;=b,\"c\"", "#1"};
  GroupedResult result;
  for (const std::string& label : labels) {
    auto& group = result.groups.emplace_back();
    group.label = label;
    group.seed = UINT64_MAX;
    group.variables = {{.name = "mu", .mean = 0.25}};
  }
  result.groups.back().variables.clear();
  result.groups.back().reasons = {"one", "two"};
  write_summary(result, folder / "summary.csv");
  const std::string text = load("summary.csv");
  EXPECT_NE(text.find("\n'=1+1,18446744073709551615,mu,0.25,NaN,"), std::string::npos);
  EXPECT_NE(text.find(",false,one | two"), std::string::npos);
  const DataSets sets(Data::read(folder / "summary.csv"), "group");
  ASSERT_EQ(sets.size(), labels.size());
  for (std::size_t set = 0; set < sets.size(); ++set) EXPECT_EQ(sets.label(set), labels[set]);
}

TEST_F(Write, SummariesBeginWithTheColumnsOfEarlierReleases) {
  const auto expect_header = [&](const auto& result, const std::string& columns) {
    write_summary(result, folder / "summary.csv");
    EXPECT_EQ(load("summary.csv").substr(0, columns.size()), columns);
  };
  expect_header(SampleResult{},
                "group,seed,variable,mean,sd,mcse_mean,q025,q05,q50,q95,q975,ess,rhat,rhat_nested,"
                "warmup,steps,acceptance,converged,reasons");
  expect_header(CalibrateResult{}, "step_size,seed,variable,acceptance,esjd,ess_per_step");
  expect_header(Diagnosis{},
                "variable,mean,sd,q05,q50,q95,rhat,rhat_basic,ess_bulk,ess_tail,ess_mean,mcse_mean,"
                "rhat_nested,notes");
}

TEST_F(Write, EverySummaryHasItsValuesUnderTheirNames) {
  const auto column = [&](const auto& result, const char* name) {
    write_summary(result, folder / "summary.csv");
    return numbers(Data::read(folder / "summary.csv").at(name));
  };
  SampleResult sample;
  sample.converged = true;
  sample.variables = {{.name = "a", .rhat_nested = 1}, {.name = "b", .rhat_nested = 2}};
  EXPECT_EQ(column(sample, "rhat_nested"), (Numbers{1, 2}));
  EXPECT_EQ(column(sample, "converged"), (Numbers{1, 1}));

  StudyResult study;
  study.rows.emplace_back().settings = {{"dim", "10"}, {"sd", "3"}};
  study.rows[0].replicates = {sample, sample};
  EXPECT_EQ(column(study, "dim"), Numbers(4, 10));
  EXPECT_EQ(column(study, "vary_sd"), Numbers(4, 3));

  CalibrateResult calibration;
  calibration.parameters = {"a", "b"};
  calibration.rows.emplace_back().replicates = {{.seed = 5, .ess_per_step = {0.1, 0.2}}};
  EXPECT_EQ(column(calibration, "ess_per_step"), (Numbers{0.1, 0.2}));
  EXPECT_EQ(column(calibration, "seed"), (Numbers{5, 5}));

  Diagnosis diagnosis;
  diagnosis.variables.emplace_back().rhat_nested = 1.5;
  EXPECT_EQ(column(diagnosis, "rhat_nested"), Numbers{1.5});
}

}  // namespace manychain::test
