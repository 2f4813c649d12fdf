#pragma once

#include "protocol.hpp"

// NVIDIA's intrinsics. A warp is a wave, and an SM is a CU.

namespace residency {

struct GpuWave {
  static constexpr int named_barriers = 16;
  static constexpr int own_stack_bytes = 0;

  static RESIDENCY_STEP bool is_first_lane() { return threadIdx.x % 32 == 0; }
  static RESIDENCY_STEP Word block() { return blockIdx.x; }
  static RESIDENCY_STEP Word index_in_block() { return threadIdx.x / 32; }

  static RESIDENCY_STEP WaveId id() {
    Word sm = 0;
    Word slot = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    asm volatile("mov.u32 %0, %%warpid;" : "=r"(slot));
    return {(sm << 8U) | slot, 0};
  }
  static RESIDENCY_STEP Word queue_id() { return 0; }
  static RESIDENCY_STEP Word gpr_allocation() { return 0; }
  static RESIDENCY_STEP Word lds_allocation() { return 0; }

  static RESIDENCY_STEP Word load(const Word *word) {
    Word value = 0;
    asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
  }
  static RESIDENCY_STEP void store(Word *word, Word value) {
    asm volatile("st.relaxed.gpu.u32 [%0], %1;" : : "l"(word), "r"(value) : "memory");
  }
  static RESIDENCY_STEP Word fetch_add(Word *word, Word value) { return atomicAdd(word, value); }
  static RESIDENCY_STEP void store_max(Word *word, Word value) { atomicMax(word, value); }
  // A volatile access is a relaxed one at system scope.
  static RESIDENCY_STEP Word load_host(const volatile Word *word) { return *word; }
  static RESIDENCY_STEP void store_host(volatile Word *word, Word value) { *word = value; }
  static RESIDENCY_STEP void fence() { __threadfence(); }

  static RESIDENCY_STEP void sleep_between_polls() { __nanosleep(500); }
  /// About the 8128 clocks of AMD's longest sleep.
  static RESIDENCY_STEP void sleep_long() { __nanosleep(4000); }
};

/// A block takes every barrier up to the highest that its code names.
template <int Index> RESIDENCY_STEP void name_barrier() {
  asm volatile("bar.sync %0;" ::"n"(Index) : "memory");
}

/// PTX has no named registers to clobber. Instead, a path that never runs keeps as many values live
/// as the kernel's cap has room for. The host reads the resulting count back from the driver.
template <int Registers, int, int, class Probe>
RESIDENCY_STEP void run_under_pressure(Probe probe) {
  if (gridDim.y == 1) {
    probe();
    return;
  }
  constexpr int kept_by_ptxas = 3;
  extern __shared__ volatile Word shared[];
  Word live[Registers - kept_by_ptxas];
#pragma unroll
  for (int index = 0; index < Registers - kept_by_ptxas; ++index) {
    live[index] = shared[index];
  }
#pragma unroll
  for (int index = 0; index < Registers - kept_by_ptxas; ++index) {
    shared[index] = live[index];
  }
}

} // namespace residency

#define RESIDENCY_KERNEL(vgprs, agprs) __global__ __maxnreg__(vgprs)
