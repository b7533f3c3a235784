#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/janitor.hpp"

namespace manychain::detail {

/// A file that replaces its destination on `commit`, and leaves no trace without it, even if the
/// process is killed.
class AtomicFile {
 public:
  /// Throws InputError if nothing can be created beside `destination`.
  explicit AtomicFile(const std::filesystem::path& destination);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Removes the temporary files of earlier writers, which died with their janitors.
  static void remove_leftovers(const std::filesystem::path& destination);

  /// Unbuffered: pass large pieces.
  void write(std::string_view bytes);
  /// For libraries that open the file themselves.
  [[nodiscard]] const std::filesystem::path& temporary_path() const { return temporary_; }
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  Janitor janitor_;
  int descriptor_ = -1;
};

/// The whole of a file. `what` names it in the InputError: "the model file".
std::string read_file(const std::filesystem::path& file, std::string_view what,
                      std::size_t max_bytes);

}  // namespace manychain::detail
