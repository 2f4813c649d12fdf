#pragma once

#include <cstddef>
#include <cstdint>

namespace residency::python {

/// Asks for the `bytes` that follow as many from `start`, so that memory works during the next
/// arithmetic. A batch touches many arrays in short bursts, which a processor does not foresee.
/// Past the end of an array it does no harm.
inline void prefetch_following(const void *start, std::size_t bytes) {
  constexpr std::size_t line_bytes = 64;
  const std::uintptr_t next = reinterpret_cast<std::uintptr_t>(start) + bytes;
  for (std::size_t offset = 0; offset < bytes; offset += line_bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved past its array.
    __builtin_prefetch(reinterpret_cast<const void *>(next + offset), 0, 2);
  }
}

} // namespace residency::python
