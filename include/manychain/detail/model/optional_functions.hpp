#pragma once

namespace manychain::model::user {

/// A model file's own `prepare` and `propose` are not templates, so they win over these.
struct Absent {};

template <class = void>
MANYCHAIN_INLINE Absent prepare(Data&) {
  return {};
}
template <class = void>
MANYCHAIN_INLINE Absent propose(Proposal&) {
  return {};
}

}  // namespace manychain::model::user
