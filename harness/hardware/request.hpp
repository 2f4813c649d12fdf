#pragma once

#include "hardware/kernel.hpp"

#include <optional>

namespace residency::inline hardware {

/// How a point was observed. A trace is of somebody's own kernel, and can only be imported.
enum class Probe { census, counter, trace };

constexpr auto names_of(Probe /*tag*/) {
  return std::to_array<std::string_view>({"census", "counter", "trace"});
}

constexpr int max_streams = 32;
constexpr int max_sweep_points = 1'000'000;

/// A second kernel, which launches on another stream once the first is resident.
struct Beside {
  Kernel kernel{};        ///< In the first kernel's mode.
  int departed_waves = 0; ///< The last ones in each of the first's blocks, which have left by then.

  auto operator<=>(const Beside &) const = default;
};

constexpr int max_departed_waves = 31;

/// What to measure. A register count of 0 asks for the fewest that the probe can have.
struct Request {
  Probe probe = Probe::census;
  Kernel kernel{};
  int streams = 1;
  int grid = 0; ///< Blocks per stream. 0 leaves that to the settings, or to the measurer.

  std::optional<Beside> beside{};

  /// The second kernel by itself.
  [[nodiscard]] constexpr Request second() const {
    return {.probe = probe, .kernel = beside.value_or(Beside{}).kernel};
  }

  [[nodiscard]] constexpr int all_streams() const { return streams + (beside ? 1 : 0); }

  auto operator<=>(const Request &) const = default;
};

} // namespace residency::inline hardware
