#pragma once

#include "isa.hpp"
#include "protocol.hpp"

// AMD's intrinsics, from compiler builtins alone, so that no ROCm header is needed.
// The build defines RESIDENCY_WAVE_SIZE: no macro or builtin gives it in every compiler.

// ROCm 7.14 deprecates __hip_atomic_*, and clang has the scoped builtins only from version 18.
#if __has_builtin(__scoped_atomic_load_n)
#define RESIDENCY_LOAD __scoped_atomic_load_n
#define RESIDENCY_STORE __scoped_atomic_store_n
#define RESIDENCY_FETCH_ADD __scoped_atomic_fetch_add
#define RESIDENCY_FETCH_MAX __scoped_atomic_fetch_max
#define RESIDENCY_DEVICE_SCOPE __MEMORY_SCOPE_DEVICE
#define RESIDENCY_SYSTEM_SCOPE __MEMORY_SCOPE_SYSTEM
#else
#define RESIDENCY_LOAD __hip_atomic_load
#define RESIDENCY_STORE __hip_atomic_store
#define RESIDENCY_FETCH_ADD __hip_atomic_fetch_add
#define RESIDENCY_FETCH_MAX __hip_atomic_fetch_max
#define RESIDENCY_DEVICE_SCOPE __HIP_MEMORY_SCOPE_AGENT
#define RESIDENCY_SYSTEM_SCOPE __HIP_MEMORY_SCOPE_SYSTEM
#endif

namespace residency {

constexpr Isa this_isa = Isa::parse(__amdgcn_processor__);
constexpr int wave_size = RESIDENCY_WAVE_SIZE;

struct GpuWave {
  static constexpr int named_barriers = 0;
  /// LLVM leaves the first word of any stack empty, so that no object is at address 0.
  static constexpr int own_stack_bytes = 4;

  static RESIDENCY_STEP bool is_first_lane() {
    return __builtin_amdgcn_workitem_id_x() % wave_size == 0;
  }
  static RESIDENCY_STEP Word block() { return __builtin_amdgcn_workgroup_id_x(); }
  static RESIDENCY_STEP Word index_in_block() {
    return in_sgpr(__builtin_amdgcn_workitem_id_x()) / wave_size;
  }

  static RESIDENCY_STEP WaveId id() {
    Word die = 0;
    if constexpr (this_isa.is_gfx94x()) {
      die = read_register<xcc_id>();
    }
#if __has_builtin(__builtin_amdgcn_s_sendmsg_rtn)
    if constexpr (this_isa.is_gfx125x()) {
      die = __builtin_amdgcn_s_sendmsg_rtn(message_get_engine_and_die);
    }
#endif
    return {read_register<(this_isa.major >= 10 ? hw_id1 : hw_id)>(), die};
  }
  static RESIDENCY_STEP Word queue_id() {
    return read_register<(this_isa.major >= 10 ? hw_id2 : hw_id)>();
  }
  static RESIDENCY_STEP Word gpr_allocation() { return read_register<gpr_alloc>(); }
  static RESIDENCY_STEP Word lds_allocation() { return read_register<lds_alloc>(); }

  // NOLINTBEGIN(readability-non-const-parameter): the builtins write through them.
  // Workgroup scope would let a load hit a stale first-level cache for ever.
  static RESIDENCY_STEP Word load(const Word *word) {
    return in_sgpr(RESIDENCY_LOAD(word, __ATOMIC_RELAXED, RESIDENCY_DEVICE_SCOPE));
  }
  static RESIDENCY_STEP void store(Word *word, Word value) {
    RESIDENCY_STORE(word, value, __ATOMIC_RELAXED, RESIDENCY_DEVICE_SCOPE);
  }
  static RESIDENCY_STEP Word fetch_add(Word *word, Word value) {
    return in_sgpr(RESIDENCY_FETCH_ADD(word, value, __ATOMIC_RELAXED, RESIDENCY_DEVICE_SCOPE));
  }
  static RESIDENCY_STEP void store_max(Word *word, Word value) {
    RESIDENCY_FETCH_MAX(word, value, __ATOMIC_RELAXED, RESIDENCY_DEVICE_SCOPE);
  }
  static RESIDENCY_STEP Word load_host(const Word *word) {
    return in_sgpr(RESIDENCY_LOAD(word, __ATOMIC_RELAXED, RESIDENCY_SYSTEM_SCOPE));
  }
  static RESIDENCY_STEP void store_host(Word *word, Word value) {
    RESIDENCY_STORE(word, value, __ATOMIC_RELAXED, RESIDENCY_SYSTEM_SCOPE);
  }
  // NOLINTEND(readability-non-const-parameter)
  static RESIDENCY_STEP void fence() { __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent"); }

  // s_sleep counts 64 clocks. Older GCN reads only the low three bits, which are all set here.
  static RESIDENCY_STEP void sleep_between_polls() { __builtin_amdgcn_s_sleep(31); }
  static RESIDENCY_STEP void sleep_long() { __builtin_amdgcn_s_sleep(127); }

private:
  static constexpr int hw_id = 4;
  static constexpr int gpr_alloc = 5;
  static constexpr int lds_alloc = 6;
  static constexpr int xcc_id = 20;
  static constexpr int hw_id1 = 23;
  static constexpr int hw_id2 = 24;
  static constexpr int message_get_engine_and_die = 0x87;

  /// Only one lane runs, and saying so keeps the probe within its smallest VGPR rung.
  static RESIDENCY_STEP Word in_sgpr(Word value) { return __builtin_amdgcn_readfirstlane(value); }

  template <int Register> static RESIDENCY_STEP Word read_register() {
    constexpr int all_32_bits = 31 * 2048;
    return __builtin_amdgcn_s_getreg(Register + all_32_bits);
  }
};

} // namespace residency
