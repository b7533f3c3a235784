#include <gtest/gtest.h>

#include <manychain/error.hpp>

#include "model/programs.hpp"

namespace manychain::detail {
namespace {

// A model that really is so large takes seconds to describe, so its count is raised by hand.
TEST(Tracing, AModelBeyondTheLimitIsRefusedAndRunsFromItsText) {
  const ModelCode code(R"(
    void model(Model& m) {
      real x = m.param("x");
      for (int i = 0; i < 500; ++i) m += normal_lpdf(i, x, 1);
    })",
                       "large.cpp", {});
  const Data none;
  const DataSets data(none);
  const std::size_t set = 0;
  Declarations found = DescribePass(code, data, set).describe();
  const DescribedSets model{code, data, {&set, 1}, {&found, 1}};
  EXPECT_EQ(programs_of(model, {}, 1).count, 1U);

  found.steps = (1L << 28) + 1;
  EXPECT_EQ(programs_of(model, {}, 1).count, 0U);
  try {
    passes_of(model, {});
    ADD_FAILURE() << "nothing was thrown";
  } catch (const InputError& error) {
    EXPECT_NE(std::string(error.what()).find("the limit is 268435456"), std::string::npos);
  }
}

}  // namespace
}  // namespace manychain::detail
