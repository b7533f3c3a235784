#include "model/model_code.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "model/compilers.hpp"
#include "model/messages.hpp"
#include "model/rehearsal.hpp"
#include "support/atomic_file.hpp"
#include "support/pack.hpp"

namespace manychain::detail {
namespace {

std::string cached_text(const std::filesystem::path& file) {
  return read_file(file, "the cached file", SIZE_MAX);
}

}  // namespace

ModelCode::ModelCode(std::string source, std::string name, const Patience& patience)
    : source_(std::move(source)), name_(std::move(name)) {
  if (source_.starts_with("\xEF\xBB\xBF")) source_.erase(0, 3);
  // All that depends on the source alone is settled once, and cached.
  const auto settle = [&](const std::filesystem::path& folder) {
    const Tokens tokens(source_);
    const Names names(tokens);
    portable_ = portable_text(tokens, names);
    std::vector<Slip> slips = portable_.slips;
    find_syntax_slips(tokens, names, slips);
    find_variable_slips(tokens, names, slips);
    if (slips.empty()) find_uncalled_likelihood(tokens, names, slips);
    if (!slips.empty()) throw InputError(explain(slips, source_, name_));
    const Described described = compile_with_checks();
    rehearse_loading(described.folder / "module.so", name_, patience);
    write_text(folder / "texts",
               pack(portable_.text, portable_.uses_cmath, described.text, described.branches));
  };
  try {
    const auto folder = cached("checked" + headers_identity() + source_, settle).folder;
    std::string text;
    bool branches = false;
    unpack(cached_text(folder / "texts"), portable_.text, portable_.uses_cmath, text, branches);
    load(compile(std::move(text), branches));
  } catch (const CompileFailure& failure) {
    throw InputError(explain(failure, source_, name_));
  }
}

void ModelCode::refuse(int line, std::string_view what) const {
  throw InputError(fmt::format("{}{}: {}", name_, line != 0 ? fmt::format(":{}", line) : "", what));
}

std::string ModelCode::kernel_text() const { return wrapped("kernel", portable_.text); }

std::optional<ModelCode> ModelCode::watched() const {
  ModelCode copy = *this;
  try {
    copy.load(compile(watched_text(portable_.text, copy.watched_calls_), module_->branches, true));
  } catch (const CompileFailure&) {
    return {};
  }
  return copy;
}

std::string ModelCode::wrapped(std::string_view pass, std::string_view text) const {
  return fmt::format(
      "#include <manychain/detail/model/{0}_prelude.hpp>\n{1}"
      "#include <manychain/detail/model/optional_functions.hpp>\n"
      "namespace manychain::model::user {{\n#line 1 \"{2}\"\n{3}\n\n}}\n"
      "#line 1 \"entry\"\n#include <manychain/detail/model/{0}_entry.hpp>\n",
      pass, portable_.uses_cmath ? "#include <manychain/detail/model/cmath.hpp>\n" : "",
      model_placeholder, text);
}

ModelCode::Described ModelCode::compile(std::string text, bool branches, bool is_watched) const {
  const std::string source =
      fmt::format("#define MANYCHAIN_MODEL_DESCRIBED\n{}{}{}",
                  branches ? "#define MANYCHAIN_MODEL_BRANCHES\n" : "",
                  is_watched ? "#define MANYCHAIN_MODEL_WATCHED\n" : "", wrapped("describe", text));
  return {std::move(text), branches, compile_for_host(source, HostBuild::describe).folder};
}

/// A condition on reals converts to bool only in the second attempt, so the first compiles just if
/// the model has no branch that would part the lanes of a vector.
ModelCode::Described ModelCode::compile_either_way(const std::string& text) const {
  try {
    return compile(text, false);
  } catch (const CompileFailure&) {
    return compile(text, true);
  }
}

ModelCode::Described ModelCode::compile_with_values_checked() const {
  const std::string checked = with_checked_values(portable_.text);
  std::set<int> awkward_lines;
  try {
    return compile_either_way(checked);
  } catch (const CompileFailure& failure) {
    if (checked == portable_.text || is_about_a_cut_quotient(failure)) throw;
    awkward_lines = lines_in(failure);
  }
  // Either the model is wrong, and the messages should be about its own text, or it does with a
  // quotient one of the few things that only a plain int can do.
  Described plain = compile_either_way(portable_.text);
  try {
    return compile(with_checked_values(portable_.text, awkward_lines), plain.branches);
  } catch (const CompileFailure&) {
    return plain;
  }
}

ModelCode::Described ModelCode::compile_with_checks() const {
  Described described = compile_with_values_checked();
  const std::vector<Position> cuts = cuts_in(cached_text(described.folder / "log"));
  if (cuts.empty()) return described;
  try {
    return compile(with_checked_cuts(described.text, cuts), described.branches);
  } catch (const CompileFailure&) {
    throw InputError(explain({{cuts.front().line,
                               "a double is cut to an integer here; declare what receives it as "
                               "double, or write `int(x)` if cutting is meant"}},
                             source_, name_));
  }
}

void ModelCode::load(const Described& described) {
  void* const handle = ::dlopen((described.folder / "module.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw InputError(fmt::format(
        "the model '{}' cannot be loaded: {}; define every function that it declares, and keep "
        "XDG_CACHE_HOME on a file system that may hold programs",
        name_, ::dlerror()));
  }
  handle_ = {handle, ::dlclose};
  module_ = static_cast<const model::Module*>(::dlsym(handle, "manychain_module"));
}

}  // namespace manychain::detail
