#pragma once

#include "model/estimator.hpp"

#include <span>

// Each tool's constants are written out in its own file, as they were at its version. They repeat
// many of hardware/targets.cpp on purpose: a correction there must not move another tool's score.
namespace residency::calculators {

std::optional<Rule> llvm_22(const Chip &chip, Mode mode);
std::optional<Rule> hip_6(const Chip &chip, Mode mode);
std::optional<Rule> hip_7(const Chip &chip, Mode mode);
std::optional<Rule> mesa(const Chip &chip, Mode mode);
std::optional<Rule> mesa_2019(const Chip &chip, Mode mode);
std::optional<Rule> triton(const Chip &chip, Mode mode);
std::optional<Rule> cycles(const Chip &chip, Mode mode);

constexpr int kib = 1024;

/// What a tool believes of some targets: of a WGP on RDNA, and in the default wave size.
struct BeliefRow {
  std::string_view targets;
  int waves_per_simd;
  int vgprs_per_simd;
  int vgpr_granule;
  std::optional<int> lds_per_cu{};
  int lds_granule = 1;
  std::optional<int> barriers_per_cu{};
};

/// The chip's row as a record, with what its target's name says of the encoding. It has no SGPR
/// file, and no limit on one block's LDS.
std::optional<Architecture> believed_of(std::span<const BeliefRow> rows, const Chip &chip);

} // namespace residency::calculators
