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

namespace {

std::filesystem::path followed(const std::filesystem::path& file) {
  std::error_code ignored;
  return is_symlink(file, ignored) ? weakly_canonical(file, ignored) : file;
}

std::string temporary_prefix(const std::filesystem::path& destination) {
  return fmt::format(".{:.100}.", destination.filename().string());
}

}  // namespace

AtomicFile::AtomicFile(const std::filesystem::path& destination)
    : destination_(followed(destination)),
      temporary_(destination_.parent_path() / fmt::format("{}{:08x}.partial",
                                                          temporary_prefix(destination_),
                                                          std::random_device{}())),
      janitor_(temporary_) {
  struct stat existing {};
  const bool exists = ::stat(destination_.c_str(), &existing) == 0;
  if (destination_.filename().empty() || (exists && !S_ISREG(existing.st_mode))) {
    throw InputError(fmt::format("cannot write '{}': it is not a regular file; give a file name",
                                 destination_.string()));
  }
  descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                       exists ? (existing.st_mode & 0777U) | S_IRUSR | S_IWUSR : 0666U);
  if (descriptor_ < 0) {
    throw InputError(fmt::format("cannot write '{}': {}; choose a folder that exists and is yours",
                                 destination_.string(), std::strerror(errno)));
  }
}

void AtomicFile::remove_leftovers(const std::filesystem::path& destination) {
  const std::filesystem::path file = followed(destination);
  const std::string prefix = temporary_prefix(file);
  const auto folder = file.has_parent_path() ? file.parent_path() : ".";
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

void AtomicFile::write(std::string_view bytes) {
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
