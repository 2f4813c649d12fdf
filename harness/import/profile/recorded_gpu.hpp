#pragma once

#include "hardware/architecture.hpp"

namespace residency::imports {

/// A GPU as a profiler describes it.
struct RecordedGpu {
  std::optional<long long> id{}; ///< By which launches name it, if they do.
  std::string target{};          ///< Empty if it is not given.
  std::string product{};
  std::optional<int> cus{};   ///< A WGP counts as two.
  std::optional<int> units{}; ///< A WGP counts as one, as in HIP.
  std::optional<int> engines{};
  std::optional<int> dies{};
};

/// Its record, if its target or product is a known one.
std::optional<Architecture> architecture_of(const RecordedGpu &gpu);

/// The catalogue's device if it is that one, and otherwise one that is named for its target.
Chip chip_of(const RecordedGpu &gpu, const Architecture &architecture);

bool is_same_kind(const Chip &one, const Chip &other);

struct GpuChoice {
  std::optional<Chip> chip{}; ///< Absent if the GPU is not of the target that the user named.
  std::string warning{};      ///< It follows the file's name.
};

/// The device that ran the launches on GPU `id`. `named` is the user's, and says what the records
/// do not. Throws InputError, naming `file`, if the device remains unknown.
GpuChoice choose_chip(long long id, const std::vector<RecordedGpu> &gpus,
                      const std::optional<Chip> &named, const std::string &file);

} // namespace residency::imports
