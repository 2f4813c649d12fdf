#include "analysis/profile/compiled_kernels.hpp"

#include "binary/kernel_pattern.hpp"
#include "binary/target_filter.hpp"
#include "util/rounding.hpp"

#include <utility>

namespace residency::analysis {
namespace {

using imports::Halving;
using imports::LaunchShape;
using imports::LdsPart;

/// Demanglers differ in their spaces, as between two closing brackets.
std::string without_spaces(std::string name) {
  std::erase(name, ' ');
  return name;
}

bool has_those_registers(const Kernel &compiled, const LaunchShape &shape,
                         const Architecture &architecture) {
  if (!shape.vgprs) {
    return true;
  }
  if (architecture.vendor == Vendor::nvidia) {
    // Counts that differ only below the granule give the same answer.
    const auto rounded = [&](int count) { return round_up(count, architecture.vgpr_granule); };
    return rounded(compiled.vgprs) == rounded(*shape.vgprs);
  }
  const Isa isa = Isa::parse(architecture.target.c_str());
  const int used = vgprs_with_agprs(architecture.agpr_file, compiled.vgprs, compiled.agprs);
  const int total =
      round_up(std::max(1, used), isa.descriptor_vgpr_granule(compiled.mode.wave_size));
  if (shape.halving != Halving::none) {
    return total == 2 * *shape.vgprs ||
           (shape.halving == Halving::possible && total == shape.vgprs);
  }
  if (architecture.agpr_file != AgprFile::unified) {
    return total == shape.vgprs;
  }
  return shape.accumulators ? total == *shape.vgprs + *shape.accumulators : total >= shape.vgprs;
}

bool has_that_lds(const binary::Footprint &footprint, bool is_tritons, const LaunchShape &shape) {
  if (!shape.lds_bytes) {
    return true;
  }
  const auto rounded = [](int bytes) { return round_up(bytes, imports::printed_lds_granule); };
  const int static_bytes = footprint.allocated.lds_bytes;
  const int whole_bytes = static_bytes + footprint.dynamic_lds_bytes.value_or(0);
  switch (shape.lds_part) {
  case LdsPart::static_rounded:
    // rocprofiler-compute's figure is sometimes the whole.
    return rounded(static_bytes) == rounded(*shape.lds_bytes) ||
           (is_tritons && rounded(whole_bytes) == shape.lds_bytes);
  case LdsPart::dynamic:
    return !is_tritons || footprint.dynamic_lds_bytes == shape.lds_bytes;
  case LdsPart::whole:
  case LdsPart::whole_rounded:
    break;
  }
  return is_tritons ? rounded(whole_bytes) == rounded(*shape.lds_bytes)
                    : static_bytes <= shape.lds_bytes;
}

bool allows_that_block(const binary::Footprint &footprint, const LaunchShape &shape) {
  return !shape.block || (footprint.has_required_block ? shape.block == footprint.allocated.block
                                                       : shape.block <= footprint.max_block);
}

} // namespace

CompiledKernels::CompiledKernels(const binary::Scan &scan, const imports::Profile &profile)
    : m_profile(&profile) {
  std::unordered_map<std::string, long long> numbers;
  for (long long number = 0; std::cmp_less(number, profile.names.size()); ++number) {
    numbers.emplace(without_spaces(profile.names[number].name), number);
    numbers.emplace(profile.names[number].symbol, number);
  }
  for (long long gpu = 0; gpu < std::ssize(profile.chips); ++gpu) {
    const auto filter = binary::TargetFilter::of_target(profile.chips[gpu].architecture.target);
    filter.for_each_kernel(
        scan, [&](const binary::ScannedObject &object, const binary::ScannedKernel &kernel) {
          auto found = numbers.find(kernel.symbol);
          if (found == numbers.end()) {
            found = numbers.find(without_spaces(binary::demangled(kernel.symbol)));
          }
          if (found != numbers.end()) {
            m_by_kernel_and_gpu[{found->second, gpu}].insert(
                {kernel.footprint, !object.settings.empty()});
          }
        });
  }
}

CompiledKernels::Match CompiledKernels::match(const imports::GroupKey &launch) const {
  const auto found = m_by_kernel_and_gpu.find({launch.kernel, launch.gpu});
  if (found == m_by_kernel_and_gpu.end()) {
    return {};
  }
  Match match{.has_the_name = true};
  const LaunchShape &shape = launch.shape;
  for (const auto &[footprint, is_tritons] : found->second) {
    if (has_those_registers(footprint.allocated, shape,
                            m_profile->chips[launch.gpu].architecture) &&
        has_that_lds(footprint, is_tritons, shape) && allows_that_block(footprint, shape)) {
      match.footprints.push_back(footprint);
    }
  }
  return match;
}

} // namespace residency::analysis
