#pragma once

#include "binary/bytes.hpp"

#include <string_view>
#include <vector>

namespace residency::binary {

/// What the compiler says of a kernel. The views point into the note.
struct KernelMetadata {
  std::string_view symbol; ///< The descriptor's symbol: the kernel's name and ".kd".
  int vgpr_count = 0;      ///< Already covers the AGPRs.
  int agpr_count = 0;
  int sgpr_count = 0;
  int max_block = 0;
  int required_block = 0;
};

struct Metadata {
  std::string_view target; ///< Such as "amdgcn-amd-amdhsa--gfx90a:xnack-". Empty in version 3.
  std::vector<KernelMetadata> kernels;
};

/// Adds a MessagePack note to `metadata`, without building a tree of it.
void read_metadata(Bytes note, Metadata &metadata);

} // namespace residency::binary
