#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "search/routine.hpp"

namespace manychain::detail::search {

using Vector = Eigen::VectorXd;
using Point = Eigen::Map<Vector>;
/// Log-densities. NaN and +infinity have become -infinity.
using Heights = std::vector<double>;

/// Where a search leaves its points, and waits for their log-densities.
class Oracle {
 public:
  explicit Oracle(int dimension) : dimension_(dimension) {}

  /// `place(i, x)` writes point i, for each i in turn.
  template <class Place>
  Routine ask(std::size_t count, Place place, Heights& heights) {
    // A batch stays within a core's cache, and is a multiple of the usual number of chains.
    constexpr std::size_t values_per_batch = 1U << 15U, multiple = 256;
    const std::size_t batch = multiple * (values_per_batch / multiple / dimension_ + 1);
    heights.resize(count);
    for (std::size_t first = 0; first < count; first += batch) {
      answers_ = std::span(heights).subspan(first, std::min(batch, count - first));
      const std::size_t size = answers_.size() * dimension_;
      if (points_.size() < size) points_.resize(size);
      for (std::size_t i = 0; i < answers_.size(); ++i) {
        place(first + i, Point(&points_[i * dimension_], dimension_));
      }
      questions_ = std::span(points_).first(size);
      co_await Pause{{}, waiting_};
    }
    asked_ += count;
  }

  [[nodiscard]] std::size_t asked() const { return asked_; }
  /// [point][coordinate]
  [[nodiscard]] std::span<const double> questions() const { return questions_; }

  /// For the first of the questions. After the last, the search runs on until it has new ones.
  void answer(std::span<const double> log_densities) {
    std::ranges::transform(log_densities, answers_.begin(),
                           [](double value) { return value < HUGE_VAL ? value : -HUGE_VAL; });
    answers_ = answers_.subspan(log_densities.size());
    questions_ = questions_.subspan(log_densities.size() * dimension_);
    if (answers_.empty()) waiting_.resume();
  }

 private:
  struct Pause : std::suspend_always {
    std::coroutine_handle<>& waiting;
    void await_suspend(std::coroutine_handle<> routine) const { waiting = routine; }
  };

  int dimension_;
  std::vector<double> points_;
  std::span<const double> questions_;
  std::span<double> answers_;
  std::coroutine_handle<> waiting_;
  std::size_t asked_ = 0;
};

}  // namespace manychain::detail::search
