#pragma once

#include <filesystem>

namespace manychain::detail {

/// Claims a file for this run, through a hidden file beside it, since the file itself is replaced
/// at each save. The system drops the claim of a process that dies. On a file system without locks,
/// every claim succeeds.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  [[nodiscard]] bool is_held_elsewhere() const { return is_held_elsewhere_; }

 private:
  /// Returns false if it is worth trying again.
  bool try_once();

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_held_elsewhere_ = true;
};

}  // namespace manychain::detail
