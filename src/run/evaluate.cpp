#include "run/evaluate.hpp"

namespace manychain::detail {

void Evaluator::run(std::span<Request> requests, Wanted wanted) {
  // Within a GPU's limit on the blocks of a grid, and 64 MB.
  constexpr std::size_t most_jobs = 32768, most_values = 1U << 23U;
  const bool is_split = store_ != nullptr && store_->is_split();
  const bool is_by_steps = plan_.info().evaluates_whole_steps;
  const Share share = is_split ? store_->share() : Share(plan_.chains, 0, 1);
  const std::size_t columns = wanted == Wanted::variables ? plan_.variables : 1;
  const std::size_t per_launch =
      std::min(most_jobs, most_values / launch::tile / (plan_.dimension + columns));
  std::vector<Piece> pieces;
  for (Request& request : requests) {
    const std::size_t count = request.points.size() / plan_.dimension;
    const std::size_t round = is_by_steps ? points_per_step() : count;
    const std::size_t begin = round * share.first_chain / plan_.chains;
    const std::size_t end = round * (share.first_chain + share.chains) / plan_.chains;
    const std::size_t width = is_by_steps ? end - begin : launch::tile;
    request.values.assign(count * columns, 0);
    for (std::size_t done = 0; done < count; done += round) {
      if (pieces.size() >= per_launch || done > 0) launch(std::exchange(pieces, {}), wanted);
      for (std::size_t first = begin; first < end; first += width) {
        pieces.push_back({&request, done + first, std::min(width, end - first)});
      }
    }
  }
  launch(pieces, wanted);
  if (!is_split) return;
  // A point's value is 0 on every rank but one.
  for (Request& request : requests) {
    const std::vector<double> all = store_->join(request.values, 1);
    std::ranges::fill(request.values, 0);
    for (std::size_t i = 0; i < all.size(); ++i)
      request.values[i % request.values.size()] += all[i];
  }
}

void Evaluator::launch(std::span<const Piece> pieces, Wanted wanted) {
  if (pieces.empty()) return;
  const launch::Layout layout = plan_.layout();
  const std::size_t d = plan_.dimension, tile = launch::tile, rows = layout.point_rows();
  const std::size_t width = std::ranges::max(pieces, {}, &Piece::count).count;
  const std::size_t lanes = (width + tile - 1) / tile * tile;
  // Each piece has its tiles, and then a sink for any variables.
  const std::size_t variables = wanted == Wanted::variables ? plan_.variables : 0;
  const std::size_t stride = lanes * (rows + variables), size = stride * pieces.size();
  const auto place_of = [&](std::size_t piece, std::size_t lane) {
    return piece * stride + lane / tile * tile * rows + lane % tile;
  };
  double* const memory = memory_.reserve(size);
  const bool is_remote = backend_.kind() != Device::cpu;
  if (is_remote) staged_.resize(size);
  double* const tiles = is_remote ? staged_.data() : memory;
  jobs_.assign(pieces.size(), {});
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const auto& [request, first, count] = pieces[i];
    const std::size_t last = request->points.size() / d - 1;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const double* const point = &request->points[std::min(first + lane, last) * d];
      double* const to = tiles + place_of(i, lane);
      for (std::size_t j = 0; j < d; ++j) to[j * tile] = point[j];
    }
    launch::Job& job = jobs_[i];
    job.state = memory + i * stride;
    job.data_set = request->data_set;
    job.chains = static_cast<int>(count);
    job.end = job.start.chains_per_start = 1;
    job.start.only_evaluates = true;
    if (variables == 0) continue;
    job.sinks[0] = {.values = job.state + lanes * rows,
                    .chains = job.chains,
                    .capacity = 1,
                    .first_column = plan_.columns().variable(0),
                    .end_column = plan_.columns().variable(plan_.variables),
                    .first_step = 0,
                    .every = 1};
  }
  if (is_remote) backend_.upload(memory, tiles, size * sizeof(double));
  program_.run(Operation::start, jobs_, {.layout = layout, .chains = static_cast<int>(width)});
  if (is_remote) backend_.download(tiles, memory, size * sizeof(double));
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const auto& [request, first, count] = pieces[i];
    const std::size_t end = std::min(first + count, request->points.size() / d);
    const double* const sink = tiles + i * stride + lanes * rows;
    for (std::size_t point = first, lane = 0; point < end; ++point, ++lane) {
      if (variables == 0) request->values[point] = tiles[place_of(i, lane) + d * tile];
      for (std::size_t k = 0; k < variables; ++k) {
        request->values[point * variables + k] = sink[k * count + lane];
      }
    }
  }
}

std::vector<double> evaluate_points(const Plan& plan, Backend& backend, Program& program,
                                    int data_set, std::span<const double> points) {
  Evaluator::Request request{data_set, points};
  Evaluator(plan, backend, program).run({&request, 1});
  return std::move(request.values);
}

}  // namespace manychain::detail
