#include "checkpoint/checkpoint.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <manychain/detail/compiled_functor.hpp>
#include <manychain/json.hpp>

#include "checkpoint/format.hpp"
#include "schedule/course.hpp"
#include "support/atomic_file.hpp"
#include "support/pack.hpp"

namespace manychain::detail {
namespace {

class Checkpoints : public testing::Test {
 protected:
  ~Checkpoints() override { std::filesystem::remove(file); }

  /// Stops `job` at the first launch that ends after step 60, and gives what it saved.
  template <class Job>
  RunState stop(Options options, Job job) {
    options.checkpoint = file;
    options.progress = [](const Progress& now) { return now.steps <= 60; };
    EXPECT_THROW(job(options), Stopped);
    RunState state;
    unpack(read_file(file, "the checkpoint", SIZE_MAX).substr(checkpoint_header("", 0).size()),
           state);
    return state;
  }

  /// The options that are taken out of the file stand for the defaults of an earlier release.
  template <class Job>
  void expect_to_resume_as_it_began(const Options& earlier, Job job) {
    RunState state = stop(earlier, job);
    for (const char* name : {"--chains", "--move", "--ess", "--keep"}) state.identity.erase(name);
    state.defaults = state.parts.front().defaults;
    store(encode_checkpoint(state));
    Options resuming = usual;
    resuming.checkpoint = file;
    const auto numbers = [&](const Options& options) {
      auto result = job(options);
      static_cast<RunInfo&>(result) = {.device = "",
                                       .device_name = "",
                                       .chains = result.chains,
                                       .options = {},
                                       .seconds = {},
                                       .notes = {}};
      return to_json(result);
    };
    EXPECT_EQ(numbers(resuming), numbers(earlier));
    EXPECT_NE(numbers(usual), numbers(earlier));
    std::filesystem::remove(file);
  }

  RunState stopped_state() {
    return stop(usual, [&](const Options& options) { return sample(target, options); });
  }

  SampleResult resume() {
    Options options = usual;
    options.checkpoint = file;
    return sample(target, options);
  }

  void store(std::string_view bytes) const {
    AtomicFile replacement(file);
    replacement.write(bytes);
    replacement.commit();
  }

  std::string refusal() {
    try {
      resume();
    } catch (const InputError& error) {
      return error.what();
    }
    return "it was accepted";
  }

  const Options usual{.device = Device::cpu, .threads = 1, .seed = 3};
  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / ("manychain-test-" + std::to_string(::getpid()));
  const Target target = Target::from_callback(
      {.parameters = {{"x"}}, .evaluate = [](const double* x, std::size_t count, double* values) {
         for (std::size_t i = 0; i < count; ++i) values[i] = -0.5 * x[i] * x[i];
       }});
};

TEST_F(Checkpoints, EveryJobResumesWithTheChainsAndMoveOfItsFile) {
  Options earlier = usual;
  earlier.chains = 40;
  expect_to_resume_as_it_began(earlier, [&](const Options& options) {
    return calibrate(target, {.low = 1, .high = 4, .count = 2, .seeds = 2}, options);
  });
  earlier.move = Move::uniform;
  expect_to_resume_as_it_began(earlier,
                               [&](const Options& options) { return optimize(target, options); });
  // It is stopped in the first of its two parts.
  const StudyOptions design{.seeds = 2, .at = {200}, .vary = {{"init-radius", {"1", "2"}}}};
  expect_to_resume_as_it_began(
      earlier, [&](const Options& options) { return study(target, design, options); });
  earlier.ess = 3000;
  earlier.keep = 400;
  expect_to_resume_as_it_began(earlier,
                               [&](const Options& options) { return sample(target, options); });
  const Target model = Target::from_source(
      R"(void model(Model& m) { m += normal_lpdf(m.param("x"), m.data("site")[0], 1); })",
      Data().set("site", std::vector<double>{1, 2}));
  expect_to_resume_as_it_began(
      earlier, [&](const Options& options) { return sample_by(model, "site", options); });
}

TEST_F(Checkpoints, ACounterThatAFileLacksStartsFromZero) {
  const SampleResult unbroken = sample(target, usual);
  RunState state = stopped_state();
  ASSERT_EQ(state.parts[0].running[0].chains.blocks.erase("squared jumps"), 1);
  store(encode_checkpoint(state));
  EXPECT_EQ(resume()["x"].mean, unbroken["x"].mean);
}

TEST_F(Checkpoints, ChainsOfAnotherShapeOrMoveAreRefused) {
  const RunState good = stopped_state();
  RunState state = good;
  state.parts[0].running[0].chains.blocks["position"].pop_back();
  store(encode_checkpoint(state));
  EXPECT_NE(refusal().find("do not fit this run"), std::string::npos);
  state = good;
  state.parts[0].running[0].schedule.course.move.method.move = 17;
  store(encode_checkpoint(state));
  EXPECT_NE(refusal().find("another move"), std::string::npos);
}

TEST_F(Checkpoints, AStructOfALaterVersionIsRefused) {
  std::string contents = encode_checkpoint(stopped_state()).substr(checkpoint_header("", 2).size());
  contents[0] = 1;  // the version of the outermost struct
  store(checkpoint_header(contents, checkpoint_version) + contents);
  EXPECT_NE(refusal().find("from a later manychain"), std::string::npos);
}

TEST(Packing, AFalseLengthIsRefusedBeforeItIsAllocated) {
  std::vector<double> values;
  EXPECT_THROW(unpack(pack(std::uint64_t{1} << 60U, 1.0), values), InputError);
  EXPECT_THROW(unpack(pack(std::vector{1.0}, true), values), InputError);
  unpack(pack(std::vector{1.5, 2.5}), values);
  EXPECT_EQ(values, (std::vector{1.5, 2.5}));
}

TEST(Interface, KernelsOfOtherHeadersAreRefused) {
  CompiledFunctor functor{};
  functor.dimension = 1;
  EXPECT_NO_THROW(make_functor_target(launch::interface_version, functor));
  EXPECT_THROW(make_functor_target(launch::interface_version + 1, functor), Error);
}

TEST(ContractsDeathTest, AreCheckedInThisBuild) {
  const Target target = Target::from_callback(
      {.parameters = {{"x"}}, .evaluate = [](const double*, std::size_t, double*) {}});
  const Binding binding = target.source().bind({}, 1);
  const Plan plan({.step_size = 1}, binding.only_target(), Device::cpu);
  const auto backend = make_cpu_backend(1);
  CourseState state;
  Course course(plan, {}, *backend, state);
  const MoveSetting not_in_kernel{.method = launch::Method{}.with(launch::Part::jumps)};
  EXPECT_DEATH(course.begin_segment(1, not_in_kernel), "broken contract: .*serves");
}

}  // namespace
}  // namespace manychain::detail
