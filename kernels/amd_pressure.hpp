#pragma once

#include "amd_wave.hpp"

// Forces a kernel's register counts. The descriptor fixes the allocation for a wave's whole life,
// so naming the highest register once is enough.

namespace residency {

// Clobbering a register makes the kernel's count include it. A clobber must be a string literal, so
// each register has its own specialisation.
template <char Kind, int Index> RESIDENCY_STEP void clobber() {}

// clang-format off
#define RESIDENCY_ONE(kind, n) \
  template <> RESIDENCY_STEP void clobber<#kind[0], n>() { asm volatile("" ::: #kind #n); }
#define RESIDENCY_SIX(kind, tens) \
  RESIDENCY_ONE(kind, tens##0) RESIDENCY_ONE(kind, tens##1) RESIDENCY_ONE(kind, tens##2) \
  RESIDENCY_ONE(kind, tens##3) RESIDENCY_ONE(kind, tens##4) RESIDENCY_ONE(kind, tens##5)
#define RESIDENCY_TEN(kind, tens) \
  RESIDENCY_SIX(kind, tens) RESIDENCY_ONE(kind, tens##6) RESIDENCY_ONE(kind, tens##7) \
  RESIDENCY_ONE(kind, tens##8) RESIDENCY_ONE(kind, tens##9)
#define RESIDENCY_FIFTY(kind, a, b, c, d, e) \
  RESIDENCY_TEN(kind, a) RESIDENCY_TEN(kind, b) RESIDENCY_TEN(kind, c) RESIDENCY_TEN(kind, d) \
  RESIDENCY_TEN(kind, e)
#define RESIDENCY_FIRST_100(kind) \
  RESIDENCY_FIFTY(kind, , 1, 2, 3, 4) RESIDENCY_FIFTY(kind, 5, 6, 7, 8, 9)
#define RESIDENCY_FIRST_256(kind) \
  RESIDENCY_FIRST_100(kind) RESIDENCY_FIFTY(kind, 10, 11, 12, 13, 14) \
  RESIDENCY_FIFTY(kind, 15, 16, 17, 18, 19) RESIDENCY_FIFTY(kind, 20, 21, 22, 23, 24) \
  RESIDENCY_SIX(kind, 25)
RESIDENCY_FIRST_256(v)
RESIDENCY_FIRST_256(a)
RESIDENCY_FIRST_100(s)
RESIDENCY_SIX(s, 10)
// clang-format on

template <int Vgprs, int Agprs, int Sgprs, class Probe>
RESIDENCY_STEP void run_under_pressure(Probe probe) {
  probe();
  clobber<'v', Vgprs - 1>();
  clobber<'a', Agprs - 1>();
  if constexpr (this_isa.forced_sgprs() == 0) {
    clobber<'s', Sgprs - this_isa.extra_sgprs() - 1>();
    asm volatile("" ::: "vcc");
  }
}

/// Only NVIDIA has these.
template <int Index> RESIDENCY_STEP void name_barrier() = delete;

/// With a unified file, the compiler takes the AGPRs out of what the largest block could have, and
/// fails if no VGPR is left. So these kernels declare the largest block that it will accept.
constexpr int launch_bound_threads(int vgprs, int agprs) {
  const int waves_per_simd = 512 / vgprs_with_agprs(AgprFile::unified, vgprs, agprs);
  const bool is_tight =
      this_isa.agpr_file() == AgprFile::unified && agprs > 0 && waves_per_simd < 4;
  return is_tight ? 256 * waves_per_simd : 1024;
}

} // namespace residency

#define RESIDENCY_KERNEL(vgprs, agprs)                                                             \
  __attribute__((global, amdgpu_flat_work_group_size(1, launch_bound_threads(vgprs, agprs))))
