// The library inside another program: its threads, its ranks and its own targets.
#include <gtest/gtest.h>

#include <barrier>
#include <cfenv>
#include <cmath>
#include <future>
#include <manychain/manychain.hpp>
#include <random>

namespace {

using namespace manychain;

/// Has every optional member that changes the code of a kernel on the CPU.
struct Shifted {
  static constexpr int dimension = 1, num_derived = 1;

  const double* centre;

  static auto names() { return std::array{"x", "squared"}; }

  template <class Real>
  Real log_density(const Real* x) const {
    if (std::isnan(*centre)) throw std::domain_error("no centre");
    return -0.5 * square(x[0] - *centre);
  }
  template <class Real>
  void derive(const Real* x, Real* derived) const {
    derived[0] = square(x[0]);
  }
  /// Drifts to the right, so that the answer is wrong without its ratio.
  template <class Proposal>
  void propose(Proposal& p) const {
    const auto noise = p.normal();
    p.set(0, p.current(0) + noise + 0.5);
    p.log_ratio(0.5 * (square(noise) - square(noise + 1)));
  }
};

/// A normal. `hook` may change each value, or throw.
Target normal_callback(double centre, const std::function<void(double&)>& hook = {}) {
  const auto evaluate = [=](const double* x, std::size_t count, double* values) {
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = -0.5 * (x[i] - centre) * (x[i] - centre);
      if (hook) hook(values[i]);
    }
  };
  return Target::from_callback({{{"x"}}, evaluate});
}

/// Ranks that are threads of this process.
class ThreadRanks final : public Communicator {
 public:
  struct Shared {
    std::barrier<> meeting;
    std::vector<std::string> bytes;
  };

  ThreadRanks(Shared& shared, int rank) : shared_(shared), rank_(rank) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return static_cast<int>(shared_.bytes.size()); }
  [[nodiscard]] int local_rank() const override { return rank_; }

  std::vector<std::string> all_gather(const std::string& bytes) override {
    shared_.bytes[rank_] = bytes;
    shared_.meeting.arrive_and_wait();
    std::vector<std::string> all = shared_.bytes;
    shared_.meeting.arrive_and_wait();
    return all;
  }

 private:
  Shared& shared_;
  int rank_;
};

/// What `job(rank, options)` returns on each rank, or the message that it throws.
std::vector<std::string> on_ranks(int count, const Options& options,
                                  const std::function<std::string(int, Options&)>& job) {
  ThreadRanks::Shared shared{std::barrier<>(count), std::vector<std::string>(count)};
  std::vector<std::string> said(count);
  std::vector<std::thread> threads(count);
  for (int rank = 0; rank < count; ++rank) {
    threads[rank] = std::thread([&, rank] {
      ThreadRanks ranks(shared, rank);
      Options own = options;
      own.communicator = &ranks;
      try {
        said[rank] = job(rank, own);
      } catch (const std::exception& error) {
        said[rank] = error.what();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  return said;
}

std::string bits(SampleResult result) {
  static_cast<RunInfo&>(result) = {};
  const std::vector<double>& draws = result.draws.values;
  return to_json(result).append(reinterpret_cast<const char*>(draws.data()), 8 * draws.size());
}

template <class Run>
std::string refusal(Run run) {
  try {
    run();
  } catch (const InputError& error) {
    return error.what();
  }
  return "it ran";
}

bool has(const std::string& text, const char* words) { return text.find(words) != text.npos; }

struct Embedding : testing::Test {
  ~Embedding() override { std::filesystem::remove(file); }

  void stop_after(std::int64_t steps, const Target& target) const {
    Options stopping = saving();
    stopping.progress = [&](const Progress& now) { return now.steps < steps; };
    EXPECT_THROW(sample(target, stopping), Stopped);
  }
  [[nodiscard]] Options saving() const {
    Options with_file = options;
    with_file.checkpoint = file;
    return with_file;
  }

  const std::string file = testing::TempDir() + "manychain-" + std::to_string(::getpid());
  Options options{.threads = 1, .chains = 70, .keep = 700};
  double centre = 3;
  const Target functor = make_target(Shifted{&centre});
};

TEST_F(Embedding, AFunctorHasNamesDerivedQuantitiesAndItsOwnMove) {
  for (const Move move : {Move::automatic, Move::custom}) {
    options.move = move;
    const SampleResult result = sample(functor, options);
    EXPECT_TRUE(result.converged);
    EXPECT_NEAR(result["x"].mean, 3, 5 * result["x"].mcse_mean);
    EXPECT_NEAR(result["squared"].mean, 10, 5 * result["squared"].mcse_mean);
  }
}

TEST_F(Embedding, AFunctorsExceptionReachesTheCaller) {
  centre = NAN;
  options.threads = 2;
  EXPECT_THROW(sample(functor, options), std::domain_error);
}

TEST_F(Embedding, TheCallersRoundingModeChangesNothingAndIsKept) {
  options.threads = 2;
  const SampleResult nearest = sample(functor, options);
  const auto set_rounding = [](int mode) {
#pragma omp parallel num_threads(2)
    std::fesetround(mode);
  };
  set_rounding(FE_UPWARD);
  const SampleResult upward = sample(functor, options);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  set_rounding(FE_TONEAREST);
  EXPECT_EQ(bits(upward), bits(nearest));
}

TEST_F(Embedding, TwoSamplersRunAtOnce) {
  options.threads = 2;
  std::barrier both_running(2);
  const auto run = [&](const Target& target) {
    Options own = options;
    own.progress = [&, waited = false](const Progress& now) mutable {
      if (now.steps > 0 && !std::exchange(waited, true)) both_running.arrive_and_wait();
      return true;
    };
    return bits(sample(target, own));
  };
  for (const Target& other : {functor, normal_callback(1)}) {
    auto first = std::async(std::launch::async, run, functor);
    EXPECT_EQ(run(other), bits(sample(other, options)));
    EXPECT_EQ(first.get(), bits(sample(functor, options)));
  }
}

TEST_F(Embedding, ProgressCancelsAtOnce) {
  for (const std::string_view phase : {"compiling", "warm-up", "sampling"}) {
    int refusals = 0;
    options.progress = [&](const Progress& now) {
      refusals += now.phase == phase ? 1 : 0;
      return now.phase != phase;
    };
    EXPECT_THROW(sample(functor, options), Stopped) << phase;
    EXPECT_EQ(refusals, 1);
  }
}

TEST_F(Embedding, AThousandStepsEqual333And667) {
  options.warmup = options.steps = 500;
  const Target target = normal_callback(1);
  // A callback's first launch is one call long, so this cuts the run at every call of the search,
  // and then at every step up to 333.
  std::int64_t reached = 0;
  Options stopping = saving();
  stopping.progress = [&](const Progress& now) {
    reached = now.steps;
    return now.phase == "compiling";
  };
  for (int cuts = 0; reached < 333 && cuts < 1000; ++cuts) {
    EXPECT_THROW(sample(target, stopping), Stopped);
  }
  const SampleResult resumed = sample(target, saving());
  EXPECT_EQ(resumed.notes.at(1), "the run went on from step 333, in warm-up");
  EXPECT_EQ(bits(resumed), bits(sample(target, options)));
}

TEST_F(Embedding, ACheckpointNoticesThatAFunctorsDataHaveChanged) {
  stop_after(20, functor);
  for (const char* state : {"half done", "finished"}) {
    const double moved = 3, changed = 3.000001;
    const Target other = make_target(Shifted{&changed});
    EXPECT_TRUE(has(refusal([&] { sample(other, saving()); }), "another model or data")) << state;
    EXPECT_EQ(bits(sample(Shifted{&moved}, saving())), bits(sample(functor, options))) << state;
  }
}

TEST_F(Embedding, ACheckpointNoticesThatACallbackHasChanged) {
  stop_after(20, normal_callback(1));
  EXPECT_TRUE(has(refusal([&] { sample(normal_callback(1.001), saving()); }), "another model"));
}

TEST_F(Embedding, AnUnchangedTargetResumesInEveryJob) {
  const auto gamma = [](const double* x, std::size_t count, double* values) {
    for (std::size_t i = 0; i < count; ++i) values[i] = 2 * std::log(x[i]) - x[i];
  };
  const auto text = [](auto result) {
    static_cast<RunInfo&>(result) = {};
    return to_json(result);
  };
  const std::function<std::string(const Target&, Options)> jobs[] = {
      [&](const Target& target, Options own) {
        own.temperatures = 3;
        return text(sample(target, own));
      },
      [&](const Target& target, const Options& own) { return text(optimize(target, own)); },
      [&](const Target& target, const Options& own) {
        return text(study(target, {.seeds = 3, .at = {64}, .vary = {{"chains", {"8", "9"}}}}, own));
      },
      [&](const Target& target, const Options& own) {
        return text(calibrate(target, {.low = 1, .high = 3, .count = 2, .seeds = 2}, own));
      }};
  for (const Target& target : {functor, Target::from_callback({{{"x", 0}}, gamma})}) {
    for (const auto& job : jobs) {
      Options stopping = saving();
      stopping.progress = [launches = 0](const Progress& now) mutable {
        return now.phase == "compiling" || ++launches % 4 != 0;
      };
      std::string resumed;
      int cuts = 0;
      while (resumed.empty()) {
        try {
          resumed = job(target, cuts < 10 ? stopping : saving());
        } catch (const Stopped&) {
          ++cuts;
        }
      }
      EXPECT_GT(cuts, 0);
      EXPECT_EQ(resumed, job(target, options));
      EXPECT_EQ(resumed, job(target, saving()));
      std::filesystem::remove(file);
    }
  }
}

TEST_F(Embedding, ANoisyCallbackResumes) {
  std::mt19937 bits(1);
  const Target noisy = normal_callback(1, [&](double& value) { value += 1e-11 * bits(); });
  stop_after(20, noisy);
  const SampleResult result = sample(noisy, saving());
  EXPECT_NEAR(result["x"].mean, 1, 5 * result["x"].mcse_mean);
}

TEST_F(Embedding, EveryRankGetsTheSameBitsEvenIfItHasNoChains) {
  for (const Target& target : {functor, normal_callback(1)}) {
    const std::string alone = bits(sample(target, options));
    const auto run = [&](int, Options& own) { return bits(sample(target, own)); };
    for (const int count : {2, 5}) {
      stop_after(20, target);
      EXPECT_EQ(on_ranks(count, options, run), std::vector(count, alone));
      EXPECT_EQ(on_ranks(count, saving(), run), std::vector(count, alone));
      std::filesystem::remove(file);
    }
  }
}

TEST_F(Embedding, AFailureOnOneRankReachesAll) {
  for (const int values : {0, 100, 5000}) {
    for (const bool shares_groups : {false, true}) {
      const auto run = [&](int rank, Options& own) {
        int left = values;
        const Target target = normal_callback(1, [&](double&) {
          if (rank == 1 && left-- == 0) throw std::runtime_error("the solver diverged");
        });
        return shares_groups ? to_json(study(target, {.seeds = 6, .at = {100}}, own))
                             : to_json(sample(target, own));
      };
      const std::string relayed = "on rank 1: the solver diverged";
      EXPECT_EQ(on_ranks(3, options, run), (std::vector{relayed, relayed.substr(11), relayed}));
    }
  }
}

TEST_F(Embedding, OneRankCancelsAll) {
  for (const std::string_view phase : {"compiling", "warm-up"}) {
    const auto run = [&](int rank, Options& own) {
      if (rank == 1) own.progress = [&](const Progress& now) { return now.phase != phase; };
      return to_json(sample(functor, own));
    };
    EXPECT_EQ(on_ranks(2, options, run), std::vector<std::string>(2, "the run was stopped"));
  }
}

}  // namespace
