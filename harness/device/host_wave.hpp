#pragma once

#include "kernels/protocol.hpp"

#include <atomic>

namespace residency::device {

/// The probes' intrinsics on a CPU, for the simulator and the `cpu` device.
struct HostWave {
  Word block_index = 0;
  Word wave_index = 0;
  WaveId place{};
  Word queue = 0;
  Word gpr_register = 0;
  Word lds_register = 0;

  [[nodiscard]] Word block() const { return block_index; }
  [[nodiscard]] Word index_in_block() const { return wave_index; }
  [[nodiscard]] WaveId id() const { return place; }
  [[nodiscard]] Word queue_id() const { return queue; }
  [[nodiscard]] Word gpr_allocation() const { return gpr_register; }
  [[nodiscard]] Word lds_allocation() const { return lds_register; }

  // NOLINTBEGIN(readability-non-const-parameter): atomic_ref needs them writable.
  static Word load(Word *word) { return std::atomic_ref{*word}.load(); }
  static void store(Word *word, Word value) { std::atomic_ref{*word}.store(value); }
  static Word fetch_add(Word *word, Word value) { return std::atomic_ref{*word}.fetch_add(value); }
  static void store_max(Word *word, Word value) {
    Word seen = load(word);
    while (seen < value && !std::atomic_ref{*word}.compare_exchange_weak(seen, value)) {
    }
  }
  // NOLINTEND(readability-non-const-parameter)
  static Word load_host(Word *word) { return load(word); }
  static void store_host(Word *word, Word value) { store(word, value); }
  static void fence() {} // Every access above is sequentially consistent.
};

} // namespace residency::device
