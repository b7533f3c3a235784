#include <gtest/gtest.h>

#include <tuple>

#include "target/source.hpp"

namespace core_test {
namespace {

constexpr const char* every_constraint = R"(
void model(Model& m) {
  real free = m.param("free");
  m.params("one", 1, simplex());
  m.params("shares", 3, simplex());
  m.param("above", lower(-2));
  m.param("below", upper(3));
  m.param("within", between(1, 5));
  m.param("follows", between(1, 5 + exp(free)));
  m.params("none", 0, ordered());
  m.params("sorted", 2, ordered());
  m.params("waits", 1, positive_ordered());
  m.params("table", {2, 1}, lower(4));
})";

TEST(ConstraintFacts, ReachTheHost) {
  const auto binding = manychain::Target::from_source(every_constraint).source().bind({}, 1);
  const manychain::detail::TargetInfo& info = binding.only_target().info();
  EXPECT_EQ(info.fixed_parameters, std::vector{1});

  using Facts = std::tuple<std::string, bool, double, double>;
  std::vector<Facts> found;
  found.reserve(info.coordinates.size());
  for (const auto& each : info.coordinates) {
    found.emplace_back(each.name, each.is_transformed, each.lower_scale, each.upper_scale);
  }
  const std::vector<Facts> expected = {
      {"free", false, 0, 0},    {"shares[0]", true, 0, 0},  {"shares[1]", true, 0, 0},
      {"above", true, 2, 0},    {"below", true, 3, 0},      {"within", true, 0.25, 1.25},
      {"follows", true, 0, 0},  {"sorted[0]", false, 0, 0}, {"sorted[1]", true, 0, 0},
      {"waits[0]", true, 0, 0}, {"table[0,0]", true, 4, 0}, {"table[1,0]", true, 4, 0}};
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace core_test
