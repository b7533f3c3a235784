#include <fmt/format.h>

#include "capi/guard.hpp"
#include "capi/handles.hpp"
#include "kernels/callback_kernels.hpp"

using namespace manychain;
using namespace manychain::capi;

namespace {

Data data_or_none(const manychain_data* data) { return data != nullptr ? data->data : Data{}; }

bool switch_from(std::string_view name, std::string_view value) {
  if (value == "0" || value == "1") return value == "1";
  throw InputError(fmt::format("the option {} cannot be '{:.80}'; give 0 or 1", name, value));
}

void set_by_name(manychain_options& all, std::string_view name, std::string_view value) {
  if (name == "precondition") {
    all.precondition = switch_from(name, value);
  } else if (name == "trace") {
    all.options.trace = switch_from(name, value);
  } else if (name != "draws") {
    set_option(all.options, name, value);
  } else if (value == "host" || value == "device" || value == "none") {
    all.options.return_draws = value == "host";
    all.options.draws_on_device = value == "device";
  } else {
    throw InputError(
        fmt::format("the option draws cannot be '{:.80}'; give host, device or none", value));
  }
}

}  // namespace

int manychain_data_create(manychain_data** data) {
  return create(data, "data", [] { return Data{}; });
}

int manychain_data_read(manychain_data* data, const char* file) {
  return guarded([&] { given(data, "data")->data.merge(Data::read(given(file, "file"))); });
}

int manychain_data_set(manychain_data* data, const char* name, const double* values, size_t rank,
                       const size_t* shape) {
  return guarded([&] {
    constexpr std::size_t most_extents = 16;
    if (rank > most_extents) {
      throw InputError(fmt::format("`rank` is {}; give 0 to {}", rank, most_extents));
    }
    const std::vector<std::size_t> extents = copy_of(shape, rank, "shape");
    given(data, "data")
        ->data.set(given(name, "name"), copy_of(values, item_count(extents, "values"), "values"),
                   extents);
  });
}

int manychain_data_set_labels(manychain_data* data, const char* name, const char* const* labels,
                              size_t count) {
  return guarded([&] {
    given(data, "data")
        ->data.set_labels(given(name, "name"), copy_of_texts(labels, count, "labels"));
  });
}

void manychain_data_destroy(manychain_data* data) { delete data; }

int manychain_target_from_file(const char* model_file, const manychain_data* data,
                               manychain_target** target) {
  return create(target, "target", [&] {
    return Target::from_file(given(model_file, "model_file"), data_or_none(data));
  });
}

int manychain_target_from_source(const char* source, const manychain_data* data,
                                 manychain_target** target) {
  return create(target, "target",
                [&] { return Target::from_source(given(source, "source"), data_or_none(data)); });
}

int manychain_target_from_callback(manychain_log_density* function, void* user, size_t dimension,
                                   const char* const* names, const double* lower,
                                   const double* upper, int memory, manychain_target** target) {
  return create(target, "target", [&] {
    given(function, "function");
    if (dimension < 1 || dimension > detail::max_callback_dimension) {
      throw InputError(fmt::format("`dimension` is {}; give a callback 1 to {} parameters",
                                   dimension, detail::max_callback_dimension));
    }
    if (memory != MANYCHAIN_HOST_MEMORY && memory != MANYCHAIN_DEVICE_MEMORY) {
      throw InputError(fmt::format(
          "`memory` is {}; give MANYCHAIN_HOST_MEMORY or MANYCHAIN_DEVICE_MEMORY", memory));
    }
    Callback callback;
    for (std::size_t j = 0; std::string & name : variable_names(names, dimension)) {
      auto& parameter = callback.parameters.emplace_back(Callback::Parameter{std::move(name)});
      if (lower != nullptr) parameter.lower = lower[j];
      if (upper != nullptr) parameter.upper = upper[j];
      ++j;
    }
    callback.device_memory = memory == MANYCHAIN_DEVICE_MEMORY;
    callback.evaluate = [=](const double* points, std::size_t count, double* log_density) {
      if (const int code = function(points, count, dimension, log_density, user); code != 0) {
        throw CallbackFailed(fmt::format(
            "the log-density callback returned {}, which ends the run; to reject a point, give it "
            "the log-density -infinity and return 0",
            code));
      }
    };
    return Target::from_callback(std::move(callback));
  });
}

void manychain_target_destroy(manychain_target* target) { delete target; }

int manychain_options_create(manychain_options** options) {
  return create(options, "options", [] { return manychain_options{}; });
}

int manychain_options_set(manychain_options* options, const char* name, const char* value) {
  return guarded(
      [&] { set_by_name(*given(options, "options"), given(name, "name"), given(value, "value")); });
}

int manychain_options_set_number(manychain_options* options, const char* name, double value) {
  return guarded([&] {
    set_by_name(*given(options, "options"), given(name, "name"), fmt::format("{}", value));
  });
}

int manychain_options_set_init(manychain_options* options, const manychain_data* starts) {
  return guarded([&] { given(options, "options")->options.init = given(starts, "starts")->data; });
}

int manychain_options_set_progress(manychain_options* options, manychain_progress* function,
                                   void* user) {
  return guarded([&] {
    auto& progress = given(options, "options")->options.progress = nullptr;
    if (function == nullptr) return;
    progress = [=](const Progress& now) {
      const std::string phase(now.phase);
      return function(phase.c_str(), now.fraction, now.steps, now.seconds, user) == 0;
    };
  });
}

int manychain_options_set_stream(manychain_options* options, void* stream) {
  return guarded([&] { given(options, "options")->options.stream = stream; });
}

int manychain_options_vary(manychain_options* options, const char* name, const char* const* values,
                           size_t count) {
  return guarded([&] {
    StudyOptions::Axis axis;
    axis.name = given(name, "name");
    axis.values = copy_of_texts(values, count, "values");
    given(options, "options")->design.vary.push_back(std::move(axis));
  });
}

int manychain_options_truth(manychain_options* options, const char* variable, double mean) {
  return guarded([&] {
    given(options, "options")->design.truth.emplace_back(given(variable, "variable"), mean);
  });
}

void manychain_options_destroy(manychain_options* options) { delete options; }
