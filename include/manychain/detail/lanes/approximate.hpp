#pragma once

#include <manychain/detail/lanes/elementary.hpp>

// Float functions for random noise and proposal densities, good to a few parts in 10^7. They
// handle no special values. A GPU has an instruction for each.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace approximate {

/// For positive, normal x.
template <class F>
MANYCHAIN_INLINE F log2(F x) {
#ifdef __CUDA_ARCH__
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  constexpr u32 one = 0x3F800000, root_half = 0x3F3504F3;
  const auto bits = native::to_bits(x) + (one - root_half);
  const F k = native::from_bits<F>((bits >> 23) | 0x4B000000U) - (0x1p23F + 127);
  const F f = native::from_bits<F>((bits & 0x007FFFFFU) + root_half) - 1.0F;
  const F f2 = f * f;
  const F even =
      native::polynomial(f2, 1.44269500F, 0.480910753F, 0.287903261F, 0.216078226F, 0.123109685F);
  const F odd = native::polynomial(f2, -0.721347468F, -0.360693268F, -0.239169881F, -0.205861881F);
  return f * (odd * f + even) + k;
#endif
}

/// For x <= 0; anything below -100 may give 2^-100.
template <class F>
MANYCHAIN_INLINE F exp2(F x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  x = x > -100.0F ? x : native::splat<F>(-100);
  const F rounded = x + (0x1.8p23F + 127);
  const F f = x - (rounded - (0x1.8p23F + 127));
  return native::from_bits<F>(native::to_bits(rounded) << 23) *
         native::polynomial(f, 1.00000008F, 0.693147188F, 0.240221075F, 0.0555035711F,
                            0.00967603192F, 0.00133908634F);
#endif
}

template <class F>
MANYCHAIN_INLINE F sqrt(F x) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return native::sqrt(x);
#endif
}

/// For |x| <= pi/2, as is `cos`.
template <class F>
MANYCHAIN_INLINE F sin(F x) {
#ifdef __CUDA_ARCH__
  return __sinf(x);
#else
  return x * native::polynomial(x * x, 1.0F, -0.166666579F, 0.00833305017F, -0.000198090174F,
                                2.60510764e-06F);
#endif
}

template <class F>
MANYCHAIN_INLINE F cos(F x) {
#ifdef __CUDA_ARCH__
  return __cosf(x);
#else
  return native::polynomial(x * x, 0.999999953F, -0.499999048F, 0.0416635732F, -0.00138536295F,
                            2.31524167e-05F);
#endif
}

}  // namespace approximate
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
