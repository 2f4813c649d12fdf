#pragma once

#include "analysis/data_sheet.hpp"
#include "report/text/table.hpp"

namespace residency::report {

/// Each constant in words, with its value and what the results say of it.
Table constants_table(const analysis::DataSheet &sheet, const DeviceIdentity &device,
                      bool is_simulated);

} // namespace residency::report
