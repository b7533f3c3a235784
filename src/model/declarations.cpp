#include "model/declarations.hpp"

#include <fmt/format.h>

#include "support/pack.hpp"

namespace manychain::detail {

std::string element_name(const char* name, int rank, int i, int j) {
  if (rank == 0) return name;
  return rank == 1 ? fmt::format("{}[{}]", name, i) : fmt::format("{}[{},{}]", name, i, j);
}

std::string Declarations::shape() const {
  std::string text;
  for (const Parameter& parameter : parameters) {
    const auto& declared = parameter.declaration;
    text += pack(std::string(declared.name.text), declared.shape.rows, declared.shape.cols,
                 declared.shape.rank, declared.coordinates, std::string(declared.constraint));
    // Data decide whether a bound counts, and so what kind of coordinate it gives.
    for (const CoordinateFacts& range : parameter.coordinates) {
      text += pack(range.low > -infinity, range.high < infinity);
    }
  }
  for (const DerivedQuantity& quantity : derived) {
    text += pack(std::string(quantity.name), quantity.rank, quantity.cells);
  }
  return text;
}

std::vector<std::string> Declarations::variable_names() const {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) {
    const ParameterShape shape = parameter.declaration.shape;
    for (int i = 0; i < shape.size(); ++i) {
      names.push_back(element_name(parameter.declaration.name.text, shape.rank, i / shape.cols,
                                   i % shape.cols));
    }
  }
  for (const DerivedQuantity& quantity : derived) {
    for (const auto& [i, j] : quantity.cells) {
      names.push_back(element_name(quantity.name, quantity.rank, i, j));
    }
  }
  return names;
}

}  // namespace manychain::detail
