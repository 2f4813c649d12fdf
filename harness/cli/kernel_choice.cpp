#include "cli/kernel_choice.hpp"

#include "binary/kernel_lookup.hpp"
#include "cli/axis_options.hpp"
#include "hardware/targets.hpp"
#include "model/budget.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

#include <utility>

namespace residency::cli {
namespace {

/// As in a launch, --lds adds to the kernel's static LDS.
void add_static_lds(int static_bytes, measure::Sweep &sweep) {
  for (int &bytes : sweep.at(lds_axis)) {
    bytes += static_bytes;
    if (bytes > lds_axis->most) {
      throw InputError(
          text("--lds and the kernel's own LDS come to over {} bytes", lds_axis->most));
    }
  }
}

Kernel as_launched(const binary::Footprint &footprint, measure::Sweep &sweep) {
  Kernel kernel = footprint.allocated;
  if (sweep.contains(lds_axis)) {
    add_static_lds(kernel.lds_bytes, sweep);
  } else if (footprint.dynamic_lds_bytes) {
    kernel.lds_bytes += *footprint.dynamic_lds_bytes;
  } else {
    print_aside(
        "The kernel may be launched with dynamic LDS, which is left out here. Give its size "
        "with --lds, or with lds= in --beside.\n");
  }
  return kernel;
}

/// Probes with barriers have only the fewest registers, and one barrier never limits.
void leave_out_barriers(Kernel &probe) {
  if (const int barriers = std::exchange(probe.barriers, 0); barriers > 1) {
    print_aside(text("The kernel takes {} named barriers, which the probe lacks. --barriers "
                     "measures their limit.\n",
                     barriers));
  }
}

} // namespace

void KernelChoice::declare_like(Command &command, const std::string &help) {
  command.word("--like", "FILE", like_file, help);
  command.word("--kernel", "REGEX", like_kernel, "Which kernel of --like");
  command.exclude("--like", options_of({AxisKind::mode}));
}

void KernelChoice::check() const {
  measure::require_sweep_within_limit(sweep);
  if (like_file.empty() && !like_kernel.empty()) {
    throw InputError("--kernel names a kernel in the file that --like gives");
  }
}

std::vector<Request> KernelChoice::requests_for(const std::string &target, Request base,
                                                KernelUse use) const {
  if (like_file.empty()) {
    return measure::sweep_over({base}, sweep);
  }
  const binary::Footprint footprint = binary::kernel_like(like_file, like_kernel, target);
  measure::Sweep launches = sweep;
  base.kernel = as_launched(footprint, launches);
  if (use == KernelUse::probe) {
    leave_out_barriers(base.kernel);
  } else {
    base.kernel.scratch_bytes = footprint.scratch_bytes;
  }
  if (const auto architecture = find_target(target);
      architecture && !footprint.has_required_block) {
    const Estimator model = Estimator::of_model({target, *architecture}, base.kernel.mode);
    base.kernel.block = largest_block_that_fits(model, base.kernel);
  }
  return measure::sweep_over({base}, launches);
}

} // namespace residency::cli
