#include "model/model_code.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "model/compilers.hpp"

namespace manychain::detail {

ModelCode::ModelCode(std::string source, std::string name)
    : source_(std::move(source)), name_(std::move(name)) {
  if (source_.starts_with("\xEF\xBB\xBF")) source_.erase(0, 3);
  // A condition on reals converts to bool only in the second attempt, so the first compiles just
  // if the model has no branch that would part the lanes of a vector. The choice is cached too.
  const auto compile = [&](bool branches) {
    return compile_for_host(wrapped("describe_prelude", "describe_entry", branches),
                            HostBuild::describe);
  };
  const auto choose = [&](const std::filesystem::path& folder) {
    try {
      compile(false);
    } catch (const CompileFailure&) {
      compile(true);
      write_text(folder / "branches", "");
    }
  };
  try {
    const CacheEntry choice = cached("branches?" + headers_identity() + source_, choose);
    const auto file = compile(exists(choice.folder / "branches")).folder / "module.so";
    void* const handle = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) {
      throw InputError(fmt::format(
          "the model '{}' cannot be loaded: {}; define every function that it declares, and keep "
          "XDG_CACHE_HOME on a file system that may hold programs",
          name_, ::dlerror()));
    }
    handle_ = {handle, ::dlclose};
    module_ = static_cast<const model::Module*>(::dlsym(handle, "manychain_module"));
  } catch (const CompileFailure& failure) {
    throw InputError(explain(failure, source_, name_));
  }
}

std::string ModelCode::wrapped(const char* prelude, const char* entry, bool branches) const {
  return fmt::format(
      "{}#include <manychain/detail/model/{}.hpp>\n"
      "#include <manychain/detail/model/optional_functions.hpp>\n"
      "namespace manychain::model::user {{\n#line 1 \"{}\"\n{}\n\n}}\n"
      "#line 1 \"entry\"\n#include <manychain/detail/model/{}.hpp>\n",
      branches ? "#define MANYCHAIN_MODEL_BRANCHES\n" : "", prelude, model_placeholder, source_,
      entry);
}

}  // namespace manychain::detail
