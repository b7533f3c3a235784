#pragma once

#include <manychain/data.hpp>

#include "model/model_code.hpp"

namespace manychain::detail {

/// For a model whose log-density was finite at no trial point. Throws InputError, with the name and
/// the row, if data outside a function's domain are the cause. Such data are no mistake otherwise:
/// a mixture may well have a component that rules a row out.
void check_domains(const ModelCode& watched, const DataSets& sets, std::size_t set);

}  // namespace manychain::detail
