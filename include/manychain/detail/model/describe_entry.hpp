#pragma once

// What comes after a model file, which is in namespace manychain::model::user, in its describe
// pass. The module is built with -fsanitize=bounds and handles the reports itself, so that a
// local array is checked like any other.
namespace manychain::model {

static thread_local Describer* current_host;

struct SanitizerLocation {
  const char* file;
  unsigned line, column;
};

static void run_prepare(Describer& host) {
  current_host = &host;
  Data data(host);
  user::prepare(data);
}

static Evaluation run_model(Describer& host, bool with_jacobian) {
  current_host = &host;
  trace = {};
  DescribeContext context(host);
  Model m(context);
  const auto function = &user::model;  // not a template, which a kernel could not declare
  function(m);
  const bool constants_matter = trace.constants_matter;
  return {m.total(with_jacobian).used(), m.terms().constants(), constants_matter, trace.operations};
}

}  // namespace manychain::model

extern "C" {

void __ubsan_handle_out_of_bounds(void* data, void* index) {
  using namespace manychain::model;
  const int line = static_cast<int>(static_cast<const SanitizerLocation*>(data)->line);
  current_host->out_of_range({nullptr, line}, "index",
                             static_cast<int>(reinterpret_cast<long>(index)), 0);
}

void __ubsan_handle_divrem_overflow(void* data, void*, void*) {
  using namespace manychain::model;
  current_host->mistake(static_cast<int>(static_cast<const SanitizerLocation*>(data)->line),
                        "an integer is divided by zero; check the divisor and the data");
}

extern __attribute__((visibility("default"))) const manychain::model::Module manychain_module;
const manychain::model::Module manychain_module = {
    manychain::core::same<manychain::model::real::Mask, bool>,
    !manychain::core::same<decltype(manychain::model::user::propose(
                               *static_cast<manychain::model::Proposal*>(nullptr))),
                           manychain::model::user::Absent>,
    manychain::model::run_prepare, manychain::model::run_model};
}
