#include "run/ranks.hpp"

#include <fmt/format.h>

#include <manychain/detail/core/launch.hpp>
#include <manychain/error.hpp>

namespace manychain::detail {
namespace {

enum Status : char { sound, refused, failed, stopped, stopped_resumably };

std::string describe_current_exception() {
  try {
    throw;
  } catch (const Stopped& stop) {
    return stop.what() + std::string(1, stop.resumable() ? stopped_resumably : stopped);
  } catch (const InputError& error) {
    return error.what() + std::string(1, refused);
  } catch (const std::exception& error) {
    return error.what() + std::string(1, failed);
  } catch (...) {
    return "an exception of unknown type" + std::string(1, failed);
  }
}

}  // namespace

std::vector<std::string> Ranks::gather(std::string bytes) {
  if (size() == 1) return {std::move(bytes)};
  bytes.push_back(sound);
  has_failed_ = true;
  std::vector<std::string> all = communicator_->all_gather(bytes);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    const char status = all[rank].back();
    all[rank].pop_back();
    if (status == sound) continue;
    if (status == stopped || status == stopped_resumably)
      throw Stopped(all[rank], status != stopped);
    const std::string message = fmt::format("on rank {}: {}", rank, all[rank]);
    if (status == refused) throw InputError(message);
    throw Error(message);
  }
  has_failed_ = false;
  return all;
}

void Ranks::share_failure() noexcept {
  if (size() == 1 || has_failed_) return;
  has_failed_ = true;
  try {
    communicator_->all_gather(describe_current_exception());
  } catch (...) {
    // The communicator itself is broken; the first error is the one to report.
  }
}

Share::Share(int all_chains, int rank, int ranks) : block_size(launch::tile) {
  // Enough blocks for thousands of ranks, and few enough that the host's part stays small.
  const int most_blocks = all_chains <= (1 << 20) ? 512 : 4096;
  while (i64{block_size} * most_blocks < all_chains) block_size *= 2;
  const i64 all_blocks = (i64{all_chains} + block_size - 1) / block_size;
  const auto first_of = [&](int of) {
    return static_cast<int>(
        std::min<i64>(all_chains, (all_blocks * of + ranks - 1) / ranks * block_size));
  };
  first_chain = first_of(rank);
  chains = first_of(rank + 1) - first_chain;
}

}  // namespace manychain::detail
