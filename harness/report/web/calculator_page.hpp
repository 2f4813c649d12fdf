#pragma once

#include "hardware/architecture.hpp"
#include "hardware/request.hpp"
#include "report/web/document.hpp"

#include <optional>
#include <string>

namespace residency::report {

/// What the calculator opens with.
struct CalculatorStart {
  std::optional<Chip> chip{};
  Request request{};
  std::optional<std::pair<int, int>> block_range{};
};

/// The calculator as one page that works offline, under these links. Throws InputError for a kernel
/// that is impossible on the chip.
std::string calculator_page(PageWriter writer, const CalculatorStart &start = {},
                            const std::vector<Link> &navigation = {});

} // namespace residency::report
