#pragma once

// For editors and linters: this makes the names of a model file visible in manychain::model.
#define MANYCHAIN_MODEL_BRANCHES
#include <manychain/detail/model/describe_prelude.hpp>
