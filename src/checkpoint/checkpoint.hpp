#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "checkpoint/state.hpp"
#include "checkpoint/version_1.hpp"

namespace manychain::detail {

/// docs/hpc.md describes the file. format.hpp says how a struct grows within this version.
inline constexpr std::uint32_t checkpoint_version = 2;

std::string encode_checkpoint(const RunState& state);

/// The header that makes these contents a checkpoint of this version.
std::string checkpoint_header(std::string_view contents, std::uint32_t version);

/// A checkpoint of any version, which gives up its parts as the run reaches them.
class StoredRun {
 public:
  StoredRun() = default;
  /// Throws InputError with the cause if the bytes are not a whole checkpoint that we can read.
  explicit StoredRun(std::string_view bytes);

  [[nodiscard]] const Identity& identity() const { return old_ ? old_->identity : state_.identity; }
  [[nodiscard]] std::size_t parts() const {
    return old_ ? old_->parts.size() : state_.parts.size();
  }
  /// Those that the part was planned with, or would have been, for a target of this dimension.
  [[nodiscard]] CommandDefaults defaults(std::size_t part, int dimension) const;
  /// `plan` was made with those defaults. Throws InputError if the part does not fit it.
  PartState take(std::size_t part, const Plan& plan);

 private:
  RunState state_;
  std::optional<version_1::Run> old_;
};

/// For ranks, which send each other their groups.
std::string encode_part(const PartState& part);
PartState decode_part(std::string_view bytes);

/// The first name whose values differ between the two, or "".
std::string first_difference(const Identity& a, const Identity& b);

std::string describe_change(const std::string& name, const Identity& saved,
                            const Identity& current);

}  // namespace manychain::detail
