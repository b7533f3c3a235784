#pragma once

#include <manychain/detail/model/describer.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

// What the describe pass finds in a model, for one data set.
namespace manychain::detail {

/// "a", "a[1]" or "a[1,2]"
std::string element_name(const char* name, int rank, int i, int j);

struct DataUse {
  const char* name;  ///< like every name here, it points into the loaded module
  model::DataKind kind;
  int rows, cols;
  const double* values;
  std::shared_ptr<const std::vector<double>> prepared;  ///< owns `values`, if `prepare` made them
  std::vector<int> integers;
};

struct Parameter {
  model::ParameterDeclaration declaration;
  int first_coordinate, first_variable;
  std::vector<CoordinateFacts> coordinates;
  std::vector<char> is_fixed;  ///< for each value
};

struct DerivedQuantity {
  const char* name;
  int rank;
  std::vector<std::pair<int, int>> cells;  ///< sorted
};

struct Scratch {
  const char* name;
  int size;
};

struct Declarations {
  std::vector<DataUse> data;
  std::vector<Parameter> parameters;
  std::vector<DerivedQuantity> derived;
  std::vector<Scratch> scratch;
  int dimension = 0;
  int parameter_values = 0;
  int largest_square = 1;  ///< the rows of the largest matrix that could be a Cholesky factor
  bool constants_matter = false;
  bool is_ever_finite = false;     ///< the log-density, at a trial point
  long operations = 0, steps = 0;  ///< as in model::Evaluation

  /// Equal for data sets that can share a kernel.
  [[nodiscard]] std::string shape() const;
  [[nodiscard]] std::vector<std::string> variable_names() const;
};

}  // namespace manychain::detail
