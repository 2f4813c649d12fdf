#pragma once

#include "measure/tally.hpp"

namespace residency::measure {

/// Why the locations in `tally` cannot be believed, or nothing if they can.
std::string why_not_credible(const Tally &tally, int device_cus);

std::vector<Engine> topology_of(const Tally &tally);
std::vector<Place> places_of(std::span<const RawWave> records, const device::IdLayout &layout);

/// CUs that the device reports, and that held nothing, count as holding 0.
Locations summarise_locations(const Tally &tally, const DeviceIdentity &device, Mode mode,
                              int simds_per_cu);

/// The first of two kernels, as if it had run alone.
Tally first_kernel_of(Tally both);

/// What the second added to it. Only with `has_locations` is that broken down by CU.
BesideCount second_kernel_of(const Tally &both, const Tally &first, const DeviceIdentity &device,
                             Mode mode, bool has_locations);

} // namespace residency::measure
