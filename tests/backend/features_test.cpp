#include <unistd.h>

#include <numeric>

#include "on_device.hpp"
#include "run/wave.hpp"
#include "schedule/sampling.hpp"

namespace manychain::test {
namespace {

TEST_P(OnDevice, TheDefaultMoveFindsTheTruthAndAgreesWithTheCpu) {
  Options options = tuned();
  const SampleResult run = sample(skewed_functor(), options);
  EXPECT_EQ(run.device, on_gpu() ? "cuda" : "cpu");
  expect_skewed_means(run);
  options.device = Device::cpu;
  options.seed += 1;
  for (const VariableSummary& other : sample(skewed_functor(), options).variables) {
    const VariableSummary& own = run[other.name];
    EXPECT_NEAR(own.mean, other.mean, 4.5 * std::hypot(own.mcse_mean, other.mcse_mean));
    EXPECT_NEAR(own.sd / other.sd, 1, 10 / std::sqrt(std::min(own.ess, other.ess)));
  }
}

TEST_P(OnDevice, TemperingFindsASecondMode) {
  Options options = tuned(64);
  options.temperatures = 8;
  options.init = Data().set("x", std::vector<double>{0, 0, 3});
  const SampleResult run = sample(skewed_functor({.second_mode = 10}), options);
  EXPECT_TRUE(run.converged) << testing::PrintToString(run.reasons);
  expect_mean(run["x[2]"], 3 + 0.7 * 10);
  EXPECT_LT(run["x[2]"].mcse_mean, 0.2);
}

/// More groups than a small GPU takes at once, of unequal sizes.
TEST_P(OnDevice, EachDataSetGetsItsOwnPosterior) {
  constexpr int groups = 20;
  std::vector<std::string> labels;
  std::vector<double> counts, totals(groups);
  for (int group = 0; group < groups; ++group) {
    for (int row = 0; row <= group; ++row) {
      labels.push_back(std::to_string(group));
      totals[group] += counts.emplace_back((group + row) % 5);
    }
  }
  const char* const source = R"(
    void model(Model& m) {
      real rate = m.param("rate", lower(0));
      m += gamma_lpdf(rate, 2, 1);
      for (int count : m.integers("count")) m += poisson_lpmf(count, rate);
      m.derived("times", 2, 2 * rate);
      m.derived("times", 5, 5 * rate);
    })";
  const GroupedResult run =
      sample_by(Target::from_source(source, Data().set("count", counts).set_labels("set", labels)),
                "set", {.device = GetParam(), .threads = 2});
  ASSERT_EQ(run.groups.size(), groups);
  for (int group = 0; group < groups; ++group) {
    const Posterior& posterior = run.groups[group];
    expect_mean(posterior["rate"], (2 + totals[group]) / (2 + group));
    EXPECT_NEAR(posterior["times[5]"].q50, 5 * posterior["rate"].q50, 1e-9);
  }
}

TEST_P(OnDevice, ABranchingModelRunsInSinglePrecision) {
  const char* const source = R"(
    void model(Model& m) {
      real x = m.param("x");
      if (x < 0) { m += -infinity; return; }
      m += -x * m.scalar("rate");
    })";
  Options options = fixed(128, 512, 1, 200);
  options.precision = Precision::single;
  expect_mean(sample(Target::from_source(source, Data().set("rate", 2)), options)["x"], 0.5);
}

Callback gamma_and_beta() {
  const auto evaluate = [](const double* points, std::size_t count, double* values) {
    for (std::size_t i = 0; i < count; ++i, points += 2) {
      values[i] = 2 * std::log(points[0]) - points[0] + std::log(points[1]);
    }
  };
  return {{{.name = "gamma", .lower = 0}, {"beta", 0, 1}}, evaluate};
}

TEST_P(OnDevice, ACallbackInHostMemory) {
  const SampleResult run = sample(Target::from_callback(gamma_and_beta()), tuned(65));
  EXPECT_TRUE(run.converged) << testing::PrintToString(run.reasons);
  expect_mean(run["gamma"], 3);
  expect_mean(run["beta"], 2.0 / 3);
}

TEST_P(OnDevice, ACallbackInDeviceMemory) {
  const auto memory = backend();
  Callback callback = gamma_and_beta();
  callback.device_memory = true;
  callback.evaluate = [&](const double* points, std::size_t count, double* values) {
    std::vector<double> own_points(2 * count), own_values(count);
    memory->download(own_points.data(), points, 2 * count * sizeof(double));
    gamma_and_beta().evaluate(own_points.data(), count, own_values.data());
    memory->upload(values, own_values.data(), count * sizeof(double));
  };
  const Options options = fixed(33, 64, 1);
  const auto run = [&] { return sample(Target::from_callback(callback), options); };
  if (on_gpu()) {
    expect_same_bits(run(), sample(Target::from_callback(gamma_and_beta()), options));
  } else {
    EXPECT_TRUE(mentions(refusal(run), "cannot run on the CPU"));
  }
}

TEST_P(OnDevice, AFunctorReadsDeviceMemory) {
  const auto memory = backend();
  detail::DeviceBuffer buffer(*memory);
  const double centre = -4;
  const Target target = skewed_functor({.centre = buffer.fill<double>({&centre, 1})});
  expect_mean(sample(target, fixed(64, 256, 0.7, 300))["x[2]"], centre);
}

TEST_P(OnDevice, DrawsStayOnTheDeviceAndWorkOnTheCallersStream) {
  Options options = fixed(33, 50, 0.7);
  const SampleResult on_host = sample(skewed_functor(), options);
  const std::shared_ptr<void> stream = on_gpu() ? make_stream() : nullptr;
  options.stream = stream.get();
  options.draws_on_device = true;
  const SampleResult run = sample(skewed_functor(), options);
  expect_same_bits(run, on_host);
  EXPECT_TRUE(run.draws.values.empty());
  std::vector<double> values(4 * run.device_draws.chains * run.device_draws.draws);
  backend()->download(values.data(), run.device_draws.values.get(), values.size() * sizeof(double));
  EXPECT_EQ(values, on_host.draws.values);
}

TEST_P(OnDevice, QuantilesOfRunsOfSeveralLengths) {
  std::vector<double> values(300);
  for (int i = 0; i < 300; ++i) values[i] = i * 37 % 101 - (i < 101 ? 0 : 50);
  const auto device = backend();
  detail::DeviceBuffer buffer(*device);
  const double* const first = buffer.fill<double>(values);
  const std::vector<detail::Columns> columns = {{first, 2, 101, 101}, {first + 1, 1, 0, 1}};
  EXPECT_EQ(device->quantiles(columns, std::vector{0.0, 0.125, 1.0}),
            (std::vector<double>{0, 12.5, 100, -50, -37.5, 50, 37, 37, 37}));
}

TEST_P(OnDevice, AFunctorThatDiffersOnTheGpuIsCaught) {
  const auto run = [] { sample(skewed_functor({.tilt_on_gpu = 0.01}), fixed(33, 8, 1)); };
  EXPECT_TRUE(mentions(refusal<Error>(run), on_gpu() ? "where the host gives" : "nothing"));
}

TEST_P(OnDevice, ARunResumesWithTheSameBits) {
  Options options = tuned(33);
  const SampleResult whole = sample(skewed_functor(), options);
  options.checkpoint = testing::TempDir() + "backend-checkpoint-" + std::to_string(::getpid());
  int calls = 0, stops = 0;
  options.progress = [&](const Progress&) { return ++calls % 4 != 0; };
  std::optional<SampleResult> resumed;
  while (!resumed) {
    try {
      resumed = sample(skewed_functor(), options);
    } catch (const Stopped&) {
      ASSERT_LT(++stops, 1000);
    }
  }
  std::filesystem::remove(options.checkpoint);
  EXPECT_GT(stops, 0);
  expect_same_bits(*resumed, whole);
  EXPECT_EQ(resumed->draws.values, whole.draws.values);
}

TEST_P(OnDevice, TheSameBitsOnOneAndTwoThreads) {
  for (Options options : {fixed(1025, 40, 0.7), tuned(70)}) {
    const SampleResult one = sample(skewed_functor(), options);
    options.threads = 2;
    const SampleResult two = sample(skewed_functor(), options);
    expect_same_bits(one, two);
    EXPECT_EQ(one.draws.values, two.draws.values);
  }
}

/// What `sample` does, but with launches of a fixed length in place of a fixed time.
detail::Outcome run_in_slices(const Target& target, const Options& options,
                              detail::Backend& backend, int slice) {
  const detail::Binding binding = target.source().bind({}, 1);
  const detail::Plan plan(options, binding.only_target(), backend.kind());
  auto schedule = std::make_unique<detail::Schedule>(plan, detail::Group{options.seed}, backend,
                                                     detail::make_strategy<detail::Sampling>);
  detail::Ranks alone(nullptr);
  detail::ChainStore store(backend, alone, plan, schedule->sink_size(), 1);
  const auto program = plan.target->load(backend, plan.kernel);
  detail::Effort effort;
  detail::Wave wave(store, *program, 1, effort);
  wave.admit(0, std::move(schedule), nullptr, {});
  detail::Outcome result;
  while (!wave.is_empty()) {
    wave.tick(slice, [&](std::size_t, detail::Outcome outcome) { result = std::move(outcome); });
  }
  return result;
}

TEST_P(OnDevice, TheSameBitsWhereverLaunchesEnd) {
  Options walk = fixed(33, 100, 0.7, 13), mixture = tuned(33);
  walk.keep = 33 * 16;
  mixture.steps = 64;
  Options tempered = mixture;
  tempered.temperatures = 2;
  tempered.warmup = 400;
  Options added = walk;
  added.move = Move::custom;
  for (const auto& [target, options] : {std::pair{normal_functor(1), walk},
                                        {skewed_functor(), walk},
                                        {skewed_functor(), mixture},
                                        {skewed_functor(), tempered},
                                        {skewed_functor_with_added_moves(), added}}) {
    const SampleResult whole = sample(target, options);
    for (const int slice : {3, 13}) {
      const detail::Outcome cut = run_in_slices(target, options, *backend(), slice);
      expect_same_bits(cut.posteriors.front(), whole);
      EXPECT_EQ(cut.draws.values, whole.draws.values);
    }
  }
}

}  // namespace
}  // namespace manychain::test
