// The probes that are built ahead for one AMD target and mode: a ladder for each kind of register,
// with a rung for each value that the kernel descriptor can hold.

#include "probes.hpp"

namespace residency {

constexpr int base_vgprs = this_isa.base_probe_vgprs();
constexpr int base_sgprs = this_isa.base_probe_sgprs();
constexpr int vgpr_step = this_isa.descriptor_vgpr_granule(wave_size);
constexpr int sgpr_step = this_isa.probe_sgpr_step();

// NOLINTBEGIN(misc-use-internal-linkage): an unused internal function would emit nothing.
template <int Vgprs> void emit_vgpr_ladder() {
  if constexpr (Vgprs <= max_probe_vgprs) {
    emit_rung<Vgprs, 0, base_sgprs>();
    emit_vgpr_ladder<Vgprs + vgpr_step>();
  }
}

template <int Agprs> void emit_agpr_ladder() {
  if constexpr (Agprs <= max_probe_vgprs && this_isa.agpr_file() != AgprFile::none) {
    emit_rung<base_vgprs, Agprs, base_sgprs>();
    emit_agpr_ladder<Agprs + vgpr_step>();
  }
}

template <int Sgprs> void emit_sgpr_ladder() {
  if constexpr (Sgprs < this_isa.max_probe_sgprs()) {
    emit_rung<base_vgprs, 0, Sgprs>();
    emit_sgpr_ladder<Sgprs + sgpr_step>();
  } else {
    emit_rung<base_vgprs, 0, this_isa.max_probe_sgprs()>();
  }
}
// NOLINTEND(misc-use-internal-linkage)

template void emit_vgpr_ladder<base_vgprs>();
template void emit_agpr_ladder<vgpr_step>();
template void emit_sgpr_ladder<base_sgprs>();
template void emit_setting_ladders<base_vgprs, base_sgprs>();

} // namespace residency
