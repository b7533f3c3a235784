#include "run/witness.hpp"

#include <fmt/format.h>

#include <cmath>

#include "run/evaluate.hpp"

namespace manychain::detail {

std::vector<double> take_witness(const ChainStore& store) {
  const launch::Layout layout = store.plan().layout();
  std::vector<double> rows(std::size_t{launch::tile} * layout.replica_rows()), witness;
  store.backend().download(rows.data(), store.state(0), rows.size() * sizeof(double));
  for (int chain = 0; chain < store.share().among_first(launch::tile); ++chain) {
    if (!std::isfinite(rows[layout.log_density(0) * launch::tile + chain])) continue;
    for (int j = 0; j < layout.replica_rows(); ++j)
      witness.push_back(rows[j * launch::tile + chain]);
  }
  return witness;
}

std::string check_witness(std::span<const double> witness, const Plan& plan, Backend& backend) {
  if (witness.empty()) return "";
  const std::size_t width = plan.layout().replica_rows(), points = witness.size() / width;
  if (witness.size() % width != 0 || points > launch::tile) {
    return "it was saved with another number of parameters";
  }
  // Two kernels, or a callback's two sums, may round differently. Single precision may also have
  // moved the points, and its sums cancel badly.
  const double tolerance = plan.precision == Precision::single ? 1e-3 : 1e-10;
  const auto is_close = [&](double a, double b) {
    return std::abs(a - b) <= tolerance * (1 + std::abs(b));
  };
  std::vector<double> coordinates;
  for (std::size_t i = 0; i < witness.size(); ++i) {
    if (i % width + 1 < width) coordinates.push_back(witness[i]);
  }
  const std::unique_ptr<Program> program = plan.target->load(backend, plan.kernel);
  const auto evaluate = [&] { return evaluate_points(plan, backend, *program, 0, coordinates); };
  const std::vector<double> now = evaluate();
  for (std::size_t i = 0; i < points; ++i) {
    const double before = witness[i * width + plan.layout().log_density(0)];
    if (is_close(now[i], before)) continue;
    const auto is_repeated = [](double a, double b) { return a == b || (a != a && b != b); };
    if (!std::ranges::equal(now, evaluate(), is_repeated)) return "";
    return fmt::format(
        "it was saved with another model or data: where the log-density was {}, it is now {}",
        before, now[i]);
  }
  return "";
}

}  // namespace manychain::detail
