#pragma once

#include <manychain/data.hpp>

#include "model/model_code.hpp"

// A model's code is first run in a child process, so that a crash or an endless loop becomes an
// InputError. What has passed there is then done again in this process, which needs its results.
namespace manychain::detail {

/// Loading a module computes the file's constants.
void rehearse_loading(const std::filesystem::path& module, const std::string& name,
                      const Patience& patience);

/// Describes the model with each data set. Mistakes that the pass itself finds are left to it.
void rehearse(const ModelCode& code, const DataSets& sets, const Patience& patience);

}  // namespace manychain::detail
