#include "model/cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <manychain/error.hpp>

#include "support/digest.hpp"
#include "support/janitor.hpp"

namespace manychain::detail {

namespace {

namespace fs = std::filesystem;

/// Code is loaded from here, so nobody else may be able to write to it.
fs::path cache_root() {
  const char* const xdg = std::getenv("XDG_CACHE_HOME");
  const char* const home = std::getenv("HOME");
  const bool is_chosen = xdg != nullptr && xdg[0] != '\0';
  fs::path root = is_chosen
                      ? fs::absolute(xdg) / "manychain"
                      : fs::path(home != nullptr ? home : "/nonexistent") / ".cache/manychain";
  std::error_code ignored;
  if (is_chosen || home != nullptr) fs::create_directories(root.parent_path(), ignored);
  ::mkdir(root.c_str(), 0700);
  // Compute nodes often have no home folder, or one that is read-only.
  if (!is_chosen && ::access(root.c_str(), W_OK) != 0) {
    root = fs::temp_directory_path() / fmt::format("manychain-{}", ::geteuid());
    ::mkdir(root.c_str(), 0700);
  }
  struct stat link {
  }, status{};
  if (::lstat(root.c_str(), &link) != 0 || ::stat(root.c_str(), &status) != 0) {
    throw Error(
        fmt::format("cannot make the cache '{}': {}; set XDG_CACHE_HOME to a folder of yours",
                    root.string(), std::strerror(errno)));
  }
  if (!S_ISDIR(status.st_mode) || link.st_uid != ::geteuid() || status.st_uid != ::geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw Error(fmt::format(
        "the cache '{}' is not a folder that only you own and can write, so its code cannot be "
        "trusted; remove it, or set XDG_CACHE_HOME to a folder of yours",
        root.string()));
  }
  return root;
}

/// A checksum of an entry's files, which shows damage before any of them is loaded.
std::string seal_of(const fs::path& folder) {
  std::uint64_t sum = 0;
  std::error_code unreadable;
  for (const auto& file : fs::recursive_directory_iterator(folder, unreadable)) {
    if (!file.is_regular_file() || file.path().filename() == "seal") continue;
    std::string bytes(file.file_size(), '\0');
    std::ifstream(file.path(), std::ios::binary).read(bytes.data(), std::ssize(bytes));
    sum += checksum(bytes);
  }
  return std::to_string(sum);
}

}  // namespace

CacheEntry cached(std::string_view key, const std::function<void(const fs::path&)>& fill) {
  const fs::path root = cache_root(), folder = root / sha256(key);
  std::error_code ignored;
  if (std::string seal; fs::exists(folder, ignored)) {
    if (std::ifstream(folder / "seal") >> seal && seal == seal_of(folder)) return {folder, true};
    fs::remove_all(folder, ignored);
  }
  std::string temporary = root / "partial-XXXXXX";
  if (::mkdtemp(temporary.data()) == nullptr) {
    throw Error(
        fmt::format("cannot write in the cache '{}': {}; set XDG_CACHE_HOME to another folder",
                    root.string(), std::strerror(errno)));
  }
  const Janitor janitor(temporary);
  try {
    fill(temporary);
    write_text(fs::path(temporary) / "seal", seal_of(temporary));
  } catch (...) {
    fs::remove_all(temporary, ignored);
    throw;
  }
  // If this fails, another process has just put the same entry there.
  if (::rename(temporary.c_str(), folder.c_str()) != 0) fs::remove_all(temporary, ignored);
  return {folder, false};
}

const std::string& headers_identity() {
  static const std::string identity = [] {
    std::string digests;
    for (const EmbeddedFile& header : model_headers()) digests += header.sha256;
    return sha256(digests);
  }();
  return identity;
}

fs::path cached_headers() {
  const auto write_headers = [](const fs::path& folder) {
    for (const EmbeddedFile& header : model_headers()) {
      fs::create_directories((folder / header.name).parent_path());
      write_text(folder / header.name, header.text);
    }
  };
  return cached(headers_identity(), write_headers).folder;
}

std::string file_identity(const fs::path& file) {
  struct stat status {};
  ::stat(file.c_str(), &status);
  return fmt::format("{} {} {}", file.string(), status.st_size, status.st_mtime);
}

void write_text(const fs::path& file, std::string_view text) {
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << text << std::flush)) {
    throw Error(fmt::format("cannot write '{}': {}; free some space, or set XDG_CACHE_HOME",
                            file.string(), std::strerror(errno)));
  }
}

}  // namespace manychain::detail
