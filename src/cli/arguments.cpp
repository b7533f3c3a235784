#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <manychain/error.hpp>
#include <manychain/run.hpp>

namespace manychain::cli {
namespace {

using detail::Effect;

/// Declares the options of the chosen command, and where their values go.
class CommandBuilder {
 public:
  CommandBuilder(CLI::App& app, Arguments& arguments) : app_(app), arguments_(arguments) {}

  /// If it is given twice, the last one counts.
  CLI::Option* single(const std::string& name, const std::string& value, const std::string& help,
                      const std::function<void(const std::string&)>& store) {
    const auto take = [store](const CLI::results_t& values) {
      store(values.back());
      return true;
    };
    return app_.add_option(name, take, help)->type_name(value)->take_last();
  }

  template <class Text>
  CLI::Option* single(const char* name, const char* value, const std::string& help,
                      Text Arguments::*to) {
    return single(name, value, help,
                  [&target = arguments_.*to](const std::string& text) { target = text; });
  }

  CLI::Option* repeated(const char* name, const char* value, const char* help,
                        std::vector<std::string> Arguments::*to) {
    const auto take = [&target = arguments_.*to](const CLI::results_t& values) {
      target = values;
      return true;
    };
    return app_.add_option(name, take, help)->type_name(value)->take_all();
  }

  void flag(const char* name, const char* help, bool Arguments::*to) {
    app_.add_flag_callback(
        name, [&target = arguments_.*to] { target = true; }, help);
  }

  void model() {
    single("MODEL", "", "The model file", &Arguments::model)
        ->required()
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
    repeated("--data", "FILE", "Stan JSON or CSV; may repeat", &Arguments::data);
    repeated("--set", "NAME=VALUE", "Add or override a data value; may repeat", &Arguments::set);
  }

  void summary() {
    single("--summary", "FILE.csv", "Write the results as a tidy table", &Arguments::summary);
  }

  void report() { single("--report", "FILE.html", "Write a page of plots", &Arguments::report); }

  void json_and_sampler_options() {
    flag("--json", "Print one JSON object in place of the table", &Arguments::json);
    for (const auto effect : {Effect::by_its_text, Effect::by_what_it_names, Effect::none}) {
      for (const detail::Option& option : detail::option_table()) {
        if (option.effect == effect && (option.commands & bit(arguments_.command)) != 0) {
          sampler_option(option);
        }
      }
    }
  }

 private:
  void sampler_option(const detail::Option& option) {
    const std::string name(option.name);
    const auto store = [&options = arguments_.options, name](const std::string& text) {
      options[name] = text;
    };
    if (option.member.is_flag()) {
      app_.add_flag_callback(
          "--" + name, [store] { store("true"); }, help_of(option));
    } else {
      single("--" + name, std::string(option.placeholder), help_of(option), store);
    }
  }

  CLI::App& app_;
  Arguments& arguments_;
};

void declare_sample(CommandBuilder command) {
  command.model();
  command.single("--by", "COLUMN", "One posterior for each label in this column", &Arguments::by);
  command.single("--output", "FILE", "Write the draws as .nc or .csv", &Arguments::output);
  command.summary();
  command.report();
  command.json_and_sampler_options();
}

void declare_calibrate(CommandBuilder command) {
  command.model();
  command.single("--step-sizes", "LOW:HIGH:COUNT", "A logarithmic grid", &Arguments::step_sizes)
      ->required();
  command.single("--seeds", "N",
                 fmt::format("Replicates of each step size [{}]", CalibrateOptions{}.seeds),
                 &Arguments::seeds);
  command.flag("--precondition", "Scale the tuned covariance in place of the identity",
               &Arguments::precondition);
  command.summary();
  command.report();
  command.json_and_sampler_options();
}

void declare_study(CommandBuilder command) {
  command.model();
  command.single("--at", "N1,N2,..", "Run lengths, in steps per chain", &Arguments::at)->required();
  command.single("--seeds", "N",
                 fmt::format("Replicates of each setting [{}]", StudyOptions{}.seeds),
                 &Arguments::seeds);
  command.repeated("--vary", "NAME=A,B,..", "Values of an option or of data; repeats form a grid",
                   &Arguments::vary);
  command.repeated("--truth", "NAME=VALUE", "A true mean, such as 'x[*]=0'; may repeat",
                   &Arguments::truth);
  command.summary();
  command.report();
  command.json_and_sampler_options();
}

void declare_optimize(CommandBuilder command) {
  command.model();
  command.json_and_sampler_options();
}

void declare_diagnose(CommandBuilder command) {
  command.repeated("FILE", "", "Tidy CSV, CmdStan CSV or ArviZ NetCDF", &Arguments::draws_files)
      ->required()
      ->expected(1, -1)
      ->allow_extra_args();
  command.summary();
  command.json_and_sampler_options();
}

void declare_compile(CommandBuilder command) {
  command.model();
  command.single("--arch", "NAME", "The GPU architecture, such as sm_90", &Arguments::architecture);
  command.json_and_sampler_options();
}

void declare_example(CommandBuilder command) {
  command.single("NAME", "", "The example to write", &Arguments::example)
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

void declare_devices(CommandBuilder command) { command.json_and_sampler_options(); }

void declare_commands(CLI::App& program, Arguments& arguments) {
  // Options are declared only once their command is seen, which shortens the start of every run.
  const auto add = [&](Command command, const char* name, void (*declare)(CommandBuilder),
                       const char* about) {
    CLI::App* app = program.add_subcommand(name, about)->group("Commands");
    app->preparse_callback([=, &arguments](std::size_t) {
      arguments.command = command;
      declare({*app, arguments});
    });
  };
  add(Command::sample, "sample", declare_sample, "Summarise the posterior and judge convergence");
  add(Command::calibrate, "calibrate", declare_calibrate,
      "Measure efficiency over a grid of step sizes");
  add(Command::study, "study", declare_study, "Measure error against run length, over many seeds");
  add(Command::optimize, "optimize", declare_optimize, "Find the mode by simulated annealing");
  add(Command::diagnose, "diagnose", declare_diagnose,
      "Compute R-hat and ESS of draws from any sampler");
  add(Command::compile, "compile", declare_compile, "Compile a model into the cache; needs no GPU");
  add(Command::example, "example", declare_example,
      "List the examples, or write one into this folder");
  add(Command::devices, "devices", declare_devices, "List the devices that can run chains");
}

Arguments printing(std::string text) {
  Arguments arguments;
  arguments.help = std::move(text);
  return arguments;
}

}  // namespace

Arguments parse_arguments(int count, const char* const* words) {
  Arguments arguments;
  CLI::App program("Thousands of Metropolis chains in lockstep, on a GPU or on CPU vector lanes.",
                   "manychain");
  program.get_formatter()->column_width(34);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  program.set_version_flag("--version", std::string("manychain ") + version(), "Print the version");
  program.require_subcommand(0, 1)->allow_extras();
  declare_commands(program, arguments);
  program.footer("To begin: manychain example\nThe options of a command: manychain sample --help");

  const auto refuse = [&](const std::string& problem) {
    const auto chosen = program.get_subcommands();
    return InputError(fmt::format("{}; see 'manychain {}--help'", problem,
                                  chosen.empty() ? "" : chosen.front()->get_name() + " "));
  };
  try {
    program.parse(count, words);
  } catch (const CLI::CallForVersion& request) {
    return printing(std::string(request.what()) + "\n");
  } catch (const CLI::CallForHelp&) {
    return printing(program.help());
  } catch (const CLI::ParseError& error) {
    throw refuse(error.what());
  }
  if (const auto extras = program.remaining(true); !extras.empty()) {
    const std::string& word = extras.front();
    if (arguments.command == Command::help)
      throw refuse(fmt::format("'{}' is not a command", word));
    if (!program.remaining().empty())
      throw refuse(fmt::format("'{}' must come after the command", word));
    if (word.starts_with('-')) throw refuse(fmt::format("this command has no option '{}'", word));
    throw refuse(fmt::format("unexpected argument '{}'", word));
  }
  if (arguments.command == Command::help)
    throw refuse("a command is needed, such as 'sample' or 'example'");
  if (arguments.by && arguments.output) {
    throw refuse("--output cannot be used with --by, which stores no draws; use --summary");
  }
  return arguments;
}

}  // namespace manychain::cli
