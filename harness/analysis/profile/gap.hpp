#pragma once

#include "hardware/vendor.hpp"

#include <set>
#include <string>
#include <vector>

namespace residency::analysis {

/// Something that an answer needs, and that neither the profile nor the binaries give.
enum class Gap {
  block,
  grid,
  registers,
  halved_vgprs,
  agprs,
  dynamic_lds,
  static_lds,
  rounded_lds,
  several_binaries,
  other_binaries,
  no_binary,
  mode,
  carveout,
  device_size,
  active_cycles,
  time,
};
using Gaps = std::set<Gap>;

/// What is missing, what was done without it, and how to supply it.
std::string explanation_of(Gap gap, Vendor vendor);

/// "no AGPRs and no dynamic LDS": those that widen the bounds.
std::string assumptions_in(const Gaps &gaps);

/// The keys whose values these gaps leave open.
std::vector<std::string_view> assumed_keys(const Gaps &gaps);

} // namespace residency::analysis
