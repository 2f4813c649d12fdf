#pragma once

#ifdef __CUDACC__
#include "nvidia_wave.hpp"
#else
#include "amd_pressure.hpp"
#endif

#include "census.hpp"
#include "counter.hpp"

// The kernels. The host reads each one's register counts from its mangled name.

namespace residency {

template <int Vgprs, int Agprs, int Sgprs>
RESIDENCY_KERNEL(Vgprs, Agprs)
void census(CensusArguments arguments) {
  if (GpuWave::is_first_lane()) {
    run_under_pressure<Vgprs, Agprs, Sgprs>([&] { run_census(GpuWave{}, arguments); });
  }
}

template <int Vgprs, int Agprs, int Sgprs>
RESIDENCY_KERNEL(Vgprs, Agprs)
void counter(CounterArguments arguments) {
  if (GpuWave::is_first_lane()) {
    run_under_pressure<Vgprs, Agprs, Sgprs>([&] { run_counter(GpuWave{}, arguments); });
  }
}

/// Naming a kernel in host code makes the compiler emit it.
template <int Vgprs, int Agprs, int Sgprs> void emit_rung() {
  static_cast<void>(&census<Vgprs, Agprs, Sgprs>);
  static_cast<void>(&counter<Vgprs, Agprs, Sgprs>);
}

} // namespace residency

// hipRTC compiles no host code, so it is given explicit instantiations.
#define RESIDENCY_INSTANTIATE(vgprs, agprs, sgprs)                                                 \
  template __attribute__((global)) void census<vgprs, agprs, sgprs>(CensusArguments);              \
  template __attribute__((global)) void counter<vgprs, agprs, sgprs>(CounterArguments);

/// The floor that a point's cost is compared with.
// NOLINTNEXTLINE(misc-definitions-in-headers): each code object includes this once.
extern "C" __attribute__((global)) void residency_empty() {}
