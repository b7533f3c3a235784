#include "support/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <manychain/error.hpp>
#include <random>

namespace manychain::detail {

AtomicFile::AtomicFile(std::filesystem::path destination) : destination_(std::move(destination)) {
  std::error_code ignored;
  if (std::filesystem::is_symlink(destination_, ignored)) {
    destination_ = std::filesystem::weakly_canonical(destination_, ignored);
  }
  struct stat existing {};
  const bool exists = ::stat(destination_.c_str(), &existing) == 0;
  if (destination_.filename().empty() || (exists && !S_ISREG(existing.st_mode))) {
    throw InputError(fmt::format("cannot write '{}': it is not a regular file; give a file name",
                                 destination_.string()));
  }
  temporary_ = destination_.parent_path() / fmt::format(".{:.100}.{:08x}.partial",
                                                        destination_.filename().string(),
                                                        std::random_device{}());
  descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                       exists ? (existing.st_mode & 0777U) | S_IRUSR | S_IWUSR : 0666U);
  if (descriptor_ < 0) {
    throw InputError(fmt::format("cannot write '{}': {}; choose a folder that exists and is yours",
                                 destination_.string(), std::strerror(errno)));
  }
}

void AtomicFile::remove_leftovers(const std::filesystem::path& destination) {
  const std::string prefix = fmt::format(".{}.", destination.filename().string());
  const auto folder = destination.has_parent_path() ? destination.parent_path() : ".";
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (name.size() == prefix.size() + 16 && name.starts_with(prefix) &&
        name.ends_with(".partial")) {
      std::filesystem::remove(entry, ignored);
    }
  }
}

AtomicFile::~AtomicFile() {
  if (descriptor_ < 0) return;
  ::close(descriptor_);
  ::unlink(temporary_.c_str());
}

const std::filesystem::path& AtomicFile::temporary_path() {
  if (!janitor_) janitor_.emplace(temporary_);
  return temporary_;
}

void AtomicFile::write(std::string_view bytes) {
  if (!janitor_) janitor_.emplace(temporary_);
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void AtomicFile::commit() {
  if (::fsync(descriptor_) != 0 || ::rename(temporary_.c_str(), destination_.c_str()) != 0) fail();
  ::close(descriptor_);
  descriptor_ = -1;
}

void AtomicFile::fail() const {
  throw Error(fmt::format(
      "cannot write '{}': {}; free some space or choose another place. Any earlier file is intact",
      destination_.string(), std::strerror(errno)));
}

std::string read_file(const std::filesystem::path& file, std::string_view what,
                      std::size_t max_bytes) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("cannot read {} '{}': {}", what, file.string(), cause));
  };
  const auto too_large = [&] {
    return refuse(fmt::format("it is over the limit of {} bytes; use a smaller file", max_bytes));
  };
  std::error_code not_regular;
  if (std::filesystem::is_directory(file, not_regular)) throw refuse("it is a folder; name a file");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw refuse(fmt::format("{}; check the path", std::strerror(errno)));
  std::string bytes;
  if (const auto size = std::filesystem::file_size(file, not_regular); !not_regular) {
    if (size > max_bytes) throw too_large();
    bytes.reserve(size);
  }
  std::array<char, 1 << 16> piece;
  while (stream.read(piece.data(), piece.size()) || stream.gcount() > 0) {
    bytes.append(piece.data(), static_cast<std::size_t>(stream.gcount()));
    if (bytes.size() > max_bytes) throw too_large();
  }
  if (stream.bad()) throw refuse(std::strerror(errno));
  return bytes;
}

}  // namespace manychain::detail
