#pragma once

// What comes after a model file, which is in namespace manychain::model::user, in its describe
// pass. The module is built with -fsanitize and handles the reports itself, so that a local array
// is checked like any other.
namespace manychain::model {

struct SanitizerLocation {
  const char* file;
  unsigned line, column;
};

/// Each report starts with a location. Its line is of use only in the file called "<model>".
static int line_of(const void* report) {
  const auto* const location = static_cast<const SanitizerLocation*>(report);
  return location->file[0] == '<' ? static_cast<int>(location->line) : 0;
}

/// The mathematical functions may wrap integers around on purpose.
static void report_overflow(const void* location) {
  const char* const file = static_cast<const SanitizerLocation*>(location)->file;
  if (line_of(location) == 0 && __builtin_strstr(file, "checks.hpp") == nullptr) return;
  report(line_of(location),
         "an integer overflows here, since an int ends at 2147483647; compute in double, as in "
         "`1.0 * n * n`");
}

static void run_prepare(Describer& host) {
  current_host = &host;
  if (early_mistake.objection.text != nullptr)
    host.mistake(early_mistake.line, early_mistake.objection);
  Data data(host);
  user::prepare(data);
}

static Evaluation run_model(Describer& host, bool with_jacobian, tape::Recorder* recorder) {
  current_host = &host;
  trace = {.recorder = recorder};
  DescribeContext context(host);
  Model m(context);
  const auto function = &user::model;  // not a template, which a kernel could not declare
  function(m);
  const bool constants_matter = trace.constants_matter;
  const auto [handle, total] = m.total(with_jacobian).operand();
  return {total, m.terms().constants(), constants_matter, trace.operations, trace.steps, handle};
}

static void set_watcher([[maybe_unused]] Watcher* watcher) {
#ifdef MANYCHAIN_MODEL_WATCHED
  watch::watcher = watcher;
#endif
}

}  // namespace manychain::model

extern "C" {

void __ubsan_handle_out_of_bounds(void* data, void* index) {
  using namespace manychain::model;
  current_host->out_of_range({nullptr, line_of(data)}, "index",
                             static_cast<int>(reinterpret_cast<long>(index)), 0);
}

void __ubsan_handle_divrem_overflow(void* data, void*, void*) {
  using namespace manychain::model;
  report(line_of(data), check::divided_by_zero);
}

void __ubsan_handle_add_overflow(void* data, void*, void*) {
  manychain::model::report_overflow(data);
}
void __ubsan_handle_sub_overflow(void* data, void*, void*) {
  manychain::model::report_overflow(data);
}
void __ubsan_handle_mul_overflow(void* data, void*, void*) {
  manychain::model::report_overflow(data);
}
void __ubsan_handle_negate_overflow(void* data, void*) { manychain::model::report_overflow(data); }
void __ubsan_handle_float_cast_overflow(void* data, void*) {
  manychain::model::report_overflow(data);
}
void __ubsan_handle_shift_out_of_bounds(void* data, void*, void*) {
  manychain::model::report_overflow(data);
}

extern __attribute__((visibility("default"))) const manychain::model::Module manychain_module;
const manychain::model::Module manychain_module = {
    manychain::core::same<manychain::model::real::Mask, bool>,
    !manychain::core::same<decltype(manychain::model::user::propose(
                               *static_cast<manychain::model::Proposal*>(nullptr))),
                           manychain::model::user::Absent>,
    manychain::model::run_prepare, manychain::model::run_model, manychain::model::set_watcher};
}
