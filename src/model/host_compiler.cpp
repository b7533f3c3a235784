#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <cerrno>
#include <cstring>
#include <sstream>

#include "model/compilers.hpp"
#include "support/atomic_file.hpp"
#include "support/janitor.hpp"
#include "support/spawn.hpp"

extern "C" double Sleef_sin_u10(double);

namespace manychain::detail {
namespace {

std::filesystem::path find_host_compiler() {
  const char* const chosen = std::getenv("MANYCHAIN_CXX");
  const auto names = chosen != nullptr ? std::vector<std::string>{chosen}
                                       : std::vector<std::string>{"g++", "clang++", "c++"};
  for (const std::string& name : names) {
    auto folders = folders_in("PATH");
    if (name.find('/') != std::string::npos) folders = {"."};
    for (const auto& folder : folders) {
      if (::access((folder / name).c_str(), X_OK) == 0)
        return std::filesystem::absolute(folder / name);
    }
  }
  throw Error(
      fmt::format("a model file needs a C++20 compiler, and '{}' was not found; install g++ 11 or "
                  "later, or set "
                  "MANYCHAIN_CXX to a compiler",
                  names.front()));
}

/// What -march=native depends on. A cache may be shared by the unlike nodes of a cluster.
std::string processor_identity() {
  std::string identity = fmt::format("{} {}", ::getauxval(AT_HWCAP), ::getauxval(AT_HWCAP2));
#ifdef __x86_64__
  for (const auto& [leaf, subleaf] : {std::pair{1U, 0U}, {7U, 0U}, {7U, 1U}, {0x80000001U, 0U}}) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid_count(leaf, subleaf, &a, &b, &c, &d);
    identity += fmt::format(" {} {} {} {}", a, leaf == 7 ? b : 0, c, d);  // b names the core
  }
#endif
  return identity;
}

std::filesystem::path loaded_sleef() {
  Dl_info info{};
  ::dladdr(reinterpret_cast<void*>(&Sleef_sin_u10), &info);
  return std::filesystem::absolute(info.dli_fname);
}

std::vector<std::string> host_flags(HostBuild build) {
  std::vector<std::string> flags = {"-std=c++20",
                                    "-shared",
                                    "-fPIC",
                                    "-pipe",
                                    "-nodefaultlibs",
                                    "-fvisibility=hidden",
                                    "-fno-threadsafe-statics",
                                    "-fno-math-errno",
                                    "-fno-trapping-math",
                                    "-fno-stack-protector",
                                    "-Wno-psabi",
                                    "-Werror=return-type",
                                    "-Werror=vla"};
  if (build == HostBuild::describe) {
    // With finite loops, the compiler could remove one that never ends.
    flags.insert(flags.end(),
                 {"-O1", "-fno-finite-loops", "-fsanitize=bounds,integer-divide-by-zero",
                  "-fsanitize=signed-integer-overflow,shift-exponent,float-cast-overflow",
                  "-Werror=unused-result", "-Werror=unused-value", "-Werror=uninitialized",
                  "-Wno-maybe-uninitialized", "-Wno-sometimes-uninitialized", "-Werror=overflow",
                  "-Werror=logical-not-parentheses", "-Wfloat-conversion"});
  } else {
#ifdef __x86_64__
    flags.emplace_back("-march=native");
#else
    flags.emplace_back("-mcpu=native");
#endif
    flags.insert(flags.end(), {"-O2", "-ffp-contract=fast", "-fno-exceptions"});
  }
  return flags;
}

/// Sends what the compiler prints to `log`, and returns whether it succeeded.
bool run_compiler(const std::vector<std::string>& words, const std::filesystem::path& log) {
  Invocation compiler{.words = words, .environment = {"LC_ALL=C"}, .log = log};
  for (char** variable = environ; *variable != nullptr; ++variable)
    compiler.environment.emplace_back(*variable);
  // In the janitor's group, the compiler and its own children end when we do.
  const Janitor janitor;
  if (janitor.group() != 0) compiler.group = janitor.group();
  const pid_t child = spawn(compiler);
  if (child == 0) {
    throw Error(fmt::format("cannot start the compiler '{}': {}; set MANYCHAIN_CXX to another",
                            words[0], std::strerror(errno)));
  }
  const int status = wait_for(child);
  if (WIFSIGNALED(status)) {
    throw Error(
        fmt::format("the compiler '{}' was ended by signal {}", words[0], WTERMSIG(status)));
  }
  return WEXITSTATUS(status) == 0;
}

}  // namespace

std::vector<std::filesystem::path> folders_in(const char* variable) {
  const char* const value = std::getenv(variable);
  std::vector<std::filesystem::path> folders;
  std::istringstream list(value != nullptr ? value : "");
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

CacheEntry compile_for_host(const std::string& source, HostBuild build) {
  const std::filesystem::path compiler = find_host_compiler(), sleef = loaded_sleef();
  std::vector<std::string> words = host_flags(build);
  const std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", file_identity(compiler), fmt::join(words, " "),
                  build == HostBuild::kernel ? processor_identity() : "", sleef.filename().string(),
                  headers_identity(), source);
  return cached(key, [&](const std::filesystem::path& folder) {
    write_text(folder / "source.cpp", source);
    words.insert(words.begin(), compiler);
    words.insert(words.end(),
                 {"-isystem", cached_headers(), folder / "source.cpp", "-o", folder / "module.so",
                  "-Wl,--as-needed", sleef, "-lm", "-lc", "-lgcc"});
    if (!run_compiler(words, folder / "log") || !exists(folder / "module.so")) {
      throw CompileFailure(read_file(folder / "log", "the compiler's output", SIZE_MAX));
    }
  });
}

}  // namespace manychain::detail
