#pragma once

#include "util/embedded_file.hpp"

namespace residency::device {

/// Zstandard-compressed probes, named like "gfx1100-wave64-cu" and "sm_90".
std::span<const EmbeddedFile> embedded_probes();

/// The headers in kernels/, for hipRTC.
std::span<const EmbeddedFile> embedded_sources();

std::string_view probe_source_hash();
std::string_view amd_probe_compiler();
std::string_view nvidia_probe_compiler();

} // namespace residency::device
