#include "run/readout.hpp"

#include <array>
#include <cstring>

#include "backend/quantiles.hpp"
#include "backend/tasks.hpp"
#include "plan/windows.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"
#include "verdict/tails.hpp"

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
  for (const auto sum : {&ChannelTotals::a, &ChannelTotals::b, &ChannelTotals::aa,
                         &ChannelTotals::bb, &ChannelTotals::ab, &ChannelTotals::squares_a,
                         &ChannelTotals::squares_b, &ChannelTotals::squared_squares}) {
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

Task Readout::Selection::pack(int first_column, int columns, double* to) const {
  const i64 column_size = i64{sink.capacity} * sink.chains;
  return copy_task(sink.values + first_column * column_size, to, {columns, chains, draws},
                   {column_size, 1, i64{stride} * sink.chains});
}

Readout::Selection Readout::stored(const Request& request) const {
  const launch::Sink sink = store_.sink(request.slot, *request.leg);
  return {sink, sink.chains, request.leg->sink.filled(request.leg->end), 1};
}

Readout::Selection Readout::kept(const Request& request) const {
  const SinkPlan part = kept_part(store_.plan(), *request.leg);
  return {store_.sink(request.slot, *request.leg), store_.share().among_first(part.chains),
          part.capacity, part.every / request.leg->sink.every};
}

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
  read_tails(requests, seen);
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

void Readout::read_tails(std::span<const Request> requests, std::vector<Observation>& seen) {
  constexpr std::size_t values_per_download = 1U << 20U;
  struct Column {
    std::size_t request;
    int variable;
    std::span<const double> draws{};
    Tail tail{};
  };
  const Plan& plan = store_.plan();
  std::vector<Column> columns;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const SinkPlan& sink = requests[i].leg->sink;
    if (seen[i].channels.empty() || sink.end_column <= plan.columns().variable(0)) continue;
    longest = std::max<std::size_t>(longest, sink.points());
    for (int v = 0; v < plan.variables; ++v) {
      if (may_rest_on_few_draws(seen[i].channels[v], plan.chains)) columns.push_back({i, v});
    }
  }
  for (std::span<Column> left = columns; !left.empty();) {
    const auto batch = left.first(std::min(left.size(), 1 + values_per_download / longest));
    left = left.subspan(batch.size());
    double* const staged = staging_.reserve(batch.size() * longest);
    std::vector<Task> tasks;
    std::size_t size = 0;
    for (const Column& column : batch) {
      tasks.push_back(stored(requests[column.request]).pack(1 + column.variable, 1, staged + size));
      size += tasks.back().items;
    }
    store_.backend().run(tasks);
    std::vector<double> own(size);
    store_.backend().download(own.data(), staged, size * sizeof(double));
    std::vector<std::vector<double>> whole;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i].draws = std::span(own).subspan(tasks[i].to - staged, tasks[i].items);
      if (store_.is_split()) batch[i].draws = whole.emplace_back(store_.join(batch[i].draws, 1));
    }
    parallel_for(std::ssize(batch), threads_, [&](std::size_t i) {
      Column& column = batch[i];
      column.tail =
          examine_tail(column.variable, column.draws, requests[column.request].leg->sink.chains);
    });
  }
  for (const Column& column : columns) seen[column.request].tails.push_back(column.tail);
}

void Readout::read_quantiles(std::span<const Request> requests, std::vector<Observation>& seen) {
  const int variables = store_.plan().variables;
  const auto is_all = [&](const Request& request) {
    return kept(request).size() == stored(request).size();
  };
  std::vector<Request> wanting;
  std::ranges::copy_if(requests, std::back_inserter(wanting), [](const Request& request) {
    return (request.leg->wants & want_quantiles) != 0;
  });
  if (wanting.empty()) return;
  std::size_t packed_size = 0;
  for (const Request& request : wanting) {
    if (!is_all(request)) packed_size += variables * kept(request).size();
  }
  double* packed = staging_.reserve(packed_size);
  std::vector<Task> packing;
  std::vector<Columns> columns;
  quantiles_.clear();
  for (const Request& request : wanting) {
    const Selection draws = kept(request);
    const std::size_t count = variables;
    if (store_.is_split()) {
      quantiles_.resize(count * probabilities);  // it has one group
      for (int i = 0; i < variables; ++i) {
        select_quantiles(read_column(draws, i + 1), reported_probabilities,
                         &quantiles_[i * probabilities]);
      }
    } else if (is_all(request)) {
      const std::size_t stride = std::size_t{1} * draws.sink.capacity * draws.sink.chains;
      columns.push_back({draws.sink.values + stride, count, stride, draws.size()});
    } else {
      packing.push_back(draws.pack(1, variables, packed));
      columns.push_back({packed, count, draws.size(), draws.size()});
      packed += packing.back().items;
    }
  }
  const Stopwatch sorting;
  store_.backend().run(packing);
  if (!store_.is_split()) quantiles_ = store_.backend().quantiles(columns, reported_probabilities);
  device_seconds_ += sorting.seconds();
  for (std::size_t i = 0, first = 0; i < requests.size(); ++i) {
    if ((requests[i].leg->wants & want_quantiles) == 0) continue;
    seen[i].quantiles = std::span(quantiles_).subspan(first, variables * probabilities);
    first += variables * probabilities;
  }
}

/// As [chain][draw], over all ranks.
std::vector<double> Readout::read_column(const Selection& draws, int column) {
  std::vector<double> values(draws.size());
  const Task task = draws.pack(column, 1, staging_.reserve(values.size()));
  store_.backend().run({&task, 1});
  store_.backend().download(values.data(), task.to, values.size() * sizeof(double));
  return store_.is_split() ? store_.join(values, 1) : values;
}

void Readout::read_draws(const Request& request, Observation& seen) {
  const Leg& leg = *request.leg;
  if ((leg.wants & (want_draws | want_device_draws)) == 0) return;
  const Selection draws = kept(request);
  const launch::Sink& sink = draws.sink;
  const int variables = store_.plan().variables;
  const std::size_t count = std::size_t{1} * variables * kept_part(store_.plan(), leg).points();
  if ((leg.wants & want_draws) != 0) {
    seen.draws_log_density = read_column(draws, 0);
    seen.draws.reserve(count);
    constexpr std::size_t between_discards = 16U << 20U;  // so that a small run makes none
    std::size_t discarded = 0;
    for (int column = 1; column <= variables; ++column) {
      const std::vector<double> values = read_column(draws, column);
      seen.draws.insert(seen.draws.end(), values.begin(), values.end());
      // What has been copied is given back, so that the draws are never held twice.
      const std::size_t copied = sizeof(double) * (column + 1) * sink.capacity * sink.chains;
      if (copied < discarded + between_discards) continue;
      store_.backend().discard(sink.values, discarded = copied);
    }
    return;
  }
  seen.device_draws = {
      std::static_pointer_cast<double>(store_.backend().allocate(count * sizeof(double))),
      static_cast<std::size_t>(draws.chains), static_cast<std::size_t>(draws.draws)};
  const Task task = draws.pack(1, variables, seen.device_draws.values.get());
  store_.backend().run({&task, 1});
  store_.backend().wait();
}

}  // namespace manychain::detail
