#pragma once

#include "analysis/prediction.hpp"
#include "binary/scan.hpp"

#include <optional>
#include <string>
#include <vector>

namespace residency::analysis {

struct InspectOptions {
  std::string target{};       ///< A target or a device. Empty for all.
  std::string name_pattern{}; ///< A POSIX extended regular expression. Empty for all.
  std::optional<int> block{};
  int dynamic_lds_bytes = 0;
  std::optional<Chip> constants{};
};

/// The kernels of some binaries, with their occupancy. A large library repeats each name for every
/// target and has few distinct sets of resources, so those are worked out once and shared.
struct Inspection {
  struct Name {
    std::string_view symbol;
    std::string demangled{};
  };
  /// All that is said of a kernel, but for its name and where it is.
  struct Finding {
    const binary::ScannedKernel *example;
    Prediction prediction;
    std::vector<std::string> notes;
  };
  struct Entry {
    const binary::ScannedObject *object;
    std::size_t name;
    std::size_t finding;
  };

  binary::Scan scan;
  std::vector<Name> names{};
  std::vector<Finding> findings{};
  std::vector<Entry> entries{}; ///< The lowest occupancy first, and among equals the nearest miss.

  [[nodiscard]] const Prediction &prediction_of(const Entry &entry) const {
    return findings[entry.finding].prediction;
  }
};

/// The entries with fewer waves per SIMD than this.
std::vector<Inspection::Entry> entries_below(const Inspection &inspection, double waves_per_simd);

/// Problems with files are collected in the scan. Throws InputError for bad options.
Inspection inspect(const std::vector<std::string> &paths, const InspectOptions &options);

} // namespace residency::analysis
