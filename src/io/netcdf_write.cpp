#include <fmt/format.h>

#include <charconv>
#include <manychain/error.hpp>
#include <manychain/run.hpp>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "io/draws_formats.hpp"
#include "io/netcdf_file.hpp"
#include "io/text.hpp"
#include "support/atomic_file.hpp"

namespace manychain::detail::io {
namespace {

using Indices = std::vector<long long>;

/// A scalar, or variables that fill a grid.
struct OutputArray {
  std::string name;
  std::vector<Indices> axes;            ///< the indices along each
  std::vector<const double*> elements;  ///< in row-major order; each is [chain][draw]
};

// "z[2,1]" is "z" and {2, 1}. Any other name is itself and {}.
std::pair<std::string, Indices> split_indices(const std::string& name) {
  const std::size_t open = name.find('[');
  if (open == 0 || open == std::string::npos) return {name, {}};
  Indices indices;
  const char* const end = name.data() + name.size();
  for (const char* at = name.data() + open; end - at > 1;) {
    at = std::from_chars(at + 1, end, indices.emplace_back()).ptr;
  }
  const std::string base = name.substr(0, open);
  if (name != fmt::format("{}[{}]", base, fmt::join(indices, ","))) return {name, {}};
  return {base, indices};
}

// Empty unless the elements fill a grid.
std::optional<std::vector<Indices>> grid_axes(const std::map<Indices, const double*>& elements) {
  std::vector<std::set<long long>> seen(elements.begin()->first.size());
  for (const auto& [indices, values] : elements) {
    if (indices.size() != seen.size()) return {};
    for (std::size_t axis = 0; axis < seen.size(); ++axis) seen[axis].insert(indices[axis]);
  }
  std::vector<Indices> axes;
  double cells = 1;
  for (const auto& axis : seen) cells *= axes.emplace_back(axis.begin(), axis.end()).size();
  if (cells != elements.size()) return {};
  return axes;
}

// Elements that leave holes, such as a triangle, stay scalars: ArviZ would summarise the holes.
std::vector<OutputArray> gather_arrays(const Draws& draws) {
  std::vector<std::string> order;
  std::unordered_map<std::string, std::map<Indices, const double*>> by_base;
  for (std::size_t i = 0; i < draws.names.size(); ++i) {
    auto [base, indices] = split_indices(draws.names[i]);
    if (!by_base.contains(base)) order.push_back(base);
    if (!by_base[base].emplace(std::move(indices), draws.variable(i).data()).second) {
      throw InputError(fmt::format("two variables are named {}; rename one", cite(draws.names[i])));
    }
  }
  std::vector<OutputArray> arrays;
  for (const std::string& base : order) {
    const auto& elements = by_base[base];
    if (auto axes = grid_axes(elements)) {
      arrays.push_back({base, std::move(*axes), {}});
      for (const auto& element : elements) arrays.back().elements.push_back(element.second);
      continue;
    }
    for (const auto& [indices, values] : elements) {
      arrays.push_back(
          {indices.empty() ? base : fmt::format("{}[{}]", base, fmt::join(indices, ",")),
           {},
           {values}});
    }
  }
  return arrays;
}

/// One group of an ArviZ file. All is defined before any is written: each switch costs a flush.
class GroupWriter {
 public:
  GroupWriter(const NetcdfFile& file, const char* name, const Draws& draws)
      : file_(file), chains_(draws.chains), draws_(draws.draws) {
    file_.check(MANYCHAIN_NC(nc_def_grp)(file.id(), name, &group_));
    chain_ = define_axis("chain", chains_, nullptr);
    draw_ = define_axis("draw", draws_, nullptr);
  }

  [[nodiscard]] int id() const { return group_; }

  /// `array` must live until `write` is done.
  void define(const OutputArray& array) {
    const std::string name = claim_name(array.name);
    std::vector<int> dimensions = {chain_, draw_};
    for (const Indices& axis : array.axes) {
      dimensions.push_back(
          define_axis(fmt::format("{}_dim_{}", name, dimensions.size() - 2), axis.size(), &axis));
    }
    int variable = 0;
    file_.check(MANYCHAIN_NC(nc_def_var)(group_, name.c_str(), NC_DOUBLE,
                                         static_cast<int>(dimensions.size()), dimensions.data(),
                                         &variable));
    if (name != array.name) {
      file_.check(MANYCHAIN_NC(nc_put_att_text)(group_, variable, "original_name",
                                                array.name.size(), array.name.data()));
    }
    arrays_.emplace_back(variable, &array);
  }

  void write() {
    for (const Axis& axis : axes_) write_axis(axis);
    for (const auto& [variable, array] : arrays_) write_array(variable, *array);
  }

 private:
  struct Axis {
    int variable;
    std::size_t length;
    const Indices* indices;  ///< null for 0, 1, 2, ...
  };

  // NetCDF forbids some names, and a variable may not share one with a dimension such as "draw".
  std::string claim_name(std::string name) {
    name.resize(std::min<std::size_t>(name.size(), 200));
    const bool valid = is_utf8(name);
    std::replace_if(
        name.begin(), name.end(),
        [&](unsigned char c) { return c <= ' ' || c == '/' || c == 0x7F || (c > 0x7F && !valid); },
        '_');
    if (const unsigned char first = name[0]; first < 0x80 && std::isalnum(first) == 0)
      name.insert(0, "x");
    std::string unique = name;
    while (!names_.insert(unique).second) unique = fmt::format("{}_{}", name, ++renamed_);
    return unique;
  }

  int define_axis(const std::string& wanted, std::size_t length, const Indices* indices) {
    const std::string name = claim_name(wanted);
    int dimension = 0;
    int variable = 0;
    file_.check(MANYCHAIN_NC(nc_def_dim)(group_, name.c_str(), length, &dimension));
    file_.check(MANYCHAIN_NC(nc_def_var)(group_, name.c_str(), NC_INT64, 1, &dimension, &variable));
    axes_.push_back({variable, length, indices});
    return dimension;
  }

  void write_axis(const Axis& axis) const {
    for_each_draw_block(1, axis.length, 1, [&](DrawBlock block) {
      Indices counted(block.draws);
      std::iota(counted.begin(), counted.end(), block.draw);
      const long long* const indices =
          axis.indices != nullptr ? axis.indices->data() + block.draw : counted.data();
      file_.check(MANYCHAIN_NC(nc_put_vara_longlong)(group_, axis.variable, &block.draw,
                                                     &block.draws, indices));
    });
  }

  void write_array(int variable, const OutputArray& array) {
    const std::size_t width = array.elements.size();
    for_each_draw_block(chains_, draws_, width, [&](DrawBlock block) {
      const std::size_t first = block.chain * draws_ + block.draw;
      const std::size_t rows = block.chains * block.draws;
      buffer_.resize(rows * width);
      for (std::size_t element = 0; element < width; ++element) {
        for (std::size_t row = 0; row < rows; ++row)
          buffer_[row * width + element] = array.elements[element][first + row];
      }
      std::vector<std::size_t> start = {block.chain, block.draw};
      std::vector<std::size_t> count = {block.chains, block.draws};
      for (const Indices& axis : array.axes) count.push_back(axis.size());
      start.resize(count.size());
      file_.check(MANYCHAIN_NC(nc_put_vara_double)(group_, variable, start.data(), count.data(),
                                                   buffer_.data()));
    });
  }

  const NetcdfFile& file_;
  std::size_t chains_;
  std::size_t draws_;
  int group_ = 0;
  int chain_ = 0;
  int draw_ = 0;
  int renamed_ = 0;
  std::unordered_set<std::string> names_;
  std::vector<Axis> axes_;
  std::vector<std::pair<int, const OutputArray*>> arrays_;
  std::vector<double> buffer_;
};

void write_attributes(const NetcdfFile& file, int group, const SampleResult& result) {
  const auto put = [&](const char* name, nc_type type, std::size_t length, const void* value) {
    file.check(MANYCHAIN_NC(nc_put_att)(group, NC_GLOBAL, name, type, length, value));
  };
  const auto text = [&](const char* name, std::string_view value) {
    put(name, NC_CHAR, value.size(), value.data());
  };
  const auto integer = [&](const char* name, std::int64_t value) {
    put(name, NC_INT64, 1, &value);
  };
  std::string options;
  for (const auto& [name, value] : result.options)
    options += fmt::format("{}--{} {}", options.empty() ? "" : " ", name, value);
  text("inference_library", "manychain");
  text("inference_library_version", version());
  integer("manychain_format_version", netcdf_format_version);
  put("seed", NC_UINT64, 1, &result.seed);
  text("options", options);
  text("device", result.device);
  integer("run_chains", result.chains);
  integer("warmup", result.warmup);
  integer("steps", result.steps);
  integer("chains", result.draws.chains);
  integer("draws", result.draws.draws);
  integer("thin", result.draws.thin);
  integer("first_step", result.draws.first_step);
  put("acceptance", NC_DOUBLE, 1, &result.acceptance);
  integer("converged", result.converged ? 1 : 0);
  text("reasons", fmt::format("{}", fmt::join(result.reasons, "\n")));
}

}  // namespace

void write_netcdf_draws(const SampleResult& result, const std::filesystem::path& file) {
  const Draws& draws = result.draws;
  const std::vector<OutputArray> arrays = gather_arrays(draws);
  const OutputArray log_density{"lp", {}, {draws.log_density.data()}};
  AtomicFile output(file);
  NetcdfFile netcdf(output.temporary_path(), NetcdfFile::Mode::create, file);
  int previous_mode = 0;
  netcdf.check(MANYCHAIN_NC(nc_set_fill)(netcdf.id(), NC_NOFILL, &previous_mode));
  GroupWriter posterior(netcdf, "posterior", draws);
  GroupWriter sample_stats(netcdf, "sample_stats", draws);
  for (const OutputArray& array : arrays) posterior.define(array);
  if (!draws.log_density.empty()) sample_stats.define(log_density);
  for (const int group : {netcdf.id(), posterior.id(), sample_stats.id()})
    write_attributes(netcdf, group, result);
  netcdf.check(MANYCHAIN_NC(nc_enddef)(netcdf.id()));
  posterior.write();
  sample_stats.write();
  netcdf.close();
  output.commit();
}

}  // namespace manychain::detail::io
