#pragma once

#include <manychain/detail/model/describer.hpp>
#include <memory>
#include <string>

namespace manychain::detail {

/// A model file with its describe module loaded.
class ModelCode {
 public:
  /// Throws InputError with the compiler's messages if it does not compile.
  ModelCode(std::string source, std::string name);

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const model::Module& module() const { return *module_; }

  /// The user's text between two of our headers in manychain/detail/model/.
  [[nodiscard]] std::string wrapped(const char* prelude, const char* entry, bool branches) const;

 private:
  std::string source_, name_;
  std::shared_ptr<void> handle_;
  const model::Module* module_ = nullptr;
};

}  // namespace manychain::detail
