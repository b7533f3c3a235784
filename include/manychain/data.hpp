#pragma once

#include <cstddef>
#include <filesystem>
#include <manychain/export.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace manychain {

namespace detail {
struct DataStore;
struct DataPartition;
}  // namespace detail

/// Numbers owned by a Data or DataSets, in row-major order. An empty shape is a scalar.
struct ArrayView {
  const double* values = nullptr;
  std::size_t size = 0;
  std::vector<std::size_t> shape;
};

/// Named scalars, vectors and matrices. Copies are cheap and independent. A NaN is a gap. A name
/// is matched exactly or else, if that is unique, without regard to letter case and stray spaces.
class MANYCHAIN_API Data {
 public:
  /// Stan's JSON, or a CSV table whose columns become vectors.
  static Data read(const std::filesystem::path& file);

  /// Replaces the values of that name, or adds them to the last table.
  Data& set(const std::string& name, double value);
  Data& set(const std::string& name, std::vector<double> values);
  Data& set(const std::string& name, std::vector<double> values, std::vector<std::size_t> shape);
  /// A column of text, which only serves to split the data into sets.
  Data& set_labels(const std::string& name, std::vector<std::string> labels);
  /// A number or a JSON array, as typed after `--set name=`. A model file that is given such a
  /// setting must read it.
  Data& set_from_text(const std::string& name, std::string_view text);
  /// Adds another table or file. Its values replace those of the same name.
  Data& merge(const Data& other);

  [[nodiscard]] std::vector<std::string> names() const;
  /// The names whose values come from `set_from_text`.
  [[nodiscard]] std::vector<std::string> settings() const;
  [[nodiscard]] bool contains(std::string_view name) const;
  /// Throws InputError if the name is absent, or its values are text or have gaps.
  /// The view is valid until the name is set again.
  [[nodiscard]] ArrayView at(std::string_view name) const;

 private:
  friend class DataSets;

  [[nodiscard]] const detail::DataStore& store() const;
  detail::DataStore& own_store();

  std::shared_ptr<detail::DataStore> store_;  ///< copied on write; null while empty
};

/// Data split by the labels in one column, in order of first appearance. Tables without that
/// column are shared by every set. The first table that has it defines the sets; later ones are
/// joined by label.
class MANYCHAIN_API DataSets {
 public:
  /// One set that holds everything.
  explicit DataSets(Data data);
  DataSets(const Data& data, std::string_view column);

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] const std::string& label(std::size_t set) const;
  [[nodiscard]] bool contains(std::string_view name) const;
  /// Whether the sets have their own values for this name.
  [[nodiscard]] bool is_split(std::string_view name) const;
  /// As Data::at; a gap is an error only in the set that has it. Safe to call from many threads.
  [[nodiscard]] ArrayView at(std::string_view name, std::size_t set) const;
  /// Where element `index` of `at(name, set)` came from, as " in row 3 (line 4) of 'a.csv'". It is
  /// empty for a single number that was set.
  [[nodiscard]] std::string place(std::string_view name, std::size_t set, std::size_t index) const;

 private:
  Data data_;
  std::shared_ptr<const detail::DataPartition> partition_;
};

}  // namespace manychain
