#include <gtest/gtest.h>
#include <unistd.h>

#include <manychain/error.hpp>
#include <manychain/report.hpp>

#include "report/synthetic.hpp"
#include "support/atomic_file.hpp"

namespace manychain {
namespace {

constexpr std::size_t size_limit = 5'000'000;

template <class Result>
std::string page_of(const Result& result) {
  const auto file =
      std::filesystem::path(testing::TempDir()) / fmt::format("report-{}.html", getpid());
  write_report(result, file);
  std::string page = detail::read_file(file, "the report", 100 * size_limit);
  std::filesystem::remove(file);
  return page;
}

std::size_t occurrences(std::string_view page, std::string_view text) {
  std::size_t count = 0;
  for (auto at = page.find(text); at != page.npos; at = page.find(text, at + 1)) ++count;
  return count;
}

TEST(Page, IsSmallForManyChains) {
  EXPECT_LT(page_of(synthetic::sample(33, 65'536, 2)).size(), size_limit);
}

TEST(Page, IsSmallForManyVariablesAndLeadsWithTheWorst) {
  SampleResult result = synthetic::sample(40, 8, 10);
  result.variables.clear();
  synthetic::fill(result, 50'000);
  result.variables[39].rhat = 1.5;
  result.variables[49'999].rhat = 1.2;
  const std::string page = page_of(result);
  EXPECT_LT(page.size(), size_limit);
  EXPECT_LT(page.find("\"x[39]\""), page.find("\"x[49999]\""));
  EXPECT_LT(page.find("\"x[49999]\""), page.find("\"x[0]\""));
  EXPECT_EQ(occurrences(page, "\"x[39]\""), 2U);  // plotted, and in the table
  EXPECT_EQ(occurrences(page, "\"x[38]\""), 1U);
}

TEST(Page, IsSmallForManyGroupsStepSizesAndSettings) {
  const std::string groups = page_of(synthetic::grouped(100'000, 3));
  EXPECT_LT(groups.size(), size_limit);
  EXPECT_EQ(occurrences(groups, "\"kinds\":{\"chains disagree\":14286}"), 1U);
  EXPECT_LT(page_of(synthetic::calibration(50, 8, 1000)).size(), size_limit);
  EXPECT_LT(page_of(synthetic::study(100, 500)).size(), size_limit);
}

TEST(Page, CountsAStepAsAcceptedIfAnyVariableMoved) {
  CalibrateResult result = synthetic::calibration(1, 2, 5);
  result.rows[0].trace.chains = 1;
  result.rows[0].trace.values = {1, 1, 2, 2, 2, undefined, undefined, 7, 7, 8};
  EXPECT_EQ(occurrences(page_of(result), "\"accepted\":[\"00101\"]"), 1U);
}

TEST(Page, GainsNoMarkupFromNames) {
  SampleResult result = synthetic::sample(1, 1, 10);
  const std::size_t plain = occurrences(page_of(result), "<");
  result.variables[0].name = result.draws.names[0] = result.device_name = synthetic::markup;
  result.reasons = result.notes = {synthetic::markup + "\xff"};
  const std::string page = page_of(result);
  EXPECT_EQ(occurrences(page, "<"), plain);
  EXPECT_EQ(occurrences(page, "onerror=alert(1)>{data}"), 5U);
}

TEST(Page, RefusesAFolderThatDoesNotExist) {
  EXPECT_THROW(write_report(SampleResult{}, "no/such/folder/report.html"), InputError);
}

}  // namespace
}  // namespace manychain
