#pragma once

#include <filesystem>
#include <manychain/detail/model/describer.hpp>
#include <memory>
#include <optional>
#include <string>

#include "model/rewrite.hpp"
#include "target/patience.hpp"

namespace manychain::detail {

/// A model file with its describe module loaded.
class ModelCode {
 public:
  /// Throws InputError, with the user's lines, if it has a slip or does not compile.
  ModelCode(std::string source, std::string name, const Patience& patience);

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const model::Module& module() const { return *module_; }

  /// Throws the InputError for a mistake at a line of the file, or somewhere in it if that is 0.
  [[noreturn]] void refuse(int line, std::string_view what) const;

  /// The model between the headers of a kernel.
  [[nodiscard]] std::string kernel_text() const;

  /// The same model with a module that reports to a Watcher, or none if that does not compile.
  [[nodiscard]] std::optional<ModelCode> watched() const;
  [[nodiscard]] const std::vector<WatchedCall>& watched_calls() const { return watched_calls_; }

 private:
  /// A text for the describe pass that compiles.
  struct Described {
    std::string text;
    bool branches;
    std::filesystem::path folder;
  };

  [[nodiscard]] std::string wrapped(std::string_view pass, std::string_view text) const;
  [[nodiscard]] Described compile(std::string text, bool branches, bool is_watched = false) const;
  [[nodiscard]] Described compile_either_way(const std::string& text) const;
  [[nodiscard]] Described compile_with_values_checked() const;
  [[nodiscard]] Described compile_with_checks() const;
  void load(const Described& described);

  std::string source_, name_;
  PortableText portable_;
  std::vector<WatchedCall> watched_calls_;
  std::shared_ptr<void> handle_;
  const model::Module* module_ = nullptr;
};

}  // namespace manychain::detail
