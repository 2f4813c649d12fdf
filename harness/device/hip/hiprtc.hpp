#pragma once

#include "hardware/kernel.hpp"

#include <span>
#include <string>

namespace residency::device {

struct CompiledProbes {
  std::string image;
  std::string compiler;
};

/// One code object with both probes at each of `rungs`, from the user's cache or else from hipRTC.
/// No GPU is needed. `mode` names its wave size. Throws DeviceError, with no path in its message.
CompiledProbes compile_probes(const std::string &target, Mode mode, std::span<const Kernel> rungs);

} // namespace residency::device
