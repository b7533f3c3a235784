#pragma once

#include <span>
#include <string>

#include "model/programs.hpp"

namespace manychain::detail {

/// What one kernel must know to serve several data sets of the same shape.
class KernelTable {
 public:
  explicit KernelTable(std::span<const Declarations> sets);

  [[nodiscard]] bool drops_constants() const { return drops_constants_; }
  /// Optimisation reports the log-density itself, constants included.
  [[nodiscard]] TraceForm form_for(const KernelRequest& request) const {
    return {request.with_jacobian, drops_constants_ && request.with_jacobian,
            request.precision == Precision::single};
  }
  [[nodiscard]] long operations() const { return operations_; }
  [[nodiscard]] long scratch_size() const;

  /// Only the model's own text and numbers enter it, never text from data.
  [[nodiscard]] std::string source(const ModelCode& code, const KernelRequest& request,
                                   const Programs& programs, bool for_gpu) const;
  /// The launch's `target`: a launch::DataSlot for each set and slot, then the values.
  [[nodiscard]] std::string data(Precision precision, const Programs& programs = {}) const;

 private:
  /// One way of reading one name. A size or value of -1 is left to run time.
  struct Slot {
    const char* name;
    model::DataKind kind;
    int rows, cols, value;
  };

  [[nodiscard]] std::size_t slot_of(const DataUse& use) const;
  [[nodiscard]] std::size_t slots_with(const Programs& programs) const {
    return slots_.size() + (programs.count > 0 ? 2 : 0);
  }
  [[nodiscard]] std::string names_and_entries() const;

  std::span<const Declarations> sets_;
  std::vector<Slot> slots_;
  std::vector<Scratch> scratch_;
  int largest_square_ = 1;
  long operations_ = 0;
  bool drops_constants_ = true;
};

}  // namespace manychain::detail
