#pragma once

#include "cli/command.hpp"
#include "measure/sweep.hpp"

namespace residency::cli {

constexpr int default_block_threads = 256;

/// A probe cannot have all that a real kernel can.
enum class KernelUse { probe, prediction };

/// The values of some axes, and perhaps a kernel in a binary that gives the rest.
struct KernelChoice {
  measure::Sweep sweep;
  std::string like_file;
  std::string like_kernel;

  /// Declares --like and --kernel.
  void declare_like(Command &command, const std::string &help);

  /// Refuses now what would be refused for any target.
  void check() const;

  /// `base` at every combination of the axes. With a binary, its kernel is that one's.
  [[nodiscard]] std::vector<Request> requests_for(const std::string &target, Request base,
                                                  KernelUse use) const;
};

} // namespace residency::cli
