#pragma once

#include "verdict/verdict.hpp"

namespace manychain::detail {

/// Whether the search found mass where the chains have not been. In many dimensions, a jump to a
/// mode that is far from normal may never be accepted, and the chains then agree without it.
bool has_unreached_mode(const Measured& run);

}  // namespace manychain::detail
