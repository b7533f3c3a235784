#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <manychain/error.hpp>
#include <manychain/io.hpp>
#include <set>
#include <unordered_map>

#include "diagnostics/copies.hpp"
#include "io/draws_formats.hpp"
#include "io/draws_weights.hpp"
#include "io/text.hpp"
#include "support/atomic_file.hpp"

namespace manychain {
namespace detail::io {
namespace {

bool holds_netcdf(const std::filesystem::path& file) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent)) return false;  // a pipe can be read once
  std::array<char, 4> bytes{};
  std::ifstream(file, std::ios::binary).read(bytes.data(), bytes.size());
  const std::string_view magic(bytes.data(), bytes.size());
  return magic == "\x89HDF" || magic == "CDF\x01" || magic == "CDF\x02" || magic == "CDF\x05";
}

Draws read_one_file(const std::filesystem::path& file) {
  Draws draws = holds_netcdf(file) ? read_netcdf_draws(file) : read_csv_draws(file);
  if (draws.values.empty()) {
    throw InputError(fmt::format(
        "'{}' has no variable with numbers in it; give draws as chain,draw,variables...",
        file.string()));
  }
  for (const std::string& name : draws.names) {
    if (is_utf8(name)) continue;
    throw InputError(fmt::format("the name {} in '{}' is not UTF-8; save the file as UTF-8",
                                 cite(name), file.string()));
  }
  return draws;
}

// For each variable of `first`, its index in `other`.
std::vector<std::size_t> match_variables(const Draws& first, const Draws& other,
                                         const std::string& pair) {
  if (other.draws != first.draws) {
    throw InputError(fmt::format(
        "the chains in {} differ in length: {} draws against {}; cut them to the same length", pair,
        first.draws, other.draws));
  }
  const auto refuse = [&](std::string_view name) {
    return InputError(fmt::format("only one of {} has the variable {}; give draws of one model",
                                  pair, cite(name)));
  };
  std::unordered_map<std::string_view, std::size_t> unmatched;
  for (std::size_t i = 0; i < other.names.size(); ++i) unmatched[other.names[i]] = i;
  std::vector<std::size_t> indices;
  indices.reserve(first.names.size());
  for (const std::string& name : first.names) {
    const auto match = unmatched.extract(name);
    if (!match) throw refuse(name);
    indices.push_back(match.mapped());
  }
  if (!unmatched.empty()) throw refuse(unmatched.begin()->first);
  return indices;
}

// `starts` has the first chain of each file, and then the number of chains.
void refuse_copies(const Draws& draws, const std::vector<std::filesystem::path>& files,
                   const std::vector<std::size_t>& starts) {
  const auto file_name = [&](std::size_t file) {
    return fmt::format("'{}'", files[file].string());
  };
  // The chains of a file may be too short to tell one by one.
  if (files.size() > 1) refuse_copied_sets(draws, starts, file_name);
  refuse_copied_chains(draws, [&](std::size_t chain) {
    const std::size_t file = std::ranges::upper_bound(starts, chain) - starts.begin() - 1;
    return fmt::format("chain {} of {}", chain - starts[file] + 1, file_name(file));
  });
}

bool names_netcdf(const std::filesystem::path& file) {
  const std::string extension = file.extension().string();
  if (!is_one_of(extension, {".nc", ".csv"})) {
    throw InputError(fmt::format(
        "cannot tell the format of '{}'; end its name with .nc for ArviZ's NetCDF, or .csv",
        file.string()));
  }
  return is_one_of(extension, {".nc"});
}

}  // namespace
}  // namespace detail::io

Draws read_draws(const std::vector<std::filesystem::path>& files) {
  if (files.empty()) throw InputError("no file of draws was given; name at least one");
  if (files.size() == 1) {
    Draws draws = detail::io::read_one_file(files[0]);
    detail::io::refuse_copies(draws, files, {0, draws.chains});
    return draws;
  }
  std::vector<Draws> parts;
  std::set<std::filesystem::path> seen;
  std::vector<std::size_t> starts = {0};
  std::vector<std::vector<std::size_t>> indices;
  Draws all;
  for (const auto& file : files) {
    if (!seen.insert(file.lexically_normal()).second) {
      throw InputError(fmt::format("'{}' is given twice; give each file once", file.string()));
    }
    parts.push_back(detail::io::read_one_file(file));
    indices.push_back(detail::io::match_variables(
        parts[0], parts.back(), fmt::format("'{}' and '{}'", files[0].string(), file.string())));
    all.chains += parts.back().chains;
    starts.push_back(all.chains);
    all.log_density.insert(all.log_density.end(), parts.back().log_density.begin(),
                           parts.back().log_density.end());
  }
  all.names = parts[0].names;
  all.draws = parts[0].draws;
  all.first_step = parts[0].first_step;
  all.thin = parts[0].thin;
  if (all.log_density.size() != all.chains * all.draws) all.log_density = {};
  all.values.reserve(all.names.size() * all.chains * all.draws);
  for (std::size_t variable = 0; variable < all.names.size(); ++variable) {
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const auto values = parts[part].variable(indices[part][variable]);
      all.values.insert(all.values.end(), values.begin(), values.end());
    }
  }
  detail::io::refuse_copies(all, files, starts);
  return all;
}

void check_unweighted(const Draws& table) {
  for (std::size_t i = 0; i < table.names.size(); ++i) {
    detail::io::refuse_weights(table.names[i], table.variable(i), detail::io::SeriesOrigin::sampler,
                               "the table");
  }
}

void write_draws(const SampleResult& result, const std::filesystem::path& file) {
  const Draws& draws = result.draws;
  const std::size_t count = draws.chains * draws.draws;
  if (draws.values.empty()) {
    throw InputError(
        fmt::format("there are no draws to write to '{}'; run with --keep above 0 and the draws "
                    "returned to the host",
                    file.string()));
  }
  if (draws.values.size() != count * draws.names.size() ||
      (!draws.log_density.empty() && draws.log_density.size() != count)) {
    throw InputError(
        fmt::format("{} values and {} log-densities do not make {} variables of {} chains and {} "
                    "draws; make the sizes agree",
                    draws.values.size(), draws.log_density.size(), draws.names.size(), draws.chains,
                    draws.draws));
  }
  if (detail::io::names_netcdf(file)) {
    detail::io::write_netcdf_draws(result, file);
  } else {
    detail::io::write_csv_draws(draws, file);
  }
}

void check_writable(const std::filesystem::path& file) {
  const detail::AtomicFile never_committed(file);
  if (::access(file.c_str(), W_OK) != 0 && errno != ENOENT) {
    throw InputError(fmt::format("cannot write '{}': {}; choose another name", file.string(),
                                 std::strerror(errno)));
  }
}

void check_draws_file(const std::filesystem::path& file) {
  if (detail::io::names_netcdf(file)) detail::io::require_netcdf();
  check_writable(file);
}

}  // namespace manychain
