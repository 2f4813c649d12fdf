#pragma once

#include "kernels/isa.hpp"
#include "kernels/protocol.hpp"
#include "result/point.hpp"

#include <cstdint>

namespace residency::device {

/// A bit field of an ID, counted through `place` and then `die` as one 64-bit word.
struct Field {
  unsigned lowest = 0;
  unsigned width = 0;

  [[nodiscard]] constexpr std::uint64_t mask() const {
    return ((std::uint64_t{1} << width) - 1) << lowest;
  }
  [[nodiscard]] constexpr int from(std::uint64_t word) const {
    return static_cast<int>((word & mask()) >> lowest);
  }
  [[nodiscard]] constexpr std::uint64_t holding(int value) const {
    return (static_cast<std::uint64_t>(value) << lowest) & mask();
  }
};

/// The size field of an allocation register, and what it counts.
struct SizeField {
  Field field{};
  int unit = 0;
  int bias = 0;
};

/// Where one family of targets keeps each part of a wave's location.
struct IdLayout {
  Field die{};
  Field engine{};
  Field array{};
  Field cu{};   ///< The WGP on RDNA.
  Field half{}; ///< The CU in a WGP, for a kernel in CU mode.
  Field simd{};
  Field slot{};
  SizeField vgprs{};
  SizeField sgprs{};
  SizeField lds{};
};

struct Location {
  int die = 0;
  int engine = 0;
  int cu = 0; ///< In its engine. The shader array is in the high bits.
  int half = 0;
  int simd = 0;
  int slot = 0;

  auto operator<=>(const Location &) const = default;
};

IdLayout amd_layout(Isa isa);
IdLayout nvidia_layout();

/// For devices that exist only in software, with room for any that a file can describe.
IdLayout roomy_layout();

/// In CU mode, the low bit of the SIMD's number in its WGP names the CU.
IdLayout in_mode(IdLayout layout, Mode mode);

constexpr std::uint64_t as_one_word(WaveId id) { return (std::uint64_t{id.die} << 32U) | id.place; }

Location decode(const IdLayout &layout, WaveId id);
WaveId encode(const IdLayout &layout, const Location &location);

AllocationSeen decode_allocation(const IdLayout &layout, Word gpr_allocation, Word lds_allocation);

} // namespace residency::device
