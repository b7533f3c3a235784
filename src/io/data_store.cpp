#include "io/data_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <manychain/error.hpp>
#include <unordered_set>

#include "io/text.hpp"

namespace manychain::detail {
namespace io {
namespace {

const std::string* text_at(const Array& array, std::size_t index) {
  const auto found = std::partition_point(array.texts.begin(), array.texts.end(),
                                          [&](const auto& text) { return text.first < index; });
  return found != array.texts.end() && found->first == index ? &found->second : nullptr;
}

DataStore::Entry make_entry(Array array, std::size_t table) {
  const auto& values = array.values;
  const auto gap =
      std::find_if(values.begin(), values.end(), [](double x) { return std::isnan(x); });
  std::optional<std::size_t> first_gap;
  if (gap != values.end()) first_gap = gap - values.begin();
  return {std::make_shared<const Array>(std::move(array)), table, first_gap};
}

}  // namespace

std::string place_in(const Array& array, std::size_t index) {
  if (array.table) return " in " + array.table->place(index);
  if (array.shape.empty()) return array.origin.empty() ? "" : " in " + array.origin;
  std::vector<std::size_t> indices(array.shape.size());
  for (std::size_t axis = indices.size(); axis-- > 0; index /= array.shape[axis]) {
    indices[axis] = index % array.shape[axis];
  }
  return fmt::format(" in row {} (index [{}]){}{}", indices[0] + 1, fmt::join(indices, ","),
                     array.origin.empty() ? "" : " of ", array.origin);
}

std::string Array::label(std::size_t index) const {
  std::string text;
  if (table) {
    text = table->cell(index, column);
  } else if (const std::string* const typed = text_at(*this, index)) {
    text = *typed;
  } else if (!std::isnan(values[index])) {
    text = fmt::format("{}", values[index]);
  }
  if (text.empty()) {
    throw InputError(fmt::format("column {} has no label{}; fill it in or remove the row",
                                 cite(name), place_in(*this, index)));
  }
  if (!is_utf8(text)) {
    throw InputError(
        fmt::format("the label {}{} is not UTF-8; save the file as UTF-8 (in Excel, \"CSV UTF-8\")",
                    cite(text), place_in(*this, index)));
  }
  return text;
}

void Array::refuse(std::size_t index) const {
  if (table) throw InputError(table->fault(index, column));
  if (const std::string* const text = text_at(*this, index);
      text != nullptr && !is_missing(*text)) {
    throw InputError(fmt::format("{} has the text {}{}; give a number, without quotes", cite(name),
                                 cite(*text), place_in(*this, index)));
  }
  throw InputError(fmt::format("{} has a missing value (NaN or null){}; fill it in or remove it",
                               cite(name), place_in(*this, index)));
}

}  // namespace io

void DataStore::add(Entry entry) {
  by_folded_name_[io::fold(entry.array->name)].push_back(entries.size());
  entries.push_back(std::move(entry));
}

void DataStore::add(io::Array array, std::size_t table) {
  add(io::make_entry(std::move(array), table));
}

void DataStore::set(io::Array array) {
  const auto index = choose(similar(array.name), array.name);
  if (index && entries[*index].array->name == array.name) {
    entries[*index] = io::make_entry(std::move(array), entries[*index].table);
  } else {
    add(std::move(array), entries.empty() ? 0 : entries.back().table);
  }
}

const std::vector<std::size_t>& DataStore::similar(std::string_view name) const {
  static const std::vector<std::size_t> none;
  const auto found = by_folded_name_.find(io::fold(name));
  return found == by_folded_name_.end() ? none : found->second;
}

std::optional<std::size_t> DataStore::choose(const std::vector<std::size_t>& candidates,
                                             std::string_view name) const {
  bool agree = !candidates.empty();
  for (auto index = candidates.rbegin(); index != candidates.rend(); ++index) {
    const std::string& candidate = entries[*index].array->name;
    if (candidate == name) return *index;
    agree = agree && candidate == entries[candidates.back()].array->name;
  }
  if (!agree) return {};
  return candidates.back();
}

std::size_t DataStore::index_of(std::string_view name) const {
  const auto index = choose(similar(name), name);
  if (!index) {
    throw InputError(fmt::format("{}; add it to a file given with --data, or use --set {}=VALUE",
                                 describe_absence(name), name));
  }
  if (const io::Array& array = *entries[*index].array; !array.unusable.empty()) {
    throw InputError(
        fmt::format("{} in {} {}", io::cite(array.name), array.origin, array.unusable));
  }
  return *index;
}

std::string DataStore::describe_absence(std::string_view name) const {
  if (entries.empty()) return fmt::format("{} is needed, but no data were given", io::cite(name));
  constexpr std::size_t max_listed = 30;
  const auto all = names();
  std::string listed;
  for (std::size_t i = 0; i < std::min(all.size(), max_listed); ++i) {
    listed += (i > 0 ? ", " : "") + io::cite(all[i]);
  }
  if (all.size() > max_listed) listed += fmt::format(" and {} more", all.size() - max_listed);
  if (const auto& table = entries.front().array->table; table && table->header_line() > 1) {
    listed += fmt::format(" (line {} of {} was taken as its header)", table->header_line(),
                          table->origin());
  }
  return fmt::format(
      "the data have no {}{}; they have {}", io::cite(name),
      similar(name).empty() ? "" : ", and several names differ from it only in case or spaces",
      listed);
}

std::vector<std::string> DataStore::names() const {
  std::vector<std::string> result;
  std::unordered_set<std::string_view> seen;
  for (const Entry& entry : entries) {
    if (seen.insert(entry.array->name).second) result.push_back(entry.array->name);
  }
  return result;
}

}  // namespace manychain::detail
