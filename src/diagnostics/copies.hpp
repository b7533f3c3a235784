#pragma once

#include <cstddef>
#include <functional>
#include <manychain/draws.hpp>
#include <span>
#include <string>

// A chain that is given twice would make the chains seem to agree, and add to the ESS.
namespace manychain::detail {

/// Names a chain, or a set of them, by its number from 0.
using NameOf = std::function<std::string(std::size_t)>;

/// Throws InputError if two sets of chains are equal in every variable, beyond what chance
/// explains. Set i is the chains from `starts[i]` up to `starts[i + 1]`.
void refuse_copied_sets(const Draws& draws, std::span<const std::size_t> starts,
                        const NameOf& name);

/// The same with each chain as a set.
void refuse_copied_chains(const Draws& draws, const NameOf& name);

}  // namespace manychain::detail
