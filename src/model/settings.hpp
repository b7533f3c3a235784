#pragma once

#include <manychain/data.hpp>
#include <optional>
#include <string>

namespace manychain::detail {

/// Empty if the model reads a value that `--set` or `--vary` adds to `data` under this name, or
/// the data are split by it. Otherwise, what to do. The text of the model decides, so a name that
/// it reads only for some data counts.
std::string remedy_for_unread(const std::string& setting, const Data& data, std::string_view source,
                              const std::optional<std::string>& column = {});

}  // namespace manychain::detail
