#pragma once

#include <sys/types.h>

#include <filesystem>

namespace manychain::detail {

/// Cleans up if this process dies, by whatever signal, while the object exists: it ends the
/// processes of its group, and removes a path. A library may not install signal handlers, so this
/// is a small child process that waits for a pipe to close. Where none can be started, nothing is
/// cleaned up.
class Janitor {
 public:
  /// `litter` is a temporary file or folder of ours, or empty.
  explicit Janitor(const std::filesystem::path& litter = {});
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;
  ~Janitor();

  /// The process group that other children may join, or 0.
  [[nodiscard]] pid_t group() const { return child_; }

 private:
  pid_t child_ = 0;
  int lifeline_ = -1;
};

}  // namespace manychain::detail
