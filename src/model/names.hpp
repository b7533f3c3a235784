#pragma once

#include <unordered_map>
#include <unordered_set>

#include "model/tokens.hpp"

// The variables and functions that a model file declares, as far as its tokens show them.
namespace manychain::detail {

struct Variable {
  enum class Home { file, type, parameter, block };

  int name = 0;           ///< a token, like every int here
  std::string_view type;  ///< the last word of it
  Home home = Home::block;
  TokenRange scope, initializer;
  bool has_initializer = false;
  bool is_const = false, is_static = false, is_array = false;
  bool is_alias = false;  ///< a reference or a pointer
  int hides = -1;         ///< the name of a variable further out
  std::vector<int> uses;
};

struct Function {
  int name = 0;
  std::string_view type;
  TokenRange body;  ///< empty for a declaration
  bool is_member = false;
};

class Names {
 public:
  explicit Names(const Tokens& tokens);

  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  /// The variable that a token declares or uses, or null.
  [[nodiscard]] const Variable* variable_at(int token) const;
  [[nodiscard]] bool declares_function(std::string_view name) const;

 private:
  void read_declaration(const Tokens& tokens, int name);

  std::vector<Variable> variables_;
  std::vector<Function> functions_;
  std::unordered_set<std::string_view> function_names_;
  std::unordered_map<int, std::size_t> by_token_;
};

bool is_density(std::string_view name);

}  // namespace manychain::detail
