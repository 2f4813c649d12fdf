#pragma once

#include "binary/scanned.hpp"
#include "import/profile/profile.hpp"

#include <map>
#include <set>

namespace residency::analysis {

/// The kernels in the user's binaries that have the names of those in a profile.
class CompiledKernels {
public:
  CompiledKernels(const binary::Scan &scan, const imports::Profile &profile);

  struct Match {
    bool has_the_name = false;
    std::vector<binary::Footprint>
        footprints{}; ///< Those that agree with all that the profile says.
  };

  [[nodiscard]] Match match(const imports::GroupKey &launch) const;

private:
  struct Compiled {
    binary::Footprint footprint;
    bool is_tritons = false; ///< Its launch file gives the dynamic LDS.

    auto operator<=>(const Compiled &) const = default;
  };

  const imports::Profile *m_profile;
  std::map<std::pair<long long, long long>, std::set<Compiled>> m_by_kernel_and_gpu;
};

} // namespace residency::analysis
