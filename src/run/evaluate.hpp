#pragma once

#include <span>
#include <vector>

#include "run/chain_store.hpp"

namespace manychain::detail {

/// Gives the log-densities or variables that a run's kernels compute at any points. It goes through
/// the start kernel, which every kind of target has, on either device.
class Evaluator {
 public:
  enum class Wanted { log_densities, variables };

  struct Request {
    int data_set;
    std::span<const double> points;  ///< [point][coordinate]
    std::vector<double> values{};
  };

  /// With a store whose chains are split, the ranks share the points too, and `run` is collective.
  Evaluator(const Plan& plan, Backend& backend, Program& program, ChainStore* store = nullptr)
      : plan_(plan), backend_(backend), program_(program), store_(store) {}

  /// As many as the chains evaluate in a step. A callback gets that many of each request in a call.
  [[nodiscard]] std::size_t points_per_step() const {
    return std::size_t{1} * plan_.chains * plan_.rungs;
  }
  /// Fills in the values of each request. Variables come as [point][variable].
  void run(std::span<Request> requests, Wanted wanted = Wanted::log_densities);

 private:
  /// Consecutive points of a request. Those past its end repeat its last.
  struct Piece {
    Request* request;
    std::size_t first, count;
  };

  void launch(std::span<const Piece> pieces, Wanted wanted);

  const Plan& plan_;
  Backend& backend_;
  Program& program_;
  ChainStore* store_;
  DeviceBuffer memory_{backend_};
  std::vector<double> staged_;
  std::vector<launch::Job> jobs_;
};

/// For one request, on this rank alone.
std::vector<double> evaluate_points(const Plan& plan, Backend& backend, Program& program,
                                    int data_set, std::span<const double> points);

}  // namespace manychain::detail
