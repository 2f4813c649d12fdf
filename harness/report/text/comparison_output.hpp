#pragma once

#include "analysis/compare.hpp"
#include "util/output.hpp"

namespace residency::report {

/// For two results, all that differs. For more, the groups and a few points of each outlier.
std::string comparison_text(const std::vector<analysis::Group> &groups);

void write_comparison_json(const std::vector<analysis::Group> &groups, const Sink &sink);

} // namespace residency::report
