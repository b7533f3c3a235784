#include <algorithm>
#include <thread>
#include <tuple>

#include "capi/owned.hpp"

namespace {

constexpr size_t negative = static_cast<size_t>(-1);

/// Calls `function` once for each pointer among its arguments, with NULL in its place. `optional`
/// lists the positions where that is allowed.
template <class... Parameters>
void expect_nulls_refused(int (*function)(Parameters...), std::tuple<Parameters...> valid,
                          std::initializer_list<int> optional = {}) {
  for (int position = 0; position < static_cast<int>(sizeof...(Parameters)); ++position) {
    if (std::ranges::count(optional, position) > 0) continue;
    auto arguments = valid;
    int index = 0;
    bool is_pointer = false;
    const auto clear = [&]<class T>(T& argument) {
      if (index++ != position || !std::is_pointer_v<T>) return;
      argument = T{};
      is_pointer = true;
    };
    std::apply([&](auto&... each) { (clear(each), ...); }, arguments);
    if (!is_pointer) continue;
    EXPECT_TRUE(fails(std::apply(function, arguments), "is NULL")) << position;
  }
}

}  // namespace

TEST_F(CApi, NullPointersAreRefused) {
  ASSERT_TRUE(succeeds(sample()));
  const double values[] = {1, 2};
  const size_t two = 2;
  const int64_t length = 10;
  const char* const texts[] = {"a", "b"};
  manychain_target* new_target = target;
  manychain_result* new_result = result;
  expect_nulls_refused(manychain_data_create, {nullptr});
  expect_nulls_refused(manychain_data_read, {data, "file"});
  expect_nulls_refused(manychain_data_set, {data, "y", values, 1, &two});
  expect_nulls_refused(manychain_data_set_labels, {data, "y", texts, 2});
  expect_nulls_refused(manychain_target_from_file, {"file", data, &new_target}, {1});
  expect_nulls_refused(manychain_target_from_source, {"", data, &new_target}, {1});
  expect_nulls_refused(manychain_target_from_callback,
                       {normal_and_gamma, nullptr, 2, nullptr, nullptr, nullptr, 0, &new_target},
                       {1, 3, 4, 5});
  expect_nulls_refused(manychain_options_create, {nullptr});
  expect_nulls_refused(manychain_options_set, {options, "seed", "1"});
  expect_nulls_refused(manychain_options_set_number, {options, "seed", 1});
  expect_nulls_refused(manychain_options_set_init, {options, data});
  expect_nulls_refused(manychain_options_set_progress, {options, nullptr, nullptr}, {1, 2});
  expect_nulls_refused(manychain_options_set_stream, {options, nullptr}, {1});
  expect_nulls_refused(manychain_options_vary, {options, "move", texts, 2});
  expect_nulls_refused(manychain_options_truth, {options, "mu", 0});
  expect_nulls_refused(manychain_sample, {target, options, &new_result}, {1});
  expect_nulls_refused(manychain_sample_by, {target, "site", options, &new_result}, {2});
  expect_nulls_refused(manychain_calibrate, {target, 1, 2, 2, 2, options, &new_result}, {5});
  expect_nulls_refused(manychain_study, {target, &length, 1, 2, options, &new_result}, {4});
  expect_nulls_refused(manychain_optimize, {target, options, &new_result}, {1});
  expect_nulls_refused(manychain_diagnose, {values, 1, 1, 2, texts, options, &new_result}, {4, 5});
  expect_nulls_refused(manychain_diagnose_files, {texts, 2, options, &new_result}, {2});
  EXPECT_EQ(new_target, nullptr);
  EXPECT_EQ(new_result, nullptr);

  size_t count = 0;
  double value = 0;
  const char* text = nullptr;
  manychain_posterior posterior;
  manychain_variable variable;
  manychain_draws draws;
  expect_nulls_refused(manychain_result_groups, {result, &count});
  expect_nulls_refused(manychain_result_posterior, {result, 0, &posterior});
  const int* kinds = nullptr;
  size_t kind_count = 0;
  expect_nulls_refused(manychain_result_reason_kinds, {result, 0, &kinds, &kind_count});
  expect_nulls_refused(manychain_result_variable, {result, 0, 0, &variable});
  expect_nulls_refused(manychain_result_draws, {result, &draws});
  expect_nulls_refused(manychain_result_json, {result, &text});
  expect_nulls_refused(manychain_result_number, {result, "/steps", &value});
  expect_nulls_refused(manychain_result_write_draws, {result, "file.csv"});
  expect_nulls_refused(manychain_result_write_summary, {result, "file.csv"});
  expect_nulls_refused(manychain_result_write_report, {result, "file.html"});

  const char* const gap[] = {"a", nullptr};
  EXPECT_TRUE(fails(manychain_data_set_labels(data, "y", gap, 2), "`labels[1]` is NULL"));
}

TEST_F(CApi, BadSizesAreRefused) {
  const double values[] = {1, 2};
  const size_t huge[] = {size_t{1} << 32U, size_t{1} << 32U};
  const char* const texts[] = {"a"};
  const int64_t lengths[] = {-5};
  EXPECT_TRUE(fails(manychain_data_set(data, "y", values, 1, &negative), "negative"));
  EXPECT_TRUE(fails(manychain_data_set(data, "y", values, 2, huge), "4294967296 x 4294967296"));
  EXPECT_TRUE(fails(manychain_data_set(data, "y", values, negative, huge), "`rank`"));
  EXPECT_TRUE(fails(manychain_data_set_labels(data, "y", texts, negative), "negative"));
  EXPECT_TRUE(fails(manychain_options_vary(options, "y", texts, negative), "negative"));
  EXPECT_TRUE(fails(manychain_study(target, lengths, negative, 2, options, result.out()), "negat"));
  EXPECT_TRUE(fails(manychain_study(target, lengths, 1, 2, options, result.out()), "-5"));
  EXPECT_TRUE(fails(manychain_study(target, nullptr, 0, 2, options, result.out()), "at"));
  EXPECT_TRUE(fails(manychain_calibrate(target, 1, 2, -1, 2, options, result.out()), "-1"));
  EXPECT_TRUE(fails(manychain_calibrate(target, 1, 2, 2, -7, options, result.out()), "-7"));
  EXPECT_TRUE(fails(manychain_diagnose_files(nullptr, 0, options, result.out()), "file"));
  for (const size_t size : {size_t{0}, negative}) {
    EXPECT_TRUE(
        fails(manychain_diagnose(values, 1, size, 2, nullptr, options, result.out()), "1 "));
    manychain_target* made = nullptr;
    EXPECT_TRUE(fails(manychain_target_from_callback(normal_and_gamma, nullptr, size, nullptr,
                                                     nullptr, nullptr, 0, &made),
                      "`dimension`"));
  }

  ASSERT_TRUE(succeeds(sample()));
  manychain_variable variable;
  double value = 0;
  const int* kinds = nullptr;
  size_t kind_count = 0;
  EXPECT_TRUE(fails(manychain_result_reason_kinds(result, 1, &kinds, &kind_count), "no group 1"));
  EXPECT_TRUE(fails(manychain_result_variable(result, 1, 0, &variable), "no group 1"));
  EXPECT_TRUE(fails(manychain_result_variable(result, 0, 2, &variable), "no variable 2"));
  for (const char* pointer : {"steps", "/variables/tau", "/device", "/reasons/9", "/steps/~"}) {
    EXPECT_TRUE(fails(manychain_result_number(result, pointer, &value), pointer));
  }
}

TEST_F(CApi, BadValuesAreRefused) {
  const auto make = [&](const char* second_name, std::pair<double, double> bounds, int memory) {
    const char* const names[] = {"a", second_name};
    const double lows[] = {0, bounds.first}, highs[] = {1, bounds.second};
    return manychain_target_from_callback(normal_and_gamma, nullptr, 2, names, lows, highs, memory,
                                          target.out());
  };
  EXPECT_TRUE(fails(manychain_sample_by(target, "site", options, result.out()), "model file"));
  EXPECT_TRUE(fails(make("a", {0, 1}, 0), "named 'a'"));
  EXPECT_TRUE(fails(make("b", {1, 1}, 0), "bounds of 'b'"));
  EXPECT_TRUE(fails(make("b", {NAN, 1}, 0), "bounds of 'b'"));
  EXPECT_TRUE(fails(make("b", {0, 1}, 2), "`memory` is 2"));
  ASSERT_TRUE(succeeds(make("b", {0, 1}, MANYCHAIN_DEVICE_MEMORY)));
  set("device", "cpu");
  EXPECT_TRUE(fails(sample(), "GPU memory"));

  EXPECT_TRUE(fails(manychain_target_from_file("absent.cpp", data, target.out()), "absent.cpp"));
  EXPECT_TRUE(fails(manychain_data_read(data, "absent.csv"), "absent.csv"));
  EXPECT_TRUE(fails(manychain_options_set(options, "chain", "1"), "'chain'"));
  EXPECT_TRUE(fails(manychain_options_set(options, "draws", "gpu"), "'gpu'"));
  EXPECT_TRUE(fails(manychain_options_set(options, "trace", "yes"), "'yes'"));
  EXPECT_TRUE(fails(manychain_options_set_number(options, "chains", 1.5), "'1.5'"));
  EXPECT_TRUE(fails(manychain_options_set_number(options, "ess", NAN), "'nan'"));
  use(normal_and_gamma);
  set("chains", "-1");
  EXPECT_TRUE(fails(sample(), "chains -1"));
}

TEST_F(CApi, ACallbackThatFailsEndsTheRun) {
  for (const int good_calls : {0, 1, 100}) {
    int calls_left = good_calls;
    use(
        [](const double* points, size_t count, size_t dimension, double* values, void* user) {
          if ((*static_cast<int*>(user))-- == 0) return 42;
          return normal_and_gamma(points, count, dimension, values, nullptr);
        },
        &calls_left);
    EXPECT_TRUE(fails(sample(), "returned 42", MANYCHAIN_CALLBACK_FAILED));
    EXPECT_EQ(calls_left, -1);
    EXPECT_EQ(result.handle, nullptr);
  }
  use([](const double*, size_t, size_t, double*, void*) -> int { throw 1; });
  EXPECT_TRUE(fails(sample(), "unknown type", MANYCHAIN_FAILED));
}

TEST_F(CApi, NaNRejectsAPointAndIsCounted) {
  use([](const double* points, size_t count, size_t dimension, double* values, void*) {
    normal_and_gamma(points, count, dimension, values, nullptr);
    for (size_t i = 0; i < count; ++i) values[i] = points[i * dimension] < 1 ? NAN : values[i];
    return 0;
  });
  ASSERT_TRUE(succeeds(sample()));
  EXPECT_GT(number("/nan_count"), 0);
  EXPECT_LT(number("/first_nan/mu"), 1);
  const double half_normal_mean = 1 + 2 * std::sqrt(2 / M_PI);
  EXPECT_NEAR(number("/variables/mu/mean"), half_normal_mean,
              5 * number("/variables/mu/mcse_mean"));
}

TEST_F(CApi, ACallbackWithNoFiniteValueIsAnError) {
  double value = 0;
  use(
      [](const double*, size_t count, size_t, double* values, void* user) {
        std::fill_n(values, count, *static_cast<double*>(user));
        return 0;
      },
      &value);
  for (const auto& [given, words] : {std::pair{double{NAN}, "it is NaN"},
                                     {-HUGE_VAL, "it is -infinity"},
                                     {HUGE_VAL, "+infinity"}}) {
    value = given;
    EXPECT_TRUE(fails(sample(), words));
  }
  use([](const double*, size_t, size_t, double*, void*) { return 0; });
  EXPECT_TRUE(fails(sample(), "it is NaN"));
}

TEST_F(CApi, EachThreadHasItsOwnMessage) {
  EXPECT_TRUE(fails(manychain_options_set(options, "first", ""), "first"));
  std::thread([&] {
    EXPECT_STREQ(manychain_last_error(), "");
    EXPECT_TRUE(fails(manychain_options_set(options, "second", ""), "second"));
  }).join();
  EXPECT_TRUE(fails(MANYCHAIN_BAD_INPUT, "first"));
}
