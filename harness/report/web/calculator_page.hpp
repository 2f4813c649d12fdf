#pragma once

#include "hardware/architecture.hpp"
#include "report/web/document.hpp"

#include <optional>
#include <string>

namespace residency::report {

/// The calculator as one page that works offline. It opens at `chip` and `kernel`, where given.
std::string calculator_page(PageWriter writer, const std::optional<Chip> &chip = {},
                            const Kernel &kernel = {});

} // namespace residency::report
