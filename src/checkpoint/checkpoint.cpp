#include "checkpoint/checkpoint.hpp"

#include <fmt/format.h>

#include <bit>

#include "checkpoint/format.hpp"
#include "support/digest.hpp"

namespace manychain::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "checkpoints are little-endian");

constexpr std::string_view magic = "manychain checkpoint\n";
constexpr std::size_t header_size =
    magic.size() + sizeof(checkpoint_version) + 2 * sizeof(std::uint64_t);

std::string value_of(const Identity& identity, const std::string& name) {
  const auto found = identity.find(name);
  return found == identity.end() ? "not given" : found->second;
}

}  // namespace

std::string checkpoint_header(std::string_view contents, std::uint32_t version) {
  return std::string(magic) +
         pack(version, std::uint64_t{contents.size()}, checksum(contents, version));
}

std::string encode_checkpoint(const RunState& state) {
  std::string bytes = pack(state);
  bytes.insert(0, checkpoint_header(bytes, checkpoint_version));
  return bytes;
}

StoredRun::StoredRun(std::string_view bytes) {
  if (!magic.starts_with(bytes.substr(0, magic.size()))) {
    throw InputError("it is not a manychain checkpoint");
  }
  if (bytes.size() < header_size) throw InputError("it is cut short");
  std::uint32_t version = 0;
  std::uint64_t size = 0, sum = 0;
  unpack(bytes.substr(magic.size(), header_size - magic.size()), version, size, sum);
  if (version < 1 || version > checkpoint_version) {
    throw InputError(fmt::format(
        "it is corrupt, or from a later manychain: its format is {}, and this one reads 1 to {}",
        version, checkpoint_version));
  }
  bytes.remove_prefix(header_size);
  if (bytes.size() < size) {
    throw InputError(fmt::format("it is cut short, by {} bytes", size - bytes.size()));
  }
  if (bytes.size() > size || checksum(bytes, version) != sum) {
    throw InputError("it is corrupt: its checksum does not match");
  }
  if (version == 1) {
    old_ = version_1::read(bytes);
  } else {
    unpack(bytes, state_);
  }
}

std::string encode_part(const PartState& part) { return pack(part); }

PartState decode_part(std::string_view bytes) {
  PartState part;
  unpack(bytes, part);
  return part;
}

std::string first_difference(const Identity& a, const Identity& b) {
  for (const Identity* identity : {&a, &b}) {
    for (const auto& [name, value] : *identity) {
      if (value_of(a, name) != value_of(b, name)) return name;
    }
  }
  return "";
}

std::string describe_change(const std::string& name, const Identity& saved,
                            const Identity& current) {
  if (!name.starts_with("--")) {
    return fmt::format("it was saved with another {}", name == "data" ? "set of data" : name);
  }
  return fmt::format("it was saved with other options: {} was {:.60}, and is now {:.60}", name,
                     value_of(saved, name), value_of(current, name));
}

}  // namespace manychain::detail
