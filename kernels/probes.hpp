#pragma once

#ifdef __CUDACC__
#include "nvidia_wave.hpp"
#else
#include "amd_pressure.hpp"
#endif

#include "census.hpp"
#include "counter.hpp"

// The kernels. The host finds each one by its mangled name.

namespace residency {

/// What a probe has compiled in, beside its registers, in the order of the axis table. A kernel's
/// template arguments end at the last one that is not 0.
struct CompiledSettings {
  int barriers = 0;
  int scratch_bytes = 0;
};

/// An index that the compiler cannot know keeps the array in memory, and a struct keeps the
/// compiler from aligning it to more than a word.
template <int Bytes> RESIDENCY_STEP void use_scratch() {
  constexpr int words = (Bytes - GpuWave::own_stack_bytes + 3) / 4;
  volatile struct {
    Word at[words > 2 ? words : 2];
  } frame;
  frame.at[GpuWave::block()] = 0;
}

/// A kernel is given these for its whole life, even if the path that uses them never runs.
template <int... Amounts> RESIDENCY_STEP void take_settings_if(bool never) {
  constexpr CompiledSettings settings{Amounts...};
  if (never) {
    if constexpr (settings.barriers != 0) {
      name_barrier<settings.barriers - 1>();
    }
    if constexpr (settings.scratch_bytes != 0) {
      use_scratch<settings.scratch_bytes>();
    }
  }
}

template <int Vgprs, int Agprs, int Sgprs, int... Amounts>
RESIDENCY_KERNEL(Vgprs, Agprs)
void census(CensusArguments arguments) {
  take_settings_if<Amounts...>(arguments.arena == nullptr);
  if (GpuWave::is_first_lane()) {
    run_under_pressure<Vgprs, Agprs, Sgprs>([&] { run_census(GpuWave{}, arguments); });
  }
}

template <int Vgprs, int Agprs, int Sgprs, int... Amounts>
RESIDENCY_KERNEL(Vgprs, Agprs)
void counter(CounterArguments arguments) {
  take_settings_if<Amounts...>(arguments.totals == nullptr);
  if (GpuWave::is_first_lane()) {
    run_under_pressure<Vgprs, Agprs, Sgprs>([&] { run_counter(GpuWave{}, arguments); });
  }
}

/// Naming a kernel in host code makes the compiler emit it.
template <int Vgprs, int Agprs, int Sgprs, int... Amounts> void emit_rung() {
  static_cast<void>(&census<Vgprs, Agprs, Sgprs, Amounts...>);
  static_cast<void>(&counter<Vgprs, Agprs, Sgprs, Amounts...>);
}

/// The probes with a setting that are built ahead. They have the fewest registers.
template <int Vgprs, int Sgprs, int Step = 1> void emit_setting_ladders() {
  if constexpr (Step <= GpuWave::named_barriers) {
    emit_rung<Vgprs, 0, Sgprs, Step>();
  }
  if constexpr (Step >= 2 && Step <= 7) {
    emit_rung<Vgprs, 0, Sgprs, 0, (1 << (2 * Step))>(); // 16, 64, and so on to 16 KiB.
  }
  constexpr int longest_ladder = 16;
  if constexpr (Step < longest_ladder) {
    emit_setting_ladders<Vgprs, Sgprs, Step + 1>();
  }
}

} // namespace residency

// hipRTC compiles no host code, so it is given explicit instantiations.
#define RESIDENCY_INSTANTIATE(...)                                                                 \
  template __attribute__((global)) void census<__VA_ARGS__>(CensusArguments);                      \
  template __attribute__((global)) void counter<__VA_ARGS__>(CounterArguments);

/// The floor that a point's cost is compared with.
// NOLINTNEXTLINE(misc-definitions-in-headers): each code object includes this once.
extern "C" __attribute__((global)) void residency_empty() {}
