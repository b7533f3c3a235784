#pragma once

#include <manychain/detail/math/constraint_facts.hpp>

namespace manychain::tape {
class Recorder;
}  // namespace manychain::tape

// The interface between the library and a model file's describe pass, which runs on the host
// with every index checked. A method that meets a mistake throws, and does not return.
namespace manychain::model {

enum class DataKind { reals, integers, scalar, integer };

struct Label {
  const char* text;
  int line;
};

struct DataView {
  const void* values;  ///< int for the integer kinds, otherwise double
  int rows, cols;
};

struct ParameterDeclaration {
  Label name;
  ParameterShape shape;
  const char* constraint;
  int coordinates;
  bool depends_on_parameters;
  Objection objection;
};

struct ParameterView {
  double* coordinates;
  const double* given;  ///< if not null, values from which to work out the coordinates
  double* values;
  /// To be filled unless they are null, for each coordinate and for each value.
  CoordinateFacts* coordinate_facts;
  char* is_fixed;
};

class Describer {
 public:
  virtual DataView data(Label name, DataKind kind) = 0;
  virtual double* new_data(Label name, int rows, int cols, int rank) = 0;
  virtual ParameterView parameter(const ParameterDeclaration& declaration) = 0;
  virtual void check_start(Label name, const Objection& objection) = 0;
  virtual void derived(Label name, int rank, int i, int j, double value) = 0;
  /// Returns a flag that is set when the name is used for another array.
  virtual const bool* scratch(Label name, int rows, int cols) = 0;
  /// Memory that lasts until the model function returns.
  virtual void* allocate(unsigned long bytes) = 0;
  [[noreturn]] virtual void out_of_range(Label array, const char* what, long index, long size) = 0;
  [[noreturn]] virtual void wrong_size(Label array, const char* what, int size, int wanted) = 0;
  /// Each {} of the text takes one of the two numbers.
  [[noreturn]] virtual void mistake(int line, const Objection& objection) = 0;

 protected:
  ~Describer() = default;
};

/// Is told of each step of a watched module; see watch.hpp.
class Watcher {
 public:
  virtual void at(int /*line*/) {}
  virtual void turn(int /*loop_line*/, bool /*goes_on*/) {}
  virtual void read(const char* /*data*/, int /*index*/, double /*value*/) {}
  virtual void begin_argument() {}
  /// Only of one that is free of parameters.
  virtual void argument(int /*call*/, int /*position*/, double /*value*/) {}
  virtual void end_argument() {}
  virtual void added(double /*term*/) {}

 protected:
  ~Watcher() = default;
};

struct Evaluation {
  double log_density;
  double constants;       ///< the part of it that a kernel may drop
  bool constants_matter;  ///< one of them went anywhere but straight into the log-density
  long operations;        ///< additions of reals, a measure of the model's cost
  long steps;             ///< all operations on reals
  int handle;             ///< of the log-density, if it was recorded
};

/// What a describe module exports, as `manychain_module`.
struct Module {
  bool branches;
  bool has_proposal;
  void (*prepare)(Describer& host);
  Evaluation (*evaluate)(Describer& host, bool with_jacobian, tape::Recorder* recorder);
  void (*set_watcher)(Watcher* watcher);  ///< for this thread, in a watched module
};

}  // namespace manychain::model
