#pragma once

#include <manychain/detail/lanes/config.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// What a user's `propose` sees, on the unconstrained scale. A coordinate that is not set keeps
/// its value.
template <class R, class Source>
class Proposal {
 public:
  using Real = R;

  MANYCHAIN_INLINE Proposal(Source& source, const Real* x, Real* y, int size, Real scale, int step)
      : source_(source), x_(x), y_(y), size_(size), step_(step), scale_(scale) {}
  Proposal(const Proposal&) = delete;
  Proposal& operator=(const Proposal&) = delete;
  ~Proposal() = default;

  [[nodiscard]] MANYCHAIN_INLINE int size() const { return size_; }
  [[nodiscard]] MANYCHAIN_INLINE int step_number() const { return step_; }
  [[nodiscard]] MANYCHAIN_INLINE Real step_size() const { return scale_; }
  MANYCHAIN_INLINE Real current(int i) { return x_[checked(i)]; }
  MANYCHAIN_INLINE void set(int i, Real value) { y_[checked(i)] = value; }
  MANYCHAIN_INLINE Real normal() { return source_.normal(); }
  MANYCHAIN_INLINE Real uniform() { return source_.uniform(); }
  /// Adds to the Hastings term, log q(old | new) - log q(new | old).
  MANYCHAIN_INLINE void log_ratio(Real term) { log_ratio_ += term; }

  [[nodiscard]] MANYCHAIN_INLINE Real hastings_term() const { return log_ratio_; }
  [[nodiscard]] MANYCHAIN_INLINE bool misused() const { return misused_ || source_.exhausted(); }

 private:
  MANYCHAIN_INLINE int checked(int i) {
    if (i >= 0 && i < size_) return i;
    misused_ = true;
    return 0;
  }

  Source& source_;
  const Real* x_;
  Real* y_;
  int size_;
  int step_;
  Real scale_;
  Real log_ratio_ = -0.0;
  bool misused_ = false;
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
