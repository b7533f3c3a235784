#include "run/readout.hpp"

#include <array>
#include <cstring>

#include "backend/quantiles.hpp"
#include "backend/tasks.hpp"
#include "support/stopwatch.hpp"

namespace manychain::detail {
namespace {

constexpr std::size_t probabilities = std::size(reported_probabilities);

void add_block(CounterTotals& total, const CounterTotals& block) {
  total.sum += block.sum;
  if (total.first_nonzero < 0) total.first_nonzero = block.first_nonzero;
  if (total.first_zero < 0) total.first_zero = block.first_zero;
  total.largest = std::max(total.largest, block.largest);
}

void add_block(ChannelTotals& total, const ChannelTotals& block) {
  for (const auto sum :
       {&ChannelTotals::a, &ChannelTotals::b, &ChannelTotals::aa, &ChannelTotals::bb,
        &ChannelTotals::ab, &ChannelTotals::squares_a, &ChannelTotals::squares_b}) {
    total.*sum += block.*sum;
  }
  if (block.apart > total.apart) {
    total.apart = block.apart;
    total.apart_chain = block.apart_chain;
  }
}

/// Adds [block][item] over the blocks, in their order.
template <class Totals>
std::vector<Totals> add_blocks(std::span<const double> blocks, std::size_t items) {
  constexpr std::size_t fields = sizeof(Totals) / sizeof(double);
  std::vector<Totals> totals(blocks.empty() ? 0 : items);
  for (std::size_t first = 0; first < blocks.size(); first += items * fields) {
    for (std::size_t item = 0; item < items; ++item) {
      Totals block;
      std::memcpy(&block, &blocks[first + item * fields], sizeof block);
      if (first == 0) {
        totals[item] = block;
      } else {
        add_block(totals[item], block);
      }
    }
  }
  return totals;
}

std::size_t doubles_written(const Task& task) {
  const std::size_t bytes = task.kind == Task::counters   ? sizeof(CounterTotals)
                            : task.kind == Task::channels ? sizeof(ChannelTotals)
                                                          : sizeof(double);
  return task.items * bytes / sizeof(double);
}

int new_trace_draws(const Leg& leg) { return leg.begin == leg.end ? 0 : leg.trace.filled(leg.end); }

}  // namespace

Task Readout::chains_task(Task::Kind kind, int slot, RowRange rows, int chains) const {
  const Share& share = store_.share();
  Task task{};
  task.kind = kind;
  task.from = store_.state(slot);
  task.items_per_unit = rows.count;
  task.items = i64{rows.count} * (kind == Task::rows ? chains : share.blocks());
  task.reading = {.tile_rows = store_.plan().layout().rows(),
                  .first_row = rows.first,
                  .row_step = 1,
                  .chains = chains,
                  .block_size = kind == Task::rows ? 1 : share.block_size,
                  .first_chain = static_cast<u32>(share.first_chain)};
  return task;
}

std::optional<Task> Readout::task_for(Part part, const Request& request) const {
  const launch::Layout layout = store_.plan().layout();
  const Share& share = store_.share();
  const auto& [slot, leg] = request;
  const auto wanted = [&](Want want) { return (request.leg->wants & want) != 0; };
  if (part == counters)
    return chains_task(Task::counters, slot, {layout.counter(0), layout.counters()}, share.chains);
  if (part == channels && wanted(want_channels)) {
    Task task = chains_task(Task::channels, slot, {layout.sums(), layout.channels()}, share.chains);
    const auto counts = [&leg = *request.leg](int spacing) -> Halves::Counts {
      const double before = recorded(leg.split_step, leg.record_every * spacing);
      return {.before = before, .after = recorded(leg.end, leg.record_every * spacing) - before};
    };
    task.halves = {.mark_row = layout.mark(leg->split_mark),
                   .first_check = layout.log_density_channel(),
                   .of_variables = counts(1),
                   .of_checks = counts(launch::check_spacing)};
    return task;
  }
  if (part == snapshots && wanted(want_snapshots)) {
    return pack_sink_task(store_.sink(slot, *leg), leg->sink.capacity, nullptr);
  }
  if (part == trace && new_trace_draws(*leg) > 0) {
    return pack_sink_task(store_.trace(slot, *leg), new_trace_draws(*leg), nullptr);
  }
  if (part == chain_sums && wanted(want_chain_sums)) {
    Task task = chains_task(Task::rows, slot, {layout.sums(), layout.channels()}, share.chains);
    task.reading.row_step = layout.sums(1) - layout.sums(0);
    return task;
  }
  if (part == positions && wanted(want_positions)) {
    return chains_task(Task::rows, slot, {0, layout.sums()}, share.among_first(inspected_chains));
  }
  return std::nullopt;
}

std::span<const double> Readout::joined(const Extent& extent) {
  const auto own = std::span<const double>(downloaded_).subspan(extent.first, extent.size);
  if (!store_.is_split() || extent.outer == 0) return own;
  return joined_.emplace_back(store_.join(own, extent.outer));
}

std::vector<Observation> Readout::read(std::span<const Request> requests) {
  std::vector<Task> tasks;
  std::vector<std::size_t> firsts;
  std::vector<std::array<Extent, parts>> extents(requests.size());
  std::size_t size = 0;
  tasks.reserve(3 * requests.size());
  for (std::size_t i = 0; i < requests.size(); ++i) {
    for (int part = 0; part < parts; ++part) {
      const std::optional<Task> task = task_for(static_cast<Part>(part), requests[i]);
      if (!task) continue;
      const int columns =
          (part == trace ? requests[i].leg->trace : requests[i].leg->sink).columns();
      extents[i][part] = {
          size, doubles_written(*task),
          static_cast<std::size_t>(task->kind == Task::copy ? columns * task->box.middle : 1)};
      tasks.push_back(*task);
      firsts.push_back(size);
      size += extents[i][part].size;
    }
  }
  if (downloaded_.size() < size) downloaded_.resize(size);
  const bool is_remote = store_.backend().kind() != Device::cpu;
  double* const staged = is_remote ? staging_.reserve(size) : downloaded_.data();
  for (std::size_t i = 0; i < tasks.size(); ++i) tasks[i].to = staged + firsts[i];
  for (const auto& [slot, leg] : requests) {
    if (leg->mark >= 0) tasks.push_back(store_.mark_task(slot, leg->mark));
  }
  const Stopwatch reducing;
  store_.backend().run(tasks);
  if (is_remote) store_.backend().download(downloaded_.data(), staged, size * sizeof(double));
  device_seconds_ = reducing.seconds();

  joined_.clear();
  const launch::Layout layout = store_.plan().layout();
  const auto view = [&](std::span<const double> values, const SinkPlan& sink, int draws) {
    return Snapshots{.values = values,
                     .draws = draws,
                     .chains = sink.chains,
                     .columns = store_.plan().columns(),
                     .first_column = sink.first_column};
  };
  std::vector<Observation> seen(requests.size());
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const Leg& leg = *requests[i].leg;
    seen[i].counters = add_blocks<CounterTotals>(joined(extents[i][counters]), layout.counters());
    seen[i].channels = add_blocks<ChannelTotals>(joined(extents[i][channels]), layout.channels());
    if ((leg.wants & want_snapshots) != 0) {
      seen[i].snapshots = view(joined(extents[i][snapshots]), leg.sink, leg.sink.capacity);
    }
    seen[i].trace = view(joined(extents[i][trace]), leg.trace, new_trace_draws(leg));
    seen[i].chain_sums = joined(extents[i][chain_sums]);
    seen[i].positions = {joined(extents[i][positions]), layout};
    read_suspect(requests[i].slot, leg, seen[i]);
  }
  read_quantiles(requests, seen);
  for (std::size_t i = 0; i < requests.size(); ++i) read_draws(requests[i], seen[i]);
  return seen;
}

void Readout::read_suspect(int slot, const Leg& leg, Observation& seen) {
  const launch::Layout layout = store_.plan().layout();
  double chain = seen.counters[launch::fault].first_nonzero;
  if (chain < 0 && leg.wants_first_nan) chain = seen.counters[launch::nan_count].first_nonzero;
  if (chain < 0) return;
  const int own = static_cast<int>(chain) - store_.share().first_chain;
  std::vector<double> values;  // the point, the log-density and the fault
  if (own >= 0 && own < store_.share().chains) {
    const double* const first = store_.state(slot) +
                                i64{own / launch::tile} * layout.rows() * launch::tile +
                                own % launch::tile;
    const auto row = [&](int index) { return first + index * launch::tile; };
    const int point = leg.operation == Operation::start ? layout.position(0) : layout.suspect();
    const int d = layout.dimension;
    values.resize(d + 2);
    double* const staged = staging_.reserve(values.size());
    const std::array tasks = {copy_task(row(point), staged, {1, 1, d}, {0, 0, launch::tile}),
                              copy_task(row(layout.log_density(0)), staged + d, 1),
                              copy_task(row(layout.counter(launch::fault)), staged + d + 1, 1)};
    store_.backend().run(tasks);
    store_.backend().download(values.data(), staged, values.size() * sizeof(double));
  }
  if (store_.is_split()) values = store_.join(values, 1);
  seen.suspect = {.point = {values.begin(), values.end() - 2},
                  .log_density = values[layout.dimension],
                  .fault = static_cast<launch::Fault>(values.back())};
}

void Readout::read_quantiles(std::span<const Request> requests, std::vector<Observation>& seen) {
  const std::size_t variables = store_.plan().variables;
  std::vector<Columns> columns;
  quantiles_.clear();
  for (const auto& [slot, leg] : requests) {
    if ((leg->wants & want_quantiles) == 0) continue;
    const launch::Sink sink = store_.sink(slot, *leg);
    const std::size_t stride = std::size_t{1} * sink.capacity * sink.chains;
    const int draws = leg->sink.filled(leg->end);
    columns.push_back(
        {sink.values + stride, variables, stride, std::size_t{1} * draws * sink.chains});
    for (std::size_t i = 0; store_.is_split() && i < variables; ++i) {
      quantiles_.resize(quantiles_.size() + probabilities);
      select_quantiles(read_column(sink, static_cast<int>(i) + 1, draws), reported_probabilities,
                       &quantiles_[quantiles_.size() - probabilities]);
    }
  }
  if (columns.empty()) return;
  const Stopwatch sorting;
  if (!store_.is_split()) quantiles_ = store_.backend().quantiles(columns, reported_probabilities);
  device_seconds_ += sorting.seconds();
  for (std::size_t i = 0, first = 0; i < requests.size(); ++i) {
    if ((requests[i].leg->wants & want_quantiles) == 0) continue;
    seen[i].quantiles = std::span(quantiles_).subspan(first, variables * probabilities);
    first += variables * probabilities;
  }
}

/// As [chain][draw], over all ranks.
std::vector<double> Readout::read_column(const launch::Sink& sink, int column, int draws) {
  std::vector<double> values(std::size_t{1} * draws * sink.chains);
  const Task task =
      copy_task(sink.values + std::size_t{1} * column * sink.capacity * sink.chains,
                staging_.reserve(values.size()), {1, sink.chains, draws}, {0, 1, sink.chains});
  store_.backend().run({&task, 1});
  store_.backend().download(values.data(), task.to, values.size() * sizeof(double));
  return store_.is_split() ? store_.join(values, 1) : values;
}

void Readout::read_draws(const Request& request, Observation& seen) {
  const Leg& leg = *request.leg;
  if ((leg.wants & (want_draws | want_device_draws)) == 0) return;
  const launch::Sink sink = store_.sink(request.slot, leg);
  const int draws = leg.sink.filled(leg.end), variables = store_.plan().variables;
  const std::size_t count = std::size_t{1} * variables * leg.sink.chains * draws;
  if ((leg.wants & want_draws) != 0) {
    seen.draws_log_density = read_column(sink, 0, draws);
    seen.draws.reserve(count);
    constexpr std::size_t between_discards = 16U << 20U;  // so that a small run makes none
    std::size_t discarded = 0;
    for (int column = 1; column <= variables; ++column) {
      const std::vector<double> values = read_column(sink, column, draws);
      seen.draws.insert(seen.draws.end(), values.begin(), values.end());
      // What has been copied is given back, so that the draws are never held twice.
      const std::size_t copied = sizeof(double) * (column + 1) * sink.capacity * sink.chains;
      if (copied < discarded + between_discards) continue;
      store_.backend().discard(sink.values, discarded = copied);
    }
    return;
  }
  const i64 stride = i64{sink.capacity} * sink.chains;
  seen.device_draws = {
      std::static_pointer_cast<double>(store_.backend().allocate(count * sizeof(double))),
      static_cast<std::size_t>(sink.chains), static_cast<std::size_t>(draws)};
  const Task task = copy_task(sink.values + stride, seen.device_draws.values.get(),
                              {variables, sink.chains, draws}, {stride, 1, sink.chains});
  store_.backend().run({&task, 1});
  store_.backend().wait();
}

}  // namespace manychain::detail
