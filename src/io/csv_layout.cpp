#include "io/csv_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <manychain/error.hpp>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>

#include "io/limits.hpp"
#include "io/text.hpp"

namespace manychain::detail::io {
namespace {

constexpr std::array separators = {'\t', ';', ',', '|', ' '};

struct SampledRecord : CsvRecord {
  CsvPosition end;
  std::size_t numbers = 0;
  bool comment = false;

  [[nodiscard]] bool is_data() const { return numbers > 0 && !comment; }
};

using Sample = std::vector<SampledRecord>;
using Records = std::span<const SampledRecord>;

// "#12" is a label and "#N/A" a gap, and one word beside a number is a row.
bool is_comment(const CsvRecord& record) {
  const CsvField& first = record.fields.front();
  if (first.quoted || !first.raw.starts_with('#')) return false;
  if (first.raw.size() == 1 || first.raw.find_first_of(" \t=:") != std::string_view::npos)
    return true;
  return first.raw.find_first_of("0123456789") == std::string_view::npos &&
         !is_missing(first.raw) && std::ranges::none_of(record.fields, &CsvField::is_number);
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
    record.comment = is_comment(record);
    if (separator == ' ') {
      record.fields.resize(record.used());
      if (record.used() > 1 && record.fields[0].raw == "#")
        record.fields.erase(record.fields.begin());
    }
    record.numbers = std::ranges::count_if(record.fields, &CsvField::is_number);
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

/// Whether `test` holds for a word of `record` and the cell under it in a row of `below`.
template <class Test>
bool has_word_above(const CsvRecord& record, Records below, Test test) {
  return std::ranges::any_of(below, [&](const SampledRecord& row) {
    if (!row.is_data()) return false;
    for (std::size_t i = 0; i < std::min(record.fields.size(), row.fields.size()); ++i) {
      const CsvField& cell = record.fields[i];
      if (!is_missing(cell.raw) && !cell.is_number() && test(cell, row.fields[i])) return true;
    }
    return false;
  });
}

bool shares_a_label(const CsvRecord& record, Records below) {
  return has_word_above(record, below,
                        [](CsvField word, CsvField cell) { return word.raw == cell.raw; });
}

// A row whose numbers are all missing has only words too, but they stand above other labels.
bool may_be_header(const Sample& sample, std::size_t index) {
  const Records below = Records(sample).subspan(index + 1);
  if (std::ranges::none_of(below, &SampledRecord::is_data)) return true;
  if (shares_a_label(sample[index], below)) return false;
  return lacks_row_name(sample, index) ||
         has_word_above(sample[index], below,
                        [](CsvField, CsvField cell) { return cell.is_number(); });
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
      const bool has_rival = last_names || (first_wide && *first_wide < i);
      if (has_rival && !record.comment && !may_be_header(sample, i)) continue;
      if (!last_names || sample[*last_names].comment) {
        first_names = last_names = i;
      } else if (has_only_names(record) && (record.used() >= width || lacks_row_name(sample, i))) {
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

/// Whether `line` has numbers and words where `row` begins with them. A gap may be either.
bool begins_like(const CsvRecord& line, const CsvRecord& row) {
  return line.used() <= row.fields.size() &&
         std::equal(line.fields.begin(), line.fields.begin() + line.used(), row.fields.begin(),
                    [](CsvField x, CsvField y) {
                      return x.is_number() == y.is_number() || is_missing(x.raw) ||
                             is_missing(y.raw);
                    });
}

bool is_year(CsvField field) {
  return field.raw.size() == 4 && (field.raw.starts_with("19") || field.raw.starts_with("20")) &&
         field.raw.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Tells rows above the header from titles and from notes such as "Year,1981".
class LostRows {
 public:
  LostRows(std::string_view text, const CsvLayout& layout)
      : above_(text.substr(0, layout.header.offset)),
        layout_(layout),
        body_(sample_records(text.substr(layout.body.offset), layout.separator)) {
    for (const std::string& name : layout.names) names_.insert(fold(name));
    names_.erase("");
  }

  /// The line of the first. An earlier table may have a separator of its own.
  [[nodiscard]] std::optional<std::size_t> find() const {
    for (const char separator : separators) {
      const Sample lines = sample_records(above_, separator);
      for (auto row = lines.begin(); row != lines.end(); ++row) {
        if (row != lines.begin() && is_under_names(*row, row[-1], separator))
          return row->start.line;
        if (!row->is_data()) continue;
        const Records before(lines.begin(), row);
        const Records run(row, std::find_if_not(row, lines.end(), [&](const SampledRecord& next) {
                            return next.is_data() && next.used() == row->used();
                          }));
        const auto is_header = [&](const auto& line) {
          const std::size_t row_names = line.used() > 1 ? 1 : 0;
          return row->used() <= line.used() + row_names && repeats_names(line, separator);
        };
        if (std::ranges::any_of(before, is_header) ||
            (separator == layout_.separator && are_rows(run, before)))
          return row->start.line;
      }
    }
    return {};
  }

 private:
  // Between spaces, a title may well mention a column.
  [[nodiscard]] bool repeats_names(const SampledRecord& line, char separator) const {
    const auto shared = static_cast<std::size_t>(std::ranges::count_if(
        line.fields, [&](CsvField field) { return names_.contains(fold(field.raw)); }));
    return line.numbers == 0 && shared > (separator == ' ' ? line.used() / 2 : 0);
  }

  // A row need not hold a number, since all of its numbers may be missing.
  [[nodiscard]] bool is_under_names(const SampledRecord& line, const SampledRecord& above,
                                    char separator) const {
    return !line.comment && !above.comment && above.used() > 1 &&
           line.fields.size() == above.fields.size() && repeats_names(above, separator) &&
           !repeats_names(line, separator);
  }

  // `run` is consecutive lines of one width that hold numbers.
  [[nodiscard]] bool are_rows(Records run, Records before) const {
    constexpr std::size_t most_notes = 2;
    const SampledRecord& first = run.front();
    const bool only_numbers = first.numbers == first.used();
    if (only_numbers && run.size() > 1) return true;
    if (run.size() > most_notes && !before.empty() && before.back().numbers == 0 &&
        before.back().used() == first.used())
      return true;
    const auto is_alike = [&](const SampledRecord& row) {
      return row.is_data() && begins_like(first, row);
    };
    if (std::ranges::none_of(body_, is_alike)) return false;
    if (shares_a_label(first, body_)) return true;
    if (std::ranges::all_of(run, [&](const SampledRecord& line) { return is_note(line); }))
      return false;
    // A shorter line may be a setting, such as "Wave,3", if words or an empty line set it off.
    const bool touches_header = run.back().end.offset == above_.size();
    return first.used() >= usual_width(body_) || (before.empty() && touches_header);
  }

  // "Sample size:,50", or "Survey,2020" above a column that holds no years.
  [[nodiscard]] bool is_note(const SampledRecord& line) const {
    const std::size_t last = line.used() - 1;
    if (line.numbers > 1) return false;
    if (line.fields.front().raw.ends_with(':')) return true;
    return is_year(line.fields[last]) && std::ranges::none_of(body_, [&](const SampledRecord& row) {
             return last < row.fields.size() && is_year(row.fields[last]);
           });
  }

  std::string_view above_;
  const CsvLayout& layout_;
  Sample body_;
  std::set<std::string> names_;
};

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
  CsvLayout layout{separator, {}, header.start, header.end};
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
  if (!is_comment(record)) return true;
  // Any label may start with '#' in a row that is complete, and "#A 1" beside a number.
  const std::string_view first = record.fields.front().raw;
  if (names.size() == 1) return !first.starts_with("# ");
  if (record.fields.size() == names.size()) return record.used() > 1;
  return record.fields.size() < names.size() && first.size() > 1 && !first.starts_with("# ") &&
         std::ranges::any_of(record.fields, &CsvField::is_number);
}

CsvLayout find_csv_layout(std::string_view text, std::string_view origin) {
  std::optional<LayoutGuess> best;
  for (const char separator : separators) {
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
        layout.header.line));
  }
  if (layout.names.size() > max_names) {
    throw InputError(
        fmt::format("{} is over the limit of {} columns; use fewer", origin, max_names));
  }
  if (const auto line = LostRows(text, layout).find()) {
    throw InputError(fmt::format(
        "line {} of {} seems to be a row of data, but is above the header on line {}; keep one "
        "table in a file, with its header on top, and start any notes above it with '# '",
        *line, origin, layout.header.line));
  }
  return std::move(best->layout);
}

}  // namespace manychain::detail::io
