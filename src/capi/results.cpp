#include <fmt/format.h>

#include <array>
#include <manychain/io.hpp>
#include <manychain/json.hpp>
#include <manychain/report.hpp>
#include <nlohmann/json.hpp>
#include <tuple>

#include "capi/guard.hpp"
#include "capi/handles.hpp"
#include "support/fields.hpp"

using namespace manychain;
using namespace manychain::capi;

struct manychain_result::Tree {
  nlohmann::json root;
};

namespace {

void check_index(const char* name, std::size_t index, std::size_t count) {
  if (index < count) return;
  throw InputError(
      fmt::format("there is no {} {}: the result has {}, counted from 0", name, index, count));
}

struct GroupView {
  const Posterior& posterior;
  const RunInfo& run;
  const char* label;
};

void check_group(const manychain_result* result, std::size_t group) {
  if (given(result, "result")->reasons.empty()) {
    throw InputError(
        "only the results of sample and sample_by have posteriors; read this one with "
        "manychain_result_number or manychain_result_json");
  }
  check_index("group", group, result->reasons.size());
}

GroupView group_of(const manychain_result* result, std::size_t group) {
  check_group(result, group);
  if (const auto* one = std::get_if<SampleResult>(&result->value)) return {*one, *one, ""};
  const auto& many = std::get<GroupedResult>(result->value);
  return {many.groups[group], many, many.groups[group].label.c_str()};
}

/// The C struct is the name, then as many fields of the list as it has room for.
manychain_variable to_c(const VariableSummary& summary) {
  constexpr std::size_t room = detail::member_count<manychain_variable>() - 1;
  std::array<double, room> numbers{};
  std::size_t place = 0;
  VariableSummary::for_each_field([&](const char*, auto member) {
    if constexpr (std::is_same_v<decltype(member), double VariableSummary::*>) {
      if (place < room) numbers[place++] = summary.*member;
    }
  });
  return std::apply(
      [&](auto... all) {
        return manychain_variable{summary.name.c_str(), all...};
      },
      numbers);
}

const SampleResult& sample_of(const manychain_result* result) {
  if (const auto* one = std::get_if<SampleResult>(&given(result, "result")->value)) return *one;
  throw InputError("this result has no draws; use manychain_sample");
}

const std::string& text_of(const manychain_result* result) {
  std::call_once(given(result, "result")->has_text, [&] {
    result->text = std::visit([](const auto& value) { return to_json(value); }, result->value);
  });
  return result->text;
}

const nlohmann::json& tree_of(const manychain_result* result) {
  const std::string& text = text_of(result);
  std::call_once(result->has_tree, [&] {
    result->tree = std::make_shared<manychain_result::Tree>(
        manychain_result::Tree{nlohmann::json::parse(text)});
  });
  return result->tree->root;
}

/// `write` accepts the kinds of result that have such a file.
template <class Write>
int write_file(const manychain_result* result, const char* file, const char* kind, Write write) {
  return guarded([&] {
    const auto attempt = [&](const auto& value) {
      if constexpr (requires { write(value); }) {
        write(value);
      } else {
        throw InputError(fmt::format("this job has no {}; use manychain_result_json", kind));
      }
    };
    given(file, "file");
    std::visit(attempt, given(result, "result")->value);
  });
}

}  // namespace

int manychain_result_groups(const manychain_result* result, size_t* count) {
  return guarded([&] { *given(count, "count") = given(result, "result")->reasons.size(); });
}

int manychain_result_posterior(const manychain_result* result, size_t group,
                               manychain_posterior* posterior) {
  return guarded([&] {
    static_assert(detail::member_count<manychain_posterior>() == 10, "fill the new member here");
    const auto [p, run, label] = group_of(result, group);
    *given(posterior, "posterior") = {.label = label,
                                      .reasons = result->reasons[group].lines.c_str(),
                                      .seed = p.seed,
                                      .chains = run.chains,
                                      .warmup = p.warmup,
                                      .steps = p.steps,
                                      .nan_count = p.nan_count,
                                      .variables = p.variables.size(),
                                      .acceptance = p.acceptance,
                                      .converged = p.converged ? 1 : 0};
  });
}

int manychain_result_reason_kinds(const manychain_result* result, size_t group, const int** kinds,
                                  size_t* count) {
  return guarded([&] {
    check_group(result, group);
    *given(kinds, "kinds") = result->reasons[group].kinds.data();
    *given(count, "count") = result->reasons[group].kinds.size();
  });
}

int manychain_result_variable(const manychain_result* result, size_t group, size_t index,
                              manychain_variable* variable) {
  return guarded([&] {
    const auto& variables = group_of(result, group).posterior.variables;
    check_index("variable", index, variables.size());
    *given(variable, "variable") = to_c(variables[index]);
  });
}

int manychain_result_draws(const manychain_result* result, manychain_draws* draws) {
  return guarded([&] {
    const SampleResult& run = sample_of(result);
    const std::size_t variables = run.variables.size();
    given(draws, "draws");
    if (const DeviceDraws& kept = run.device_draws; kept.values) {
      const int memory = run.device == "cuda" ? MANYCHAIN_DEVICE_MEMORY : MANYCHAIN_HOST_MEMORY;
      *draws = {kept.values.get(), nullptr, variables, kept.chains, kept.draws, memory};
    } else if (!run.draws.values.empty()) {
      *draws = {run.draws.values.data(), run.draws.log_density.data(), variables, run.draws.chains,
                run.draws.draws,         MANYCHAIN_HOST_MEMORY};
    } else {
      throw InputError("the run kept no draws; set `draws` to host or device, and `keep` above 0");
    }
  });
}

int manychain_result_json(const manychain_result* result, const char** text) {
  return guarded([&] { *given(text, "text") = text_of(result).c_str(); });
}

int manychain_result_number(const manychain_result* result, const char* pointer, double* number) {
  return guarded([&] {
    *given(number, "number") = undefined;
    try {
      const auto& node =
          tree_of(result).at(nlohmann::json::json_pointer(given(pointer, "pointer")));
      if (node.is_structured()) {
        *number = static_cast<double>(node.size());
      } else if (node.is_boolean()) {
        *number = node.get<bool>() ? 1 : 0;
      } else if (!node.is_null()) {
        *number = node.get<double>();
      }
    } catch (const nlohmann::json::exception&) {
      throw InputError(fmt::format(
          "the result has no number at '{:.200}'; join keys of manychain_result_json with "
          "slashes, as in /variables/mu/mean",
          pointer));
    }
  });
}

int manychain_result_write_draws(const manychain_result* result, const char* file) {
  return guarded([&] { write_draws(sample_of(result), given(file, "file")); });
}

int manychain_result_write_summary(const manychain_result* result, const char* file) {
  return write_file(result, file, "summary table",
                    [&](const auto& value) -> decltype(write_summary(value, file)) {
                      write_summary(value, file);
                    });
}

int manychain_result_write_report(const manychain_result* result, const char* file) {
  return write_file(
      result, file, "report",
      [&](const auto& value) -> decltype(write_report(value, file)) { write_report(value, file); });
}

void manychain_result_destroy(manychain_result* result) { delete result; }
