#pragma once

#include "analysis/device_results.hpp"
#include "report/web/svg.hpp"

#include <optional>
#include <span>

namespace residency::report {

/// The device's name, and whether it is simulated.
std::string label_of(const Result &result);

/// Whose data it is. A picture cannot be followed to an address, so that is left to the page.
std::string credit_caption(const Result &result);

/// Residency against each axis that the results vary. One device has its waves plotted, with the
/// calculators. Several are overlaid, as shares of their slots.
std::vector<Figure> residency_plots(std::span<const analysis::DeviceResults> devices);

/// A second kernel's blocks against each axis of either kernel that the result varies.
std::vector<Figure> sharing_plots(const analysis::JudgedResult &subject, const std::string &name);

/// Every CU by die and engine. Nothing without locations.
std::optional<Figure> chip_map(const analysis::JudgedResult &subject, std::string name);

/// A traced kernel's resident waves against time: the range over its CUs under the model's ceiling,
/// and then each CU as a strip. Nothing if the result has no timelines.
std::optional<Figure> timeline(const analysis::JudgedResult &subject, const Point &point,
                               std::string name);

} // namespace residency::report
