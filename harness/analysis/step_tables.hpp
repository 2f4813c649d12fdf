#pragma once

#include "model/occupancy.hpp"

#include <vector>

namespace residency::analysis {

/// The model's answers for a range of amounts of one resource.
struct StepRow {
  int most = 0; ///< The largest amount that the row covers.
  int blocks =
      0; ///< That the resource allows. Any bound above that of the slots counts as one more.
  int blocks_min = 0;
};

using Steps = std::vector<StepRow>;

/// Every answer of the model for one record, so that a page needs no arithmetic to give them.
struct StepTables {
  struct BlockSize {
    int most_threads = 0;
    int waves = 0;
    int blocks_by_slots = 0;
    int blocks_by_barriers = 0;
    Steps vgprs;
    Steps sgprs;
  };

  Steps lds;
  std::vector<BlockSize> sizes;
};

/// `architecture` is in the kernel's mode.
StepTables step_tables_of(const Architecture &architecture);

} // namespace residency::analysis
