#include "run/point_sets.hpp"

#include "backend/tasks.hpp"

namespace manychain::detail {
namespace {

/// The points of one job.
struct Piece {
  std::size_t set;
  PointSet own;
};

/// Runs jobs of `width` chains, and returns what they wrote as [job][column][chain].
std::vector<double> run_pieces(const Plan& plan, Backend& backend, Program& program,
                               std::span<const Piece> pieces, int width, launch::Sink sink) {
  const launch::Layout layout = plan.layout();
  const i64 d = plan.dimension, tiles = (width - 1) / launch::tile + 1;
  const i64 tile_size = i64{layout.rows()} * launch::tile, run = d * launch::tile;
  const i64 written = i64{width} * (sink.end_column - sink.first_column);
  std::vector<double> starts(pieces.size() * tiles * run), values(pieces.size() * written);
  DeviceBuffer state_memory(backend), start_memory(backend), value_memory(backend);
  double* const state = state_memory.reserve(pieces.size() * tiles * tile_size);
  double* const sinks = value_memory.reserve(values.size());
  std::vector<launch::Job> jobs(pieces.size());
  for (i64 k = 0; k < std::ssize(pieces); ++k) {
    const auto [data_set, points] = pieces[k].own;
    for (i64 chain = 0; chain < tiles * launch::tile; ++chain) {
      const double* const point = &points[chain * d % points.size()];
      double* const lane = &starts[(k * tiles + chain / launch::tile) * run + chain % launch::tile];
      for (i64 j = 0; j < d; ++j) lane[j * launch::tile] = point[j];
    }
    launch::Job& job = jobs[k];
    job.state = state + k * tiles * tile_size;
    job.data_set = data_set;
    job.chains = width;
    job.end = job.start.chains_per_start = 1;
    job.start.is_given = true;
    job.sinks[0] = sink;
    job.sinks[0].values = sinks + k * written;
  }
  Task scatter =
      copy_task(start_memory.fill<double>(starts), state + layout.given_start() * launch::tile,
                {std::ssize(pieces) * tiles, 1, run}, {run, 0, 1});
  scatter.box.to_stride = tile_size;
  backend.run({&scatter, 1});
  program.run(Operation::start, jobs, {.layout = layout, .chains = width});
  backend.download(values.data(), sinks, values.size() * sizeof(double));
  return values;
}

}  // namespace

std::vector<std::vector<double>> evaluate_sets(const Plan& plan, Backend& backend, Program& program,
                                               std::span<const PointSet> sets,
                                               EvaluationForm form) {
  constexpr std::size_t most_state = 1U << 22U;  // doubles
  const std::size_t d = plan.dimension;
  std::size_t longest = 1;
  for (const PointSet& set : sets) longest = std::max(longest, set.points.size() / d);
  const int width =
      form.width > 0 ? form.width : static_cast<int>(std::min<std::size_t>(launch::tile, longest));
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    for (auto left = sets[i].points; !left.empty();) {
      pieces.push_back({i, {sets[i].data_set, left.first(std::min(left.size(), width * d))}});
      left = left.subspan(pieces.back().own.points.size());
    }
  }

  const int first_column =
      form.gives_variables ? plan.columns().variable(0) : plan.columns().log_density();
  const int columns = form.gives_variables ? plan.variables : 1;
  const launch::Sink sink{nullptr, width, 1, first_column, first_column + columns, 0, 1};
  const std::size_t together =
      form.width > 0 ? 1 : 1 + most_state / launch::tile / plan.layout().rows();
  std::vector<std::vector<double>> results(sets.size());
  for (std::span<const Piece> left = pieces; !left.empty();) {
    const auto batch = left.first(std::min(left.size(), together));
    left = left.subspan(batch.size());
    const std::vector<double> values = run_pieces(plan, backend, program, batch, width, sink);
    for (std::size_t k = 0; k < batch.size(); ++k) {
      for (std::size_t point = 0; point < batch[k].own.points.size() / d; ++point) {
        for (int column = 0; column < columns; ++column) {
          results[batch[k].set].push_back(values[(k * columns + column) * width + point]);
        }
      }
    }
  }
  return results;
}

}  // namespace manychain::detail
