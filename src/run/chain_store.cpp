#include "run/chain_store.hpp"

#include <fmt/format.h>

#include <cstring>

#include "backend/tasks.hpp"
#include "plan/windows.hpp"

namespace manychain::detail {
namespace {

std::size_t whole_tiles(std::size_t count) {
  return (count + launch::tile - 1) / launch::tile * launch::tile;
}

struct Block {
  const char* name;
  std::size_t first_row, rows;
};

std::vector<Block> blocks_of(const launch::Layout& layout) {
  std::vector<Block> blocks;
  layout.for_each_block([&](const char* name, std::size_t first_row) {
    if (!blocks.empty()) blocks.back().rows = first_row - blocks.back().first_row;
    blocks.push_back({name, first_row, layout.rows() - first_row});
  });
  return blocks;
}

/// Calls `use(offset, row, chain, count)` for each row of the block in each tile of these chains,
/// with its offset from the first of those tiles.
template <class Use>
void for_each_run(const launch::Layout& layout, const Block& block, int first_chain, int chains,
                  Use use) {
  for (int own = 0; own < chains; own += launch::tile) {
    for (std::size_t row = 0; row < block.rows; ++row) {
      use(std::size_t{1} * own * layout.rows() + (block.first_row + row) * launch::tile, row,
          first_chain + own, std::min(launch::tile, chains - own));
    }
  }
}

double gigabytes(double doubles) { return doubles * sizeof(double) / 1e9; }

void check_fits(const Backend& backend, const Share& share, const Plan& plan,
                std::size_t sink_size) {
  const double state = static_cast<double>(whole_tiles(share.chains)) * plan.layout().rows();
  const auto draws = static_cast<double>(sink_size);
  // A CPU gives its memory back as the draws are returned. A save copies them, and encodes the
  // copy.
  const double for_saves = plan.options.checkpoint.empty() ? 0 : 2 * draws;
  const bool on_gpu = backend.kind() == Device::cuda;
  const auto require = [&](double doubles, std::size_t available, const char* where) {
    if (doubles * sizeof(double) <= 0.9 * static_cast<double>(available) &&
        plan.layout().rows() < (1 << 24))
      return;
    throw InputError(
        fmt::format("the run needs {:.1f} GB of {} memory, and there are {:.1f} GB: {:.1f} GB for "
                    "--chains {} and {:.1f} GB for --keep {} draws of {} variables; lower {}",
                    gigabytes(doubles), where, static_cast<double>(available) / 1e9,
                    gigabytes(state), plan.chains, gigabytes(draws), plan.keep, plan.variables,
                    draws > state ? "--keep" : "--chains"));
  };
  require(state + draws + (on_gpu ? 0 : for_saves) + (plan.draws_on_device ? draws : 0),
          backend.free_memory(), on_gpu ? "GPU" : "main");
  if (on_gpu) require((plan.return_draws ? draws : 0) + for_saves, host_memory(), "main");
}

}  // namespace

ChainStore::ChainStore(Backend& backend, Ranks& ranks, const Plan& plan, std::size_t sink_size,
                       std::size_t wanted_slots)
    : backend_(backend),
      ranks_(ranks),
      plan_(plan),
      share_(plan.chains, ranks.rank(), ranks.size()),
      state_size_(whole_tiles(share_.chains) * plan.layout().rows()),
      sink_size_(whole_tiles(sink_size)),
      slot_size_(state_size_ + sink_size_ + whole_tiles(trace_draws(plan).size())) {
  check_fits(backend, share_, plan, sink_size);
  constexpr std::size_t most_slots = 32768;
  const std::size_t busy = (backend.chains_in_flight() - 1) / whole_tiles(plan.chains) + 1;
  const std::size_t room =
      wanted_slots == 1
          ? 1
          : std::min<std::size_t>(backend.free_memory() / 4,
                                  backend.kind() == Device::cuda ? SIZE_MAX : 1U << 29U) /
                (slot_size_ * sizeof(double));
  slots_ =
      static_cast<int>(std::max<std::size_t>(1, std::min({wanted_slots, most_slots, busy, room})));
  owner_ = backend.allocate(slots_ * slot_size_ * sizeof(double));
  memory_ = static_cast<double*>(owner_.get());
  // Marks and checkpoints copy whole tiles, with lanes and rows that no chain writes.
  for (int slot = 0; slot < slots_; ++slot) backend.zero(state(slot), state_size_ * sizeof(double));
}

launch::Sink ChainStore::localise(const SinkPlan& sink, double* values) const {
  return {values,          share_.among_first(sink.chains),
          sink.capacity,   sink.first_column,
          sink.end_column, sink.first_step,
          sink.every};
}

launch::Sink ChainStore::sink(int slot, const Leg& leg) const {
  return localise(leg.sink, state(slot) + state_size_);
}

launch::Sink ChainStore::trace(int slot, const Leg& leg) const {
  return localise(leg.trace, state(slot) + state_size_ + sink_size_);
}

void ChainStore::set_starts(int slot, std::span<const double> starts) {
  const launch::Layout layout = plan_.layout();
  const std::size_t d = plan_.dimension, padded = whole_tiles(share_.chains);
  const std::size_t sharing = plan_.chains / (starts.size() / d);
  std::vector<double> tiles(padded * d);
  for (std::size_t chain = 0; chain < padded; ++chain) {
    const std::size_t point =
        (share_.first_chain + std::min<std::size_t>(chain, share_.chains - 1)) / sharing;
    for (std::size_t j = 0; j < d; ++j) {
      tiles[(chain / launch::tile * d + j) * launch::tile + chain % launch::tile] =
          starts[point * d + j];
    }
  }
  const i64 run = plan_.dimension * launch::tile;
  Task task =
      copy_task(staging_.fill<double>(tiles), state(slot) + layout.given_start() * launch::tile,
                {static_cast<i64>(padded / launch::tile), 1, run}, {run, 0, 1});
  task.box.to_stride = i64{layout.rows()} * launch::tile;
  backend_.run({&task, 1});
}

void ChainStore::place(int slot, const Placement& placement) {
  const launch::Layout layout = plan_.layout();
  const int chains = share_.among_first(placement.chains);
  if (chains == 0) return;
  const double* const point = staging_.fill<double>(placement.point);
  std::vector<Task> tasks;
  for (int first = 0; first < chains; first += launch::tile) {
    tasks.push_back(copy_task(point, state(slot) + i64{first} * layout.rows(),
                              {layout.replica_rows(), 1, std::min(launch::tile, chains - first)},
                              {1, 0, 0}));
    tasks.back().box.to_stride = launch::tile;
  }
  backend_.run(tasks);
}

Task ChainStore::mark_task(int slot, int mark) const {
  const launch::Layout layout = plan_.layout();
  const i64 tile_size = i64{layout.rows()} * launch::tile;
  Task task = copy_task(
      state(slot) + layout.sums() * launch::tile, state(slot) + layout.mark(mark) * launch::tile,
      {static_cast<i64>(state_size_) / tile_size, 1, 2 * layout.channels() * launch::tile},
      {tile_size, 0, 1});
  task.box.to_stride = tile_size;
  return task;
}

Task ChainStore::thin_task(int slot, const Leg& leg) const {
  const launch::Sink own = sink(slot, leg);
  Task task{};
  task.kind = Task::thin;
  task.to = own.values;
  task.items = i64{leg.sink.columns()} * own.chains;
  task.items_per_unit = own.chains;
  task.thinning = {.draws = own.capacity, .keep_every = leg.thin_sink_by};
  return task;
}

Task pack_sink_task(const launch::Sink& sink, int draws, double* to) {
  return copy_task(sink.values, to, {sink.end_column - sink.first_column, draws, sink.chains},
                   {i64{sink.capacity} * sink.chains, sink.chains, 1});
}

std::vector<double> ChainStore::join(std::span<const double> own, std::size_t outer) {
  std::vector<double> all;
  const auto parts = ranks_.gather({reinterpret_cast<const char*>(own.data()), own.size_bytes()});
  std::size_t bytes = 0;
  for (const std::string& part : parts) bytes += part.size();
  all.resize(bytes / sizeof(double));
  char* to = reinterpret_cast<char*>(all.data());
  for (std::size_t i = 0; i < outer && bytes > 0; ++i) {
    for (const std::string& part : parts) {
      to = std::copy_n(part.data() + i * (part.size() / outer), part.size() / outer, to);
    }
  }
  return all;
}

SavedChains ChainStore::save(int slot, const Leg& leg, int at) {
  const auto fetch = [&](const double* from, std::size_t count, std::size_t outer) {
    std::vector<double> own(count);
    backend_.download(own.data(), from, count * sizeof(double));
    return is_split() ? join(own, outer) : own;
  };
  const auto fetch_sink = [&](const launch::Sink& own, const SinkPlan& whole) {
    const std::size_t runs = std::size_t{1} * whole.columns() * whole.filled(at);
    const Task task = pack_sink_task(own, whole.filled(at), staging_.reserve(runs * own.chains));
    backend_.run({&task, 1});
    return fetch(task.to, task.items, runs);
  };
  SavedChains saved;
  const std::vector<double> tiles = fetch(state(slot), state_size_, 1);
  const launch::Layout layout = plan_.layout();
  for (const Block& block : blocks_of(layout)) {
    std::vector<double>& values = saved.blocks[block.name];
    values.resize(block.rows * plan_.chains);
    for_each_run(layout, block, 0, plan_.chains,
                 [&](std::size_t in_tiles, std::size_t row, int chain, int count) {
                   std::copy_n(&tiles[in_tiles], count, &values[row * plan_.chains + chain]);
                 });
  }
  saved.sink = fetch_sink(sink(slot, leg), leg.sink);
  saved.trace = fetch_sink(trace(slot, leg), leg.trace);
  return saved;
}

void ChainStore::restore(int slot, const Leg& leg, int at, const SavedChains& saved) {
  const auto require = [](bool fits) {
    if (!fits) throw InputError("the checkpoint's chains do not fit this run; use another file");
  };
  require(leg.sink.size() <= sink_size_ && leg.trace.size() <= trace_draws(plan_).size());
  const launch::Layout layout = plan_.layout();
  std::vector<double> tiles(state_size_);
  for (const Block& block : blocks_of(layout)) {
    const auto found = saved.blocks.find(block.name);
    if (found == saved.blocks.end()) continue;
    const std::vector<double>& values = found->second;
    require(values.size() == block.rows * plan_.chains);
    for_each_run(layout, block, share_.first_chain, share_.chains,
                 [&](std::size_t in_tiles, std::size_t row, int chain, int count) {
                   std::copy_n(&values[row * plan_.chains + chain], count, &tiles[in_tiles]);
                 });
  }
  backend_.upload(state(slot), tiles.data(), tiles.size() * sizeof(double));
  const auto restore_sink = [&](const launch::Sink& own, const SinkPlan& whole,
                                const std::vector<double>& values) {
    const std::size_t draws = whole.filled(at);
    require(values.size() == draws * whole.columns() * whole.chains);
    std::vector<double> column(draws * own.chains);
    for (int c = 0; c < whole.columns() && !column.empty(); ++c) {
      for (std::size_t draw = 0; draw < draws; ++draw) {
        std::copy_n(&values[(c * draws + draw) * whole.chains + share_.first_chain], own.chains,
                    &column[draw * own.chains]);
      }
      backend_.upload(own.values + std::size_t{1} * c * own.capacity * own.chains, column.data(),
                      column.size() * sizeof(double));
    }
  };
  restore_sink(sink(slot, leg), leg.sink, saved.sink);
  restore_sink(trace(slot, leg), leg.trace, saved.trace);
}

}  // namespace manychain::detail
