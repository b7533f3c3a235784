#pragma once

#include <cereal/cereal.hpp>
#include <cereal/types/common.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <cstring>
#include <manychain/error.hpp>
#include <string>
#include <string_view>

// Values to bytes and back, through cereal, in the layout of its binary archive. That archive is
// not used itself because it believes any length that it reads, and copies through streams.
namespace manychain::detail {

class Packer : public cereal::OutputArchive<Packer, cereal::AllowEmptyClassElision> {
 public:
  explicit Packer(std::string& bytes) : OutputArchive(this), bytes_(bytes) {}

  void transfer(const void* values, std::size_t size) {
    if (size > 0) bytes_.append(static_cast<const char*>(values), size);
  }

 private:
  std::string& bytes_;
};

class Unpacker : public cereal::InputArchive<Unpacker, cereal::AllowEmptyClassElision> {
 public:
  explicit Unpacker(std::string_view bytes) : InputArchive(this), unread_(bytes) {}

  static void require(bool is_sound) {
    if (!is_sound) throw InputError("its contents are not laid out as expected");
  }

  void transfer(void* values, std::size_t size) {
    require(size <= unread());
    if (size > 0) std::memcpy(values, unread_.data(), size);
    unread_.remove_prefix(size);
  }
  [[nodiscard]] std::size_t unread() const { return unread_.size(); }

 private:
  std::string_view unread_;
};

template <class A>
concept EitherPacker = std::is_same_v<A, Packer> || std::is_same_v<A, Unpacker>;

template <EitherPacker A, class T>
std::enable_if_t<std::is_arithmetic_v<T>> serialize(A& archive, T& value) {
  if constexpr (std::is_same_v<T, bool> && std::is_same_v<A, Unpacker>) {
    char byte = 0;
    archive(byte);
    value = byte != 0;
  } else {
    archive.transfer(&value, sizeof value);
  }
}

template <EitherPacker A, class T>
void serialize(A& archive, cereal::BinaryData<T>& values) {
  archive.transfer(values.data, values.size);
}

template <EitherPacker A, class T>
void serialize(A& archive, cereal::NameValuePair<T>& named) {
  archive(named.value);
}

/// Every item takes at least a byte, which bounds what a false length can allocate.
template <EitherPacker A, class T>
void serialize(A& archive, cereal::SizeTag<T>& length) {
  archive(length.size);
  if constexpr (std::is_same_v<A, Unpacker>) Unpacker::require(length.size <= archive.unread());
}

template <class... T>
std::string pack(const T&... values) {
  std::string bytes;
  Packer{bytes}(values...);
  return bytes;
}

/// Throws InputError if the bytes are not exactly such values.
template <class... T>
void unpack(std::string_view bytes, T&... values) {
  Unpacker archive(bytes);
  archive(values...);
  Unpacker::require(archive.unread() == 0);
}

}  // namespace manychain::detail

CEREAL_SETUP_ARCHIVE_TRAITS(manychain::detail::Unpacker, manychain::detail::Packer)
