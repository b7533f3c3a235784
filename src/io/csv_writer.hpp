#pragma once

#include <fmt/format.h>

#include <concepts>
#include <filesystem>
#include <string_view>

#include "io/csv_records.hpp"
#include "support/atomic_file.hpp"

namespace manychain::detail::io {

/// Streams rows into a file that appears on `commit`.
class CsvWriter {
 public:
  struct Text {
    std::string_view text;
    bool always_quoted;
  };

  explicit CsvWriter(const std::filesystem::path& file) : file_(file) {}

  template <class... Cells>
  void add(const Cells&... cells) {
    ((append(cells), buffer_.push_back(',')), ...);
  }

  void end_row() {
    buffer_[buffer_.size() - 1] = '\n';
    if (buffer_.size() >= piece_bytes) flush();
  }

  void commit() {
    flush();
    file_.commit();
  }

 private:
  static constexpr std::size_t piece_bytes = 1 << 18;

  void append(std::string_view text) { buffer_.append(csv_text(text)); }

  void append(Text cell) { buffer_.append(csv_text(cell.text, cell.always_quoted)); }

  void append(std::integral auto number) {
    const fmt::format_int digits(number);
    buffer_.append(digits.data(), digits.data() + digits.size());
  }

  void append(double number) {
    const std::size_t start = buffer_.size();
    buffer_.resize(start + max_csv_number_bytes);
    buffer_.resize(write_csv_number(buffer_.data() + start, number) - buffer_.data());
  }

  void flush() {
    file_.write({buffer_.data(), buffer_.size()});
    buffer_.clear();
  }

  AtomicFile file_;
  fmt::memory_buffer buffer_;
};

}  // namespace manychain::detail::io
