#pragma once

#include <manychain/results.hpp>

// Each adds a note that says which means the result withholds, and why, if it withholds any.
namespace manychain::detail {

void note_withheld_means(SampleResult& result);
void note_withheld_means(GroupedResult& result);
void note_withheld_means(StudyResult& result);

}  // namespace manychain::detail
