#pragma once

#include "binary/scanned.hpp"
#include "device/device.hpp"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace residency::device {

/// A probe in a loadable image, which lives as long as its store.
struct ProbeBinary {
  const std::string *image = nullptr;
  std::string symbol;
  Kernel built; ///< Its compiled part, as read back from the image where that is possible.
  int max_block = 0;
};

/// The probes of one target.
class ProbeStore {
public:
  ProbeStore() = default;
  ProbeStore(const ProbeStore &) = delete;
  ProbeStore &operator=(const ProbeStore &) = delete;
  virtual ~ProbeStore() = default;

  /// Builds in one go whatever these requests lack. They have been through within_ranges().
  virtual void prepare(std::span<const Request> /*requests*/) {}

  /// The nearest probe with at least the request's compiled part. Throws PointRefused.
  virtual ProbeBinary find(const Request &request) = 0;

  /// The compilers of the probes found so far.
  [[nodiscard]] virtual std::string compilers() const = 0;
};

/// `target` has no feature suffix.
std::unique_ptr<ProbeStore> amd_probes(const std::string &target);
std::unique_ptr<ProbeStore> nvidia_probes(int major, int minor);

std::optional<std::string> built_in_image(std::string_view name);

/// Which probe, with what compiled in.
using Rung = std::pair<Probe, Kernel>;

/// The template arguments of a kernel in kernels/probes.hpp.
std::vector<int> probe_arguments(const Kernel &kernel);

/// What the binary says that a probe has.
Kernel built_as(const binary::Footprint &footprint);

/// What a kernel's mangled name says that it is. Nothing for one that is no probe.
std::optional<Rung> rung_named(std::string_view symbol);

} // namespace residency::device
