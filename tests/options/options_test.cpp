#include "options/options.hpp"

#include <gtest/gtest.h>

#include <manychain/error.hpp>

#include "support/fields.hpp"

namespace manychain::detail {
namespace {

TEST(OptionTable, HasEveryMemberThatTextCanSet) {
  // return_draws, draws_on_device, trace, stream, communicator and progress
  constexpr int only_for_programs = 6;
  EXPECT_EQ(std::ssize(option_table()) + only_for_programs, member_count<Options>());
}

TEST(OptionTable, EachOptionSetsItsOwnMemberAndIsListedAlone) {
  for (const Option& option : option_table()) {
    Options options;
    std::string text = "7";
    if (!option.member.choices().empty()) text = option.member.choices().back();
    if (option.member.is_flag()) text = option.member.text(options) == "true" ? "false" : "true";
    if (option.name == "init") {
      options.init.emplace();
      text = "given";
    } else {
      set_option(options, option.name, text);
    }
    EXPECT_EQ(list_options(options), (Settings{{std::string(option.name), text}}));
  }
}

TEST(OptionTable, CheckpointsRecordWhatTheFirstReleaseDid) {
  const Settings recorded = {{"chains", "64"},      {"warmup", "0"},        {"steps", "10"},
                             {"ess", "2500.5"},     {"max-steps", "100"},   {"move", "uniform"},
                             {"temperatures", "3"}, {"step-size", "1e-05"}, {"seed", "9"},
                             {"init-radius", "2"},  {"superchains", "4"},   {"precision", "single"},
                             {"keep", "0"}};
  Options options;
  for (const auto& [name, text] : recorded) {
    set_option(options, name, text);
    EXPECT_TRUE(identifies_run(name)) << name;
  }
  EXPECT_EQ(list_options(options), recorded);
  for (const char* name :
       {"threads", "max-time", "checkpoint", "checkpoint-interval", "gpu", "device", "init"}) {
    EXPECT_FALSE(identifies_run(name)) << name;
  }
}

TEST(OptionTable, RanksMayDifferOnlyInWhatLeavesTheResultAlone) {
  for (const char* name : {"threads", "init", "checkpoint", "gpu"}) {
    EXPECT_TRUE(ranks_may_differ(name)) << name;
  }
  for (const Option& option : option_table()) {
    EXPECT_FALSE(ranks_may_differ(option.name) && identifies_run(option.name)) << option.name;
  }
}

TEST(OptionTable, AStudyVariesDataAndMovesButNotWhatItsRunsShare) {
  for (const char* name : {"move", "step_size", "init", "dim"}) {
    EXPECT_EQ(why_not_varied(name), nullptr) << name;
  }
  for (const char* name : {"steps", "seed", "device", "gpu", "threads", "max_time", "checkpoint",
                           "checkpoint-interval"}) {
    EXPECT_NE(why_not_varied(name), nullptr) << name;
  }
}

TEST(OptionTable, RangesHoldAtBothEnds) {
  const auto check = [](std::string_view name, auto number) {
    Options options;
    set_option(options, name, std::to_string(number));
    check_options(options);
  };
  for (const Option& option : option_table()) {
    SCOPED_TRACE(option.name);
    if (option.range.kind == Range::Kind::whole) {
      EXPECT_NO_THROW(check(option.name, option.range.low));
      EXPECT_NO_THROW(check(option.name, option.range.high));
      EXPECT_THROW(check(option.name, option.range.low - 1), InputError);
      EXPECT_THROW(check(option.name, option.range.high + 1), InputError);
    } else if (option.range.kind != Range::Kind::any) {
      EXPECT_NO_THROW(check(option.name, 0.5));
      EXPECT_THROW(check(option.name, option.range.kind == Range::Kind::positive ? 0 : -1),
                   InputError);
    }
  }
  EXPECT_THROW(check_options({.ess = undefined}), InputError);
}

TEST(OptionTable, HelpShowsTheChoicesAndDefaultsThatAreUsed) {
  const std::string moves = help_of(*find_option("move"));
  for (const char* name : move_names) EXPECT_NE(moves.find(name), std::string::npos) << name;
  EXPECT_EQ(help_of(*find_option("precision")), "double or single [double]");
  EXPECT_EQ(help_of(*find_option("checkpoint_interval")), "Time between saves [30]");
  EXPECT_TRUE(help_of(*find_option("ess")).ends_with("[10000; --by: 400]"));
}

TEST(OptionTable, AFlagTakesTheSpellingsOfPythonAndC) {
  const Member flag(&Options::trace);
  Options options;
  for (const auto& [text, value] :
       {std::pair{"true", true}, {"0", false}, {"1", true}, {"false", false}}) {
    flag.set(options, {.name = "trace", .text = text});
    EXPECT_EQ(options.trace, value) << text;
  }
  EXPECT_THROW(flag.set(options, {.name = "trace", .text = "maybe"}), InputError);
}

}  // namespace
}  // namespace manychain::detail
