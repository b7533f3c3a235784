#pragma once

#include <optional>
#include <span>

namespace manychain::detail {

/// The Pareto shape of a tail of these draws, if it is so heavy that no error bar of their mean can
/// be trusted. A shape of 0.5 or more has no variance, and one of 1 or more no mean. It is empty
/// too if a draw is not finite. docs/verdict.md gives the rule.
std::optional<double> heavy_tail(std::span<const double> draws);

/// The upper of the two middle values.
double middle_of(std::span<const double> values);

}  // namespace manychain::detail
