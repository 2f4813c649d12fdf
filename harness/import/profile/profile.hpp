#pragma once

#include "import/profile/run_reader.hpp"

namespace residency::imports {

/// The launches of any number of processes. Those on GPUs of one kind are added up.
struct Profile {
  /// What one process ran on one GPU.
  struct Source {
    int process = 0; ///< From 1, in the order of the files.
    std::optional<int> rank{};
    long long gpu = 0; ///< As its profiler numbers it.
    std::size_t chip = 0;
    ProfileFormat format{};
    LaunchTotals totals{};
  };

  std::vector<Chip> chips;
  KernelNames names;
  LaunchGroups groups; ///< A key's GPU is a place in `chips`.
  std::vector<Source> sources;
  std::vector<FileWarning> warnings;
};

using OnReadProgress = std::function<void(std::uint64_t bytes, std::uint64_t total_bytes)>;

/// `target` is the user's. Throws InputError, also if there is no launch at all.
Profile read_profile(const std::vector<Run> &runs, const std::optional<Chip> &target,
                     const OnReadProgress &on_progress);

} // namespace residency::imports
