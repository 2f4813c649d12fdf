#include "device/environment.hpp"

#include "device/embedded.hpp"
#include "util/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace residency::device {
namespace {

// The *_VISIBLE_DEVICES variables are left out: they choose a card and can hold its serial number.
constexpr auto amd_variables = std::to_array<std::string_view>(
    {"AMD_SERIALIZE_KERNEL", "DEBUG_HIP_DYNAMIC_QUEUES", "GPU_ENABLE_WGP_MODE", "GPU_MAX_HW_QUEUES",
     "HIP_LAUNCH_BLOCKING", "HSA_COOP_CU_COUNT", "HSA_CU_MASK", "HSA_OVERRIDE_GFX_VERSION",
     "HSA_XNACK", "ROC_GLOBAL_CU_MASK"});
constexpr auto nvidia_variables = std::to_array<std::string_view>(
    {"CUDA_DEVICE_MAX_CONNECTIONS", "CUDA_LAUNCH_BLOCKING", "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"});

std::string without_serial_numbers(std::string_view value) {
  std::string result = printable(value);
  for (std::size_t at = result.find("GPU-"); at != std::string::npos;
       at = result.find("GPU-", at)) {
    const std::size_t end = result.find_first_not_of("0123456789abcdefABCDEF-", at + 4);
    result.replace(at, end - at, "GPU");
    at += 3;
  }
  return result;
}

} // namespace

std::string environment_variable(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string system_line(const std::string &path) {
  std::ifstream file{path};
  std::string line;
  std::getline(file, line);
  return printable(line);
}

Software own_software(Vendor vendor) {
  Software software{.residency = RESIDENCY_VERSION, .probe_hash = std::string{probe_source_hash()}};
  std::span<const std::string_view> wanted;
  if (vendor != Vendor::other) {
    wanted =
        vendor == Vendor::amd ? std::span<const std::string_view>{amd_variables} : nvidia_variables;
  }
  for (char **entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string_view name = setting.substr(0, setting.find('='));
    // Some take the number of a GPU as a suffix.
    const std::string_view stem = name.substr(0, name.find_last_not_of("_0123456789") + 1);
    if (name != setting && std::ranges::find(wanted, stem) != wanted.end()) {
      software.environment[std::string{name}] =
          without_serial_numbers(setting.substr(name.size() + 1));
    }
  }
  return software;
}

} // namespace residency::device
