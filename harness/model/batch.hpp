#pragma once

#include "hardware/axes.hpp"
#include "model/estimator.hpp"
#include "util/error.hpp"

#include <span>

// Many kernels on one target, through the processor's vector unit.
namespace residency::inline model {

/// Few enough that a batch and its answers stay in the first-level cache.
constexpr std::size_t batch_capacity = 256;
using BatchColumn = std::array<int, batch_capacity>;

/// Kernels that share a mode, with a column for each row of the axis table.
struct alignas(64) KernelBatch {
  std::array<BatchColumn, all_axes.size()> columns; ///< Only those with an `amount` are read.
  std::size_t size = 0;

  /// Every axis starts unset.
  KernelBatch();

  [[nodiscard]] BatchColumn &column(const Axis &axis) { return columns[&axis - all_axes.data()]; }
};

struct alignas(64) OccupancyBatch {
  BatchColumn blocks_per_cu; ///< 0 if it cannot launch.
  BatchColumn blocks_per_cu_min;
  BatchColumn waves_per_cu;
  BatchColumn limiter_bits;
};

/// A resource's place in `limiter_bits`.
constexpr int limiter_bit(Resource resource) { return 1 << static_cast<int>(resource); }

/// One kernel among many has no answer.
struct KernelError : InputError {
  KernelError(std::size_t kernel_index, const std::string &reason)
      : InputError(reason), index(kernel_index) {}
  std::size_t index;
};

/// Throws KernelError for the first kernel that is impossible, or that a rule fails on.
void estimate_batch(const Estimator &estimate, const KernelBatch &kernels, OccupancyBatch &answers);

/// The main figures of an Occupancy.
struct BriefOccupancy {
  int blocks_per_cu = 0;
  int blocks_per_cu_min = 0;
  int waves_per_cu = 0;
  int limiter_bits = 0;

  bool operator==(const BriefOccupancy &) const = default;
};

/// What `predict` says of each kernel, for a record in its default mode. Throws KernelError.
std::vector<BriefOccupancy> predict_many(const Architecture &architecture,
                                         std::span<const Kernel> kernels);

} // namespace residency::inline model
