#include "calculators/calculator.hpp"
#include "hardware/catalogue.hpp"
#include "model/batch.hpp"
#include "property.hpp"

#include <gmock/gmock.h>
#include <random>

namespace residency {
namespace {

using testing::HasSubstr;

BriefOccupancy brief_of(const Occupancy &occupancy) {
  int limiter_bits = 0;
  for (const Resource resource : occupancy.limiters()) {
    limiter_bits += 1 << static_cast<int>(resource);
  }
  return {occupancy.blocks_per_cu, occupancy.blocks_per_cu_min, occupancy.waves_per_cu(),
          limiter_bits};
}

/// More than two batches, with a ragged end. Half of the amounts are small, where most steps are.
std::vector<Kernel> possible_kernels(const Architecture &record, unsigned seed) {
  std::mt19937 random{seed};
  const auto up_to = [&](int most) {
    const int reach = random() % 2 == 0 ? most : most / 8;
    return std::uniform_int_distribution{0, reach}(random);
  };
  std::vector<Kernel> kernels((2 * batch_capacity) + 37);
  for (Kernel &kernel : kernels) {
    kernel = {.block = 1 + up_to(random() % 50 == 0 ? max_block_threads - 1 : 1100),
              .vgprs = up_to(record.vgprs_per_wave),
              .agprs = record.agpr_file == AgprFile::none ? 0 : up_to(record.vgprs_per_wave),
              .sgprs = up_to(record.sgprs_per_wave),
              .lds_bytes =
                  up_to(random() % 50 == 0 ? max_lds_bytes : record.lds_per_cu.value_or(9999))};
    for (const Axis *setting : setting_axes) {
      if (setting->is_on(record.target) && random() % 2 == 0) {
        kernel.*setting->amount = up_to(setting->most);
      }
    }
  }
  return kernels;
}

/// The index of the first kernel on which the two ways differ.
std::optional<std::size_t> first_difference(const Architecture &record,
                                            std::span<const Kernel> kernels) {
  const std::vector<BriefOccupancy> briefs = predict_many(record, kernels);
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    if (briefs.at(index) != brief_of(predict(record, kernels[index]))) {
      return index;
    }
  }
  return std::nullopt;
}

TEST(batch, agrees_with_predict_on_every_target_and_mode) {
  unsigned seed = 0;
  for (const std::string &target : target_names()) {
    const Architecture record = chip_named(target).architecture;
    std::vector<Kernel> kernels = possible_kernels(record, ++seed);
    for (std::size_t index = 0; record.has_modes && index < kernels.size(); ++index) {
      kernels[index].mode = {.wave_size = index % 300 < 100 ? 64 : 0, .cu_mode = index % 70 < 9};
    }
    EXPECT_EQ(first_difference(record, kernels), std::nullopt) << target;
  }
}

// Some of these are too large for floats to divide.
TEST(batch, agrees_with_predict_on_any_constants) {
  expect_property(150, [] {
    const std::array<std::optional<Placement>, 4> placements{std::nullopt, Placement::pooled,
                                                             Placement::varies, Placement::fixed};
    const Architecture record{.target = any_of({0, 1}) == 0 ? "new" : "sm_90",
                              .wave_size = any_of({16, 32, 48, 64}),
                              .simds_per_cu = any_between(1, 8),
                              .waves_per_simd = any_between(1, 64),
                              .vgprs_per_simd = any_limit_of({0, 256, 1536, 65'535}),
                              .vgpr_granule = any_between(1, 25),
                              .agpr_file = static_cast<AgprFile>(any_between(0, 2)),
                              .sgprs_per_simd = any_limit_of({0, 800}),
                              .sgpr_granule = any_between(1, 17),
                              .sgpr_reserve = any_of({0, 16}),
                              .sgprs_per_wave = 112,
                              .lds_per_cu = any_limit_of({0, 65'536, 524'287, (1 << 24) - 1}),
                              .lds_per_block = any_limit_of({0, 49'152}),
                              .lds_granule = any_of({1, 3, 1280}),
                              .lds_reserve = any_of({0, 1024}),
                              .smaller_carveouts = {0, 8192, 32'768},
                              .barriers_per_cu = any_limit_of({0, 16}),
                              .every_block_takes_a_barrier = any_of({0, 1}) == 1,
                              .named_barriers_per_cu = any_limit_of({0, 24}),
                              .placement = placements.at(any_between(0, 3))};
    RC_ASSERT(!first_difference(record, possible_kernels(record, any_between(0, 9999))));
  });
}

TEST(batch, a_pool_too_large_for_floats_is_still_exact) {
  const Architecture record{.waves_per_simd = 8, .lds_per_cu = (1 << 24) - 1};
  const std::vector<Kernel> kernels{{.block = 64, .lds_bytes = 1 << 22},
                                    {.block = 64, .lds_bytes = 1 << 24}};
  const std::vector<BriefOccupancy> briefs = predict_many(record, kernels);
  EXPECT_EQ(briefs.at(0).blocks_per_cu, 3);
  EXPECT_EQ(briefs.at(1).blocks_per_cu, 0);
}

// A quotient can only go wrong beside a multiple of the divisor, and the largest are the closest.
TEST(batch, floats_divide_exactly_below_their_bound) {
  constexpr int most = VectorOperations::exact_below - 1;
  for (int divisor = 1; divisor <= most; ++divisor) {
    const int times = most / divisor;
    if (VectorOperations::quotient(times * divisor, divisor) != times ||
        VectorOperations::quotient((times * divisor) - 1, divisor) != times - 1) {
      FAIL() << divisor;
    }
  }
}

TEST(batch, names_the_first_impossible_kernel) {
  struct Case {
    const char *target;
    Kernel kernel;
    const char *words;
  };
  for (const Case &each : std::initializer_list<Case>{
           {"gfx90a", {0}, "at least one thread"},
           {"gfx90a", {64, -1}, "cannot have -1"},
           {"gfx90a", {64, 600}, "at most 256"},
           {"gfx1100", {64, 8, 8}, "has no AGPRs"},
           {"gfx90a", {.block = 64, .lds_bytes = max_lds_bytes + 1}, "at most"},
           {"gfx90a", {.block = 64, .mode = {32}}, "no wave32 mode"},
           {"gfx90a", {.block = 64, .carveout_percent = 0}, "does not apply"},
           {"sm_90", {.block = 64, .barriers = -1}, "cannot have -1"}}) {
    std::vector<Kernel> kernels(1000, {.block = 256, .vgprs = 32});
    kernels[700] = kernels[900] = each.kernel;
    try {
      predict_many(chip_named(each.target).architecture, kernels);
      ADD_FAILURE() << each.words;
    } catch (const KernelError &error) {
      EXPECT_EQ(error.index, 700);
      EXPECT_THAT(error.what(), HasSubstr(each.words));
    }
  }
}

// HIP 6.3.3 counts one CU's LDS on RDNA, which is half of what the model does.
TEST(batch, takes_another_calculator_s_rule) {
  KernelBatch kernels;
  kernels.size = 1;
  kernels.column(*block_axis).front() = 64;
  kernels.column(*lds_axis).front() = 32 * 1024;
  const auto blocks_by = [&](std::string_view name) {
    OccupancyBatch answers{};
    if (const auto estimate =
            calculators::calculator_named(name).set_up_for(chip_named("gfx1030"), {})) {
      estimate_batch(*estimate, kernels, answers);
    }
    return answers.blocks_per_cu.front();
  };
  EXPECT_EQ(blocks_by("model"), 4);
  EXPECT_EQ(blocks_by("hip-6"), 2);
}

} // namespace
} // namespace residency
