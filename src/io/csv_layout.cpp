#include "io/csv_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <manychain/error.hpp>
#include <map>
#include <optional>
#include <tuple>

#include "io/limits.hpp"
#include "io/text.hpp"

namespace manychain::detail::io {
namespace {

struct SampledRecord : CsvRecord {
  CsvPosition end;
  std::size_t numbers = 0;
  bool comment = false;
};

using Sample = std::vector<SampledRecord>;

bool starts_with_hash(const CsvRecord& record) {
  return !record.fields.front().quoted && record.fields.front().raw.starts_with('#');
}

Sample sample_records(std::string_view text, char separator) {
  constexpr std::size_t enough_rows = 100;
  constexpr std::size_t enough_cells = 100'000;
  constexpr std::size_t max_records = 1000;
  Sample sample;
  CsvRecords records(text, separator);
  std::size_t rows = 0;
  std::size_t cells = 0;
  for (SampledRecord record;
       rows < enough_rows && sample.size() < max_records && records.next(record);) {
    if (record.used() == 0 || is_one_of(record.fields[0].raw.substr(0, 4), {"sep="})) continue;
    record.end = records.position();
    record.comment = starts_with_hash(record);
    if (separator == ' ') {
      record.fields.resize(record.used());
      if (record.used() > 1 && record.fields[0].raw == "#")
        record.fields.erase(record.fields.begin());
    }
    record.numbers = std::count_if(record.fields.begin(), record.fields.end(), [](CsvField field) {
      return parse_number(field.raw, '.') || parse_number(field.raw, ',');
    });
    sample.push_back(record);
    if (record.comment) continue;
    rows += record.numbers > 0 ? 1 : 0;
    cells += record.fields.size();
    if (cells > enough_cells && (rows > 1 || cells > 4 * max_names)) break;
  }
  return sample;
}

// The commonest width among the records that have numbers, or among all if none has.
std::size_t usual_width(const Sample& sample) {
  std::map<std::pair<bool, std::size_t>, std::size_t> counts;
  for (const SampledRecord& record : sample) {
    if (!record.comment) ++counts[{record.numbers > 0, record.used()}];
  }
  std::tuple<bool, std::size_t, std::size_t> best;
  for (const auto& [kind, count] : counts) best = std::max(best, {kind.first, count, kind.second});
  return std::get<2>(best);
}

bool has_only_names(const CsvRecord& record) {
  return std::all_of(record.fields.begin(), record.fields.begin() + record.used(),
                     [&](const CsvField& field) {
                       if (field.raw.empty()) return &field == record.fields.data();
                       return !is_missing(field.raw) && !is_one_of(field.raw, {"true", "false"}) &&
                              static_cast<unsigned char>(field.raw.front()) >= 'A';
                     });
}

// R's write.table quotes its row names, and gives them no cell in the header.
bool lacks_row_name(const Sample& sample, std::size_t header) {
  return header + 1 < sample.size() && sample[header].fields.size() + 1 == usual_width(sample) &&
         sample[header].fields.front().quoted && sample[header + 1].fields.front().quoted;
}

// The last line of names above the numbers that is as wide as they are, or lacks one name.
std::optional<std::size_t> find_header(const Sample& sample) {
  const std::size_t width = usual_width(sample);
  std::optional<std::size_t> first_wide;
  std::optional<std::size_t> first_names;
  std::optional<std::size_t> last_names;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const SampledRecord& record = sample[i];
    const bool above_numbers = i + 1 < sample.size() && sample[i + 1].numbers > 0;
    const std::size_t may_lack = above_numbers && record.numbers == 0 && !record.comment ? 1 : 0;
    if (record.used() + may_lack < width || (record.comment && record.used() > width)) continue;
    if (!first_wide && !record.comment) first_wide = i;
    if (record.numbers == 0) {
      if (!last_names || sample[*last_names].comment) {
        first_names = last_names = i;
      } else if (has_only_names(record)) {
        last_names = i;
      }
    } else if (!record.comment && last_names && !sample[*last_names].comment) {
      return last_names;
    }
  }
  const auto is_data = [&](std::size_t i) { return sample[i].numbers > 0; };
  if (first_names && !sample[*first_names].comment) {
    return first_wide && is_data(*first_wide) ? first_wide : first_names;
  }
  // NumPy's savetxt writes its header as a comment.
  if (last_names && (!first_wide || *last_names < *first_wide)) return last_names;
  return first_wide;
}

struct LayoutGuess {
  CsvLayout layout;
  bool has_names = false;
  /// Numbers below a header that has none; numbers below names; how many; columns.
  std::tuple<bool, bool, std::size_t, std::size_t> score;
};

std::optional<LayoutGuess> guess_layout(std::string_view text, char separator) {
  const Sample sample = sample_records(text, separator);
  const auto index = find_header(sample);
  if (!index) return {};
  const SampledRecord& header = sample[*index];
  CsvLayout layout{separator, {}, header.start.line, header.end};
  if (lacks_row_name(sample, *index)) layout.names.emplace_back();
  for (const CsvField& field : header.fields) layout.names.push_back(field.text());
  if (header.comment && layout.names[0].starts_with("# ")) layout.names[0].erase(0, 2);

  std::size_t numbers = 0;
  for (std::size_t i = *index + 1; i < sample.size(); ++i) {
    if (!sample[i].comment && sample[i].used() <= layout.names.size()) numbers += sample[i].numbers;
  }
  // Spaces are common inside cells, so only numbers can show that they are the separator.
  const std::size_t columns = separator == ' ' ? 0 : header.used();
  const bool has_names = header.numbers < header.used();
  return LayoutGuess{
      std::move(layout),
      has_names,
      {numbers > 0 && header.numbers == 0, numbers > 0 && has_names, numbers, columns}};
}

}  // namespace

bool CsvLayout::is_row(const CsvRecord& record) const {
  // A quoted "" is how pandas writes a gap in a table of one column.
  if (record.used() == 0) return names.size() == 1 && record.fields.front().quoted;
  if (!starts_with_hash(record)) return true;
  // "#12" may be a label, and "#N/A" a gap.
  return names.size() == 1 ? !record.fields.front().raw.starts_with("# ")
                           : record.fields.size() == names.size() && record.used() > 1;
}

CsvLayout find_csv_layout(std::string_view text, std::string_view origin) {
  std::optional<LayoutGuess> best;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    auto guess = guess_layout(text, separator);
    if (guess && (!best || guess->score > best->score)) best = std::move(guess);
  }
  if (!best) {
    throw InputError(
        fmt::format("{} has no table; it needs a line of column names, then rows", origin));
  }
  const CsvLayout& layout = best->layout;
  if (!best->has_names) {
    throw InputError(fmt::format(
        "{} has no header: line {} holds only numbers; add a line of column names above it", origin,
        layout.header_line));
  }
  if (layout.names.size() > max_names) {
    throw InputError(
        fmt::format("{} is over the limit of {} columns; use fewer", origin, max_names));
  }
  return std::move(best->layout);
}

}  // namespace manychain::detail::io
