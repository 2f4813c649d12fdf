#include "model/occupancy.hpp"

#include "hardware/axes.hpp"
#include "hardware/constants.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::inline model {
namespace {

[[noreturn]] void reject_count(const Architecture &architecture, int count, int most,
                               std::string_view kind) {
  if (count < 0) {
    throw InputError(text("a kernel cannot have {} {}", count, kind));
  }
  throw InputError(most == 0 ? text("{} has no {}", architecture.target, kind)
                             : text("a kernel on {} has at most {} {}, not {}", architecture.target,
                                    most, kind, count));
}

} // namespace

Allocation allocate(const Architecture &architecture, const Kernel &kernel) {
  return allocation_of<ScalarOperations>(UnitLimits{architecture}, kernel);
}

std::vector<Resource> Occupancy::limiters() const {
  std::vector<Resource> tied;
  std::ranges::copy_if(all_resources, std::back_inserter(tied),
                       [&](Resource resource) { return is_limited_by(resource); });
  return tied;
}

std::string_view resource_name(Resource resource, const Occupancy &occupancy, Vendor vendor) {
  const bool is_named_barriers = vendor == Vendor::nvidia && resource == Resource::barriers &&
                                 occupancy.is_short_of_named_barriers;
  return is_named_barriers ? barriers_axis->words(vendor).label
                           : vocabulary_of(vendor).of(resource);
}

std::vector<std::string_view> limiter_names(const Occupancy &occupancy, Vendor vendor) {
  std::vector<std::string_view> names;
  for (const Resource resource : occupancy.limiters()) {
    names.push_back(resource_name(resource, occupancy, vendor));
  }
  return names;
}

int placement_floor(const Architecture &architecture, const Occupancy &occupancy) {
  UnitLimits unit{architecture};
  unit.simds = occupancy.simds_per_cu; // The record need not be in the kernel's mode.
  return fewest_blocks_placed<ScalarOperations>(
      unit, occupancy.waves_per_block, occupancy.register_waves_per_simd, occupancy.blocks_per_cu);
}

Occupancy occupancy_of(const Architecture &architecture, const Kernel &kernel) {
  return occupancy_of(architecture, UnitLimits{architecture}, kernel);
}

void require_possible(const Architecture &architecture, const Kernel &kernel) {
  const auto require_at_most = [&](int count, int most, std::string_view kind) {
    if (count < 0 || count > most) {
      reject_count(architecture, count, most, kind);
    }
  };
  if (kernel.block < 1) {
    throw InputError("a block needs at least one thread");
  }
  require_at_most(kernel.block, max_block_threads, "threads");
  const int vgprs_per_wave = architecture.vgprs_per_wave;
  if (architecture.agpr_file == AgprFile::unified && kernel.vgprs > vgprs_per_wave &&
      kernel.vgprs <= 2 * vgprs_per_wave) {
    throw InputError(text("a kernel on {0} has at most {1} VGPRs, not {2}. A count over that "
                          "includes the AGPRs: give --vgprs {1} --agprs {3}",
                          architecture.target, vgprs_per_wave, kernel.vgprs,
                          kernel.vgprs - vgprs_per_wave));
  }
  require_at_most(kernel.vgprs, architecture.vgprs_per_wave,
                  vgprs_axis->words(architecture.vendor).label);
  require_at_most(kernel.agprs,
                  architecture.agpr_file == AgprFile::none ? 0 : architecture.vgprs_per_wave,
                  "AGPRs");
  require_at_most(kernel.sgprs, architecture.sgprs_per_wave, "SGPRs");
  require_at_most(kernel.lds_bytes, max_lds_bytes, lds_axis->words(architecture.vendor).label);
  for (const Axis *setting : setting_axes) {
    if (const int value = kernel.*setting->amount; value != setting->unset) {
      require_at_most(value, unlimited, setting->amd.label);
    }
  }
  if (const Axis *setting = impossible_setting(kernel, architecture.target)) {
    throw InputError(text("--{} does not apply to {}", setting->amd.heading, architecture.target));
  }
}

Occupancy predict(const Architecture &architecture, const Kernel &kernel) {
  require_possible(architecture, kernel);
  if (kernel.mode == Mode{}) {
    return occupancy_of(architecture, kernel); // This saves copying the record.
  }
  return occupancy_of(in_mode(architecture, kernel.mode), kernel);
}

std::string why_unlaunchable(const Architecture &architecture, const Kernel &kernel) {
  const Occupancy occupancy = occupancy_of(architecture, kernel);
  const Vocabulary words = vocabulary_of(architecture.vendor);
  switch (occupancy.obstacle) {
  case Obstacle::block_too_large:
    return text("a block has at most {} threads", architecture.threads_per_block);
  case Obstacle::lds_too_large:
    return text("a block has at most {} bytes of {}",
                std::min(architecture.most_lds_bytes().value_or(0),
                         architecture.lds_per_cu.value_or(unlimited)),
                words.lds);
  case Obstacle::block_does_not_fit:
    return text("the block has {}, but with these registers one {} holds only {}",
                counted(occupancy.waves_per_block, words.wave), name_of(architecture.unit),
                occupancy.register_waves_per_simd * occupancy.simds_per_cu);
  case Obstacle::none:
    break;
  }
  return {};
}

std::vector<std::string> doubts_about(const Architecture &architecture, const Kernel &kernel) {
  std::vector<std::string> notes;
  for (const Doubt &doubt : architecture.doubts) {
    bool matters = true;
    if (doubt.constant) {
      Architecture alternative = architecture;
      set_value(alternative, *doubt.constant, doubt.alternative);
      matters = occupancy_of(alternative, kernel).blocks_per_cu !=
                occupancy_of(architecture, kernel).blocks_per_cu;
    }
    if (matters) {
      notes.push_back(doubt.note);
    }
  }
  const auto blocks_of = [&](const Request &request) {
    return occupancy_of(architecture, request.kernel).blocks_per_cu;
  };
  const Request request{.kernel = kernel};
  for (const Axis *setting : setting_axes) {
    if (setting->is_set_in(request) &&
        blocks_of(request) != blocks_of(setting->unset_in(request))) {
      notes.push_back(doubt_about(*setting));
    }
  }
  return notes;
}

std::string doubt_about(const Axis &setting) {
  return text("the rule for --{} is the vendor's own, and has not been measured",
              setting.amd.heading);
}

} // namespace residency::inline model
