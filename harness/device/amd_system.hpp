#pragma once

#include <filesystem>
#include <optional>
#include <string>

// What Linux says of AMD GPUs, below the runtime. `root` is the file system's root.

namespace residency {

/// HIP gives the same error for every cause. This finds the cause, and a remedy.
std::string why_no_amd_gpu(const std::filesystem::path &root);

/// The target of the GPU at a PCI address, which HSA_OVERRIDE_GFX_VERSION does not change.
std::optional<std::string> hardware_target(const std::filesystem::path &root, int domain, int bus,
                                           int device);

std::string amd_driver_version(const std::filesystem::path &root);

} // namespace residency
