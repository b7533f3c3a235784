#include <algorithm>
#include <limits>
#include <manychain/report.hpp>

#include "synthetic.hpp"

namespace {

using namespace manychain;

constexpr double infinite = std::numeric_limits<double>::infinity();

SampleResult awkward_sample() {
  using Change = double (*)(double);
  const std::vector<std::pair<std::string, Change>> changes = {
      {synthetic::markup, [](double x) { return x; }},
      {"constant", [](double) { return 0.1; }},
      {"indicator", [](double x) { return x > 1 ? 1.0 : 0.0; }},
      {"undefined", [](double) { return undefined; }},
      {"partly infinite", [](double x) { return x > 2 ? HUGE_VAL : x; }},
      {"heavy tail", [](double x) { return std::exp(x * x); }},
      {"narrow", [](double x) { return 1e9 + x / 1000; }},
      {"one bit", [](double x) { return x > 0 ? 0.3 : 0.1 + 0.2; }},
      {"tiny", [](double x) { return x * 1e-200; }},
      {"huge", [](double x) { return x * 1e308; }},
      {"bad \xff byte " + std::string(300, 'w'), [](double x) { return std::round(3 * x); }}};
  SampleResult result = synthetic::sample(changes.size(), 4, 500);
  for (std::size_t v = 0; v < changes.size(); ++v) {
    result.variables[v] = {.name = changes[v].first};
    for (Draws* draws : {&result.draws, &result.trace}) {
      draws->names[v] = changes[v].first;
      const std::size_t size = draws->chains * draws->draws;
      for (double& x : std::span(draws->values).subspan(v * size, size)) x = changes[v].second(x);
    }
  }
  result.variables[0].rhat = infinite;
  result.converged = false;
  result.reasons = result.notes = {synthetic::markup};
  result.options = {{"init", synthetic::markup}};
  result.tempering = Tempering{{1, 0.5, 0.1, 0}, {0.6, undefined, 0.1}, 12};
  return result;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::filesystem::path folder = argv[1];

  write_report(awkward_sample(), folder / "sample-awkward.html");
  SampleResult single = synthetic::sample(2, 1, 1);
  single.trace = {};
  write_report(single, folder / "sample-one-draw.html");
  SampleResult traced = synthetic::sample(2, 1, 0);
  write_report(traced, folder / "sample-trace-only.html");
  write_report(SampleResult{}, folder / "sample-empty.html");

  GroupedResult grouped = synthetic::grouped(400, 2);
  grouped.column = grouped.groups[0].label = grouped.groups[1].label = synthetic::markup;
  grouped.groups[2].variables = {{.name = "only here"}};
  write_report(grouped, folder / "groups-awkward.html");
  write_report(GroupedResult{}, folder / "groups-empty.html");

  CalibrateResult calibration = synthetic::calibration(12, 2, 300);
  for (auto& row : calibration.rows) row.trace.names[0] = synthetic::markup;
  calibration.rows[0] = {};
  std::ranges::fill(calibration.rows[1].trace.values, undefined);
  write_report(calibration, folder / "calibrate-awkward.html");
  write_report(CalibrateResult{}, folder / "calibrate-empty.html");

  StudyResult study = synthetic::study(3, 2);
  study.rows[0].settings = {{"label", synthetic::markup}};
  study.rows[4].variables = {{.name = "only here"}};
  write_report(study, folder / "study-awkward.html");
  write_report(StudyResult{}, folder / "study-empty.html");
}
