#include <fmt/format.h>

#include <cstdio>
#include <unordered_map>

#include "model/compilers.hpp"
#include "model/describe.hpp"
#include "model/domain_errors.hpp"
#include "model/kernel_source.hpp"
#include "model/messages.hpp"
#include "model/rehearsal.hpp"
#include "model/settings.hpp"
#include "support/atomic_file.hpp"
#include "support/digest.hpp"
#include "support/pack.hpp"
#include "support/parallel.hpp"

namespace manychain::detail {
namespace {

constexpr std::size_t max_model_bytes = 1U << 20U;
constexpr std::size_t max_shapes = 256;
/// A GPU reserves a thread's arrays for every thread that it can hold.
constexpr long max_gpu_scratch = 16384;

/// The info already has the names of the variables.
void add_parameter(const Parameter& parameter, TargetInfo& info) {
  for (const CoordinateFacts& facts : parameter.coordinates) {
    const std::string& name = info.variables.at(parameter.first_variable + facts.value);
    info.coordinates.push_back(bounded_coordinate(name, facts.low, facts.high));
  }
  for (int i = 0; i < std::ssize(parameter.is_fixed); ++i) {
    if (parameter.is_fixed[i] != 0) info.fixed_parameters.push_back(parameter.first_variable + i);
  }
}

/// Reads the assembler's report on the kernel that advances the chains.
void read_resources(const std::string& log, CompileResult& result) {
  const auto properties = log.find("Function properties for manychain_advance");
  const auto used = log.find("Used ", properties);
  if (used == std::string::npos) return;
  std::sscanf(&log[log.find('\n', properties)],
              "%*[^0-9]%d bytes stack frame, %d bytes spill stores", &result.stack_bytes,
              &result.spill_bytes);
  std::sscanf(&log[used], "Used %d registers", &result.registers);
}

CompileResult gpu_kernel(const std::string& source, const std::string& architecture) {
  const GpuModule module = compile_for_gpu(source, architecture);
  CompileResult result;
  result.file = module.file;
  result.was_cached = module.was_cached;
  read_resources(module.log, result);
  if (module.architecture != architecture) {
    result.notes.push_back(fmt::format(
        "this NVRTC does not know {}, so the kernel is built for {}, which such a GPU can run",
        architecture, module.architecture));
  }
  return result;
}

CompileResult host_kernel(const std::string& source) {
  const CacheEntry entry = compile_for_host(source, HostBuild::kernel);
  CompileResult result;
  result.file = entry.folder / "module.so";
  result.was_cached = entry.was_there;
  return result;
}

/// Empty if `check` finds none.
std::string mistake_in(const auto& check) {
  try {
    check();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::map<std::size_t, std::string> domain_errors_of(const ModelCode& code, const DataSets& data,
                                                    std::span<const std::size_t> suspects,
                                                    int threads) {
  const std::optional<ModelCode> watched = suspects.empty() ? std::nullopt : code.watched();
  if (!watched) return {};
  std::vector<std::string> found(suspects.size());
  parallel_for(std::ssize(found), threads, [&](std::size_t i) {
    found[i] = mistake_in([&] { check_domains(*watched, data, suspects[i]); });
  });
  std::map<std::size_t, std::string> errors;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!found[i].empty()) errors[suspects[i]] = std::move(found[i]);
  }
  return errors;
}

class BoundModel final : public BoundTarget {
 public:
  BoundModel(std::shared_ptr<const ModelCode> code, DataSets data, std::vector<std::size_t> sets,
             std::vector<Declarations> declarations, int threads)
      : code_(std::move(code)),
        data_(std::move(data)),
        sets_(std::move(sets)),
        declarations_(std::move(declarations)),
        table_(declarations_),
        threads_(threads) {
    const Declarations& shape = declarations_.front();
    info_.variables = shape.variable_names();
    check_names(info_.variables);
    for (const Parameter& parameter : shape.parameters) add_parameter(parameter, info_);
    info_.parameters = shape.parameter_values;
    info_.has_proposal = code_->module().has_proposal;
    info_.has_single = true;
    info_.cost = static_cast<double>(table_.operations() + 1);
    if (table_.scratch_size() > max_gpu_scratch) {
      info_.why_not_gpu =
          fmt::format("the model has {} values of scratch, and a GPU thread may have {}",
                      table_.scratch_size(), max_gpu_scratch);
    }
    if (code_->module().branches) {
      info_.cpu_notes.emplace_back(
          "the model uses `if`, `while` or `?:` on a real, so a CPU thread evaluates one chain at "
          "a time; select(condition, a, b) would make it faster");
    }
  }

  [[nodiscard]] const TargetInfo& info() const override { return info_; }

  [[nodiscard]] std::string gpu_obstacle() const override {
    return info_.why_not_gpu.empty() ? why_no_gpu_compiler() : info_.why_not_gpu;
  }

  [[nodiscard]] CompileResult compile(const KernelRequest& request,
                                      const std::string& architecture) const override {
    const bool for_gpu = architecture != "native";
    const Programs& programs = programs_for(request);
    const std::string source = table_.source(*code_, request, programs, for_gpu);
    try {
      CompileResult result = for_gpu ? gpu_kernel(source, architecture) : host_kernel(source);
      result.uses_trace = programs.count > 0;
      return result;
    } catch (const CompileFailure& failure) {
      // The host's compiler has accepted the model once already, to describe it.
      throw InputError((for_gpu ? "for a GPU, " : "") +
                       explain(failure, code_->source(), code_->name()));
    }
  }

  [[nodiscard]] std::unique_ptr<Program> load(Backend& backend,
                                              const KernelRequest& request) const override {
    const auto module = compile(request, backend.architecture()).file;
    return std::make_unique<KernelProgram>(backend, backend.load(module, "manychain_start"),
                                           backend.load(module, "manychain_advance"),
                                           table_.data(request.precision, programs_for(request)));
  }

  [[nodiscard]] Gradient gradient() const override { return gradient_of(described()); }
  [[nodiscard]] double whole_log_density(std::span<const double> x) const override {
    return pass(0).evaluate(x).log_density;
  }
  [[nodiscard]] std::string passes(const KernelRequest& request) const override {
    return passes_of(described(), table_.form_for(request));
  }

  [[nodiscard]] std::optional<double> host_log_density(const Backend&, int data_set,
                                                       std::span<const double> x) const override {
    const model::Evaluation value = pass(data_set).evaluate(x);
    return value.log_density - (table_.drops_constants() ? value.constants : 0);
  }
  [[nodiscard]] std::vector<double> host_variables(int data_set,
                                                   std::span<const double> x) const override {
    try {
      return pass(data_set).variables_at(x);
    } catch (const InputError&) {
      return {};
    }
  }
  [[nodiscard]] Landmarks landmarks(int data_set) const override {
    Landmarks landmarks;
    for (const Parameter& parameter : declarations_[data_set].parameters) {
      std::ranges::copy(parameter.coordinates, std::back_inserter(landmarks.ranges));
    }
    for (const DataUse& use : declarations_[data_set].data) {
      const std::size_t width = use.cols, size = use.rows * width;
      if (size > 0) landmarks.columns.push_back({{use.values, size}, width});
    }
    return landmarks;
  }
  [[nodiscard]] std::vector<double> constrain(int data_set,
                                              std::span<const double> x) const override {
    DescribePass at_point = pass(data_set);
    at_point.evaluate(x);
    return at_point.parameter_values();
  }
  [[nodiscard]] std::vector<double> unconstrain(int data_set,
                                                std::span<const double> values) const override {
    return pass(data_set).unconstrain(values);
  }

  [[nodiscard]] std::string data_bytes() const { return table_.data(Precision::double_); }

 private:
  [[nodiscard]] DescribedSets described() const { return {*code_, data_, sets_, declarations_}; }
  [[nodiscard]] DescribePass pass(int data_set) const { return described().pass(data_set); }
  [[nodiscard]] const Programs& programs_for(const KernelRequest& request) const {
    std::optional<Programs>& made = programs_[{request.with_jacobian, request.precision}];
    if (!made) made = programs_of(described(), table_.form_for(request), threads_);
    return *made;
  }

  std::shared_ptr<const ModelCode> code_;
  DataSets data_;
  std::vector<std::size_t> sets_;
  std::vector<Declarations> declarations_;
  KernelTable table_;
  int threads_;
  TargetInfo info_;
  /// By whether they have the Jacobian, and by their precision.
  mutable std::map<std::pair<bool, Precision>, std::optional<Programs>> programs_;
};

class ModelSource final : public TargetSource {
 public:
  ModelSource(std::string source, std::string name, Data data)
      : source_(std::move(source)), name_(std::move(name)), data_(std::move(data)) {
    if (source_.size() > max_model_bytes || source_.find('\0') != std::string::npos) {
      throw InputError(
          fmt::format("the model '{}' is not text of at most {} bytes; give a C++ model "
                      "file in UTF-8, and the data by --data",
                      name_, max_model_bytes));
    }
  }

  [[nodiscard]] Target with_value(const std::string& name, const std::string& text) const override {
    if (const auto remedy = remedy_for_unread(name, data_, source_); !remedy.empty()) {
      throw InputError(fmt::format(
          "cannot vary '{}': it is neither an option nor data that the model '{}' reads; {}", name,
          name_, remedy));
    }
    return Target::from_source(source_, Data(data_).set_from_text(name, text), name_);
  }

  [[nodiscard]] Binding bind(const std::optional<std::string>& column, int threads,
                             const Patience& patience) const override {
    const DataSets data = column ? DataSets(data_, *column) : DataSets(data_);
    const auto code = std::make_shared<const ModelCode>(source_, name_, patience);
    for (const std::string& name : data_.settings()) {
      if (const auto remedy = remedy_for_unread(name, data_, source_, column); !remedy.empty()) {
        throw InputError(fmt::format("cannot set '{}': the model '{}' does not read it; {}", name,
                                     name_, remedy));
      }
    }
    rehearse(*code, data, patience);
    std::vector<Declarations> found(data.size());
    std::vector<std::string> mistakes(data.size());
    parallel_for(std::ssize(found), threads, [&](std::size_t set) {
      mistakes[set] =
          mistake_in([&] { found[set] = std::move(DescribePass(*code, data, set).describe()); });
    });
    std::vector<std::size_t> suspects;
    for (std::size_t set = 0; set < data.size(); ++set) {
      if (mistakes[set].empty() && !found[set].is_ever_finite) suspects.push_back(set);
    }

    Binding binding;
    binding.domain_errors = domain_errors_of(*code, data, suspects, threads);
    if (!binding.domain_errors.empty() && binding.domain_errors.size() == data.size()) {
      throw InputError(binding.domain_errors.begin()->second);
    }
    std::unordered_map<std::string, std::size_t> shape_numbers;
    for (std::size_t set = 0; set < data.size(); ++set) {
      binding.labels.push_back(data.label(set));
      if (!mistakes[set].empty()) {
        binding.mistakes[set] = mistakes[set];
        continue;
      }
      const auto [shape, is_new] = shape_numbers.emplace(found[set].shape(), binding.shapes.size());
      if (is_new) binding.shapes.emplace_back();
      binding.shapes[shape->second].sets.push_back(set);
    }
    if (binding.shapes.empty()) {
      throw InputError(mistakes.empty() ? "the data have no rows; give at least one"
                                        : mistakes.front());
    }
    if (binding.shapes.size() > max_shapes) {
      throw InputError(fmt::format(
          "the data sets give the model {} different lists of variables, each needing a "
          "compilation, and the limit is {}; make the sizes of parameters and derived quantities "
          "the same",
          binding.shapes.size(), max_shapes));
    }

    std::uint64_t data_sum = checksum(pack(binding.labels));
    for (Binding::Shape& shape : binding.shapes) {
      std::vector<Declarations> alike;
      alike.reserve(shape.sets.size());
      for (const std::size_t set : shape.sets) alike.push_back(std::move(found[set]));
      const auto bound =
          std::make_shared<BoundModel>(code, data, shape.sets, std::move(alike), threads);
      data_sum = checksum(bound->data_bytes(), data_sum);
      shape.target = bound;
    }
    binding.model_identity = sha256(code->source());
    binding.data_identity = std::to_string(data_sum);
    return binding;
  }

 private:
  std::string source_, name_;
  Data data_;
};

}  // namespace
}  // namespace manychain::detail

namespace manychain {

Target Target::from_file(const std::filesystem::path& model, Data data) {
  return from_source(detail::read_file(model, "the model file", detail::max_model_bytes),
                     std::move(data), model.string());
}

Target Target::from_source(std::string source, Data data, std::string name) {
  return Target(
      std::make_shared<detail::ModelSource>(std::move(source), std::move(name), std::move(data)));
}

}  // namespace manychain
