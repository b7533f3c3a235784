#pragma once

// The device-neutral headers include no standard header: NVRTC has none, and users wait for
// every line that a model file pulls in.

#if defined(__CUDACC__) || defined(__CUDACC_RTC__)
#define MANYCHAIN_HD __host__ __device__
#else
#define MANYCHAIN_HD
#endif
// A describe pass runs only a few times, and a long one compiles ten times as fast unforced.
#ifdef MANYCHAIN_MODEL_DESCRIBED
#define MANYCHAIN_LAMBDA
#else
#define MANYCHAIN_LAMBDA __attribute__((always_inline))
#endif
#define MANYCHAIN_INLINE MANYCHAIN_HD inline MANYCHAIN_LAMBDA
// Code for a GPU that the emulator runs too. What only a card can run is under __CUDA_ARCH__.
#if defined(__CUDA_ARCH__) || defined(MANYCHAIN_EMULATED_CUDA)
#define MANYCHAIN_GPU_CODE
#endif
// A function that is called, with everything inlined into it. A clone would lose the second part.
#if defined(__clang__) || defined(__CUDACC__) || defined(__CUDACC_RTC__)
#define MANYCHAIN_APART __attribute__((noinline, flatten))
#else
#define MANYCHAIN_APART __attribute__((noinline, noclone, flatten))
#endif

// Code for each vector width has its own namespace, so that one program can hold several.
#if defined(MANYCHAIN_VECTOR_BYTES)
#define MANYCHAIN_ISA portable
#elif defined(__AVX512F__) && defined(__AVX512DQ__)
#define MANYCHAIN_ISA avx512
#define MANYCHAIN_VECTOR_BYTES 64
#define MANYCHAIN_AVX
#elif defined(__AVX2__)
#define MANYCHAIN_ISA avx2
#define MANYCHAIN_VECTOR_BYTES 32
#define MANYCHAIN_AVX
#else
#define MANYCHAIN_ISA baseline
#define MANYCHAIN_VECTOR_BYTES 16
#endif

namespace manychain {

using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

inline namespace MANYCHAIN_ISA {

inline constexpr double pi = 3.141592653589793;
inline constexpr double infinity = __builtin_bit_cast(double, 0x7FF0000000000000ULL);

namespace core {

inline constexpr double not_a_number = __builtin_bit_cast(double, 0x7FF8000000000000ULL);

#ifdef MANYCHAIN_GPU_CODE
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

template <class A, class B>
inline constexpr bool same = false;
template <class A>
inline constexpr bool same<A, A> = true;

template <class T>
concept IsDouble = same<T, double>;
template <class T>
concept IsFloat = same<T, float>;

template <bool First, class A, class B>
struct Choice {
  using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
  using Type = B;
};
template <bool First, class A, class B>
using Either = typename Choice<First, A, B>::Type;

/// Longer arrays would not fit in a thread's registers anyway.
inline constexpr int most_unrolled = 32;

/// Calls `body(i)` for i below `count`, which is at most `Bound`. A GPU keeps an array in
/// registers only if every loop over it is unrolled, which is done for few enough `Items`.
template <int Bound, int Items = Bound, class Body>
MANYCHAIN_INLINE void each(int count, Body body) {
#ifdef MANYCHAIN_GPU_CODE
  if constexpr (Items <= most_unrolled) {
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int i = 0; i < Bound; ++i) {
      if (i < count) body(i);
    }
  } else {
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
    for (int i = 0; i < count; ++i) body(i);
  }
#else
  if constexpr (Items <= 4) {
#ifndef __CUDACC__
#pragma GCC unroll 8
#endif
    for (int i = 0; i < Bound; ++i) {
      if (i < count) body(i);
    }
  } else {
    for (int i = 0; i < count; ++i) body(i);
  }
#endif
}

/// `Items` for a loop with a long body, which only a GPU gains from unrolling.
MANYCHAIN_HD constexpr int rolled_on_cpu(int items) { return on_gpu ? items : 8; }

/// Reads memory that no kernel writes, which lets a GPU compiler lift the read out of a loop.
template <class T>
MANYCHAIN_INLINE T read_only(const T* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

/// An uninitialised array: on the stack, or on the heap where it could overflow a thread's stack.
template <class T, int N, bool OnHeap = !on_gpu && (sizeof(T) * N > 131072)>
struct Buffer {
  union {
    T at[N + (N == 0 ? 1 : 0)];
  };
  MANYCHAIN_INLINE Buffer() {}
};

#ifndef __CUDA_ARCH__
template <class T, int N>
struct Buffer<T, N, true> {
  T* const at = new T[N];
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { delete[] at; }
};
#endif

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
