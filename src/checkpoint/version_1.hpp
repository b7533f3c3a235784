#pragma once

#include <string_view>

#include "checkpoint/state.hpp"

// Reads the checkpoints of release 0.1.0. That format left out what a plan can supply, so its
// groups in flight stay as bytes until their plan is known.
namespace manychain::detail::version_1 {

struct Part {
  std::map<std::uint64_t, Outcome> finished;
  std::map<std::uint64_t, std::string> running;
  std::vector<double> witness;
};

struct Run {
  Identity identity;
  std::vector<Part> parts;
};

/// These throw InputError if the contents are not laid out as that release wrote them.
Run read(std::string_view contents);
PartState migrate(Part part, const Identity& identity, const Plan& plan);

/// The defaults of that release, which it did not store.
CommandDefaults defaults(const Identity& identity, int dimension);

}  // namespace manychain::detail::version_1
