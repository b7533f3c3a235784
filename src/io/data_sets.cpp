#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <manychain/data.hpp>
#include <manychain/error.hpp>
#include <map>
#include <numeric>

#include "io/data_store.hpp"
#include "io/text.hpp"

namespace manychain {
namespace detail {

struct DataPartition {
  /// The rows of one table, sorted by set.
  struct Rows {
    std::size_t length = 0;           ///< of the column of labels
    std::vector<std::size_t> order;   ///< without the rows that belong to no set
    std::vector<std::size_t> starts;  ///< set s has order[starts[s]] up to order[starts[s + 1]]
  };

  struct Split {
    const Rows* rows = nullptr;  ///< null if the array is shared
    std::vector<double> sorted;  ///< empty if the array's own order serves
  };

  std::vector<std::string> labels;
  std::map<std::size_t, Rows> tables;
  std::vector<Split> splits;  ///< by entry of the store
};

namespace io {
namespace {

struct LabelledSet {
  std::size_t index = 0;
  std::string label;  ///< as first spelled, since checkpoints know a set by these bytes
};

/// The keys have plain spaces.
using SetsByLabel = std::unordered_map<std::string, LabelledSet>;

// The first table defines the sets.
DataPartition::Rows sort_rows(const Array& column, SetsByLabel& sets, bool defines_sets) {
  if (!column.unusable.empty())
    throw InputError(fmt::format("{} in {} {}", cite(column.name), column.origin, column.unusable));
  if (column.shape.size() != 1 || column.values.empty()) {
    throw InputError(
        fmt::format("cannot split the data by {}: it is not a column with a label for each row; "
                    "name one that is",
                    cite(column.name)));
  }
  constexpr std::size_t no_set = -1;
  DataPartition::Rows rows;
  rows.length = column.values.size();
  std::vector<std::size_t> set_of_row(rows.length, no_set);
  for (std::size_t row = 0; row < rows.length; ++row) {
    std::string label = column.label(row);
    const std::string key = with_plain_spaces(label);
    const auto found = defines_sets
                           ? sets.try_emplace(key, LabelledSet{sets.size(), std::move(label)}).first
                           : sets.find(key);
    if (found != sets.end()) set_of_row[row] = found->second.index;
  }
  rows.starts.assign(sets.size() + 1, 0);
  for (const std::size_t set : set_of_row) {
    if (set != no_set) ++rows.starts[set + 1];
  }
  std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
  rows.order.resize(rows.starts.back());
  std::vector<std::size_t> next = rows.starts;
  for (std::size_t row = 0; row < rows.length; ++row) {
    if (set_of_row[row] != no_set) rows.order[next[set_of_row[row]]++] = row;
  }
  return rows;
}

DataPartition::Split split_array(const Array& array, const DataPartition::Rows& rows) {
  if (!array.unusable.empty() || array.shape.empty() || array.shape[0] != rows.length) return {};
  DataPartition::Split split{&rows, {}};
  if (rows.order.size() == rows.length && std::is_sorted(rows.order.begin(), rows.order.end()))
    return split;
  const std::size_t width = array.values.size() / rows.length;
  split.sorted.resize(rows.order.size() * width);
  double* out = split.sorted.data();
  for (const std::size_t row : rows.order)
    out = std::copy_n(array.values.data() + row * width, width, out);
  return split;
}

std::shared_ptr<const DataPartition> partition_by(const DataStore& store, std::string_view column) {
  std::map<std::size_t, std::vector<std::size_t>> candidates;
  for (const std::size_t index : store.similar(column))
    candidates[store.entries[index].table].push_back(index);
  const auto partition = std::make_shared<DataPartition>();
  SetsByLabel sets;
  for (const auto& [table, indices] : candidates) {
    const auto index = store.choose(indices, column);
    if (!index) {
      partition->tables.clear();
      break;
    }
    partition->tables[table] = sort_rows(*store.entries[*index].array, sets, sets.empty());
  }
  if (partition->tables.empty())
    throw InputError(store.describe_absence(column) + "; split by one of those");
  partition->labels.resize(sets.size());
  for (const auto& [key, set] : sets) partition->labels[set.index] = set.label;
  for (const DataStore::Entry& entry : store.entries) {
    const auto rows = partition->tables.find(entry.table);
    partition->splits.push_back(rows == partition->tables.end()
                                    ? DataPartition::Split{}
                                    : split_array(*entry.array, rows->second));
  }
  return partition;
}

}  // namespace
}  // namespace io
}  // namespace detail

DataSets::DataSets(Data data) : data_(std::move(data)) {
  const auto whole = std::make_shared<detail::DataPartition>();
  whole->labels.resize(1);
  whole->splits.resize(data_.store().entries.size());
  partition_ = whole;
}

DataSets::DataSets(const Data& data, std::string_view column)
    : data_(data), partition_(detail::io::partition_by(data.store(), column)) {}

std::size_t DataSets::size() const { return partition_->labels.size(); }

const std::string& DataSets::label(std::size_t set) const { return partition_->labels.at(set); }

bool DataSets::contains(std::string_view name) const { return data_.contains(name); }

bool DataSets::is_split(std::string_view name) const {
  const auto index = data_.store().choose(data_.store().similar(name), name);
  return index && partition_->splits[*index].rows != nullptr;
}

ArrayView DataSets::at(std::string_view name, std::size_t set) const {
  using detail::io::cite;
  const std::size_t index = data_.store().index_of(name);
  const auto& split = partition_->splits[index];
  if (split.rows == nullptr) return data_.at(name);
  const auto& entry = data_.store().entries[index];
  const detail::io::Array& array = *entry.array;
  const std::size_t count = split.rows->starts.at(set + 1) - split.rows->starts[set];
  const std::size_t first = split.rows->starts[set];
  if (count == 0) {
    throw InputError(fmt::format(
        "{}, which holds {}, has no row labelled {}; add one, with the label spelled the same",
        array.origin.empty() ? "the table" : array.origin, cite(array.name), cite(label(set))));
  }
  const std::size_t width = array.values.size() / split.rows->length;
  const double* const values =
      (split.sorted.empty() ? array.values : split.sorted).data() + first * width;
  for (std::size_t i = 0; entry.first_gap && i < count * width; ++i) {
    if (std::isnan(values[i]))
      array.refuse(split.rows->order[first + i / width] * width + i % width);
  }
  ArrayView view{values, count * width, array.shape};
  view.shape[0] = count;
  return view;
}

std::string DataSets::place(std::string_view name, std::size_t set, std::size_t index) const {
  const std::size_t entry = data_.store().index_of(name);
  const detail::io::Array& array = *data_.store().entries[entry].array;
  if (const auto* const rows = partition_->splits[entry].rows) {
    const std::size_t width = array.values.size() / rows->length;
    index = rows->order.at(rows->starts.at(set) + index / width) * width + index % width;
  }
  return detail::io::place_in(array, index);
}

}  // namespace manychain
