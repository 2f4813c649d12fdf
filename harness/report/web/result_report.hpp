#pragma once

#include "report/web/document.hpp"
#include "result/result_file.hpp"

#include <map>
#include <optional>

namespace residency::report {

/// The plots, maps, scores, disagreements and provenance of some results, overlaid.
Document result_report(const std::vector<const Result *> &results,
                       const std::optional<Chip> &constants);

/// The pages of a static site by file name: an index, a page for each device, and the calculator.
std::map<std::string, std::string> site_pages(const std::vector<const Result *> &results,
                                              const std::optional<Chip> &constants);

} // namespace residency::report
