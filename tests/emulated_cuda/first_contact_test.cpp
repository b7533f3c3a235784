// What a run does with a machine whose GPU is absent, old, new or unable to run its kernel.
#include <gtest/gtest.h>

#include <manychain/error.hpp>
#include <manychain/run.hpp>
#include <numeric>

#include "backend/functors.hpp"
#include "card.hpp"
#include "run/device_choice.hpp"

namespace manychain::test {
namespace {

using emulated::card;

constexpr const char* plain_model = "void model(Model& m) { m -= square(m.param(\"x\")); }";

class FirstContact : public testing::Test {
 protected:
  FirstContact() { card() = {}; }
  ~FirstContact() override { card() = {}; }

  static Options brief(Device device = Device::automatic) {
    return {.device = device, .threads = 1, .chains = 33, .warmup = 0, .steps = 8, .step_size = 1};
  }

  static void expect_fallback(const RunInfo& run, const char* cause) {
    EXPECT_EQ(run.device, "cpu");
    ASSERT_FALSE(run.notes.empty());
    EXPECT_TRUE(run.notes.front().starts_with("the CPU is used: ")) << run.notes.front();
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, run.notes.front());
  }
};

TEST_F(FirstContact, AWorkingGpuIsTakenAndTheTrialChangesNoBit) {
  const SampleResult automatic = sample(skewed_functor(), brief());
  EXPECT_EQ(automatic.device, "cuda");
  EXPECT_EQ(automatic.draws.values, sample(skewed_functor(), brief(Device::cuda)).draws.values);
}

TEST_F(FirstContact, AMachineWithNoDriverUsesTheCpuWithoutANote) {
  const auto usual_notes = sample(skewed_functor(), brief(Device::cpu)).notes;
  card().driver_version = 0;
  const SampleResult result = sample(skewed_functor(), brief());
  EXPECT_EQ(result.device, "cpu");
  EXPECT_EQ(result.notes, usual_notes);
  EXPECT_THROW(sample(skewed_functor(), brief(Device::cuda)), detail::NoGpu);
}

TEST_F(FirstContact, AnOldDriverOrCardIsNamed) {
  card().driver_version = 11080;
  expect_fallback(sample(skewed_functor(), brief()), "supports CUDA 11.8");
  card() = {.architecture = 70};
  expect_fallback(sample(skewed_functor(), brief()), "sm_75 or later");
}

TEST_F(FirstContact, EachKernelIsTriedBeforeTheGpuIsTaken) {
  // The reductions, the start and the steps.
  for (const long working : {0, 1, 2}) {
    card() = {.launches_that_work = working};
    expect_fallback(sample(skewed_functor(), brief()), "no kernel image");
  }
  EXPECT_THROW(sample(skewed_functor(), brief(Device::cuda)), Error);
}

TEST_F(FirstContact, AFallbackGivesTheResultOfTheCpuWithItsOwnDefaults) {
  card().launches_that_work = 0;
  Options options = brief();
  options.chains.reset();
  const SampleResult fallen_back = sample(skewed_functor(), options);
  options.device = Device::cpu;
  EXPECT_EQ(fallen_back.draws.values, sample(skewed_functor(), options).draws.values);
}

TEST_F(FirstContact, OptimizeStudyAndCalibrateFallBackToo) {
  card().launches_that_work = 0;
  const Target target = skewed_functor();
  const Options options{.threads = 1, .chains = 32, .warmup = 64, .steps = 64};
  expect_fallback(optimize(target, {.threads = 1, .chains = 32}), "no kernel image");
  expect_fallback(study(target, {.seeds = 2}, options), "no kernel image");
  expect_fallback(calibrate(target, {.low = 0.5, .high = 2, .count = 3, .seeds = 2}, options),
                  "no kernel image");
}

TEST_F(FirstContact, CalibrateTracesOnTheGpuThatItChose) {
  // The traces come after the last report of progress.
  Options options{.threads = 1, .chains = 32, .warmup = 64, .steps = 64, .trace = true};
  options.progress = [](const Progress&) {
    card().launches = 0;
    return true;
  };
  calibrate(skewed_functor(), {.low = 0.5, .high = 2, .count = 3, .seeds = 2}, options);
  EXPECT_GT(card().launches, 0);
}

TEST_F(FirstContact, AModelThatOnlyTheHostCompilesRunsOnTheCpu) {
  const Target target =
      Target::from_source(std::string("const double c = log(2.0);") + plain_model);
  expect_fallback(sample(target, brief()), "for a GPU, the model 'model' does not compile");
  const CompileResult kernel = compile(target, brief());
  EXPECT_EQ(kernel.device, "cpu");
  EXPECT_TRUE(kernel.was_cached);
  EXPECT_THROW(sample(target, brief(Device::cuda)), InputError);
  EXPECT_THROW(compile(target, brief(), "sm_90"), InputError);
}

TEST_F(FirstContact, ACardNewerThanNvrtcGetsOneModuleOfPtx) {
  card().architecture = 990;
  EXPECT_EQ(sample(Target::from_source(plain_model), brief()).device, "cuda");
  ASSERT_EQ(card().modules.size(), 1U);
  EXPECT_EQ(card().modules.front().extension(), ".ptx");
}

TEST_F(FirstContact, ATargetThatCannotUseAGpuMakesNoContext) {
  const Target target = Target::from_source(
      "void model(Model& m) { m.scratch(\"s\", 20000); m -= square(m.param(\"x\")); }");
  detail::Ranks alone(nullptr);
  const auto choice = detail::choose_device(brief(), alone, target.source().bind({}, 1), nullptr);
  EXPECT_EQ(choice.backend->kind(), Device::cpu);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "20000 values of scratch", choice.notes.at(0));
  EXPECT_EQ(card().activations, 0);
}

/// One of two ranks. The other says `theirs`, or else the same as this one.
struct OneOfTwo : Communicator {
  int own_rank = 0;
  std::string own, theirs;

  [[nodiscard]] int rank() const override { return own_rank; }
  [[nodiscard]] int size() const override { return 2; }
  [[nodiscard]] int local_rank() const override { return 0; }
  std::vector<std::string> all_gather(const std::string& bytes) override {
    std::vector<std::string> all(2, theirs.empty() ? bytes : theirs);
    all[own_rank] = own = bytes;
    return all;
  }
};

TEST_F(FirstContact, RanksFallBackTogether) {
  const detail::Binding binding = skewed_functor().source().bind({}, 1);
  const auto choose = [&](OneOfTwo& communicator, const emulated::Card& machine) {
    card() = machine;
    detail::Ranks ranks(&communicator);
    return detail::choose_device(brief(), ranks, binding, [&](Device device) {
      return detail::Plan(brief(), binding.only_target(), device);
    });
  };
  for (const emulated::Card& poor :
       {emulated::Card{.driver_version = 0}, emulated::Card{.launches_that_work = 0}}) {
    OneOfTwo first, second;
    second.own_rank = 1;
    ASSERT_EQ(choose(first, {}).backend->kind(), Device::cuda);
    second.theirs = first.own;
    const detail::DeviceChoice without = choose(second, poor);
    first.theirs = second.own;
    const detail::DeviceChoice with = choose(first, {});
    EXPECT_EQ(with.backend->kind(), Device::cpu);
    EXPECT_EQ(with.notes, without.notes);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "on rank 1: ", with.notes.at(0));
  }
}

TEST_F(FirstContact, TheSourceOfAnUploadIsFreeAtOnceAndShortOnesDoNotWait) {
  const auto backend = detail::make_cuda_backend({});
  constexpr std::size_t pieces = 3;
  for (const std::size_t length : {100, 50'000, 200'000}) {
    const auto memory = backend->allocate(pieces * length * sizeof(double));
    const long waits = card().waits;
    std::vector<double> values(length);
    for (std::size_t first = 0; first < pieces * length; first += length) {
      std::iota(values.begin(), values.end(), first);
      backend->upload(static_cast<double*>(memory.get()) + first, values.data(),
                      length * sizeof(double));
    }
    EXPECT_EQ(card().waits == waits, length == 100);
    std::vector<double> expected(pieces * length), found(pieces * length);
    std::iota(expected.begin(), expected.end(), 0);
    backend->download(found.data(), memory.get(), found.size() * sizeof(double));
    EXPECT_EQ(found, expected);
  }
}

}  // namespace
}  // namespace manychain::test
