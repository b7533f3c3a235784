#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "io/csv_table.hpp"

namespace manychain::detail {
namespace io {

/// One named value. Whatever is not a number is NaN among `values`, and an error only when used.
struct Array {
  std::string name;
  std::string origin;  ///< "'a.json'"; empty for values that were set
  std::vector<double> values;
  std::vector<std::size_t> shape;
  std::vector<std::pair<std::size_t, std::string>> texts;  ///< of the elements with one, by index
  std::string unusable;                                    ///< why, if so
  std::shared_ptr<const CsvTable> table;                   ///< if it is a column of one
  std::size_t column = 0;
  bool is_setting = false;

  /// Element `index` as a label. Throws InputError if it is a gap.
  [[nodiscard]] std::string label(std::size_t index) const;
  /// Throws the InputError for element `index`, which is NaN.
  [[noreturn]] void refuse(std::size_t index) const;
};

/// " in row 3 (index [2]) of 'a.json'"
std::string place_in(const Array& array, std::size_t index);

}  // namespace io

struct DataStore {
  struct Entry {
    std::shared_ptr<const io::Array> array;
    std::size_t table = 0;
    std::optional<std::size_t> first_gap;
  };

  /// In order of table. An entry hides earlier ones of its name, which still serve to join tables.
  std::vector<Entry> entries;

  void add(Entry entry);
  void add(io::Array array, std::size_t table);
  /// Replaces the entry of that name, or adds one to the last table.
  void set(io::Array array);

  /// The entries whose names differ from `name` only in letter case and stray spaces.
  [[nodiscard]] const std::vector<std::size_t>& similar(std::string_view name) const;
  /// The last of `candidates` with exactly that name or else, if they agree on theirs, the last.
  [[nodiscard]] std::optional<std::size_t> choose(const std::vector<std::size_t>& candidates,
                                                  std::string_view name) const;
  /// Throws InputError if there is no such entry, or it is unusable.
  [[nodiscard]] std::size_t index_of(std::string_view name) const;
  /// Says that `name` is absent, and which names there are.
  [[nodiscard]] std::string describe_absence(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::unordered_map<std::string, std::vector<std::size_t>> by_folded_name_;
};

}  // namespace manychain::detail
