#pragma once

#include <manychain/manychain.h>

#include <manychain/diagnose.hpp>
#include <manychain/run.hpp>
#include <memory>
#include <mutex>
#include <variant>

struct manychain_data {
  manychain::Data data;
};

struct manychain_target {
  manychain::Target target;
};

struct manychain_options {
  manychain::Options options;
  std::shared_ptr<manychain::Communicator> communicator;  ///< owns that of `options`
  manychain::StudyOptions design;
  bool precondition = false;
};

struct manychain_result {
  std::variant<manychain::SampleResult, manychain::GroupedResult, manychain::CalibrateResult,
               manychain::StudyResult, manychain::OptimizeResult, manychain::Diagnosis>
      value;

  struct Reasons {
    std::string lines;
    std::vector<int> kinds;
  };
  std::vector<Reasons> reasons{};  ///< by group

  struct Tree;
  // Made on first use.
  mutable std::once_flag has_text{}, has_tree{};
  mutable std::string text{};
  mutable std::shared_ptr<const Tree> tree{};
};
