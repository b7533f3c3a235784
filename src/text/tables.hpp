#pragma once

#include <manychain/diagnose.hpp>
#include <manychain/results.hpp>
#include <manychain/run.hpp>
#include <string>
#include <vector>

// Results as people read them.
namespace manychain::detail::text {

std::string to_text(const SampleResult& result);
std::string to_text(const GroupedResult& result);
std::string to_text(const CalibrateResult& result);
std::string to_text(const StudyResult& result);
std::string to_text(const OptimizeResult& result);
std::string to_text(const Diagnosis& result);
std::string to_text(const CompileResult& result);
std::string to_text(const std::vector<DeviceInfo>& devices);

}  // namespace manychain::detail::text
