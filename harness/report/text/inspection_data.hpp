#pragma once

#include "report/text/inspection_output.hpp"
#include "util/output.hpp"

namespace residency::report {

/// These list every kernel. They write as they go, since that can be a hundred megabytes.
void print_inspection_csv(const analysis::Inspection &inspection);
void write_inspection_json(const analysis::Inspection &inspection, const SinceBaseline *since,
                           const Sink &sink);

} // namespace residency::report
