#include "binary/containers.hpp"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const unsigned char *data, std::size_t size) {
  using namespace residency;
  for (const binary::Piece &piece :
       binary::find_pieces({reinterpret_cast<const char *>(data), size}).found) {
    read_piece(piece, [](const binary::CodeObject &object) {
      for (const binary::CompiledKernel &kernel : object.kernels) {
        const Kernel allocated =
            as_allocated(stated_resources(kernel, object.isa), kernel.descriptor, object.isa);
        // Copying the name makes the sanitizer check where it points.
        if (allocated.vgprs < 0 || allocated.agprs < 0 || allocated.lds_bytes < 0 ||
            std::string{kernel.name}.size() != kernel.name.size()) {
          std::abort();
        }
      }
    });
  }
  return 0;
}
