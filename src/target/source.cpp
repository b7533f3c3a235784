#include "target/source.hpp"

#include <fmt/format.h>

#include <cmath>
#include <manychain/detail/moves/catalogue.hpp>
#include <manychain/error.hpp>
#include <set>

namespace manychain::detail {
namespace {

[[noreturn]] void refuse_to_compile() {
  throw InputError("only a model file is compiled at run time; sample this target as it is");
}

}  // namespace

Coordinate bounded_coordinate(std::string name, double low, double high) {
  const bool has_low = std::isfinite(low), has_high = std::isfinite(high);
  if (has_low && has_high) {
    return {std::move(name), true, std::abs(low) / (high - low), std::abs(high) / (high - low)};
  }
  return {std::move(name), has_low || has_high,
          has_low    ? std::abs(low)
          : has_high ? std::abs(high)
                     : 0};
}

double coordinate_of(const CoordinateFacts& range, double value) {
  const bool has_low = std::isfinite(range.low), has_high = std::isfinite(range.high);
  if (has_low && has_high) return std::log((value - range.low) / (range.high - value));
  if (!has_low && !has_high) return value;
  return std::log(has_low ? value - range.low : range.high - value);
}

std::span<const launch::MoveTraits> catalogue_traits() { return core::Catalogue::traits; }

CompileResult BoundTarget::compile(const KernelRequest&, const std::string&) const {
  refuse_to_compile();
}
Gradient BoundTarget::gradient() const { refuse_to_compile(); }
double BoundTarget::whole_log_density(std::span<const double>) const { refuse_to_compile(); }
std::string BoundTarget::passes(const KernelRequest&) const { refuse_to_compile(); }

Target TargetSource::with_value(const std::string& name, const std::string&) const {
  throw InputError(fmt::format(
      "cannot vary '{}': it is not an option, and only a model file has data; vary an option such "
      "as chains or step-size",
      name));
}

Binding bind_without_data(std::shared_ptr<const BoundTarget> target,
                          const std::optional<std::string>& column, std::string identity) {
  if (column) {
    throw InputError(fmt::format(
        "cannot split by '{}': only a model file has data; write the target as a model file",
        *column));
  }
  return {{{std::move(target), {0}}}, {""}, {}, {}, std::move(identity), ""};
}

void check_names(const std::vector<std::string>& names) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (name.empty()) throw InputError("a variable has an empty name; give each a name");
    if (!seen.insert(name).second) {
      throw InputError(fmt::format("two variables are named '{}'; give each its own name", name));
    }
  }
}

KernelProgram::KernelProgram(Backend& backend, launch::Kernel start, launch::Kernel advance,
                             std::string_view target)
    : backend_(backend),
      start_(start),
      advance_(advance),
      target_memory_(backend),
      jobs_(backend),
      target_(target_memory_.fill(std::span(target))) {}

void KernelProgram::run(Operation operation, std::span<launch::Job> jobs, launch::Launch launch) {
  launch.jobs = jobs_.fill<launch::Job>(jobs);
  launch.target = target_;
  backend_.run(operation == Operation::start ? start_ : advance_, launch,
               static_cast<int>(jobs.size()));
}

}  // namespace manychain::detail
