#include "model/kernel_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <tuple>

namespace manychain::detail {
namespace {

/// Small sizes are compiled in, so that their loops unroll and their arrays stay in registers.
/// Larger ones are not, so that one kernel serves data of any length.
int if_small(int size) { return size >= 0 && size <= 64 ? size : -1; }

std::string as_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) literal += fmt::format("\\{:03o}", byte);
  return literal + "\"";
}

std::string source_of(const Programs& programs) {
  if (programs.count == 0) return "";
  return fmt::format(
      "#define MANYCHAIN_MODEL_COMPILED\n#include <manychain/detail/model/program.hpp>\n"
      "namespace manychain::model::table {{\nconstexpr bool has_only_programs = {};\n{}}}\n",
      programs.count == programs.tables.size(), programs.loops.source(false));
}

template <class T, class From>
void append_values(std::string& bytes, const From* values, std::size_t count) {
  const std::size_t first = bytes.size();
  bytes.resize(first + (count * sizeof(T) + 7) / 8 * 8);
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = static_cast<T>(values[i]);
    std::memcpy(&bytes[first + i * sizeof(T)], &value, sizeof value);
  }
}

}  // namespace

KernelTable::KernelTable(std::span<const Declarations> sets) : sets_(sets) {
  for (const Declarations& set : sets) {
    for (const DataUse& use : set.data) {
      const int value = use.kind == model::DataKind::integer ? if_small(use.integers[0]) : -1;
      const Slot own{use.name, use.kind, if_small(use.rows), if_small(use.cols), value};
      const std::size_t index = slot_of(use);
      if (index == slots_.size()) slots_.push_back(own);
      Slot& slot = slots_[index];
      if (slot.rows != own.rows) slot.rows = -1;
      if (slot.cols != own.cols) slot.cols = -1;
      if (slot.value != own.value) slot.value = -1;
    }
    for (const Scratch& array : set.scratch) {
      auto known = std::ranges::find(scratch_, std::string_view(array.name), &Scratch::name);
      if (known == scratch_.end()) known = scratch_.insert(known, array);
      known->size = std::max(known->size, array.size);
    }
    largest_square_ = std::max(largest_square_, set.largest_square);
    operations_ = std::max(operations_, set.operations);
    drops_constants_ &= !set.constants_matter;
  }
}

std::size_t KernelTable::slot_of(const DataUse& use) const {
  return std::ranges::find_if(slots_,
                              [&](const Slot& slot) {
                                return slot.kind == use.kind &&
                                       std::strcmp(slot.name, use.name) == 0;
                              }) -
         slots_.begin();
}

long KernelTable::scratch_size() const {
  long total = 0;
  for (const Scratch& array : scratch_) total += array.size;
  return total;
}

std::string KernelTable::names_and_entries() const {
  std::map<std::string_view, std::string> fields;  // assignments to a table::Entry called e
  constexpr std::array readers = {"reals", "integers", "scalar", "integer"};
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    fields[slot.name] += fmt::format("e.{} = {{{}, {}, {}}}; ",
                                     readers[static_cast<int>(slot.kind)], i, slot.rows, slot.cols);
    if (slot.value >= 0) fields[slot.name] += fmt::format("e.integer_value = {}; ", slot.value);
  }
  const Declarations& shape = sets_.front();
  for (const Parameter& parameter : shape.parameters) {
    const auto& declared = parameter.declaration;
    fields[declared.name.text] += fmt::format(
        "e.variable = {}; e.coordinate = {}; e.rows = {}; e.cols = {}; ", parameter.first_variable,
        parameter.first_coordinate, declared.shape.rows, declared.shape.cols);
  }
  std::size_t variable = shape.parameter_values;
  std::vector<int> cells = {0};
  for (const DerivedQuantity& quantity : shape.derived) {
    const auto [left, right] =
        std::ranges::minmax(quantity.cells, {}, &std::pair<int, int>::second);
    const int first_row = quantity.cells.front().first, first_col = left.second;
    const int rows = quantity.cells.back().first - first_row + 1,
              cols = right.second - first_col + 1;
    std::string& own = fields[quantity.name];
    own += fmt::format(
        "e.variable = {}; e.first_row = {}; e.first_col = {}; e.rows = {}; e.cols = {}; ", variable,
        first_row, first_col, rows, cols);
    variable += quantity.cells.size();
    if (std::ssize(quantity.cells) == i64{rows} * cols) continue;
    if (i64{rows} * cols > 16 * max_variables) {
      throw InputError(
          fmt::format("the indices of '{}' are scattered over {} x {} places; number "
                      "them more closely",
                      quantity.name, rows, cols));
    }
    const std::size_t box = cells.size();
    own += fmt::format("e.cells = {}; ", box);
    cells.resize(box + rows * cols, -1);
    for (int index = 0; const auto& [i, j] : quantity.cells) {
      cells[box + (i - first_row) * cols + j - first_col] = index++;
    }
  }
  for (long offset = 0; const Scratch& array : scratch_) {
    fields[array.name] += fmt::format("e.scratch = {}; e.scratch_size = {}; ", offset, array.size);
    offset += array.size;
  }

  std::string names, entries;
  for (int i = 0; const auto& [name, assignments] : fields) {
    names += fmt::format("  if (i == {}) return {};\n", i, as_literal(name));
    entries += fmt::format("  if (i == {}) {{ {}}}\n", i++, assignments);
  }
  return fmt::format(
      "MANYCHAIN_LOOK_UP const char* name(int i) {{\n{}  return nullptr;\n}}\n"
      "MANYCHAIN_LOOK_UP Entry entry(int i) {{\n  Entry e;\n{}  return e;\n}}\n"
      "MANYCHAIN_TABLE const int cells[] = {{{}}};\n",
      names, entries, fmt::join(cells, ","));
}

std::string KernelTable::source(const ModelCode& code, const KernelRequest& request,
                                const Programs& programs, bool for_gpu) const {
  const Declarations& shape = sets_.front();
  const bool branches = code.module().branches;
  const bool drops = form_for(request).drops_constants;
  return fmt::format(
      "{}{}{}#include <manychain/detail/model/table_types.hpp>\n"
      "namespace manychain::model::table {{\n"
      "using Element = {};\n"
      "constexpr int dimension = {}, parameters = {}, variables = {};\n"
      "constexpr int slots = {}, scratch = {}, max_square_rows = {};\n"
      "constexpr bool is_light = {}, with_jacobian = {};\n"
      "constexpr u32 moves = {}, always = {}, possible = {};\n{}}}\n{}{}",
      for_gpu ? "#define MANYCHAIN_MODEL_FOR_GPU\n" : "",
      drops ? "#define MANYCHAIN_MODEL_DROPS_CONSTANTS\n" : "",
      branches ? "#define MANYCHAIN_MODEL_BRANCHES\n" : "",
      request.precision == Precision::single ? "float" : "double", shape.dimension,
      shape.parameter_values, shape.variable_names().size(), slots_with(programs),
      (scratch_size() + 15) / 16 * 16, largest_square_, operations_ <= 100, request.with_jacobian,
      request.recipe.moves, request.recipe.always.bits, request.recipe.possible.bits,
      names_and_entries(), source_of(programs), code.kernel_text());
}

std::string KernelTable::data(Precision precision, const Programs& programs) const {
  const std::size_t slots = slots_with(programs);
  const auto append_reals =
      precision == Precision::single ? append_values<float, double> : append_values<double, double>;
  std::vector<launch::DataSlot> table(sets_.size() * slots);
  std::string bytes(table.size() * sizeof(launch::DataSlot), '\0');
  // Sets that share a table's values share their copy.
  std::vector<std::pair<const double*, launch::DataSlot>> previous(slots_.size());
  for (std::size_t set = 0; set < sets_.size(); ++set) {
    for (const DataUse& use : sets_[set].data) {
      const std::size_t slot = slot_of(use), count = static_cast<std::size_t>(use.rows) * use.cols;
      auto& [values, copy] = previous[slot];
      if (values != use.values || copy.rows != use.rows || copy.cols != use.cols) {
        values = use.values;
        copy = {std::ssize(bytes), use.rows, use.cols};
        if (use.kind == model::DataKind::integers || use.kind == model::DataKind::integer) {
          append_values<int>(bytes, values, count);
        } else {
          append_reals(bytes, values, count);
        }
      }
      table[set * slots + slot] = copy;
    }
    if (programs.count == 0) continue;
    const auto& [integers, reals] = programs.tables[set];
    table[(set + 1) * slots - 2] = {std::ssize(bytes), static_cast<int>(integers.size()), 1};
    append_values<int>(bytes, integers.data(), integers.size());
    table[(set + 1) * slots - 1] = {std::ssize(bytes), static_cast<int>(reals.size()), 1};
    append_reals(bytes, reals.data(), reals.size());
  }
  if (!table.empty()) std::memcpy(bytes.data(), table.data(), table.size() * sizeof table[0]);
  bytes.append(8, '\0');  // what a refused index into an empty array reads
  return bytes;
}

}  // namespace manychain::detail
