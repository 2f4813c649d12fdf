#pragma once

#include "analysis/characterise/finding.hpp"
#include "analysis/characterise/pools.hpp"

namespace residency::analysis {

// The steps of a fit, in order. Each is given the chip as the steps before it left it, and changes
// nothing.

Finding fit_wave_size(const Result &result);
Finding fit_hardware_queues(const Result &result);

/// Whether a full engine holds up the others.
bool engines_stall(const Chip &chip, const SampleSet &samples);

Finding fit_queue_limit(const Chip &chip, const SampleSet &samples, bool stalls);

struct SlotFindings {
  Finding slots;
  Finding barriers;
  Finding every_block_takes_a_barrier;
};

SlotFindings fit_slots_and_barriers(const Chip &chip, const SampleSet &samples);
Finding fit_agpr_file(const Chip &chip, const SampleSet &samples);

/// The settings of one pool that fit.
PoolFit fit_pool(const PoolKind &pool, const Chip &chip, const SampleSet &samples);

/// Its size, its granule and any reserve.
std::vector<Finding> findings_of(const PoolKind &pool, const PoolFit &fitted);

/// Whether this pool may be what stopped the plainest probe, in which case there may be more slots.
bool may_hide_slots(const PoolKind &pool, const PoolFit &fitted, const Chip &chip,
                    const SampleSet &samples);

Finding fit_lds_per_block(const Chip &chip, const SampleSet &samples, int advertised_bytes);

} // namespace residency::analysis
