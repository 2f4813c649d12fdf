#pragma once

#include "analysis/device_results.hpp"
#include "report/web/document.hpp"

#include <map>

namespace residency::report {

/// Where a page stands in a site. A page by itself has none of this.
struct SitePlace {
  std::vector<Link> navigation{};
  std::map<const Result *, std::vector<Link>> data_files{};
};

/// One device's data sheet, or an overlay of several with the sheet of each.
Document result_report(std::span<const analysis::DeviceResults> devices,
                       const SitePlace &place = {});

} // namespace residency::report
