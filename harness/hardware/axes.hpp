#pragma once

#include "hardware/request.hpp"
#include "hardware/targets.hpp"
#include "hardware/vendor.hpp"

#include <algorithm>
#include <optional>
#include <vector>

// The one list of what a point can vary. Options, sweeps, files, tables, plots and benchmark names
// all walk it.
namespace residency::inline hardware {

enum class AxisKind {
  launch,   ///< Every point has a value.
  pressure, ///< What a kernel takes of a resource. 0 is none, or the least that a probe can have.
  setting,  ///< Only some targets have it, and files leave it out where it is unset.
  mode,     ///< One value for a whole sweep. 0 is the target's default.
};

struct AxisWords {
  std::string_view heading; ///< Of a column. It is also the option, after "--".
  std::string_view label;   ///< Of a plot's axis.
  std::string_view unit;    ///< In the singular.
};

struct Axis {
  std::string_view key; ///< In JSON, CSV and benchmark names.
  AxisKind kind = AxisKind::pressure;
  AxisWords amd;
  std::optional<AxisWords> nvidia{}; ///< Where NVIDIA has words of its own.
  std::string_view help;
  std::string_view phrase{}; ///< With {} for a value, where a count of its unit would not do.
  int least = 0;
  int most = 0;
  int unset = 0; ///< Its value in a request that does not name it.
  bool (*is_on)(std::string_view target) = nullptr; ///< For a setting.
  bool is_compiled_in =
      false;              ///< Each value needs a probe of its own. The others are set at launch.
  bool is_switch = false; ///< True or false in JSON, and an option with no value.
  bool is_swept_finely = false; ///< Suites give it many values, so points seldom share one.
  int step_multiple = 1;        ///< Occupancy steps only after multiples of this.

  int Kernel::*amount = nullptr; ///< Where it is kept, unless it has the two functions below.
  int (*get)(const Request &) = nullptr;
  void (*set)(Request &, int) = nullptr;

  [[nodiscard]] constexpr int of(const Request &request) const {
    return amount != nullptr ? request.kernel.*amount : get(request);
  }

  [[nodiscard]] constexpr Request with(Request request, int value) const {
    if (amount != nullptr) {
      request.kernel.*amount = value;
    } else {
      set(request, value);
    }
    return request;
  }

  [[nodiscard]] constexpr bool is_set_in(const Request &request) const {
    return of(request) != unset;
  }
  [[nodiscard]] constexpr Request unset_in(const Request &request) const {
    return with(request, unset);
  }

  [[nodiscard]] constexpr AxisWords words(Vendor vendor) const {
    return vendor == Vendor::nvidia ? nvidia.value_or(amd) : amd;
  }
};

inline constexpr auto all_axes = std::to_array<Axis>({
    {.key = "block",
     .kind = AxisKind::launch,
     .amd = {"block", "threads per block", "thread"},
     .help = "Threads per block",
     .least = 1,
     .most = max_block_threads,
     .is_swept_finely = true,
     .amount = &Kernel::block},
    {.key = "streams",
     .kind = AxisKind::launch,
     .amd = {"streams", "streams", "stream"},
     .help = "Streams that run the kernel at once",
     .least = 1,
     .most = max_streams,
     .get = [](const Request &request) { return request.streams; },
     .set = [](Request &request, int streams) { request.streams = streams; }},
    {.key = "vgprs",
     .amd = {"vgprs", "VGPRs", "VGPR"},
     .nvidia = AxisWords{"registers", "registers per thread", "register"},
     .help = "VGPRs, without AGPRs; on NVIDIA, registers per thread",
     .most = max_register_count,
     .is_compiled_in = true,
     .is_swept_finely = true,
     .amount = &Kernel::vgprs},
    {.key = "agprs",
     .amd = {"agprs", "AGPRs", "AGPR"},
     .help = "AGPRs",
     .most = max_register_count,
     .is_compiled_in = true,
     .amount = &Kernel::agprs},
    {.key = "sgprs",
     .amd = {"sgprs", "SGPRs", "SGPR"},
     .help = "SGPRs, with the extras",
     .most = max_register_count,
     .is_compiled_in = true,
     .amount = &Kernel::sgprs},
    {.key = "lds",
     .amd = {"lds", "bytes of LDS per block", "LDS byte"},
     .nvidia = AxisWords{"shared", "bytes of shared memory", "shared memory byte"},
     .help = "Bytes of LDS per block; on NVIDIA, of shared memory",
     .most = max_lds_bytes,
     .is_swept_finely = true,
     .step_multiple = 32,
     .amount = &Kernel::lds_bytes},
    {.key = "barriers",
     .kind = AxisKind::setting,
     .amd = {"barriers", "named barriers", "named barrier"},
     .help = "Named barriers per block, on NVIDIA",
     .most = 16,
     .is_on = [](std::string_view target) { return sm_number(target) != 0; },
     .is_compiled_in = true,
     .amount = &Kernel::barriers},
    {.key = "carveout",
     .kind = AxisKind::setting,
     .amd = {"carveout", "carve-out in percent", "percent"},
     .help = "The preferred carve-out, in percent of the most shared memory, from sm_70",
     .phrase = "a carve-out of {}%",
     .most = 100,
     .unset = no_carveout,
     .is_on = [](std::string_view target) { return sm_number(target) >= 70; },
     .amount = &Kernel::carveout_percent},
    {.key = "scratch",
     .kind = AxisKind::setting,
     .amd = {"scratch", "bytes of scratch per thread", "scratch byte"},
     .help = "Bytes of scratch per thread; on NVIDIA, of local memory",
     .most = 1 << 20,
     .is_on = [](std::string_view target) { return names_real_hardware(std::string{target}); },
     .is_compiled_in = true,
     .step_multiple = 4,
     .amount = &Kernel::scratch_bytes},
    {.key = "wave_size",
     .kind = AxisKind::mode,
     .amd = {"wave-size", "wave size", "lane"},
     .help = "32 or 64, on RDNA",
     .least = 16,
     .most = 1024,
     .get = [](const Request &request) { return request.kernel.mode.wave_size; },
     .set = [](Request &request, int lanes) { request.kernel.mode.wave_size = lanes; }},
    {.key = "cu_mode",
     .kind = AxisKind::mode,
     .amd = {"cu-mode", "CU mode", ""},
     .help = "Fit blocks in a CU, not a WGP, on RDNA",
     .most = 1,
     .is_switch = true,
     .get = [](const Request &request) { return request.kernel.mode.cu_mode ? 1 : 0; },
     .set = [](Request &request, int is_on) { request.kernel.mode.cu_mode = is_on != 0; }},
});

/// A key that is not in the table does not compile.
consteval const Axis *axis_with_key(std::string_view key) {
  std::size_t index = 0;
  while (all_axes.at(index).key != key) {
    ++index;
  }
  return &all_axes.at(index);
}

inline constexpr const Axis *block_axis = axis_with_key("block");
inline constexpr const Axis *streams_axis = axis_with_key("streams");
inline constexpr const Axis *vgprs_axis = axis_with_key("vgprs");
inline constexpr const Axis *agprs_axis = axis_with_key("agprs");
inline constexpr const Axis *sgprs_axis = axis_with_key("sgprs");
inline constexpr const Axis *lds_axis = axis_with_key("lds");
inline constexpr const Axis *barriers_axis = axis_with_key("barriers");
inline constexpr const Axis *carveout_axis = axis_with_key("carveout");
inline constexpr const Axis *scratch_axis = axis_with_key("scratch");
inline constexpr const Axis *wave_size_axis = axis_with_key("wave_size");
inline constexpr const Axis *cu_mode_axis = axis_with_key("cu_mode");

/// By its key or by NVIDIA's word. Null if there is none.
inline const Axis *axis_called(std::string_view name) {
  const auto *found = std::ranges::find_if(all_axes, [&](const Axis &axis) {
    return axis.key == name || (axis.nvidia && axis.nvidia->heading == name);
  });
  return found == all_axes.end() ? nullptr : found;
}

inline std::vector<std::string_view> keys_of(const std::vector<const Axis *> &axes) {
  std::vector<std::string_view> keys(axes.size());
  std::ranges::transform(axes, keys.begin(), &Axis::key);
  return keys;
}

/// The rows that `IsWanted` picks, in the table's order.
template <auto IsWanted> consteval auto axes_where() {
  constexpr auto count = std::ranges::count_if(all_axes, IsWanted);
  std::array<const Axis *, count> axes{};
  std::size_t next = 0;
  for (const Axis &axis : all_axes) {
    if (IsWanted(axis)) {
      axes.at(next++) = &axis;
    }
  }
  return axes;
}

template <AxisKind Kind> constexpr bool is_of_kind(const Axis &axis) { return axis.kind == Kind; }
constexpr bool is_a_kernels_own(const Axis &axis) { return axis.amount != nullptr; }

inline constexpr auto pressure_axes = axes_where<is_of_kind<AxisKind::pressure>>();
inline constexpr auto setting_axes = axes_where<is_of_kind<AxisKind::setting>>();

/// Those in which a second kernel can differ from the first. Beside them it has this key.
inline constexpr auto kernel_axes = axes_where<is_a_kernels_own>();
inline constexpr std::string_view departed_key = "departed";

/// A setting that the kernel has and the target lacks, or null.
inline const Axis *impossible_setting(const Kernel &kernel, std::string_view target) {
  const auto *found = std::ranges::find_if(setting_axes, [&](const Axis *axis) {
    return axis->is_set_in({.kernel = kernel}) && !axis->is_on(target);
  });
  return found == setting_axes.end() ? nullptr : *found;
}

constexpr Kernel without_pressure(Kernel kernel) {
  for (const Axis *axis : pressure_axes) {
    kernel.*axis->amount = 0;
  }
  return kernel;
}

/// What decides which probe a kernel needs.
constexpr Kernel compiled_part_of(const Kernel &kernel) {
  Kernel part{.mode = kernel.mode};
  for (const Axis &axis : all_axes) {
    if (axis.is_compiled_in) {
      part.*axis.amount = kernel.*axis.amount;
    }
  }
  return part;
}

inline bool has_settings(const Request &request) {
  return std::ranges::any_of(setting_axes,
                             [&](const Axis *axis) { return axis->is_set_in(request); });
}

} // namespace residency::inline hardware
