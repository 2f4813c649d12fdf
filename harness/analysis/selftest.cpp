#include "analysis/selftest.hpp"

#include "measure/measurer.hpp"
#include "util/text.hpp"

namespace residency {
namespace {

Check judged(std::string name, const Point &point, bool is_right, const std::string &detail) {
  if (!point.is_sound()) {
    return {std::move(name), Outcome::failed,
            point.status != Status::ok ? text("{}: {}", name_of(point.status), point.reason)
                                       : "blocks were counted in part"};
  }
  return {std::move(name), is_right ? Outcome::passed : Outcome::failed, detail};
}

Check check_grid_that_fits(Measurer &measurer) {
  const DeviceIdentity &device = measurer.identity();
  const Kernel kernel{.block = std::min(4 * device.wave_size, device.advertised.threads_per_block)};
  const int waves = device.cus * waves_per_block(device, kernel);
  const Point point = measurer.measure({.kernel = kernel, .grid = device.cus});
  return judged("a grid that must fit is counted exactly", point,
                point.waves == waves && !point.saturated,
                text("launched {} waves, counted {}", waves, point.waves));
}

Check check_lds(Measurer &measurer) {
  const DeviceIdentity &device = measurer.identity();
  const std::string name = "LDS that allows one block per CU gives one";
  if (device.advertised.lds_per_block == 0) {
    return {name, Outcome::skipped, "this device has no LDS"};
  }
  // A WGP has the LDS of two CUs, and a block may take only that of one.
  const Mode mode{.cu_mode = measurer.info().has_modes};
  const int bytes = device.advertised.lds_per_block / 4 * 3;
  if (device.advertised.lds_per_cu / (mode.cu_mode ? 2 : 1) >= 2 * bytes) {
    return {name, Outcome::skipped, "no block may take over half of this device's LDS"};
  }
  const Point point =
      measurer.measure({.kernel = {.block = device.wave_size, .lds_bytes = bytes, .mode = mode}});
  const int cus = cus_in(device, mode);
  return judged(name, point,
                point.blocks == cus &&
                    (!point.locations || point.locations->blocks_per_cu.max() == 1),
                text("{} blocks of {} bytes on {} CUs", point.blocks, bytes, cus));
}

Check check_counter(Device &device, Settings settings, const Point &census) {
  Request request = census.request;
  request.probe = Probe::counter;
  request.grid = std::clamp(2 * census.blocks, 1, Settings::max_grid);
  // It counts too few until its first waves outsleep the dispatch of the last.
  Point point;
  for (settings.counter_sleeps = 100;
       settings.counter_sleeps < Settings::published_sleeps && point.waves < census.waves;
       settings.counter_sleeps *= 4) {
    point = Measurer{device, settings}.measure(request);
  }
  return judged("the counter agrees with the census, within 1%", point,
                100 * std::abs(point.waves - census.waves) <= census.waves,
                text("counter {} waves, census {}", point.waves, census.waves));
}

} // namespace

std::vector<Check> selftest(Device &device, const Settings &settings) {
  Measurer measurer{device, settings};
  const DeviceIdentity &identity = measurer.identity();
  const Request filling{.kernel = {.block = identity.wave_size}};
  const Point full = measurer.measure(filling);

  Settings patient = settings;
  patient.repeats = 5;
  patient.window_polls = std::min(4 * measurer.window_polls(1), Settings::max_window_polls);
  const Point again = Measurer{device, patient}.measure(filling);

  return {check_grid_that_fits(measurer),
          judged("a full device turns blocks away", full, full.saturated,
                 text("{} waves, with a window of {} polls", full.waves, measurer.window_polls(1))),
          judged("a longer window and repeats give the same count", again,
                 again.waves == full.waves && !again.has(Mark::varies),
                 text("{} waves", joined(again.repeat_waves))),
          judged("locations are distinct, and cover every CU", full,
                 full.locations && !full.has(Mark::idle_cus),
                 full.locations
                     ? text("{} to {} waves on each of {}, in {}",
                            full.locations->waves_per_cu.min(), full.locations->waves_per_cu.max(),
                            counted(identity.cus, name_of(identity.unit)),
                            counted(identity.engines, "engine"))
                     : full.reason),
          check_lds(measurer),
          check_counter(device, settings, full)};
}

} // namespace residency
