#pragma once

#include "binary/descriptor.hpp"

#include <string>
#include <vector>

namespace residency::binary {

struct ScannedKernel {
  std::string symbol;
  Kernel allocated; ///< As hardware will see it, at the kernel's required or largest block size.
  Kernel stated;    ///< The metadata's registers.
  int max_block = 0;
  int scratch_bytes = 0;
  bool has_dynamic_stack = false;
  bool may_split_blocks = false;
};

struct ScannedObject {
  std::string file;
  std::string target;
  std::string features;
  std::vector<ScannedKernel> kernels{};
};

struct Scan {
  std::vector<ScannedObject> objects;
  std::vector<std::string> problems; ///< Each names the file and the part.
};

/// Reads every kernel in these files and folders, on all cores. A named file with no GPU code is a
/// problem, and one in a folder is passed over.
Scan scan_binaries(const std::vector<std::string> &paths);

} // namespace residency::binary
