#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/atomic_file.hpp"
#include "support/embedded_file.hpp"

namespace manychain::detail {
std::span<const EmbeddedFile> report_files();
}  // namespace manychain::detail

namespace manychain::detail::report {
namespace {

constexpr int page_format = 1;

std::string_view web_file(std::string_view name) {
  return std::ranges::find(report_files(), name, &EmbeddedFile::name)->text;
}

// Only "<" can end a script element or open a comment in it, and JSON has "<" only in strings.
std::string script_safe(const Json& data) {
  std::string text;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string clipped(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  while (max_bytes > 0 && (text[max_bytes] & 0xC0) == 0x80) --max_bytes;  // inside a character
  return fmt::format("{}…", text.substr(0, max_bytes));
}

Json messages_json(const std::vector<std::string>& messages, std::size_t limit) {
  Json list = Json::array();
  for (const auto& message : std::span(messages).first(std::min(messages.size(), limit))) {
    list.push_back(clipped(message, 600));
  }
  if (messages.size() > limit) list.push_back(fmt::format("and {} more", messages.size() - limit));
  return list;
}

std::string settings_text(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings) {
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", clipped(name), clipped(value));
  }
  return text;
}

std::vector<std::size_t> worst_first(std::span<const double> rhats, std::size_t limit) {
  std::vector<std::size_t> order(rhats.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() <= limit) return order;
  const auto key = [&](std::size_t i) {
    return std::pair(std::isnan(rhats[i]) ? 0 : -rhats[i], i);
  };
  std::partial_sort(order.begin(), order.begin() + limit, order.end(),
                    [&](std::size_t a, std::size_t b) { return key(a) < key(b); });
  order.resize(limit);
  return order;
}

std::optional<std::size_t> find_variable(const Draws& draws, const std::string& name) {
  const auto found = std::find(draws.names.begin(), draws.names.end(), name);
  if (found == draws.names.end() || draws.values.empty()) return std::nullopt;
  return found - draws.names.begin();
}

Json summary_json(const VariableSummary& variable) {
  Json summary;
  summary["name"] = clipped(variable.name);
  using V = VariableSummary;
  for (const auto& [key, field] : {std::pair{"mean", &V::mean},
                                   {"sd", &V::sd},
                                   {"mcse", &V::mcse_mean},
                                   {"q025", &V::q025},
                                   {"q05", &V::q05},
                                   {"q50", &V::q50},
                                   {"q95", &V::q95},
                                   {"q975", &V::q975},
                                   {"ess", &V::ess},
                                   {"rhat", &V::rhat},
                                   {"rhatNested", &V::rhat_nested}}) {
    summary[key] = variable.*field;
  }
  if (variable.is_withheld()) summary["withheld"] = true;
  // JSON has no infinity, and null would pass frozen chains off as merely undefined.
  if (std::isinf(variable.rhat)) summary["rhat"] = std::numeric_limits<double>::max();
  return summary;
}

Json histogram_json(std::span<const double> sorted, std::size_t bins) {
  const Histogram binned = histogram(sorted, bins);
  return {{"low", binned.range.low},
          {"high", binned.range.high},
          {"counts", binned.counts},
          {"outside", binned.outside},
          {"total", sorted.size()}};
}

Json packed_json(const std::vector<std::vector<double>>& series, Range range) {
  const double centre = std::midpoint(range.low, range.high);
  const double scale = std::isnormal(range.high - centre) ? range.high - centre : 1;
  Json packed = Json::array();
  for (const auto& values : series) packed.push_back(pack(values, centre, scale));
  return {{"centre", centre}, {"scale", scale}, {"series", std::move(packed)}};
}

void write_page(Json data, const RunInfo& run, std::initializer_list<std::string_view> scripts,
                const std::filesystem::path& file) {
  data["format"] = page_format;
  data["run"] = {{"device", clipped(run.device)},
                 {"deviceName", clipped(run.device_name)},
                 {"chains", run.chains},
                 {"options", settings_text(run.options)},
                 {"stepsPerSecond", run.steps_per_second},
                 {"seconds", run.seconds.total},
                 {"notes", messages_json(run.notes)}};
  std::string script = fmt::format("{}{}", web_file("page.js"), web_file("plot.js"));
  for (const std::string_view name : scripts) script += web_file(name);

  AtomicFile page(file);
  page.write(fmt::format(fmt::runtime(web_file("page.html")),
                         fmt::arg("style", web_file("style.css")),
                         fmt::arg("data", script_safe(data)), fmt::arg("script", script)));
  page.commit();
}

}  // namespace manychain::detail::report
