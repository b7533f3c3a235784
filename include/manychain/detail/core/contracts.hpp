#pragma once

// A contract states what only a bug of ours can break. Test builds check those of the host, and the
// CUDA emulator those of the kernels; elsewhere the condition is not compiled.
#ifdef MANYCHAIN_CONTRACTS

#include <cstdio>
#include <cstdlib>

namespace manychain::detail {

[[noreturn]] inline void break_contract(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: broken contract: %s\n", file, line, condition);
  std::abort();
}

}  // namespace manychain::detail

#define MANYCHAIN_EXPECT(condition) \
  ((condition) ? void() : ::manychain::detail::break_contract(#condition, __FILE__, __LINE__))

#else

#define MANYCHAIN_EXPECT(condition) void()

#endif
