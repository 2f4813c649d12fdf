#include "analysis/inspect/finding.hpp"

#include "model/device_fill.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::analysis {
namespace {

void note_registers(const binary::Footprint &footprint, std::vector<std::string> &notes) {
  for (const Axis *axis : {vgprs_axis, agprs_axis, sgprs_axis}) {
    const int stated = footprint.stated.*axis->amount;
    const int allocated = footprint.allocated.*axis->amount;
    if (allocated > stated) {
      notes.push_back(
          text("the metadata understates {}: it says {}, and the descriptor allocates {}",
               axis->words(Vendor::amd).label, stated, allocated));
    }
  }
}

/// LLVM raises a descriptor's registers to the fewest that keep a kernel from more waves than its
/// LDS or amdgpu_waves_per_eu allows. Cutting those changes nothing, and they go when the cause
/// does.
Kernel without_padding(Kernel kernel, const binary::Footprint &footprint) {
  const bool is_from_compiler = footprint.spills.has_value();
  for (const Axis *axis : {vgprs_axis, agprs_axis, sgprs_axis}) {
    int &amount = kernel.*axis->amount;
    amount = is_from_compiler ? std::min(amount, footprint.stated.*axis->amount) : amount;
  }
  return kernel;
}

void predict_past_padding(const Estimator &estimate, const Kernel &allocated,
                          KernelFinding &finding) {
  const Kernel used = without_padding(allocated, finding.footprint);
  const bool padding_limits = estimate(used).blocks_per_cu != estimate(allocated).blocks_per_cu;
  finding.prediction = prediction_for(estimate, padding_limits ? allocated : used);
  if (padding_limits || used == allocated) {
    note_registers(finding.footprint, finding.notes);
  } else {
    finding.notes.emplace_back(
        "the compiler padded its registers, at no cost. Those shown are the ones that it uses");
  }
  if (padding_limits) {
    finding.prediction.next.reset();
    finding.notes.emplace_back(
        "the compiler padded its registers to hold it to this occupancy, so cutting them will not "
        "help. Raise the maximum in amdgpu_waves_per_eu");
  }
}

void note_scratch(const Chip &chip, KernelFinding &finding) {
  const binary::Footprint &footprint = finding.footprint;
  if (footprint.scratch_bytes == 0 && !footprint.has_dynamic_stack) {
    return;
  }
  Kernel kernel = finding.prediction.kernel;
  kernel.scratch_bytes = std::max(1, footprint.scratch_bytes);
  const std::vector<std::string> limits =
      doubts_above_a_cu(chip, kernel, finding.prediction.occupancy);
  finding.notes.push_back(limits.empty() ? "uses scratch" : limits.front());
}

void note_launch(KernelFinding &finding) {
  const binary::Footprint &footprint = finding.footprint;
  const Prediction &prediction = finding.prediction;
  std::vector<std::string> &notes = finding.notes;
  if (finding.is_upper_bound()) {
    notes.push_back(text("at most this: a launch may add dynamic {}. Give its size with --lds",
                         vocabulary_of(prediction.vendor).lds));
  }
  if (finding.is_block_assumed && prediction.kernel.block < footprint.max_block) {
    notes.push_back(text("its largest block, of {} threads, does not fit", footprint.max_block));
  }
  if (footprint.cluster_blocks > 1) {
    notes.push_back(
        text("launches in clusters of {} blocks, which start together, so a device may hold fewer",
             footprint.cluster_blocks));
  }
  if (prediction.kernel.barriers > 1) {
    notes.push_back(text("takes {} named barriers", prediction.kernel.barriers));
  }
  if (footprint.may_split_blocks) {
    notes.emplace_back("tg_split lets a block span CUs, which the model does not cover");
  }
}

} // namespace

std::vector<std::string> KernelFinding::all_notes() const {
  std::vector<std::string> all = notes;
  if (!prediction.occupancy.launchable()) {
    all.insert(all.begin(), "cannot launch: " + prediction.why_unlaunchable);
  }
  for (const std::string &doubt : prediction.doubts) {
    all.push_back("uncertain: " + doubt);
  }
  return all;
}

std::vector<std::string_view> KernelFinding::assumed() const {
  std::vector<std::string_view> keys;
  if (is_block_assumed) {
    keys.push_back(block_axis->key);
  }
  if (!dynamic_lds_bytes) {
    keys.push_back(lds_axis->key);
  }
  return keys;
}

KernelFinding finding_for(const binary::Footprint &footprint, const Chip &chip,
                          const Launch &launch) {
  KernelFinding finding{.footprint = footprint,
                        .prediction = {},
                        .dynamic_lds_bytes = launch.dynamic_lds_bytes ? launch.dynamic_lds_bytes
                                                                      : footprint.dynamic_lds_bytes,
                        .is_block_assumed = !launch.block && !footprint.has_required_block};
  Kernel kernel = footprint.allocated;
  kernel.lds_bytes += finding.dynamic_lds_bytes.value_or(0);

  Chip limits = chip;
  // A descriptor can round the SGPRs up past what a wave can name.
  limits.architecture.sgprs_per_wave = std::max(chip.architecture.sgprs_per_wave, kernel.sgprs);
  limits.architecture.threads_per_block =
      std::min(chip.architecture.threads_per_block, footprint.max_block);
  const Estimator estimate = Estimator::of_model(limits, kernel.mode);
  kernel.block = finding.is_block_assumed ? largest_block_that_fits(estimate, kernel)
                                          : launch.block.value_or(kernel.block);

  predict_past_padding(estimate, kernel, finding);
  if (kernel.block > footprint.max_block) {
    finding.prediction.why_unlaunchable =
        text("its launch bound is {} threads", footprint.max_block);
  }
  note_scratch(chip, finding);
  note_launch(finding);
  return finding;
}

} // namespace residency::analysis
