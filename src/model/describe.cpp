#include "model/describe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>
#include <functional>

#include "target/source.hpp"

namespace manychain::detail {
namespace {

using model::DataKind;

/// That of most starts.
constexpr double usual_radius = 2;

bool same_name(const char* a, const char* b) { return a == b || std::strcmp(a, b) == 0; }

template <class List>
auto named(List& list, const char* name) {
  return std::ranges::find_if(list, [&](const auto& item) { return same_name(item.name, name); });
}

std::string worded(const Objection& objection, model::Label name) {
  return fmt::format(fmt::runtime(objection.text), name.text, objection.first, objection.second);
}

void sort_cells(DerivedQuantity& quantity) {
  std::ranges::sort(quantity.cells);
  quantity.cells.erase(std::unique(quantity.cells.begin(), quantity.cells.end()),
                       quantity.cells.end());
}

}  // namespace

DescribePass::DescribePass(const ModelCode& code, const DataSets& sets, std::size_t set)
    : code_(code), sets_(sets), set_(set) {
  code.module().prepare(*this);
  found_ = {};
}

Declarations& DescribePass::describe() {
  // Without branches one point shows everything. With them, an early return may hide the rest of
  // the model until a point inside its support turns up. If none does, the data are suspect.
  const bool branches = code_.module().branches;
  const int wanted = !branches ? 1 : sets_.size() > 1 ? 8 : 64;
  std::size_t fewest_parameters = SIZE_MAX;
  for (int point = 0, inside = 0; inside < wanted && point < (branches ? 1024 : 64); ++point) {
    radius_ = point < 32 ? usual_radius : std::ldexp(1, point % 25 - 7);
    const model::Evaluation value = run();
    found_.constants_matter |= value.constants_matter || branches;
    found_.operations = std::max(found_.operations, value.operations);
    found_.steps = std::max(found_.steps, value.steps);
    if (!std::isfinite(value.log_density)) continue;
    ++inside;
    found_.is_ever_finite = true;
    fewest_parameters =
        std::min<std::size_t>(fewest_parameters, std::ranges::count(parameter_seen_, 1));
  }
  if (fewest_parameters < found_.parameters.size()) {
    refuse(found_.parameters.back().declaration.name.line,
           "a parameter is declared at some points and not at others; declare every parameter "
           "before the first `if` on a real");
  }
  check_whole();
  return found_;
}

bool DescribePass::repeats() {
  radius_ = 0;
  const double first = run().log_density, second = run().log_density;
  return first == second || (std::isnan(first) && std::isnan(second));
}

std::string DescribePass::place(const char* name, int index) const {
  const auto made = named(prepared_, name);
  if (made == prepared_.end()) return sets_.place(name, set_, index);
  if (made->shape.empty()) return ", as `prepare` made it";
  const std::size_t row = index / (made->shape.size() > 1 ? made->shape[1] : 1);
  return fmt::format(" in row {} (index {}) of what `prepare` made", row + 1, row);
}

void DescribePass::check_whole() {
  if (found_.dimension == 0) {
    throw InputError(fmt::format("the model '{}' has no parameters; declare one with m.param(name)",
                                 code_.name()));
  }
  const std::size_t variables = found_.parameter_values + derived_values_;
  if (variables > max_variables) {
    throw InputError(fmt::format(
        "the model '{}' has {} variables, and the limit is {}; declare fewer derived quantities",
        code_.name(), variables, max_variables));
  }
}

void DescribePass::assume(const Declarations& declarations) {
  assumed_ = &declarations;
  for (const Parameter& parameter : declarations.parameters) add_parameter(parameter.declaration);
}

model::Evaluation DescribePass::evaluate(std::span<const double> x) {
  std::ranges::copy(x, x_.begin());
  return run();
}

model::Evaluation DescribePass::trace(tape::Recorder& recorder, bool with_jacobian) {
  radius_ = usual_radius;  // the first point of `describe`, which is known to pass its checks
  return run(&recorder, with_jacobian);
}

std::vector<double> DescribePass::variables_at(std::span<const double> x) {
  for (const DerivedQuantity& quantity : assumed_->derived) {
    derived_.emplace_back(quantity.cells.size(), undefined);
  }
  evaluate(x);
  std::vector<double> variables = values_;
  for (const std::vector<double>& cells : std::exchange(derived_, {})) {
    variables.insert(variables.end(), cells.begin(), cells.end());
  }
  return variables;
}

std::vector<double> DescribePass::unconstrain(std::span<const double> parameters) {
  given_ = parameters;
  std::ranges::fill(x_, 0);
  run();
  given_ = {};
  const char* missing = nullptr;
  for (const Parameter& parameter : found_.parameters) {
    const auto& declared = parameter.declaration;
    if (declared.shape.size() == 0) continue;
    const bool is_given = !std::isnan(parameters[parameter.first_variable]);
    if (is_given && declared.depends_on_parameters && missing != nullptr) {
      throw InputError(fmt::format(
          "the start gives '{}', whose bounds depend on other parameters, but not '{}'; give both",
          declared.name.text, missing));
    }
    if (!is_given) missing = declared.name.text;
    for (double& x : std::span(x_).subspan(parameter.first_coordinate, declared.coordinates)) {
      x = !is_given ? undefined : std::isnan(x) ? HUGE_VAL : x;
    }
  }
  return x_;
}

void DescribePass::announce_work() const {
  if (!on_new_work_) return;
  double values = 0;
  for (const DataUse& use : found_.data) values += 1.0 * use.rows * use.cols;
  on_new_work_(values);
}

model::Evaluation DescribePass::run(tape::Recorder* recorder, bool with_jacobian) {
  announce_work();
  std::ranges::fill(parameter_seen_, 0);
  derived_now_.clear();
  memory_.clear();
  scratch_flags_.clear();
  const model::Evaluation value = code_.module().evaluate(*this, with_jacobian, recorder);
  derived_values_ = 0;
  for (DerivedQuantity& quantity : found_.derived) {
    sort_cells(quantity);
    derived_values_ += quantity.cells.size();
  }
  return value;
}

void DescribePass::refuse(int line, const std::string& what) const { code_.refuse(line, what); }

void DescribePass::refuse_unseen(model::Label name) const {
  refuse(name.line, fmt::format("this use of '{}' is in a branch that none of the trial points "
                                "took, so no room was made for it; move it before the `if`",
                                name.text));
}

DataUse DescribePass::look_up(model::Label name, DataKind kind) const {
  DataUse use{name.text, kind, 1, 1, nullptr, nullptr, {}};
  ArrayView view;
  if (const auto made = named(prepared_, name.text); made != prepared_.end()) {
    view = {made->values->data(), made->values->size(), made->shape};
    use.prepared = made->values;
  } else {
    try {
      view = sets_.at(name.text, set_);
    } catch (const InputError& error) {
      refuse(name.line, error.what());
    }
  }
  if (view.shape.size() > 2 || view.size > INT_MAX) {
    refuse(name.line,
           fmt::format("'{}' has the shape {}, and a model reads vectors and matrices of "
                       "fewer than 2^31 values; reshape it",
                       name.text, fmt::join(view.shape, " x ")));
  }
  use.values = view.values;
  const std::span values(view.values, view.size);
  if (kind == DataKind::reals || kind == DataKind::integers) {
    use.rows = view.shape.empty() ? 1 : static_cast<int>(view.shape[0]);
    use.cols = view.shape.size() < 2 ? 1 : static_cast<int>(view.shape[1]);
  } else if (values.empty() ||
             std::ranges::adjacent_find(values, std::not_equal_to{}) != values.end()) {
    // A table has no scalars, so a column that repeats one value stands for it.
    refuse(name.line, fmt::format("'{}' has {} values where one number is wanted; read it with "
                                  "m.data or m.integers",
                                  name.text, view.size));
  }
  if (kind == DataKind::reals || kind == DataKind::scalar) return use;
  for (const double value : values.first(use.rows * use.cols)) {
    if (value != std::floor(value) || std::abs(value) > INT_MAX) {
      refuse(name.line, fmt::format("'{}' is {}{}, which is not a 32-bit integer; correct it, or "
                                    "read it with m.data or m.scalar",
                                    name.text, value,
                                    place(name.text, static_cast<int>(use.integers.size()))));
    }
    use.integers.push_back(static_cast<int>(value));
  }
  return use;
}

model::DataView DescribePass::data(model::Label name, DataKind kind) {
  const auto is_this = [&](const DataUse& known) {
    return known.kind == kind && same_name(known.name, name.text);
  };
  auto use = std::ranges::find_if(found_.data, is_this);
  if (use == found_.data.end()) {
    if (assumed_ != nullptr && std::ranges::none_of(assumed_->data, is_this)) refuse_unseen(name);
    use = found_.data.insert(use, look_up(name, kind));
    announce_work();
    if (use->rows == use->cols) found_.largest_square = std::max(found_.largest_square, use->rows);
  }
  const bool is_real = kind == DataKind::reals || kind == DataKind::scalar;
  return {is_real ? static_cast<const void*>(use->values) : use->integers.data(), use->rows,
          use->cols};
}

double* DescribePass::new_data(model::Label name, int rows, int cols, int rank) {
  if (rows < 0 || cols < 0 || 1.0 * rows * cols > max_prepared) {
    refuse(name.line,
           fmt::format("'{}' cannot have {} x {} values; check its size", name.text, rows, cols));
  }
  // `prepare` may still hold the values that this name had.
  if (const auto old = named(prepared_, name.text); old != prepared_.end()) {
    replaced_.push_back(*old);
    prepared_.erase(old);
  }
  for (DataUse& use : found_.data) {
    if (same_name(use.name, name.text)) use.name = "";
  }
  std::vector<std::size_t> shape{static_cast<std::size_t>(rows), static_cast<std::size_t>(cols)};
  shape.resize(rank);
  prepared_.push_back({name.text, std::make_shared<std::vector<double>>(rows * cols), shape});
  return prepared_.back().values->data();
}

void DescribePass::check_name_is_free(model::Label name) const {
  const std::string_view text = name.text;
  if (text.empty() || std::ranges::any_of(text, [](unsigned char c) { return c < ' '; })) {
    refuse(name.line, "a name is empty or has a control character; use plain text");
  }
  const auto is_parameter = [&](const Parameter& p) { return text == p.declaration.name.text; };
  if (std::ranges::any_of(found_.parameters, is_parameter) ||
      named(found_.derived, name.text) != found_.derived.end()) {
    refuse(name.line,
           fmt::format("'{}' names both a parameter and a derived quantity; rename one", text));
  }
}

void DescribePass::add_parameter(const model::ParameterDeclaration& declared) {
  const auto [rows, cols, rank] = declared.shape;
  if (rows < 0 || cols < 0 || 1.0 * rows * cols > max_variables || declared.coordinates < 0 ||
      declared.coordinates > max_dimension - found_.dimension) {
    refuse(declared.name.line,
           fmt::format("'{}' cannot have {} values: a size is not negative, and a model has at "
                       "most {} parameters; check the data that give it",
                       declared.name.text,
                       rank == 2 ? fmt::format("{} x {}", rows, cols) : std::to_string(rows),
                       max_dimension));
  }
  check_name_is_free(declared.name);
  found_.parameters.push_back({declared, found_.dimension, found_.parameter_values,
                               std::vector<CoordinateFacts>(declared.coordinates),
                               std::vector<char>(declared.shape.size())});
  found_.dimension += declared.coordinates;
  found_.parameter_values += declared.shape.size();
  parameter_seen_.push_back(0);
  x_.resize(found_.dimension);
  values_.resize(found_.parameter_values, undefined);
}

model::ParameterView DescribePass::parameter(const model::ParameterDeclaration& declared) {
  const auto& [text, line] = declared.name;
  std::size_t index = 0;
  while (index < found_.parameters.size() &&
         !same_name(found_.parameters[index].declaration.name.text, text)) {
    ++index;
  }
  const bool is_new = index == found_.parameters.size();
  if (is_new) add_parameter(declared);
  Parameter& parameter = found_.parameters[index];
  if (parameter_seen_[index] != 0 || parameter.declaration.shape.rows != declared.shape.rows ||
      parameter.declaration.shape.cols != declared.shape.cols ||
      parameter.declaration.coordinates != declared.coordinates) {
    refuse(line, fmt::format("the parameter '{}' is declared twice; declare it once, outside any "
                             "loop, and use m.params for an array",
                             text));
  }
  parameter_seen_[index] = 1;
  if (declared.objection.text != nullptr) refuse(line, worded(declared.objection, declared.name));
  double* const x = x_.data() + parameter.first_coordinate;
  for (int i = 0; radius_ > 0 && i < declared.coordinates; ++i) {
    random_ = random_ * 6364136223846793005ULL + 1442695040888963407ULL;
    x[i] = radius_ * (std::ldexp(static_cast<double>(random_ >> 11U), -52) - 1);
  }
  const bool is_given =
      declared.shape.size() > 0 && !given_.empty() && !std::isnan(given_[parameter.first_variable]);
  return {x, is_given ? &given_[parameter.first_variable] : nullptr,
          values_.data() + parameter.first_variable,
          is_new ? parameter.coordinates.data() : nullptr,
          is_new ? parameter.is_fixed.data() : nullptr};
}

void DescribePass::check_start(model::Label name, const Objection& objection) {
  if (objection.text != nullptr) throw InputError(worded(objection, name));
}

void DescribePass::derived(model::Label name, int rank, int i, int j, double value) {
  auto quantity = named(found_.derived, name.text);
  if (quantity == found_.derived.end()) {
    check_name_is_free(name);
    quantity = found_.derived.insert(quantity, {name.text, rank, {}});
  }
  if (quantity->rank != rank) {
    refuse(name.line, fmt::format("'{}' is given with {} and with {} indices; use the same number",
                                  name.text, quantity->rank, rank));
  }
  if (i < 0 || j < 0 || i >= max_variables || j >= max_variables) {
    refuse(name.line,
           fmt::format("index {} of '{}' is out of range; a derived quantity's indices run "
                       "from 0 to {}",
                       i < 0 || i >= max_variables ? i : j, name.text, max_variables - 1));
  }
  if (assumed_ != nullptr) {
    const auto known = named(assumed_->derived, name.text);
    if (known == assumed_->derived.end() ||
        !std::ranges::binary_search(known->cells, std::pair(i, j))) {
      refuse_unseen(name);
    }
    if (!derived_.empty()) {
      const auto cell = std::ranges::lower_bound(known->cells, std::pair(i, j));
      derived_[known - assumed_->derived.begin()][cell - known->cells.begin()] = value;
    }
  }
  const std::uint64_t number = quantity - found_.derived.begin();
  if (!derived_now_.insert((number * max_variables + i) * max_variables + j).second) {
    refuse(name.line,
           fmt::format("'{0}' is set twice, and would keep only the last value; in a loop give it "
                       "an index, as in m.derived(\"{1}\", i, x), and otherwise set it once",
                       element_name(name.text, rank, i, j), name.text));
  }
  quantity->cells.emplace_back(i, j);
  if (quantity->cells.size() < 4 * static_cast<std::size_t>(max_variables)) return;
  sort_cells(*quantity);
  derived_values_ = quantity->cells.size();
  check_whole();
}

const bool* DescribePass::scratch(model::Label name, int rows, int cols) {
  auto array = named(found_.scratch, name.text);
  if (array == found_.scratch.end()) array = found_.scratch.insert(array, {name.text, 0});
  const double size = 1.0 * rows * cols;
  double total = size - array->size;
  for (const Scratch& other : found_.scratch) total += other.size;
  if (rows < 0 || cols < 0 || total > max_scratch) {
    refuse(name.line, fmt::format("'{}' cannot have {} x {} values: a size is not negative, and a "
                                  "model has at most {} values of scratch; check its size",
                                  name.text, rows, cols, max_scratch));
  }
  if (assumed_ != nullptr) {
    const auto known = named(assumed_->scratch, name.text);
    if (known == assumed_->scratch.end() || known->size < size) refuse_unseen(name);
  }
  array->size = std::max(array->size, rows * cols);
  if (rows == cols) found_.largest_square = std::max(found_.largest_square, rows);
  bool*& flag = scratch_flags_[name.text];
  if (flag != nullptr) *flag = true;
  return flag = new (allocate(sizeof(bool))) bool(false);
}

void* DescribePass::allocate(unsigned long bytes) {
  return memory_.emplace_back(bytes / sizeof(long) + 1).data();
}

void DescribePass::out_of_range(model::Label array, const char* what, long index, long size) {
  if (array.text == nullptr) {
    refuse(array.line, fmt::format("index {} is out of range for a local array; make the array "
                                   "larger, or use m.scratch for a size that comes from data",
                                   index));
  }
  refuse(array.line,
         fmt::format("{} {} is out of range for '{}', which has {}; indices start at 0{}", what,
                     index, array.text, size,
                     index == size ? ", so subtract 1 from those that count from 1" : ""));
}

void DescribePass::wrong_size(model::Label array, const char* what, int size, int wanted) {
  refuse(array.line, fmt::format("'{}' has {} {} where {} are needed; make the sizes agree",
                                 array.text, size, what, wanted));
}

void DescribePass::mistake(int line, const Objection& objection) {
  refuse(line, fmt::format(fmt::runtime(objection.text), objection.first, objection.second));
}

}  // namespace manychain::detail
