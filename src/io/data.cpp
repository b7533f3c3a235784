#include <fmt/format.h>

#include <limits>
#include <manychain/data.hpp>
#include <manychain/error.hpp>

#include "io/data_store.hpp"
#include "io/json_arrays.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"
#include "support/atomic_file.hpp"

namespace manychain {
namespace detail::io {
namespace {

std::vector<Array> parse_csv_columns(std::string bytes, const std::string& origin) {
  const auto table = std::make_shared<CsvTable>(std::move(bytes), origin);
  if (table->rows() == 0) {
    throw InputError(fmt::format(
        "{} has no rows below its header on line {}; give CSV with a header and rows, or JSON",
        origin, table->header_line()));
  }
  std::vector<Array> arrays;
  std::unordered_map<std::string_view, std::size_t> uses;
  for (const std::string& name : table->names()) ++uses[name];
  for (std::size_t column = 0; column < table->names().size(); ++column) {
    const std::string& name = table->names()[column];
    std::vector<double> values = table->take_column(column).values;
    if (name.empty()) continue;
    Array& array = arrays.emplace_back();
    array.name = name;
    array.origin = origin;
    array.values = std::move(values);
    array.shape = {table->rows()};
    array.table = table;
    array.column = column;
    if (uses[name] > 1) array.unusable = "is the name of more than one column; rename the others";
  }
  return arrays;
}

std::vector<Array> read_arrays(const std::filesystem::path& file) {
  const std::string origin = fmt::format("'{}'", file.string());
  const std::string extension = file.extension().string();
  if (is_one_of(extension, {".r", ".rdump"})) {
    throw InputError(origin +
                     " is R code; save the data with cmdstanr's write_stan_json, or as CSV");
  }
  std::string bytes = read_file(file, "the data file", max_data_bytes);
  const std::string_view text = text_of(bytes, origin);
  if (is_one_of(extension, {".json"}) || trim(text).starts_with('{')) {
    return parse_json_object(text, origin);
  }
  return parse_csv_columns(std::move(bytes), origin);
}

}  // namespace
}  // namespace detail::io

const detail::DataStore& Data::store() const {
  static const detail::DataStore empty;
  return store_ ? *store_ : empty;
}

detail::DataStore& Data::own_store() {
  if (store_.use_count() != 1) store_ = std::make_shared<detail::DataStore>(store());
  return *store_;
}

Data Data::read(const std::filesystem::path& file) {
  Data data;
  for (auto& array : detail::io::read_arrays(file)) data.own_store().add(std::move(array), 0);
  return data;
}

Data& Data::set(const std::string& name, double value) { return set(name, {value}, {}); }

Data& Data::set(const std::string& name, std::vector<double> values) {
  const std::size_t size = values.size();
  return set(name, std::move(values), {size});
}

Data& Data::set(const std::string& name, std::vector<double> values,
                std::vector<std::size_t> shape) {
  double size = 1;  // cannot wrap around
  for (const std::size_t extent : shape) size *= static_cast<double>(extent);
  if (size != static_cast<double>(values.size())) {
    throw InputError(fmt::format("{} has {} values, but its shape [{}] holds {}; make them agree",
                                 detail::io::cite(name), values.size(), fmt::join(shape, ","),
                                 size));
  }
  detail::io::Array array;
  array.name = name;
  array.values = std::move(values);
  array.shape = std::move(shape);
  own_store().set(std::move(array));
  return *this;
}

Data& Data::set_labels(const std::string& name, std::vector<std::string> labels) {
  detail::io::Array array;
  array.name = name;
  array.values.assign(labels.size(), std::numeric_limits<double>::quiet_NaN());
  array.shape = {labels.size()};
  array.texts.reserve(labels.size());
  for (std::string& label : labels) array.texts.emplace_back(array.texts.size(), std::move(label));
  own_store().set(std::move(array));
  return *this;
}

Data& Data::set_from_text(const std::string& name, std::string_view text) {
  using detail::io::cite;
  text = detail::io::trim(text);
  detail::io::Array array;
  if (const auto number = detail::io::parse_number(text)) {
    array.name = name;
    array.values = {*number};
  } else if (text.starts_with('[')) {
    array = detail::io::parse_json_array(text, name, "the value set for " + cite(name));
  } else {
    throw InputError(
        fmt::format("cannot set {} to {}; give a number such as 2.5, or an array such as [1,2,3]",
                    cite(name), cite(text)));
  }
  array.is_setting = true;
  own_store().set(std::move(array));
  return *this;
}

Data& Data::merge(const Data& other) {
  auto entries = other.store().entries;  // a copy: `other` may be this object
  detail::DataStore& target = own_store();
  const std::size_t first_table = target.entries.empty() ? 0 : target.entries.back().table + 1;
  for (auto& entry : entries) {
    entry.table += first_table;
    target.add(std::move(entry));
  }
  return *this;
}

std::vector<std::string> Data::names() const { return store().names(); }

std::vector<std::string> Data::settings() const {
  std::vector<std::string> result;
  for (const auto& entry : store().entries) {
    if (entry.array->is_setting) result.push_back(entry.array->name);
  }
  return result;
}

bool Data::contains(std::string_view name) const {
  return store().choose(store().similar(name), name).has_value();
}

ArrayView Data::at(std::string_view name) const {
  const auto& entry = store().entries[store().index_of(name)];
  const detail::io::Array& array = *entry.array;
  if (entry.first_gap) array.refuse(*entry.first_gap);
  return {array.values.data(), array.values.size(), array.shape};
}

}  // namespace manychain
