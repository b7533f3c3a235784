#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "support/embedded_file.hpp"

namespace manychain::detail {

struct CacheEntry {
  std::filesystem::path folder;
  bool was_there;
};

/// The cache's folder for `key`. If it is missing, `fill` writes its files in a temporary folder,
/// which is then renamed, so that processes sharing the cache never see half an entry.
CacheEntry cached(std::string_view key,
                  const std::function<void(const std::filesystem::path&)>& fill);

/// The headers that model files are compiled with.
std::span<const EmbeddedFile> model_headers();

/// A folder of the cache that holds them.
std::filesystem::path cached_headers();

/// Changes whenever one of those headers does.
const std::string& headers_identity();

/// Changes whenever a program or library is replaced.
std::string file_identity(const std::filesystem::path& file);

void write_text(const std::filesystem::path& file, std::string_view text);

}  // namespace manychain::detail
