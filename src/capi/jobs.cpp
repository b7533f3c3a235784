#include <fmt/format.h>

#include <manychain/io.hpp>

#include "capi/guard.hpp"
#include "capi/handles.hpp"
#include "run/ranks.hpp"

using namespace manychain;
using namespace manychain::capi;

namespace {

const manychain_options& or_defaults(const manychain_options* options) {
  static const manychain_options defaults{};
  return options != nullptr ? *options : defaults;
}

/// `prepare` checks the job's own arguments and returns it. A mistake that it finds must reach the
/// other ranks, which are by then waiting in the run.
template <class Prepare>
int run_job(const manychain_target* target, const manychain_options* options,
            manychain_result** result, Prepare prepare) {
  return guarded([&] {
    const manychain_options& all = or_defaults(options);
    const auto job = [&] {
      try {
        *given(result, "result") = nullptr;
        given(target, "target");
        return prepare(all);
      } catch (...) {
        detail::Ranks(all.options.communicator).share_failure();
        throw;
      }
    }();
    auto made = std::make_unique<manychain_result>();
    made->value = job(target->target, all.options);
    const auto add_reasons = [&](const Posterior& posterior) {
      auto& [lines, kinds] = made->reasons.emplace_back();
      lines = fmt::format("{}", fmt::join(posterior.reasons, "\n"));
      for (const ReasonKind kind : posterior.reason_kinds) kinds.push_back(static_cast<int>(kind));
    };
    if (const auto* one = std::get_if<SampleResult>(&made->value)) add_reasons(*one);
    if (const auto* many = std::get_if<GroupedResult>(&made->value)) {
      for (const Posterior& group : many->groups) add_reasons(group);
    }
    *result = made.release();
  });
}

Diagnosis diagnose_with(const Draws& draws, const manychain_options* options) {
  const Options& chosen = or_defaults(options).options;
  return diagnose(draws, {chosen.superchains, chosen.threads});
}

}  // namespace

int manychain_sample(const manychain_target* target, const manychain_options* options,
                     manychain_result** result) {
  return run_job(target, options, result, [](const manychain_options&) { return &sample; });
}

int manychain_sample_by(const manychain_target* target, const char* column,
                        const manychain_options* options, manychain_result** result) {
  return run_job(target, options, result, [&](const manychain_options&) {
    given(column, "column");
    return [=](const Target& bound, const Options& chosen) {
      return sample_by(bound, column, chosen);
    };
  });
}

int manychain_calibrate(const manychain_target* target, double low, double high, int count,
                        int64_t seeds, const manychain_options* options,
                        manychain_result** result) {
  return run_job(target, options, result, [&](const manychain_options& all) {
    const CalibrateOptions grid{low, high, count, seeds, all.precondition};
    return
        [=](const Target& bound, const Options& chosen) { return calibrate(bound, grid, chosen); };
  });
}

int manychain_study(const manychain_target* target, const int64_t* lengths, size_t count,
                    int64_t seeds, const manychain_options* options, manychain_result** result) {
  return run_job(target, options, result, [&](const manychain_options& all) {
    StudyOptions design = all.design;
    design.seeds = seeds;
    design.at = copy_of(lengths, count, "lengths");
    return [=](const Target& bound, const Options& chosen) { return study(bound, design, chosen); };
  });
}

int manychain_optimize(const manychain_target* target, const manychain_options* options,
                       manychain_result** result) {
  return run_job(target, options, result, [](const manychain_options&) { return &optimize; });
}

int manychain_diagnose(const double* values, size_t variables, size_t chains, size_t draws,
                       const char* const* names, const manychain_options* options,
                       manychain_result** result) {
  return create(result, "result", [&] {
    const std::size_t count = item_count({variables, chains, draws}, "values");
    if (count == 0) {
      throw InputError(fmt::format("there are {} variables, {} chains and {} draws; give 1 or more",
                                   variables, chains, draws));
    }
    Draws all;
    all.values = copy_of(values, count, "values");
    all.names = variable_names(names, variables);
    all.chains = chains;
    all.draws = draws;
    return diagnose_with(all, options);
  });
}

int manychain_diagnose_files(const char* const* files, size_t count,
                             const manychain_options* options, manychain_result** result) {
  return create(result, "result", [&] {
    const std::vector<std::string> paths = copy_of_texts(files, count, "files");
    return diagnose_with(read_draws({paths.begin(), paths.end()}), options);
  });
}
