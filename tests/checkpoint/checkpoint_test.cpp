#include "checkpoint/checkpoint.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <manychain/detail/compiled_functor.hpp>

#include "run/session.hpp"
#include "schedule/sampling.hpp"
#include "support/atomic_file.hpp"
#include "support/pack.hpp"

namespace manychain::detail {
namespace {

class Checkpoints : public testing::Test {
 protected:
  ~Checkpoints() override { std::filesystem::remove(file); }

  /// What `sample` does, as a release with these defaults would. It stops at the first launch that
  /// ends after step `last`.
  Posterior run(const CommandDefaults& usual, std::int64_t last = INT64_MAX) {
    Options options{.device = Device::cpu, .threads = 1, .seed = 3, .checkpoint = file};
    options.progress = [&](const Progress& now) { return now.steps <= last; };
    Session session(options);
    const Binding binding = session.bind(target);
    const BoundTarget& bound = binding.only_target();
    session.open(
        binding, [&](Device device) { return Plan(options, bound, device, usual); }, "sample");
    plan.emplace(options, bound, Device::cpu, session.defaults(usual, bound));
    const Group group{options.seed};
    return session.run(*plan, {&group, 1}, make_strategy<Sampling>).front().posteriors.front();
  }

  RunState stopped_state() {
    EXPECT_THROW(run(older, 60), Stopped);
    StoredRun stored(read_file(file, "the checkpoint", SIZE_MAX));
    return {stored.identity(), {stored.take(0, plan.value())}};
  }

  void store(std::string_view bytes) const {
    AtomicFile replacement(file);
    replacement.write(bytes);
    replacement.commit();
  }

  std::string refusal() {
    try {
      run(older);
    } catch (const InputError& error) {
      return error.what();
    }
    return "it was accepted";
  }

  static constexpr CommandDefaults older{.cpu_chains = 40, .ess = 3000, .keep = 400};
  static constexpr CommandDefaults newer{
      .cpu_chains = 96, .ess = 500, .keep = 960, .move = Move::gaussian};
  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / ("manychain-test-" + std::to_string(::getpid()));
  const Target target = Target::from_callback(
      {.parameters = {{"x"}}, .evaluate = [](const double* x, std::size_t count, double* values) {
         for (std::size_t i = 0; i < count; ++i) values[i] = -0.5 * x[i] * x[i];
       }});
  std::optional<Plan> plan;
};

TEST_F(Checkpoints, ARunResumesWithTheChainsAndMoveOfItsFile) {
  const Posterior unbroken = run(older), of_newer = run(newer);
  ASSERT_NE(unbroken["x"].mean, of_newer["x"].mean);
  std::filesystem::remove(file);
  EXPECT_THROW(run(older, 60), Stopped);
  const Posterior resumed = run(newer);
  EXPECT_EQ(plan.value().chains, older.cpu_chains);
  EXPECT_EQ(plan.value().move, Move::automatic);
  EXPECT_EQ(resumed.steps, unbroken.steps);
  EXPECT_EQ(resumed["x"].mean, unbroken["x"].mean);
  EXPECT_EQ(resumed["x"].q50, unbroken["x"].q50);
}

TEST_F(Checkpoints, ACounterThatAFileLacksStartsFromZero) {
  const Posterior unbroken = run(older);
  RunState state = stopped_state();
  ASSERT_EQ(state.parts[0].running[0].chains.blocks.erase("squared jumps"), 1);
  store(encode_checkpoint(state));
  EXPECT_EQ(run(older)["x"].mean, unbroken["x"].mean);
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
