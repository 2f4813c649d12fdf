#pragma once

#include "hardware/request.hpp"
#include "model/occupancy.hpp"

// Two kernels on one CU. Every record here must already be in their mode.
namespace residency::inline model {

/// The first of two kernels, as it stands on one CU.
struct Resident {
  Kernel kernel;
  int blocks = 0;
  int departed_waves = 0; ///< The last ones of each block, which have left gaps.
};

inline Resident first_of(const Request &request, int blocks) {
  return {request.kernel, blocks, request.beside ? request.beside->departed_waves : 0};
}

/// The blocks of `second` that fit in what `first` leaves, and what limits them.
Occupancy occupancy_beside(const Architecture &architecture, const Resident &first,
                           const Kernel &second);

/// The first kernel with as little as possible shed to leave room for `blocks` of the second, while
/// it keeps its own. Nothing if slots or barriers are in the way.
std::optional<Kernel> leaner_first(const Architecture &architecture, const Resident &first,
                                   const Kernel &second, int blocks);

/// What this answer takes on trust.
std::vector<std::string> doubts_beside(const Architecture &architecture, const Resident &first,
                                       const Kernel &second);

} // namespace residency::inline model
