#pragma once

#include <cstddef>
#include <manychain/error.hpp>
#include <manychain/options.hpp>
#include <manychain/run.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/utilities.hpp"

namespace manychain::detail {

/// Runs of values in a back end's memory, whose order statistics are wanted.
struct Columns {
  const double* first;
  std::size_t count;
  std::size_t stride;
  std::size_t length;
};

/// A place where chains live and advance. Work is done in the order it is given, and may still be
/// running when a call returns; `download` and `wait` return when it is done.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Device kind() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  /// "sm_90", or "native" for a CPU.
  [[nodiscard]] virtual std::string architecture() const = 0;
  [[nodiscard]] virtual std::size_t free_memory() const = 0;
  /// How many chains keep it busy.
  [[nodiscard]] virtual std::int64_t chains_in_flight() const = 0;

  /// Uninitialised, and aligned for any vector.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;
  /// The caller may change or free `from` as soon as this returns.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  /// A hint that these contents will not be read again.
  virtual void discard(void* /*memory*/, std::size_t /*bytes*/) {}
  virtual void wait() = 0;

  /// A launch of no chains does no work, but fails if the kernel cannot run here.
  virtual void run(const launch::Kernel& kernel, const launch::Launch& launch, int jobs) = 0;
  virtual void run(std::span<const Task> tasks) = 0;

  /// [column][probability], interpolated as R's type 7. A column with a NaN gives any value.
  virtual std::vector<double> quantiles(std::span<const Columns> columns,
                                        std::span<const double> probabilities) = 0;

  /// The kernel called `name` in a compiled model. It stays loaded as long as the back end.
  virtual launch::Kernel load(const std::filesystem::path& module, const char* name) = 0;

  /// Whether these bytes hold the address of memory that only this device can read.
  [[nodiscard]] virtual bool points_to_device(std::string_view bytes) const = 0;
};

/// Memory of a back end that grows when more is needed.
class DeviceBuffer {
 public:
  explicit DeviceBuffer(Backend& backend) : backend_(&backend) {}

  /// The old contents are lost if it grows.
  template <class T = double>
  T* reserve(std::size_t count) {
    if (count * sizeof(T) > bytes_ || !memory_) {
      backend_->wait();
      memory_.reset();
      bytes_ = std::max(count * sizeof(T), std::min<std::size_t>(2 * bytes_, 1U << 26U));
      memory_ = backend_->allocate(std::max<std::size_t>(bytes_, 256));
    }
    return static_cast<T*>(memory_.get());
  }

  template <class T>
  T* fill(std::span<const T> values) {
    T* const copy = reserve<T>(values.size());
    backend_->upload(copy, values.data(), values.size_bytes());
    return copy;
  }

 private:
  Backend* backend_;
  std::shared_ptr<void> memory_;
  std::size_t bytes_ = 0;
};

/// `--threads`, or what OpenMP offers.
int thread_count(const Options& options);
/// What this process may use, allowing for its control group and limits.
std::size_t host_memory();

/// A compiled model on the host, as the handle that `dlsym` takes.
std::shared_ptr<void> load_module(const std::filesystem::path& module);

std::unique_ptr<Backend> make_cpu_backend(int threads);

/// The machine has no NVIDIA driver, or this build has no CUDA, so nobody expects a GPU to be used.
class NoGpu : public InputError {
 public:
  using InputError::InputError;
};

/// Throws NoGpu, or InputError with the reason, unless a driver offers a GPU. It makes no context.
void require_gpu();
/// Throws likewise, and if the chosen GPU cannot be used.
std::unique_ptr<Backend> make_cuda_backend(const Options& options);

DeviceInfo describe_cpu();
std::vector<DeviceInfo> describe_gpus();

}  // namespace manychain::detail
