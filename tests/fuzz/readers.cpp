// libFuzzer's entry point for the readers of files; scripts/fuzz builds and runs it. To add a
// reader, list it in `readers` and put a few valid files in seeds/<its name>/.
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <manychain/data.hpp>
#include <manychain/error.hpp>
#include <manychain/io.hpp>
#include <map>
#include <string>

#include "checkpoint/checkpoint.hpp"
#include "support/atomic_file.hpp"

namespace {

using namespace manychain;

void require(bool condition) {
  if (!condition) std::abort();
}

// Any other exception is a finding.
template <class Action>
void allow_refusal(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    require(error.what()[0] != '\0');
  }
}

void check_array(const ArrayView& view) {
  std::size_t size = 1;
  for (const std::size_t extent : view.shape) size *= extent;
  require(size == view.size);
  for (std::size_t i = 0; i < view.size; ++i) require(!std::isnan(view.values[i]));
}

void fuzz_data(const std::filesystem::path& file) {
  const Data data = Data::read(file);
  const auto names = data.names();
  for (const std::string& name : names) allow_refusal([&] { check_array(data.at(name)); });
  if (names.empty()) return;
  const DataSets sets(data, names.front());
  for (std::size_t set = 0; set < sets.size(); ++set) {
    allow_refusal([&] { check_array(sets.at(names.back(), set)); });
  }
}

void fuzz_draws(const std::filesystem::path& file) {
  const Draws draws = read_draws({file});
  require(draws.values.size() == draws.names.size() * draws.chains * draws.draws);
}

void fuzz_checkpoint(const std::filesystem::path& file) {
  using namespace detail;
  const std::string bytes = read_file(file, "the checkpoint", SIZE_MAX);
  allow_refusal([&] { StoredRun{bytes}; });
  // No mutation keeps its checksum, so the contents are also read under a header that fits them.
  for (std::uint32_t version = 1; version <= checkpoint_version; ++version) {
    allow_refusal([&] { StoredRun{checkpoint_header(bytes, version) + bytes}; });
  }
  const std::string again = encode_part(decode_part(bytes));
  require(encode_part(decode_part(again)) == again);
}

const std::map<std::string, void (*)(const std::filesystem::path&)> readers = {
    {"checkpoint", fuzz_checkpoint},
    {"data", fuzz_data},
    {"draws", fuzz_draws},
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const unsigned char* bytes, std::size_t size) {
  static const char* const name = std::getenv("MANYCHAIN_FUZZ_READER");
  static const auto reader = readers.at(name != nullptr ? name : "data");
  static const int file = ::memfd_create("input", 0);
  require(::ftruncate(file, 0) == 0 &&
          ::pwrite(file, bytes, size, 0) == static_cast<ssize_t>(size));
  allow_refusal([] { reader("/proc/self/fd/" + std::to_string(file)); });
  return 0;
}
