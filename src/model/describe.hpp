#pragma once

#include <functional>
#include <manychain/data.hpp>
#include <map>
#include <span>
#include <unordered_set>

#include "model/declarations.hpp"
#include "model/model_code.hpp"

namespace manychain::detail {

inline constexpr int max_scratch = 1 << 20;
inline constexpr int max_prepared = 1 << 30;

/// Runs a model on the host with one data set, checking everything that it does. Each mistake is
/// an InputError that gives the user's line.
class DescribePass final : model::Describer {
 public:
  DescribePass(const ModelCode& code, const DataSets& sets, std::size_t set);

  /// Visits enough points to see everything that the model declares.
  Declarations& describe();
  /// After `describe`: whether two evaluations at one point agree.
  bool repeats();
  /// `call` is told how many values of data the model has asked for, before each point and whenever
  /// they grow.
  void on_new_work(std::function<void(double)> call) { on_new_work_ = std::move(call); }
  /// Where an element of the data comes from, as DataSets::place.
  [[nodiscard]] std::string place(const char* name, int index) const;

  /// For the methods below: what `describe` found, which must outlive this object.
  void assume(const Declarations& declarations);
  model::Evaluation evaluate(std::span<const double> x);
  /// One evaluation, which is recorded.
  model::Evaluation trace(tape::Recorder& recorder, bool with_jacobian);
  /// Those of the last evaluation.
  [[nodiscard]] const std::vector<double>& parameter_values() const { return values_; }
  /// The parameters and then the derived quantities, which are NaN where the model sets none.
  std::vector<double> variables_at(std::span<const double> x);
  /// As BoundTarget::unconstrain.
  std::vector<double> unconstrain(std::span<const double> parameters);

 private:
  struct Prepared {
    const char* name;
    std::shared_ptr<std::vector<double>> values;
    std::vector<std::size_t> shape;
  };

  model::DataView data(model::Label name, model::DataKind kind) override;
  double* new_data(model::Label name, int rows, int cols, int rank) override;
  model::ParameterView parameter(const model::ParameterDeclaration& declared) override;
  void check_start(model::Label name, const Objection& objection) override;
  void derived(model::Label name, int rank, int i, int j, double value) override;
  const bool* scratch(model::Label name, int rows, int cols) override;
  void* allocate(unsigned long bytes) override;
  [[noreturn]] void out_of_range(model::Label array, const char* what, long index,
                                 long size) override;
  [[noreturn]] void wrong_size(model::Label array, const char* what, int size, int wanted) override;
  [[noreturn]] void mistake(int line, const Objection& objection) override;

  [[noreturn]] void refuse(int line, const std::string& what) const;
  [[noreturn]] void refuse_unseen(model::Label name) const;
  DataUse look_up(model::Label name, model::DataKind kind) const;
  void add_parameter(const model::ParameterDeclaration& declared);
  void check_name_is_free(model::Label name) const;
  void announce_work() const;
  model::Evaluation run(tape::Recorder* recorder = nullptr, bool with_jacobian = true);
  void check_whole();

  const ModelCode& code_;
  const DataSets& sets_;
  std::size_t set_;
  std::vector<Prepared> prepared_, replaced_;
  Declarations found_;
  const Declarations* assumed_ = nullptr;
  std::function<void(double)> on_new_work_;

  std::vector<double> x_, values_;
  std::vector<std::vector<double>> derived_;  ///< [quantity][cell], for `variables_at`
  std::span<const double> given_;
  double radius_ = 0;  ///< of the coordinates that `describe` makes up
  unsigned long long random_ = 1;
  std::vector<char> parameter_seen_;
  std::vector<std::vector<long>> memory_;
  std::map<std::string_view, bool*> scratch_flags_;  ///< in `memory_`, of the latest arrays
  std::size_t derived_values_ = 0;
  std::unordered_set<std::uint64_t> derived_now_;  ///< the cells that this evaluation has set
};

}  // namespace manychain::detail
