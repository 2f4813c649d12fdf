#include "model/batch.hpp"

#include "model/widest_vectors.hpp"

#include <map>
#include <utility>

namespace residency::inline model {
namespace {

/// Calls `visit` with the index and Kernel's member of each axis that has one. It is unrolled, so
/// that a kernel can live in registers.
template <class Visit> [[gnu::always_inline]] inline void for_each_amount(Visit visit) {
  const auto visit_row = [&]<std::size_t Row>() {
    if constexpr (constexpr auto amount = all_axes[Row].amount; amount != nullptr) {
      visit(Row, amount);
    }
  };
  [&]<std::size_t... Rows>(std::index_sequence<Rows...>) {
    (visit_row.template operator()<Rows>(), ...);
  }(std::make_index_sequence<all_axes.size()>{});
}

Kernel kernel_at(const KernelBatch &kernels, std::size_t index) {
  Kernel kernel;
  for_each_amount(
      [&](std::size_t row, int Kernel::*amount) { kernel.*amount = kernels.columns[row][index]; });
  return kernel;
}

/// The least and the most of each amount.
struct Extremes {
  Kernel least;
  Kernel most;
};

[[gnu::always_inline]] inline Extremes extremes_of(const KernelBatch &kernels) {
  Extremes extremes;
  for_each_amount([&](std::size_t row, int Kernel::*amount) {
    int least = kernels.columns[row][0];
    int most = least;
    for (const int value : std::span{kernels.columns[row]}.first(kernels.size)) {
      least = std::min(least, value);
      most = std::max(most, value);
    }
    extremes.least.*amount = least;
    extremes.most.*amount = most;
  });
  return extremes;
}

/// What is possible is a range on each axis, so the two corners vouch for every kernel between.
bool are_all_possible(const Architecture &architecture, const Extremes &extremes) {
  try {
    require_possible(architecture, extremes.least);
    require_possible(architecture, extremes.most);
    return true;
  } catch (const InputError &) {
    return false;
  }
}

/// No dividend is the sum of more than four of these. The exception is a kernel's LDS, which is
/// then so far over the pool that its rounding cannot matter. Every real GPU passes.
bool suits_float_division(const UnitLimits &unit) {
  const auto on_all_simds = [&](int per_simd) {
    return per_simd == unlimited ? 0 : 1LL * per_simd * unit.simds;
  };
  const auto if_limited = [](int limit) { return limit == unlimited ? 0 : limit; };
  const auto largest = std::max<long long>(
      {unit.wave_size, on_all_simds(unit.waves_per_simd), on_all_simds(unit.vgprs_per_simd),
       on_all_simds(unit.sgprs_per_simd), unit.vgpr_granule, unit.vgprs_per_wave, unit.sgpr_granule,
       unit.forced_sgprs, if_limited(unit.lds_per_cu), unit.lds_granule, unit.lds_reserve,
       if_limited(unit.named_barriers)});
  return largest < VectorOperations::exact_below / 4;
}

[[gnu::always_inline]] inline void narrow_to_carveouts(const UnitLimits unit,
                                                       std::span<const int> carveouts,
                                                       const KernelBatch &kernels,
                                                       BatchColumn &pool_bytes) {
  BatchColumn least_bytes;
  for (std::size_t index = 0; index < kernels.size; ++index) {
    least_bytes[index] = least_carveout_bytes<VectorOperations>(unit, kernel_at(kernels, index));
  }
  for (const int carveout_bytes : carveouts) {
    for (std::size_t index = 0; index < kernels.size; ++index) {
      pool_bytes[index] = smaller_pool_bytes<VectorOperations>(pool_bytes[index], carveout_bytes,
                                                               least_bytes[index]);
    }
  }
}

/// `unit` is a copy, so that the compiler knows that no answer overwrites it.
[[gnu::always_inline]] inline void estimate_in_vectors(const UnitLimits unit,
                                                       const KernelBatch &kernels,
                                                       const BatchColumn &pool_bytes,
                                                       OccupancyBatch &answers) {
  for (std::size_t index = 0; index < kernels.size; ++index) {
    const Figures figures =
        figures_of<VectorOperations>(unit, kernel_at(kernels, index), pool_bytes[index]);
    const auto bit_if_limiter = [&](Resource resource, int bound) {
      return VectorOperations::choose(bound == figures.blocks_per_cu, limiter_bit(resource), 0);
    };
    answers.blocks_per_cu[index] = figures.blocks_per_cu;
    answers.blocks_per_cu_min[index] = figures.blocks_per_cu_min;
    answers.waves_per_cu[index] = figures.blocks_per_cu * figures.waves_per_block;
    answers.limiter_bits[index] = bit_if_limiter(Resource::waves, figures.by_slots) |
                                  bit_if_limiter(Resource::vgprs, figures.by_vgprs) |
                                  bit_if_limiter(Resource::sgprs, figures.by_sgprs) |
                                  bit_if_limiter(Resource::lds, figures.by_lds) |
                                  bit_if_limiter(Resource::barriers, figures.by_barriers);
  }
}

Occupancy checked_estimate(const Estimator &estimate, const KernelBatch &kernels,
                           std::size_t index) {
  const Kernel kernel = kernel_at(kernels, index);
  try {
    require_possible(estimate.architecture(), kernel);
  } catch (const InputError &error) {
    throw KernelError(index, error.what());
  }
  const Occupancy occupancy = estimate(kernel);
  if (!estimate.is_an_answer(occupancy)) {
    throw KernelError(index, "the calculator has no answer: it fails where it believes that no "
                             "wave's VGPRs fit");
  }
  return occupancy;
}

void estimate_one_by_one(const Estimator &estimate, const KernelBatch &kernels,
                         OccupancyBatch &answers) {
  for (std::size_t index = 0; index < kernels.size; ++index) {
    const Occupancy occupancy = checked_estimate(estimate, kernels, index);
    int limiter_bits = 0;
    for (const Resource resource : all_resources) {
      limiter_bits |= occupancy.is_limited_by(resource) ? limiter_bit(resource) : 0;
    }
    answers.blocks_per_cu[index] = occupancy.blocks_per_cu;
    answers.blocks_per_cu_min[index] = occupancy.blocks_per_cu_min;
    answers.waves_per_cu[index] = occupancy.waves_per_cu();
    answers.limiter_bits[index] = limiter_bits;
  }
}

/// Takes the first kernels, as far as they share a mode and fit.
void fill_batch(KernelBatch &batch, std::span<const Kernel> kernels) {
  const Mode mode = kernels.front().mode;
  const std::size_t most = std::min(kernels.size(), batch_capacity);
  std::size_t size = 0;
  for (; size < most && kernels[size].mode == mode; ++size) {
    for_each_amount([&](std::size_t row, int Kernel::*amount) {
      batch.columns[row][size] = kernels[size].*amount;
    });
  }
  batch.size = size;
}

} // namespace

KernelBatch::KernelBatch() {
  for (const Axis &axis : all_axes) {
    column(axis).fill(axis.unset);
  }
}

void estimate_batch(const Estimator &estimate, const KernelBatch &kernels,
                    OccupancyBatch &answers) {
  const Architecture &architecture = estimate.architecture();
  const UnitLimits unit{architecture};
  const Extremes extremes = with_widest_vectors([&] { return extremes_of(kernels); });
  if (!estimate.is_model() || !suits_float_division(unit) ||
      !are_all_possible(architecture, extremes)) {
    estimate_one_by_one(estimate, kernels, answers);
    return;
  }
  with_widest_vectors([&] {
    BatchColumn pool_bytes;
    pool_bytes.fill(unit.lds_per_cu);
    if (extremes.most.carveout_percent != no_carveout) {
      narrow_to_carveouts(unit, architecture.smaller_carveouts, kernels, pool_bytes);
    }
    estimate_in_vectors(unit, kernels, pool_bytes, answers);
  });
}

std::vector<BriefOccupancy> predict_many(const Architecture &architecture,
                                         std::span<const Kernel> kernels) {
  std::vector<BriefOccupancy> briefs(kernels.size());
  std::map<Mode, Estimator> estimators;
  KernelBatch batch;
  OccupancyBatch answers;
  for (std::size_t first = 0; first < kernels.size(); first += batch.size) {
    const Mode mode = kernels[first].mode;
    fill_batch(batch, kernels.subspan(first));
    try {
      if (!estimators.contains(mode)) {
        estimators.emplace(mode, Estimator::of_model({.architecture = architecture}, mode));
      }
      estimate_batch(estimators.at(mode), batch, answers);
    } catch (const KernelError &error) {
      throw KernelError(first + error.index, error.what());
    } catch (const InputError &no_such_mode) {
      throw KernelError(first, no_such_mode.what());
    }
    for (std::size_t index = 0; index < batch.size; ++index) {
      briefs[first + index] = {answers.blocks_per_cu[index], answers.blocks_per_cu_min[index],
                               answers.waves_per_cu[index], answers.limiter_bits[index]};
    }
  }
  return briefs;
}

} // namespace residency::inline model
