#include "device/device.hpp"

#include "hardware/axes.hpp"
#include "hardware/scratch_limits.hpp"
#include "util/text.hpp"

namespace residency::device {

namespace {

/// A runtime sets scratch aside for every thread that the device could hold, and AMD's ends the
/// process if it cannot find that for one block on each CU.
void require_scratch_within_bounds(const DeviceInfo &info, const Request &request) {
  const DeviceIdentity &device = info.identity;
  if (request.second().kernel.scratch_bytes != 0) {
    throw PointRefused(Status::unavailable, "a second kernel can have no scratch: it would start "
                                            "only once the runtime had found that memory");
  }
  const Kernel &kernel = request.kernel;
  if (kernel.scratch_bytes == 0) {
    return;
  }
  constexpr double gibibyte = 1 << 30;
  constexpr double most_gib = 8;
  // A mask takes CUs from the kernel, and not from this allocation.
  const int physical_cus =
      std::max(device.cus, info.cus_before_masks) * physical_cus_in(device.unit);
  const int lanes = wave_size_in(device, kernel.mode);
  const double wave_gib = 1.0 * kernel.scratch_bytes * lanes / gibibyte;
  const std::optional<ScratchLimits> limits = scratch_limits_of(device.target);
  const int waves_per_cu =
      limits ? ScratchLimits::waves_per_cu * std::min(request.streams, device.hardware_queues)
             : device.advertised.waves_per_cu;
  if (const double gib = wave_gib * waves_per_cu * physical_cus; gib > most_gib) {
    throw PointRefused(
        Status::unavailable,
        text("that scratch would take {:.1f} GiB on this device, and a point may take {}", gib,
             most_gib));
  }
  const double least_gib =
      wave_gib * waves_per_block(device, kernel) * physical_cus * request.streams;
  if (limits && (least_gib * gibibyte >= static_cast<double>(limits->pool_bytes_per_die) ||
                 1LL * kernel.scratch_bytes * lanes > limits->most_wave_bytes)) {
    throw PointRefused(Status::unavailable,
                       "the runtime might not find that scratch for one block on each CU");
  }
}

} // namespace

Request within_ranges(const DeviceInfo &info, Request request) {
  const auto clamp = [](int &count, const RegisterRange &range, std::string_view kind) {
    if (count > range.most) {
      throw PointRefused(Status::unavailable,
                         range.most == 0 ? text("this device has no {}", kind)
                                         : text("a probe has at most {} {}", range.most, kind));
    }
    count = std::max(count, range.least);
  };
  Kernel &kernel = request.kernel;
  clamp(kernel.vgprs, info.vgprs, vgprs_axis->words(info.identity.vendor).label);
  clamp(kernel.agprs, info.agprs, "AGPRs");
  clamp(kernel.sgprs, info.sgprs, "SGPRs");

  if (const Axis *setting = impossible_setting(kernel, info.identity.target)) {
    throw PointRefused(Status::unavailable,
                       text("--{} does not apply to this device", setting->amd.heading));
  }

  // The default mode has one spelling, so that equal points compare equal.
  Mode &mode = kernel.mode;
  mode.wave_size = mode.wave_size == info.identity.wave_size ? 0 : mode.wave_size;
  mode.cu_mode = mode.cu_mode && !(info.has_modes && info.identity.unit == Unit::cu);
  if (mode != Mode{} && !info.has_modes) {
    throw PointRefused(Status::unavailable,
                       mode.cu_mode ? "this device has no CU mode"
                                    : text("this device has no wave{} mode", mode.wave_size));
  }
  require_scratch_within_bounds(info, request);
  return request;
}

} // namespace residency::device
