#pragma once

#include <manychain/detail/lanes/lanes.hpp>

// How the sampler moves values between Lanes, memory and the floats of random noise.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

template <class Real, bool = Real::width == 1>
struct Companions {
  using Floats = float;
  using Sum = Scalar<double>;
};
#ifndef __CUDA_ARCH__
template <class Real>
struct Companions<Real, false> {
  using Floats = native::Floats;
  using Sum = Packet<double>;
};
#endif

/// A float, a random word and a double for each lane of `Real`.
template <class Real>
using FloatsOf = typename Companions<Real>::Floats;
template <class Real>
using WordsOf = native::Bits<FloatsOf<Real>>;
template <class Real>
using SumOf = typename Companions<Real>::Sum;

template <class Real>
MANYCHAIN_INLINE Real from_floats(FloatsOf<Real> x) {
#ifndef __CUDA_ARCH__
  if constexpr (Real::parts == 2) {
    return Real::of(native::widen<0>(x), native::widen<1>(x));
  } else
#endif
    return Real::of(x);
}

template <class Real>
MANYCHAIN_INLINE FloatsOf<Real> to_floats(Real x) {
#ifndef __CUDA_ARCH__
  if constexpr (Real::parts == 2) {
    return native::narrow(x.part[0], x.part[1]);
  } else
#endif
    return static_cast<FloatsOf<Real>>(x.part[0]);
}

template <class To, class From>
MANYCHAIN_INLINE To convert(From x) {
  if constexpr (same<To, From>) {
    return x;
  } else {
    return from_floats<To>(to_floats(x));
  }
}

/// Reads consecutive doubles, one per lane. They are aligned for a vector.
template <class Real>
MANYCHAIN_INLINE Real load(const double* from) {
  if constexpr (Real::width == 1) {
    return *from;
  } else {
    using Sum = SumOf<Real>;
    const auto* vectors = reinterpret_cast<const typename Sum::Native*>(from);
    return convert<Real>(Sum::of(vectors[0], vectors[1]));
  }
}

template <class Real>
MANYCHAIN_INLINE void store(double* to, Real x) {
  using Sum = SumOf<Real>;
  const Sum sum = convert<Sum>(x);
  auto* natives = reinterpret_cast<typename Sum::Native*>(to);
  natives[0] = sum.part[0];
  if constexpr (Sum::parts == 2) natives[1] = sum.part[1];
}

/// The lanes of a value, spread out for code that treats each chain by itself.
template <class Real>
struct alignas(sizeof(SumOf<Real>)) Spread {
  double lane[Real::width];

  Spread() = default;
  MANYCHAIN_INLINE explicit Spread(Real x) { store(lane, x); }
  [[nodiscard]] MANYCHAIN_INLINE Real gather() const { return load<Real>(lane); }
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
