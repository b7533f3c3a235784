#pragma once

#include "model/compilers.hpp"
#include "model/rewrite.hpp"

// Reads what compilers say about a model file, and words it for the file's author.
namespace manychain::detail {

/// The messages about the user's own lines, each with its line, under the user's file name.
std::string explain(const CompileFailure& failure, std::string_view source,
                    const std::string& name);
std::string explain(std::vector<Slip> slips, std::string_view source, const std::string& name);

/// The lines of the model that the errors are in, or were reached from.
std::set<int> lines_in(const CompileFailure& failure);

/// Where a compiler warned that a floating value becomes an integer.
std::vector<Position> cuts_in(const std::string& log);

/// Whether a `constexpr` constant makes a fraction of an integer quotient.
bool is_about_a_cut_quotient(const CompileFailure& failure);

}  // namespace manychain::detail
