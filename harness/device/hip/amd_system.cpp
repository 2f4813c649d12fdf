#include "device/hip/amd_system.hpp"

#include "device/environment.hpp"
#include "util/text.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>

namespace residency::device {
namespace {

namespace fs = std::filesystem;

bool may_use(const fs::path &node) { return access(node.c_str(), R_OK | W_OK) == 0; }

std::string no_permission(std::string_view node) {
  return text("there is no permission to open {}. Add this user to the groups render and video, "
              "and log in again",
              node);
}

/// Under WSL the GPU belongs to Windows, which lends it through /dev/dxg.
bool is_wsl(const fs::path &root) {
  std::error_code ignored;
  return fs::exists(root / "dev/dxg", ignored) && !fs::exists(root / "dev/kfd", ignored);
}

} // namespace

fs::path system_root() {
  const std::string root = environment_variable("RESIDENCY_SYSTEM_ROOT");
  return root.empty() ? "/" : root;
}

std::string why_no_amd_gpu(const fs::path &root) {
  std::string filters;
  for (const char *name : {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                           "GPU_DEVICE_ORDINAL"}) {
    if (const char *value = std::getenv(name)) {
      filters +=
          text("{}={} may be hiding it, so try without that; besides, ", name, in_quotes(value));
    }
  }
  if (is_wsl(root)) {
    return filters + "this is WSL, where the GPU is reached through /dev/dxg. That takes AMD's "
                     "Windows driver and its ROCm runtime for WSL. See what rocminfo says";
  }
  std::error_code ignored;
  if (!fs::exists(root / "dev/kfd", ignored)) {
    return filters + "there is no /dev/kfd. The amdgpu driver is not loaded, or this container was "
                     "started without --device /dev/kfd --device /dev/dri";
  }
  if (!may_use(root / "dev/kfd")) {
    return filters + no_permission("/dev/kfd");
  }
  int render_nodes = 0;
  int usable_nodes = 0;
  for (const auto &entry : fs::directory_iterator{root / "dev/dri", ignored}) {
    if (entry.path().filename().string().starts_with("renderD")) {
      ++render_nodes;
      usable_nodes += may_use(entry.path()) ? 1 : 0;
    }
  }
  if (render_nodes == 0) {
    return filters + "there is no /dev/dri/renderD*. In a container, add --device /dev/dri";
  }
  if (usable_nodes == 0) {
    return filters + no_permission("/dev/dri/renderD*");
  }
  return filters + "the driver's devices can be opened, so this ROCm may not support the GPU. See "
                   "what rocminfo says";
}

std::optional<KfdNode> kfd_node(const fs::path &root, int domain, int bus, int device) {
  std::error_code ignored;
  for (const auto &node :
       fs::directory_iterator{root / "sys/class/kfd/kfd/topology/nodes", ignored}) {
    std::map<std::string, int> properties;
    std::ifstream file{node.path() / "properties"};
    for (std::string name, value; file >> name >> value;) {
      properties[name] = whole_number(value).value_or(0);
    }
    // location_id is bus, device and function; gfx_target_version is decimal pairs.
    const int version = properties["gfx_target_version"];
    if (version == 0 || properties["domain"] != domain ||
        properties["location_id"] / 8 != (bus * 32) + device) {
      continue;
    }
    const auto if_listed = [](int value) {
      return value > 0 ? std::optional{value} : std::nullopt;
    };
    const int simds_per_cu = properties["simd_per_cu"];
    return KfdNode{.target =
                       text("gfx{}{:x}{:x}", version / 10'000, version / 100 % 100, version % 100),
                   .cus = if_listed(simds_per_cu > 0 ? properties["simd_count"] / simds_per_cu : 0),
                   .dies = if_listed(properties["num_xcc"]),
                   .queues = if_listed(properties["num_cp_queues"])};
  }
  return std::nullopt;
}

std::string amd_driver_version(const fs::path &root) {
  if (is_wsl(root)) {
    return "Windows, through WSL";
  }
  if (const std::string version = system_line(root / "sys/module/amdgpu/version");
      !version.empty()) {
    return "amdgpu " + version;
  }
  // The in-tree driver has the kernel's version. What follows the numbers can name a site or
  // person.
  const std::string release = system_line(root / "proc/sys/kernel/osrelease");
  return "amdgpu of Linux " + release.substr(0, release.find_first_not_of("0123456789."));
}

} // namespace residency::device
