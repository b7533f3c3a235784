#include <dlfcn.h>
#include <fmt/format.h>
#include <omp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <manychain/error.hpp>
#include <new>

#include "backend/backend.hpp"
#include "backend/quantiles.hpp"
#include "support/parallel.hpp"

namespace manychain::detail {
namespace {

constexpr std::size_t huge_page = 2U << 20U;

/// As `run_item` for each, but with a copy's divisions taken out of its inner loop.
void run_items(const Task& task, i64 first, i64 end) {
  if (task.kind != Task::copy) {
    for (i64 item = first; item < end; ++item) run_item(task, item);
    return;
  }
  const i64 length = task.items_per_unit, stride = task.box.strides[2];
  for (i64 unit = first / length; unit * length < end; ++unit) {
    const double* const from = source_of(task, unit);
    double* const to = task.to + unit * task.box.to_stride;
    const i64 low = std::max<i64>(0, first - unit * length),
              high = std::min(length, end - unit * length);
    if (stride == 1) {
      std::copy(from + low, from + high, to + low);
    } else {
      for (i64 i = low; i < high; ++i) to[i] = from[i * stride];
    }
  }
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads) : threads_(threads) {}

  [[nodiscard]] Device kind() const override { return Device::cpu; }
  [[nodiscard]] std::string name() const override {
    return fmt::format("{} thread{}", threads_, threads_ == 1 ? "" : "s");
  }
  [[nodiscard]] std::string architecture() const override { return "native"; }
  [[nodiscard]] std::size_t free_memory() const override { return host_memory(); }
  [[nodiscard]] std::int64_t chains_in_flight() const override { return 2048LL * threads_; }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    // In a short run, faulting in small pages costs as much as the sampling.
    const bool is_large = bytes >= huge_page;
    const std::align_val_t alignment{is_large ? huge_page : 256};
    void* const memory = ::operator new(bytes, alignment);
    if (is_large) ::madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, [alignment](void* old) { ::operator delete(old, alignment); }};
  }
  void zero(void* memory, std::size_t bytes) override {
    // The first write to a page faults it in, which is most of the cost, so threads share that.
    const auto pages = static_cast<std::int64_t>((bytes + huge_page - 1) / huge_page);
    parallel_for(pages, threads_, [&](std::size_t page) {
      const std::size_t first = page * huge_page;
      std::memset(static_cast<char*>(memory) + first, 0, std::min(huge_page, bytes - first));
    });
  }
  void upload(void* to, const void* from, std::size_t bytes) override { download(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  void discard(void* memory, std::size_t bytes) override {
    if (std::align(huge_page, huge_page, memory, bytes) == nullptr) return;
    ::madvise(memory, bytes - bytes % huge_page, MADV_DONTNEED);
  }
  void wait() override {}

  void run(const launch::Kernel& kernel, const launch::Launch& launch, int jobs) override {
    // A thread takes whole tiles if there are enough, so that threads share no cache line.
    const bool by_tile = std::int64_t{launch.chains} * jobs >= 4LL * launch::tile * threads_;
    const int share = by_tile ? launch::tile : std::max(kernel.width, 8);
    const std::int64_t shares = (launch.chains + share - 1) / share;
    parallel_for(shares * jobs, threads_, [&](std::int64_t index) {
      const int first = static_cast<int>(index % shares) * share;
      for (int chain = first; chain < std::min(first + share, launch.chains);
           chain += kernel.width) {
        kernel.on_cpu(launch, static_cast<int>(index / shares), chain);
      }
    });
  }

  void run(std::span<const Task> tasks) override {
    constexpr i64 piece = 2048;
    std::vector<std::pair<const Task*, i64>> pieces;
    for (const Task& task : tasks) {
      for (i64 first = 0; first < task.items; first += piece) pieces.emplace_back(&task, first);
    }
    parallel_for(std::ssize(pieces), pieces.size() < 32 ? 1 : threads_, [&](std::int64_t index) {
      const auto [task, first] = pieces[index];
      const i64 end = std::min(first + piece, task->items);
      run_items(*task, first, end);
    });
  }

  std::vector<double> quantiles(std::span<const Columns> columns,
                                std::span<const double> probabilities) override {
    std::vector<std::span<const double>> runs;
    for (const Columns& set : columns) {
      for (std::size_t i = 0; i < set.count; ++i) {
        runs.emplace_back(set.first + i * set.stride, set.length);
      }
    }
    std::vector<double> result(runs.size() * probabilities.size());
    parallel_for(std::ssize(runs), threads_, [&](std::int64_t i) {
      select_quantiles(runs[i], probabilities, &result[i * probabilities.size()]);
    });
    return result;
  }

  launch::Kernel load(const std::filesystem::path& module, const char* name) override {
    void* const handle = modules_.emplace_back(load_module(module)).get();
    return {reinterpret_cast<decltype(launch::Kernel::on_cpu)>(::dlsym(handle, name)),
            *static_cast<const int*>(::dlsym(handle, "manychain_width"))};
  }

  [[nodiscard]] bool points_to_device(std::string_view) const override { return false; }

 private:
  int threads_;
  std::vector<std::shared_ptr<void>> modules_;
};

}  // namespace

int thread_count(const Options& options) { return options.threads.value_or(omp_get_max_threads()); }

std::size_t host_memory() {
  auto bytes = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; ::getrlimit(RLIMIT_AS, &limit) == 0) {
    bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
  std::string group;
  std::getline(std::ifstream("/proc/self/cgroup").ignore(3), group);  // after "0::"
  for (std::filesystem::path folder = group;; folder = folder.parent_path()) {
    std::ifstream file("/sys/fs/cgroup" + folder.string() + "/memory.max");
    if (std::size_t limit = 0; file >> limit) bytes = std::min(bytes, limit);
    if (!folder.has_relative_path()) return bytes;
  }
}

std::shared_ptr<void> load_module(const std::filesystem::path& module) {
  void* const handle = ::dlopen(module.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Error(fmt::format("cannot load a compiled model: {}", ::dlerror()));
  return {handle, ::dlclose};
}

std::unique_ptr<Backend> make_cpu_backend(int threads) {
  return std::make_unique<CpuBackend>(threads);
}

DeviceInfo describe_cpu() {
  std::string name = "processor";
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (!line.starts_with("model name")) continue;
    name = line.substr(std::min(line.size(), line.find(':') + 2));
    break;
  }
  return {"cpu", name, true,
          fmt::format("{} threads, {:.0f} GiB", omp_get_max_threads(),
                      static_cast<double>(host_memory()) / (1U << 30U))};
}

}  // namespace manychain::detail
