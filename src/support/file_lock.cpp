#include "support/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>

namespace manychain::detail {

FileLock::FileLock(const std::filesystem::path& file) {
  std::error_code unresolved;
  const std::filesystem::path real = std::filesystem::weakly_canonical(file, unresolved);
  path_ = real.parent_path() / ("." + real.filename().string() + ".lock");
  // The ranks of a job that was just killed may take a moment to go.
  constexpr int tries = 20;
  constexpr std::chrono::milliseconds pause{50};
  for (int tried = 0; tried < tries && is_held_elsewhere_; ++tried) {
    if (tried > 0) std::this_thread::sleep_for(pause);
    is_held_elsewhere_ = !try_once();
  }
}

bool FileLock::try_once() {
  const int descriptor = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (descriptor < 0) return true;
  const bool is_taken = ::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  // Its last holder removes it, and a lock on a removed file keeps nobody out.
  struct stat opened {};
  struct stat named {};
  if (is_taken || ::fstat(descriptor, &opened) != 0 || ::stat(path_.c_str(), &named) != 0 ||
      opened.st_ino != named.st_ino) {
    ::close(descriptor);
    return false;
  }
  descriptor_ = descriptor;
  return true;
}

FileLock::~FileLock() {
  if (descriptor_ < 0) return;
  ::unlink(path_.c_str());
  ::close(descriptor_);
}

}  // namespace manychain::detail
