#pragma once

#include "binary/descriptor.hpp"
#include "binary/metadata.hpp"

#include <string>
#include <vector>

namespace residency::binary {

struct CompiledKernel {
  std::string_view name; ///< Mangled. It points into the code object.
  Descriptor descriptor;
  KernelMetadata metadata;
};

struct CodeObject {
  std::string target;   ///< "gfx90a"
  std::string features; ///< ":xnack-", or empty.
  int version = 0;
  Isa isa;
  std::vector<CompiledKernel> kernels;
};

/// Reads an AMD GPU code object of version 3 or later, touching only its notes, symbols and
/// descriptors. Throws InputError if it is damaged.
CodeObject read_code_object(Bytes image);

/// The registers that the metadata gives a kernel, with the AGPRs taken out of the VGPRs.
Kernel stated_resources(const CompiledKernel &kernel, Isa isa);

} // namespace residency::binary
