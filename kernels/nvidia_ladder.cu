// The probes for one NVIDIA architecture.

#include "probes.hpp"

namespace residency {

// A rung for each allocation granule. A cubin holds the exact count, so a second rung just past
// each can show what the granule is.
template <int Registers> void emit_ladder() {
  if constexpr (Registers < 255) {
    emit_rung<Registers, 0, 0>();
    emit_rung<Registers + 1, 0, 0>();
    emit_ladder<Registers + 8>();
  } else {
    emit_rung<255, 0, 0>();
  }
}

template void emit_ladder<24>(); // ptxas raises any lower cap to 24.

template void emit_setting_ladders<24, 0>();

} // namespace residency
