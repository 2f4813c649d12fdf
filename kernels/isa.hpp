#pragma once

// What an AMD target's name says about how its kernels are encoded. The device code and the host
// share this, so it uses no library header. How much a chip can hold is not here: see
// harness/hardware.

namespace residency {

/// The unit of the descriptor's SGPR field, which only targets before gfx10 fill in.
constexpr int descriptor_sgpr_granule = 8;

enum class AgprFile { none, separate, unified };

/// In a unified file, a wave's AGPRs follow its VGPRs, from a multiple of this.
constexpr int agpr_alignment = 4;

constexpr int first_agpr_after(int vgprs) {
  return (vgprs + agpr_alignment - 1) / agpr_alignment * agpr_alignment;
}

/// What a wave takes of the VGPR file, before any granule. A separate AGPR file mirrors that one.
constexpr int vgprs_with_agprs(AgprFile file, int vgprs, int agprs) {
  if (file == AgprFile::unified && agprs > 0) {
    return first_agpr_after(vgprs) + agprs;
  }
  return vgprs > agprs ? vgprs : agprs;
}

struct Isa {
  int major = 0;
  int minor = 0;
  int stepping = 0;

  /// Reads "gfx90a", "gfx1100:xnack-" or "gfx10-3-generic". Anything else gives major 0.
  static constexpr Isa parse(const char *name) {
    if (name[0] != 'g' || name[1] != 'f' || name[2] != 'x') {
      return {};
    }
    int digits[4] = {};
    int count = 0;
    const char *next = name + 3;
    for (; *next != '\0' && *next != ':' && *next != '-'; ++next) {
      const bool decimal = *next >= '0' && *next <= '9';
      if (count == 4 || !(decimal || (*next >= 'a' && *next <= 'f'))) {
        return {};
      }
      digits[count++] = decimal ? *next - '0' : *next - 'a' + 10;
    }
    if (*next == '-' && (count == 1 || count == 2)) {
      const bool has_minor = next[1] >= '0' && next[1] <= '9';
      return {count == 2 ? (digits[0] * 10) + digits[1] : digits[0], has_minor ? next[1] - '0' : 0};
    }
    if (count < 3) {
      return {};
    }
    return {count == 4 ? (digits[0] * 10) + digits[1] : digits[0], digits[count - 2],
            digits[count - 1]};
  }

  [[nodiscard]] constexpr bool is(int at_major, int at_minor, int at_stepping) const {
    return major == at_major && minor == at_minor && stepping == at_stepping;
  }

  /// gfx942 and gfx950, which are built from several dies.
  [[nodiscard]] constexpr bool is_gfx94x() const { return major == 9 && minor >= 4; }
  [[nodiscard]] constexpr bool is_gfx125x() const { return major == 12 && minor >= 5; }

  /// Whether a kernel chooses between wave32 and wave64, and between CU and WGP mode.
  [[nodiscard]] constexpr bool has_modes() const { return major >= 10 && !is_gfx125x(); }
  [[nodiscard]] constexpr int default_wave_size() const { return major >= 10 ? 32 : 64; }

  [[nodiscard]] constexpr AgprFile agpr_file() const {
    if (is(9, 0, 10) || is_gfx94x()) {
      return AgprFile::unified;
    }
    return is(9, 0, 8) ? AgprFile::separate : AgprFile::none;
  }

  /// The unit of the descriptor's VGPR field. Hardware may allocate in larger steps.
  [[nodiscard]] constexpr int descriptor_vgpr_granule(int wave_size) const {
    if (is_gfx125x()) {
      return 16;
    }
    return agpr_file() == AgprFile::unified || wave_size == 32 ? 8 : 4;
  }

  /// An initialisation bug makes every gfx802 and gfx805 kernel take 96 SGPRs. 0 elsewhere.
  [[nodiscard]] constexpr int forced_sgprs() const { return is(8, 0, 2) || is(8, 0, 5) ? 96 : 0; }

  /// The SGPRs that a kernel using VCC, and no flat scratch, gets beyond those that it names.
  [[nodiscard]] constexpr int extra_sgprs() const {
    if (is_gfx94x()) {
      return 6;
    }
    const bool has_xnack_mask = major == 9 || is(8, 0, 1) || is(8, 1, 0);
    return has_xnack_mask ? 4 : 2;
  }

  /// The most SGPRs that a probe can have, extras included.
  [[nodiscard]] constexpr int max_probe_sgprs() const {
    return forced_sgprs() != 0 ? forced_sgprs() : (major >= 10 ? 106 : 102) + extra_sgprs();
  }

  /// From gfx10 the descriptor holds no SGPR count, and a few rungs show that it changes nothing.
  [[nodiscard]] constexpr int probe_sgpr_step() const {
    return major >= 10 ? 32 : descriptor_sgpr_granule;
  }

  /// The registers of a probe with no pressure added.
  [[nodiscard]] constexpr int base_probe_vgprs() const { return is_gfx125x() ? 16 : 8; }
  [[nodiscard]] constexpr int base_probe_sgprs() const {
    const int needed = is_gfx94x() ? 40 : 32;
    return forced_sgprs() != 0 ? forced_sgprs() : needed;
  }
};

/// Inline assembly cannot name a register above v255 or a255.
constexpr int max_probe_vgprs = 256;

} // namespace residency
