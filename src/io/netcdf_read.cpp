#include <fmt/format.h>

#include <array>
#include <cmath>
#include <manychain/error.hpp>
#include <optional>
#include <utility>

#include "io/draws_formats.hpp"
#include "io/draws_weights.hpp"
#include "io/limits.hpp"
#include "io/netcdf_file.hpp"

namespace manychain::detail::io {
namespace {

bool is_numeric(nc_type type) { return type >= NC_BYTE && type <= NC_UINT64 && type != NC_CHAR; }

/// A numeric variable that has the dimensions chain and draw, in any place among its others.
struct InputArray {
  int id = 0;
  std::string name;
  std::vector<int> dimensions;
  std::vector<std::size_t> extents;
  std::size_t chain_axis = 0;
  std::size_t draw_axis = 0;
  double width = 1;  ///< elements per draw, in a type that cannot wrap around

  [[nodiscard]] std::size_t chains() const { return extents[chain_axis]; }
  [[nodiscard]] std::size_t draws() const { return extents[draw_axis]; }
};

class GroupReader {
 public:
  GroupReader(const NetcdfFile& file, int group) : file_(file), group_(group) {}

  [[nodiscard]] std::optional<double> number(const char* attribute,
                                             int variable = NC_GLOBAL) const {
    nc_type type = NC_NAT;
    std::size_t length = 0;
    double value = 0;
    if (MANYCHAIN_NC(nc_inq_att)(group_, variable, attribute, &type, &length) != NC_NOERR ||
        !is_numeric(type) || length != 1)
      return {};
    file_.check(MANYCHAIN_NC(nc_get_att_double)(group_, variable, attribute, &value));
    return value;
  }

  [[nodiscard]] std::vector<InputArray> arrays() const {
    int count = 0;
    file_.check(MANYCHAIN_NC(nc_inq_nvars)(group_, &count));
    std::vector<InputArray> found;
    for (int variable = 0; variable < count; ++variable) {
      if (auto array = describe(variable)) found.push_back(std::move(*array));
    }
    return found;
  }

  /// "mu", "theta[Choate]", "z[2,1]", in row-major order.
  [[nodiscard]] std::vector<std::string> element_names(const InputArray& array) const {
    if (array.dimensions.size() == 2) return {array.name};
    std::vector<std::string> names = {array.name + '['};
    for (std::size_t axis = 0; axis < array.dimensions.size(); ++axis) {
      if (axis == array.chain_axis || axis == array.draw_axis) continue;
      const auto labels = coordinates(array.dimensions[axis], array.extents[axis]);
      std::vector<std::string> longer;
      longer.reserve(names.size() * labels.size());
      for (const std::string& name : names) {
        for (const std::string& label : labels) longer.push_back(name + label + ',');
      }
      names = std::move(longer);
    }
    for (std::string& name : names) name.back() = ']';
    return names;
  }

  /// Appends [element][chain][draw].
  void read(const InputArray& array, std::vector<double>& values) const {
    const std::size_t rank = array.extents.size();
    const std::size_t first = values.size();
    std::vector<std::size_t> strides(rank);
    std::size_t size = array.chains() * array.draws();
    for (std::size_t axis = rank; axis-- > 0;) {
      if (axis != array.chain_axis && axis != array.draw_axis)
        strides[axis] = std::exchange(size, size * array.extents[axis]);
    }
    strides[array.chain_axis] = array.draws();
    strides[array.draw_axis] = 1;
    values.resize(first + size);

    const double fill = number("_FillValue", array.id).value_or(undefined);
    const double scale = number("scale_factor", array.id).value_or(1);
    const double offset = number("add_offset", array.id).value_or(-0.0);
    const auto width = static_cast<std::size_t>(array.width);
    std::vector<double> buffer;
    for_each_draw_block(array.chains(), array.draws(), width, [&](DrawBlock block) {
      std::vector<std::size_t> start(rank);
      std::vector<std::size_t> count = array.extents;
      start[array.chain_axis] = block.chain;
      start[array.draw_axis] = block.draw;
      count[array.chain_axis] = block.chains;
      count[array.draw_axis] = block.draws;
      buffer.resize(block.chains * block.draws * width);
      file_.check(MANYCHAIN_NC(nc_get_vara_double)(group_, array.id, start.data(), count.data(),
                                                   buffer.data()));
      std::vector<std::size_t> index(rank);
      std::size_t target = first + block.chain * array.draws() + block.draw;
      for (const double value : buffer) {
        values[target] = value == fill ? undefined : value * scale + offset;
        for (std::size_t axis = rank; axis-- > 0;) {
          target += strides[axis];
          if (++index[axis] < count[axis]) break;
          target -= strides[axis] * std::exchange(index[axis], 0);
        }
      }
    });
  }

 private:
  using Name = std::array<char, NC_MAX_NAME + 1>;

  [[nodiscard]] std::optional<InputArray> describe(int variable) const {
    InputArray array;
    Name name{};
    nc_type type = NC_NAT;
    int rank = 0;
    file_.check(
        MANYCHAIN_NC(nc_inq_var)(group_, variable, name.data(), &type, &rank, nullptr, nullptr));
    if (!is_numeric(type) || rank < 2) return {};
    array.id = variable;
    array.name = original_name(variable).value_or(name.data());
    array.dimensions.resize(rank);
    array.extents.resize(rank);
    array.chain_axis = array.draw_axis = rank;
    file_.check(MANYCHAIN_NC(nc_inq_vardimid)(group_, variable, array.dimensions.data()));
    for (int axis = 0; axis < rank; ++axis) {
      file_.check(MANYCHAIN_NC(nc_inq_dim)(group_, array.dimensions[axis], name.data(),
                                           &array.extents[axis]));
      if (array.extents[axis] == 0) return {};
      if (const std::string_view dimension = name.data();
          dimension == "chain" && array.chain_axis == array.extents.size()) {
        array.chain_axis = axis;
      } else if (dimension == "draw" && array.draw_axis == array.extents.size()) {
        array.draw_axis = axis;
      } else {
        array.width *= array.extents[axis];
      }
    }
    if (std::max(array.chain_axis, array.draw_axis) == array.extents.size()) return {};
    return array;
  }

  [[nodiscard]] std::optional<std::string> original_name(int variable) const {
    nc_type type = NC_NAT;
    std::size_t length = 0;
    if (MANYCHAIN_NC(nc_inq_att)(group_, variable, "original_name", &type, &length) != NC_NOERR ||
        type != NC_CHAR)
      return {};
    std::string name(length, '\0');
    file_.check(MANYCHAIN_NC(nc_get_att_text)(group_, variable, "original_name", name.data()));
    return name;
  }

  // The labels along a dimension, or 0, 1, 2, ... if it has none.
  [[nodiscard]] std::vector<std::string> coordinates(int dimension, std::size_t length) const {
    Name name{};
    file_.check(MANYCHAIN_NC(nc_inq_dimname)(group_, dimension, name.data()));
    int variable = 0;
    int rank = 0;
    int its_dimension = -1;
    nc_type type = NC_NAT;
    if (MANYCHAIN_NC(nc_inq_varid)(group_, name.data(), &variable) == NC_NOERR) {
      file_.check(
          MANYCHAIN_NC(nc_inq_var)(group_, variable, nullptr, &type, &rank, nullptr, nullptr));
      if (rank == 1) file_.check(MANYCHAIN_NC(nc_inq_vardimid)(group_, variable, &its_dimension));
    }
    std::vector<std::string> labels(length);
    if (its_dimension == dimension && type == NC_STRING) {
      std::vector<char*> strings(length);
      file_.check(MANYCHAIN_NC(nc_get_var_string)(group_, variable, strings.data()));
      for (std::size_t i = 0; i < length; ++i) labels[i] = strings[i] != nullptr ? strings[i] : "";
      MANYCHAIN_NC(nc_free_string)(length, strings.data());
    } else if (its_dimension == dimension && is_numeric(type)) {
      std::vector<double> numbers(length);
      file_.check(MANYCHAIN_NC(nc_get_var_double)(group_, variable, numbers.data()));
      for (std::size_t i = 0; i < length; ++i) labels[i] = fmt::format("{}", numbers[i]);
    } else {
      for (std::size_t i = 0; i < length; ++i) labels[i] = fmt::format("{}", i);
    }
    return labels;
  }

  const NetcdfFile& file_;
  int group_;
};

std::optional<int> find_group(const NetcdfFile& file, const char* name) {
  int group = 0;
  if (MANYCHAIN_NC(nc_inq_grp_ncid)(file.id(), name, &group) != NC_NOERR) return {};
  return group;
}

// The number of variables. Compression lets a small file declare any size.
std::size_t count_variables(const NetcdfFile& file, const std::vector<InputArray>& arrays) {
  if (arrays.empty()) {
    throw InputError(file.origin() +
                     " has no group 'posterior' with draws along the dimensions chain and draw; "
                     "save the posterior with ArviZ's to_netcdf");
  }
  double variables = 0;
  for (const InputArray& array : arrays) variables += array.width;
  const double values = variables * arrays[0].chains() * arrays[0].draws();
  if (variables > max_names || values > max_draws_values) {
    throw InputError(
        fmt::format("{} has {} variables and {} values, over the limit of {} and {}; keep fewer "
                    "variables, or thin the draws",
                    file.origin(), variables, values, max_names, max_draws_values));
  }
  return static_cast<std::size_t>(variables);
}

}  // namespace

Draws read_netcdf_draws(const std::filesystem::path& file) {
  const NetcdfFile netcdf(file, NetcdfFile::Mode::read, file);
  const GroupReader posterior(netcdf, find_group(netcdf, "posterior").value_or(netcdf.id()));
  const auto version = posterior.number("manychain_format_version");
  if (version > netcdf_format_version) {
    throw InputError(
        fmt::format("{} has format version {}, and this manychain reads up to {}; use a newer one",
                    netcdf.origin(), version.value_or(0), netcdf_format_version));
  }
  const std::vector<InputArray> arrays = posterior.arrays();
  const std::size_t variables = count_variables(netcdf, arrays);
  Draws draws;
  draws.chains = arrays[0].chains();
  draws.draws = arrays[0].draws();
  draws.values.reserve(variables * draws.chains * draws.draws);
  const auto fits = [&](const InputArray& array) {
    return array.chains() == draws.chains && array.draws() == draws.draws;
  };
  for (const InputArray& array : arrays) {
    if (!fits(array))
      throw InputError(netcdf.origin() +
                       " has variables of different lengths; save it again with ArviZ");
    for (std::string& name : posterior.element_names(array)) draws.names.push_back(std::move(name));
    posterior.read(array, draws.values);
    if (array.width == 1) {
      refuse_weights(array.name, draws.variable(draws.names.size() - 1), SeriesOrigin::model,
                     netcdf.origin());
    }
  }
  // ArviZ keeps the attributes when it cuts draws, and they are then out of date.
  if (version && posterior.number("draws") == draws.draws) {
    const auto count = [&](const char* attribute, double least) {
      const double value = posterior.number(attribute).value_or(least);
      return static_cast<std::int64_t>(value >= least && value < 0x1p63 ? value : least);
    };
    draws.first_step = count("first_step", 0);
    draws.thin = count("thin", 1);
  }
  if (const auto group = find_group(netcdf, "sample_stats")) {
    const GroupReader sample_stats(netcdf, *group);
    for (const InputArray& array : sample_stats.arrays()) {
      if (array.width != 1 || !fits(array)) continue;
      std::vector<double> values;
      sample_stats.read(array, values);
      refuse_weights(array.name, values, SeriesOrigin::sampler, netcdf.origin());
      if (array.name == "lp") draws.log_density = std::move(values);
    }
  }
  return draws;
}

}  // namespace manychain::detail::io
