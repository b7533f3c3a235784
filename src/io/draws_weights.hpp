#pragma once

#include <span>
#include <string_view>

// The diagnostics give every draw the same weight, so the readers refuse weighted draws.
namespace manychain::detail::io {

/// How likely a series of a file is to be a variable of the model, whatever its name suggests.
enum class SeriesOrigin {
  model,    ///< the format says so
  sampler,  ///< it may be anything
  either,   ///< the file has the layout of ours, in which "weight" would be a parameter
};

/// Throws InputError, naming `file`, if the series holds weights that are not all equal.
void refuse_weights(std::string_view name, std::span<const double> values, SeriesOrigin origin,
                    std::string_view file);

}  // namespace manychain::detail::io
