#include "run/evaluate.hpp"

namespace manychain::detail {

std::vector<double> evaluate_points(const Plan& plan, Backend& backend, Program& program,
                                    int data_set, std::span<const double> points) {
  const launch::Layout layout = plan.layout();
  const int d = plan.dimension;
  std::vector<double> values(points.size() / d), tile(std::size_t{launch::tile} * layout.rows());
  DeviceBuffer memory(backend);
  for (std::size_t first = 0; first < values.size(); first += launch::tile) {
    const auto count = static_cast<int>(std::min<std::size_t>(launch::tile, values.size() - first));
    for (int lane = 0; lane < launch::tile; ++lane) {
      for (int j = 0; j < d; ++j) {
        tile[(layout.given_start() + j) * launch::tile + lane] =
            points[(first + lane % count) * d + j];
      }
    }
    launch::Job job{};
    job.state = memory.fill<double>(tile);
    job.data_set = data_set;
    job.chains = count;
    job.end = job.start.chains_per_start = 1;
    job.start.is_given = true;
    program.run(Operation::start, {&job, 1}, {.layout = layout, .chains = count});
    backend.download(&values[first], job.state + layout.log_density(0) * launch::tile,
                     count * sizeof(double));
  }
  return values;
}

}  // namespace manychain::detail
