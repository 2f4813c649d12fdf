#pragma once

#include "analysis/profile/profile_explanation.hpp"

namespace residency::report {

// Both list every row, a piece at a time.
void print_profile_json(const analysis::ProfileExplanation &explanation);
void print_profile_csv(const analysis::ProfileExplanation &explanation);

} // namespace residency::report
