#pragma once

#include "analysis/profile/profile_explanation.hpp"

namespace residency::report {

/// A self-contained page, with no scripts.
std::string profile_page(const analysis::ProfileExplanation &explanation);

} // namespace residency::report
