#pragma once

#include <span>
#include <string_view>

// The diagnostics give every draw the same weight, so the readers refuse weighted draws.
namespace manychain::detail::io {

enum class SeriesOrigin {
  model,    ///< the format says that it is a variable, whatever its name suggests
  sampler,  ///< it may be anything
};

bool is_named_like_weights(std::string_view name);

/// Throws InputError, naming `file`, if the series holds weights that are not all equal.
void refuse_weights(std::string_view name, std::span<const double> values, SeriesOrigin origin,
                    std::string_view file);

}  // namespace manychain::detail::io
