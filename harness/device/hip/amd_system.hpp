#pragma once

#include <filesystem>
#include <optional>
#include <string>

// What Linux says of AMD GPUs, below the runtime. `root` is the file system's root.
namespace residency::device {

/// "/", unless RESIDENCY_SYSTEM_ROOT names a folder with another `dev` and `sys`.
std::filesystem::path system_root();

/// HIP gives the same error for every cause. This finds the cause, and a remedy.
std::string why_no_amd_gpu(const std::filesystem::path &root);

/// A GPU as the kernel's driver lists it. No variable of the runtime's changes these.
struct KfdNode {
  std::string target;
  std::optional<int> cus;    ///< A WGP counts as two.
  std::optional<int> dies;   ///< Older kernels do not say.
  std::optional<int> queues; ///< The compute queues that the hardware runs at once.
};

/// The GPU at a PCI address.
std::optional<KfdNode> kfd_node(const std::filesystem::path &root, int domain, int bus, int device);

std::string amd_driver_version(const std::filesystem::path &root);

} // namespace residency::device
