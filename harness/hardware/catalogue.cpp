#include "hardware/catalogue.hpp"

#include "hardware/targets.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace residency::inline hardware {
namespace {

struct DeviceRow {
  std::string_view name;
  std::string_view target;
  int cus;                    // As sold: a WGP counts as two.
  std::optional<int> engines; // Absent where no source gives it.
  int dies = 1;
};

// CUs: AMD's gpu-specs table. Engines: rocminfo output and rocprofiler's recorded workloads, or
// inferred from a sibling part. An MI250 or MI250X row is one of its two devices. The H100 (SXM) is
// as measured in results/.
// clang-format off
constexpr auto device_rows = std::to_array<DeviceRow>({
    {"mi6", "gfx803", 36, {}},         {"mi8", "gfx803", 64, {}},
    {"mi25", "gfx900", 64, {}},        {"mi50", "gfx906", 60, {}},
    {"radeonvii", "gfx906", 60, {}},   {"mi60", "gfx906", 64, {}},
    {"mi100", "gfx908", 120, 8},       {"mi210", "gfx90a", 104, 8},
    {"mi250", "gfx90a", 104, 8},       {"mi250x", "gfx90a", 110, 8},
    {"mi300a", "gfx942", 228, 24, 6},  {"mi300x", "gfx942", 304, 32, 8},
    {"mi325x", "gfx942", 304, 32, 8},  {"mi350x", "gfx950", 256, 32, 8},
    {"mi355x", "gfx950", 256, 32, 8},  {"w5500", "gfx1012", 22, {}},
    {"rx6950xt", "gfx1030", 80, 4},    {"rx6900xt", "gfx1030", 80, 4},
    {"rx6800xt", "gfx1030", 72, 4},    {"v620", "gfx1030", 72, 4},
    {"rx6800", "gfx1030", 60, 4},      {"w6800", "gfx1030", 60, 4},
    {"rx6750xt", "gfx1031", 40, {}},   {"rx6700xt", "gfx1031", 40, {}},
    {"rx6700", "gfx1031", 36, {}},     {"rx6600xt", "gfx1032", 32, 2},
    {"rx6600", "gfx1032", 28, 2},      {"w6600", "gfx1032", 28, 2},
    {"rx7900xtx", "gfx1100", 96, 6},   {"rx7900xt", "gfx1100", 84, 6},
    {"w7900", "gfx1100", 96, {}},      {"rx7900gre", "gfx1100", 80, {}},
    {"w7800", "gfx1100", 70, {}},      {"rx7800xt", "gfx1101", 60, {}},
    {"rx7700xt", "gfx1101", 54, {}},   {"v710", "gfx1101", 54, {}},
    {"w7700", "gfx1101", 48, {}},      {"rx7600", "gfx1102", 32, {}},
    {"780m", "gfx1103", 12, {}},       {"890m", "gfx1150", 16, 1},
    {"8060s", "gfx1151", 40, 2},       {"8050s", "gfx1151", 32, 2},
    {"860m", "gfx1152", 8, {}},        {"rx9060xt", "gfx1200", 32, 2},
    {"rx9060", "gfx1200", 28, {}},     {"rx9070xt", "gfx1201", 64, 4},
    {"r9700", "gfx1201", 64, 4},       {"rx9070", "gfx1201", 56, {}},
    {"rx9070gre", "gfx1201", 48, {}},  {"h100", "sm_90", 132, {}},
});
// clang-format on

std::string without_brands(std::string_view name) {
  std::string result = folded(name);
  for (const std::string_view brand : {"amd", "nvidia", "instinct", "radeon", "ai", "pro", "rx"}) {
    if (result.starts_with(brand)) {
      result.erase(0, brand.size());
    }
  }
  return result;
}

} // namespace

std::optional<Chip> find_device(std::string_view name) {
  const std::string wanted = without_brands(name);
  for (const DeviceRow &row : device_rows) {
    if (without_brands(row.name) != wanted) {
      continue;
    }
    if (const auto architecture = find_target(row.target)) {
      const int cus = architecture->unit == Unit::wgp ? row.cus / 2 : row.cus;
      Chip chip{std::string{row.name}, *architecture, cus, row.engines, row.dies};
      chip.hardware_queues = architecture->vendor == Vendor::nvidia ? 32 : chip.hardware_queues;
      return chip;
    }
  }
  return std::nullopt;
}

std::vector<std::string> device_names() {
  std::vector<std::string> names;
  names.reserve(device_rows.size());
  for (const DeviceRow &row : device_rows) {
    names.emplace_back(row.name);
  }
  return names;
}

Chip chip_named(std::string_view name) {
  if (const auto architecture = find_target(name)) {
    return {architecture->target, *architecture};
  }
  if (const auto device = find_device(name)) {
    return *device;
  }
  std::vector<std::string> known = target_names();
  const std::vector<std::string> devices = device_names();
  known.insert(known.end(), devices.begin(), devices.end());
  throw InputError(text("unknown target or device {}.{} `residency predict --list` shows those "
                        "known; for another, pass a file from `residency characterise` with "
                        "--architecture",
                        in_quotes(name), suggestion(name, known)));
}

} // namespace residency::inline hardware
