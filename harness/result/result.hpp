#pragma once

#include "hardware/architecture.hpp"
#include "result/point.hpp"
#include "util/rounding.hpp"
#include "util/text.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace residency::inline result {

enum class Origin { measured, simulated, imported };

constexpr auto names_of(Origin /*tag*/) {
  return std::to_array<std::string_view>({"measured", "simulated", "imported"});
}

/// A shader engine and the physical numbers of its CUs, which have gaps.
struct Engine {
  int die = 0;
  int engine = 0;
  std::vector<int> cus;

  bool operator==(const Engine &) const = default;
};

/// What the runtime says of the device, which may be wrong. 0 where it says nothing.
struct Advertised {
  int threads_per_block = 0;
  int waves_per_cu = 0;
  int lds_per_block = 0;
  int lds_per_cu = 0;
  std::optional<int> cus{}; ///< Only where waves were seen on more.

  bool operator==(const Advertised &) const = default;
};

/// Nothing here tells one card from another of its kind.
struct DeviceIdentity {
  std::string id{}; ///< "hip:0", "sim:mi210"
  std::string name{};
  std::string target{};
  Vendor vendor = Vendor::other;
  Unit unit = Unit::cu;
  int cus = 0; ///< Those that a CU mask leaves. 0 for a trace that names only its target.
  int wave_size = 0;
  std::optional<int> engines{};
  int hardware_queues = 4;
  Advertised advertised{};
  std::vector<Engine> topology{};

  bool operator==(const DeviceIdentity &) const = default;
};

struct Software {
  std::string residency{};
  std::string runtime{};
  std::string driver{};
  std::string compiler{};
  std::string probe_hash{};
  std::map<std::string, std::string> environment{};
  std::string simulation_hash{}; ///< Of what a simulated device's file says.

  bool operator==(const Software &) const = default;
};

/// The options of a sweep that bear on its counts.
struct Settings {
  static constexpr int published_grid = 4096;
  static constexpr int published_sleeps = 10'000;
  static constexpr int max_grid = 1 << 17;
  static constexpr int max_window_polls = 8192;
  static constexpr int max_sleeps = 50'000; ///< A wave then lives well under a second.
  static constexpr int max_repeats = 10'000;

  std::optional<int> grid{}; ///< Blocks per stream.
  std::optional<int> window_polls{};
  int counter_sleeps = published_sleeps;
  int repeats = 1;
  std::string cu_mask{}; ///< Hexadecimal, or empty.
  bool keep_records = false;

  bool operator==(const Settings &) const = default;
};

/// The blocks per stream, unless the census is free to launch more than fit.
inline std::optional<int> fixed_grid(const Settings &settings, const Request &request) {
  if (request.grid != 0) {
    return request.grid;
  }
  return request.probe == Probe::counter ? settings.grid.value_or(Settings::published_grid)
                                         : settings.grid;
}

/// The registers that the probes could have.
struct ProbeRegisters {
  Kernel base;    ///< With no pressure added.
  Kernel largest; ///< The most of each kind.

  bool operator==(const ProbeRegisters &) const = default;
};

/// Observations only. Predictions are made when a result is read, so old files judge newer models.
struct Result {
  Origin origin = Origin::measured;
  std::string date{};   ///< The UTC day.
  std::string suite{};  ///< Empty for a sweep over axes.
  std::string credit{}; ///< Whose measurement an imported result is.
  DeviceIdentity device{};
  Software software{};
  Settings settings{};
  std::optional<ProbeRegisters> probes{};
  std::vector<Point> points{};
  std::vector<Request> pending{}; ///< What an interrupted sweep has yet to measure.

  bool operator==(const Result &) const = default;
};

/// How many points never launched because the runtime refused them.
inline std::ptrdiff_t refused_by_runtime(const Result &result) {
  return std::ranges::count(result.points, Refuser::runtime, &Point::refused_by);
}

/// "104 CUs". Empty if that is not known.
inline std::string units_text(const DeviceIdentity &device) {
  return device.cus == 0 ? "" : counted(device.cus, name_of(device.unit));
}

/// The unit that the blocks of a kernel in `mode` must fit in, and how many the device has.
inline Unit unit_in(const DeviceIdentity &device, Mode mode) {
  return mode.cu_mode && device.unit == Unit::wgp ? Unit::cu : device.unit;
}
inline int cus_in(const DeviceIdentity &device, Mode mode) {
  return unit_in(device, mode) == device.unit ? device.cus : 2 * device.cus;
}

inline int wave_size_in(const DeviceIdentity &device, Mode mode) {
  return mode.wave_size_or(device.wave_size);
}

inline int waves_per_block(const DeviceIdentity &device, const Kernel &kernel) {
  return divide_up(kernel.block, wave_size_in(device, kernel.mode));
}

/// Those that a census counts: all but the ones that depart before a second kernel starts.
inline int staying_waves_per_block(const DeviceIdentity &device, const Request &request) {
  return waves_per_block(device, request.kernel) -
         (request.beside ? request.beside->departed_waves : 0);
}

} // namespace residency::inline result
