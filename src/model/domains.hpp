#pragma once

#include <string_view>

// What the functions of a model ask of their arguments, in order to say why a log-density is never
// finite. So a value on the edge of a domain, such as 0 under a gamma, counts as outside.
namespace manychain::detail {

struct Domain {
  const char* wanted;  ///< "a positive number"
  bool (*holds)(double);
};

bool has_domain(std::string_view function);
/// Any finite number, unless the function asks for more.
Domain domain_of(std::string_view function, int position);

bool takes_count(std::string_view function, int position);

/// Whether the argument at `lesser` must not exceed the one at `greater`.
bool must_not_exceed(std::string_view function, int lesser, int greater);

}  // namespace manychain::detail
