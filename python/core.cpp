// manychain._core: the library's calls, one for one. manychain/_core.pyi describes it.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <omp.h>

#include <algorithm>
#include <manychain/error.hpp>
#include <manychain/io.hpp>
#include <manychain/json.hpp>
#include <manychain/report.hpp>
#include <manychain/run.hpp>
#include <optional>

#include "text/progress.hpp"
#include "text/tables.hpp"

namespace manychain::python {
namespace {

namespace nb = nanobind;
using std::filesystem::path;
using Numbers = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
using View = nb::ndarray<nb::numpy, const double>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// A message may quote a file, which need not be UTF-8.
nb::object to_str(std::string_view text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "backslashreplace");
}

void translate_exception(const std::exception_ptr& thrown, void*) {
  const auto raise = [](const char* name, const Error& error, auto... more) {
    const nb::object type = nb::module_::import_("manychain._errors").attr(name);
    PyErr_SetObject(type.ptr(), type(to_str(error.what()), more...).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const Stopped& stop) {
    raise("Stopped", stop, stop.resumable());
  } catch (const Error& error) {
    raise("Error", error);
  }
}

/// One call of the library. It runs without the GIL, and takes it back for signals and callbacks.
class Job {
 public:
  Options options;
  nb::object progress;  ///< a function, or whether to show a bar

  void use_file(const path& model, const Data& data) { target_ = Target::from_file(model, data); }

  void use_source(const std::string& source, const Data& data) {
    target_ = Target::from_source(source, data);
  }

  void use_function(const nb::callable& function, const std::vector<std::string>& names,
                    const std::vector<std::pair<double, double>>& bounds) {
    Callback callback;
    for (std::size_t i = 0; i < names.size(); ++i) {
      callback.parameters.push_back({names[i], bounds.at(i).first, bounds.at(i).second});
    }
    function_ = function;
    callback.evaluate = [this, d = names.size()](const double* points, std::size_t count,
                                                 double* values) {
      evaluate(points, count, d, values);
    };
    target_ = Target::from_callback(std::move(callback));
  }

  /// `call(target, options)` gives the result.
  template <class Call>
  auto run(Call call) {
    if (!target_) throw InputError("no model was given");
    std::optional<detail::text::ProgressBar> bar;
    if (progress.is(nb::bool_(true))) bar.emplace();
    options.progress = [&](const Progress& now) {
      if (bar) bar->show(now);
      return may_continue(now);
    };
    std::optional<decltype(call(*target_, options))> result;
    try {
      const nb::gil_scoped_release unlocked;
      result = call(*target_, options);
    } catch (const Stopped& stop) {
      if (stop.resumable()) raise_interruption(stop.what());
      raise_interruption();
      throw;
    } catch (const InputError&) {
      raise_interruption();
      throw;
    } catch (const Error&) {
      // Ctrl-C at a terminal also ends the compiler. A checkpoint that failed is never hidden.
      if (!interruption_ && PyErr_CheckSignals() != 0) throw nb::python_error();
      throw;
    }
    raise_interruption();
    return std::move(*result);
  }

 private:
  /// Taking the GIL from a busy thread costs milliseconds, so it is not done at every launch.
  static constexpr double seconds_between_checks = 0.1;

  bool may_continue(const Progress& now) {
    if (interruption_) return false;
    if (now.seconds < next_check_ && now.phase == phase_) return true;
    next_check_ = now.seconds + seconds_between_checks;
    phase_ = now.phase;
    const nb::gil_scoped_acquire locked;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (PyCallable_Check(progress.ptr()) != 0) {
        progress(now.phase, now.fraction, now.steps, now.seconds);
      }
    } catch (const nb::python_error& error) {
      interruption_.emplace(error);
    }
    return !interruption_;
  }

  void raise_interruption(const char* note = nullptr) {
    if (!interruption_) return;
    const nb::handle error = interruption_->value();
    if (note != nullptr && nb::hasattr(error, "add_note")) {
      error.attr("add_note")(to_str(note));
    }
    throw nb::python_error(std::move(*interruption_));
  }

  void evaluate(const double* points, std::size_t count, std::size_t dimension, double* values) {
    const nb::gil_scoped_acquire locked;
    for (;;) {
      try {
        // A copy, which the function may keep or change.
        const nb::bytearray bytes(points, count * dimension * sizeof(double));
        const auto found = nb::cast<Numbers>(function_(bytes));
        if (found.size() != count) throw Error("the log-density returned too few or many values");
        std::copy_n(found.data(), count, values);
        return;
      } catch (const nb::python_error& error) {
        // A checkpoint can be saved only between launches, so the step is finished first.
        const bool is_exit =
            error.matches(PyExc_KeyboardInterrupt) || error.matches(PyExc_SystemExit);
        if (!is_exit || interruption_ || options.checkpoint.empty()) throw;
        interruption_.emplace(error);
      }
    }
  }

  std::optional<Target> target_;
  nb::object function_;
  std::optional<nb::python_error> interruption_;
  std::string phase_;
  double next_check_ = 0;
};

template <class Result>
nb::class_<Result> bind_result(nb::module_& module, const char* name) {
  nb::class_<Result> type(module, name);
  type.def("json", [](const Result& result) { return to_json(result); });
  type.def("text", [](const Result& result) { return to_str(detail::text::to_text(result)); });
  using Writer = void (*)(const Result&, const path&);
  if constexpr (requires(Result result) { write_summary(result, ""); }) {
    type.def("write_summary", static_cast<Writer>(write_summary), WithoutGil());
  }
  if constexpr (requires(Result result) { write_report(result, ""); }) {
    type.def("write_report", static_cast<Writer>(write_report), WithoutGil());
  }
  return type;
}

void bind_data(nb::module_& module) {
  nb::class_<Data>(module, "Data")
      .def(nb::init<>())
      .def_static("read", &Data::read, WithoutGil())
      .def("merge", [](Data& data, const Data& other) { data.merge(other); })
      .def("set",
           [](Data& data, const std::string& name, const Numbers& values) {
             data.set(name, {values.data(), values.data() + values.size()},
                      {values.shape_ptr(), values.shape_ptr() + values.ndim()});
           })
      .def("set_labels", [](Data& data, const std::string& name, std::vector<std::string> labels) {
        data.set_labels(name, std::move(labels));
      });
}

void bind_draws(nb::module_& module) {
  constexpr auto keeps_owner = nb::rv_policy::reference_internal;
  nb::class_<Draws>(module, "Draws")
      .def("__init__",
           [](Draws* draws, std::vector<std::string> names, const Numbers& values) {
             if (values.ndim() != 3 || values.shape(0) != names.size()) {
               throw InputError("draws must have the shape (variables, chains, draws)");
             }
             new (draws) Draws{std::move(names), values.shape(1), values.shape(2), 0, 1, {}, {}};
             draws->values.assign(values.data(), values.data() + values.size());
           })
      .def_static("read", read_draws, WithoutGil())
      .def("check_unweighted", check_unweighted)
      .def_ro("names", &Draws::names)
      .def_ro("first_step", &Draws::first_step)
      .def_ro("thin", &Draws::thin)
      .def(
          "values",
          [](const Draws& draws) {
            return View(draws.values.data(), {draws.names.size(), draws.chains, draws.draws});
          },
          keeps_owner)
      .def(
          "log_density",
          [](const Draws& draws) {
            return View(draws.log_density.data(),
                        {draws.chains, draws.log_density.empty() ? 0 : draws.draws});
          },
          keeps_owner);
}

void bind_job(nb::module_& module) {
  using Axes = std::vector<std::pair<std::string, std::vector<std::string>>>;
  nb::class_<Job>(module, "Job")
      .def("__init__",
           [](Job* job, bool trace, nb::object progress) {
             new (job) Job();
             job->options.trace = trace;
             job->progress = std::move(progress);
           })
      .def("set_option", [](Job& job, std::string_view name,
                            std::string_view value) { set_option(job.options, name, value); })
      .def("set_init", [](Job& job, const Data& init) { job.options.init = init; })
      .def("use_file", &Job::use_file)
      .def("use_source", &Job::use_source)
      .def("use_function", &Job::use_function)
      .def("sample", [](Job& job) { return job.run(sample); })
      .def("optimize", [](Job& job) { return job.run(optimize); })
      .def("sample_by",
           [](Job& job, const std::string& column) {
             return job.run(
                 [&](auto& target, auto& options) { return sample_by(target, column, options); });
           })
      .def("calibrate",
           [](Job& job, double low, double high, int count, std::int64_t seeds, bool precondition) {
             return job.run([&](auto& target, auto& options) {
               return calibrate(target, {low, high, count, seeds, precondition}, options);
             });
           })
      .def("study",
           [](Job& job, std::int64_t seeds, std::vector<std::int64_t> at, const Axes& vary,
              std::vector<std::pair<std::string, double>> truth) {
             StudyOptions design{seeds, std::move(at), {}, std::move(truth)};
             for (const auto& [name, values] : vary) design.vary.push_back({name, values});
             return job.run(
                 [&](auto& target, auto& options) { return study(target, design, options); });
           })
      .def(
          "diagnose",
          [](const Job& job, const Draws& draws) {
            return diagnose(draws, {job.options.superchains, job.options.threads});
          },
          WithoutGil());
}

void bind(nb::module_& module) {
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_exception);
  bind_data(module);
  bind_draws(module);
  bind_result<SampleResult>(module, "SampleResult")
      .def_ro("draws", &SampleResult::draws)
      .def("write_draws", write_draws, WithoutGil());
  bind_result<GroupedResult>(module, "GroupedResult");
  bind_result<CalibrateResult>(module, "CalibrateResult");
  bind_result<StudyResult>(module, "StudyResult");
  bind_result<OptimizeResult>(module, "OptimizeResult");
  bind_result<Diagnosis>(module, "Diagnosis");
  bind_job(module);
  module.def("version", version);
  module.def("devices", [] { return to_json(devices()); });
  module.def("release_threads", [] { omp_pause_resource_all(omp_pause_hard); });
}

}  // namespace
}  // namespace manychain::python

NB_MODULE(_core, module) { manychain::python::bind(module); }
