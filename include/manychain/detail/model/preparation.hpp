#pragma once

#include <manychain/detail/model/arrays.hpp>
#include <manychain/detail/model/describer.hpp>

#ifdef MANYCHAIN_MODEL_WATCHED
#include <manychain/detail/model/watch.hpp>
#endif

namespace manychain::model {

/// A name must be a literal, since kernels look it up while they are compiled. The parameter's
/// name is what a compiler shows when it is not.
struct HostName : Label {
  template <int N>
  MANYCHAIN_INLINE HostName(const char (&a_string_literal)[N], int at = __builtin_LINE())
      : Label{a_string_literal, at} {}
};

struct HostGuard {
  Describer* host;
  Label name;
  const bool* is_replaced = nullptr;  ///< of a scratch array

  MANYCHAIN_INLINE int within(Index i, int size, const char* what) const {
    if (is_replaced != nullptr && *is_replaced) {
      host->mistake(i.line,
                    {"a scratch array is used after m.scratch has made another of the same name, "
                     "and the two share their values; give each its own name"});
    }
    if (i.value < 0 || i.value >= size)
      host->out_of_range({name.text, i.line}, what, i.value, size);
    return i.value;
  }
  MANYCHAIN_INLINE void equal(int size, int wanted, const char* what) const {
    if (size != wanted) host->wrong_size(name, what, size, wanted);
  }
#ifdef MANYCHAIN_MODEL_WATCHED
  /// Backwards, so that the latest read of a value is its first row.
  template <core::BuiltIn T>
  void show(const T* values, int begin, int end) const {
    for (int i = end - 1; i >= begin; --i) watch::watcher->read(name.text, i, values[i]);
  }
#endif
};

template <class Stored, class Get>
using HostArray = Array<Stored, Get, HostGuard, 1024>;

/// What a model file's `prepare` function sees.
class Data {
 public:
  MANYCHAIN_INLINE explicit Data(Describer& host) : host_(&host) {}

  MANYCHAIN_INLINE auto data(HostName name) const { return read<double>(name, DataKind::reals); }
  MANYCHAIN_INLINE auto integers(HostName name) const {
    return read<int>(name, DataKind::integers);
  }
  MANYCHAIN_INLINE double scalar(HostName name) const {
    return read<double>(name, DataKind::scalar)[0];
  }
  MANYCHAIN_INLINE int integer(HostName name) const {
    return read<int>(name, DataKind::integer)[0];
  }

  /// New data, filled with zeros.
  MANYCHAIN_INLINE HostArray<double, double&> array(HostName name, int size) {
    return {host_->new_data(name, size, 1, 1), size, 1, {host_, name}};
  }
  MANYCHAIN_INLINE HostArray<double, double&> array(HostName name, int rows, int cols) {
    return {host_->new_data(name, rows, cols, 2), rows, cols, {host_, name}};
  }
  MANYCHAIN_INLINE void set(HostName name, double value) {
    *host_->new_data(name, 1, 1, 0) = value;
  }

 protected:
  Describer* host_;

 private:
  template <class T>
  [[nodiscard]] MANYCHAIN_INLINE HostArray<const T, T> read(HostName name, DataKind kind) const {
    const DataView view = host_->data(name, kind);
    return {static_cast<const T*>(view.values), view.rows, view.cols, {host_, name}};
  }
};

}  // namespace manychain::model
