#pragma once

#include <manychain/options.hpp>

namespace manychain::detail::text {

/// One line on standard error, if that is a terminal, and only for a run long enough to wait for.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Erases the line.
  ~ProgressBar();

  void show(const Progress& progress);

 private:
  bool enabled_;
  bool visible_ = false;
  double next_draw_ = 0.2;  ///< seconds into the run
};

}  // namespace manychain::detail::text
