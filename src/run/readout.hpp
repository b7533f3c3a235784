#pragma once

#include "run/chain_store.hpp"

namespace manychain::detail {

/// Reads what finished legs want, for many groups in one launch and one download.
class Readout {
 public:
  struct Request {
    int slot;
    const Leg* leg;
  };

  Readout(ChainStore& store, int threads)
      : store_(store), threads_(threads), staging_(store.backend()) {}

  /// Also saves the marks of the legs. The observations last until the next call.
  std::vector<Observation> read(std::span<const Request> requests);
  /// What the last `read` spent in the back end's reductions and quantiles.
  [[nodiscard]] double device_seconds() const { return device_seconds_; }

 private:
  enum Part { counters, channels, snapshots, trace, chain_sums, positions, parts };

  /// Where a part is in the download. Ranks' parts are joined in each of its `outer` runs.
  struct Extent {
    std::size_t first = 0, size = 0, outer = 0;
  };

  struct RowRange {
    int first, count;
  };

  /// Some of this rank's stored draws: those of the first chains, one in every `stride`.
  struct Selection {
    launch::Sink sink;
    int chains, draws, stride;

    [[nodiscard]] std::size_t size() const { return std::size_t{1} * chains * draws; }
    /// Packs these columns as [column][chain][draw].
    [[nodiscard]] Task pack(int first_column, int columns, double* to) const;
  };

  [[nodiscard]] Selection stored(const Request& request) const;
  [[nodiscard]] Selection kept(const Request& request) const;
  [[nodiscard]] Task chains_task(Task::Kind kind, int slot, RowRange rows, int chains) const;
  [[nodiscard]] std::optional<Task> task_for(Part part, const Request& request) const;
  std::span<const double> joined(const Extent& extent);
  void read_suspect(int slot, const Leg& leg, Observation& seen);
  void read_tails(std::span<const Request> requests, std::vector<Observation>& seen);
  void read_quantiles(std::span<const Request> requests, std::vector<Observation>& seen);
  /// This spoils the sink.
  void read_draws(const Request& request, Observation& seen);
  std::vector<double> read_column(const Selection& draws, int column);

  ChainStore& store_;
  int threads_;
  DeviceBuffer staging_;
  double device_seconds_ = 0;
  std::vector<double> downloaded_, quantiles_;
  std::vector<std::vector<double>> joined_;
};

}  // namespace manychain::detail
