#pragma once

#include <string>
#include <vector>

#include "model/names.hpp"

// Slips that are valid C++, and that the tokens of a model file show. Those that depend on types
// or values are found by the describe pass; see detail/model/checks.hpp.
namespace manychain::detail {

struct Slip {
  int line;
  std::string what;  ///< the cause and the remedy
};

/// Operators and punctuation that mean something else in R, Stan or Python.
void find_syntax_slips(const Tokens& tokens, const Names& names, std::vector<Slip>& slips);

/// Values that are lost, never set, or kept from one call of the model to the next.
void find_variable_slips(const Tokens& tokens, const Names& names, std::vector<Slip>& slips);

/// A helper that is never called, in a model that without it does nothing with its data.
void find_uncalled_likelihood(const Tokens& tokens, const Names& names, std::vector<Slip>& slips);

}  // namespace manychain::detail
