#include "calculators/calculator.hpp"
#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"
#include "model/budget.hpp"
#include "property.hpp"

namespace residency {
namespace {

TEST(budget, is_the_most_that_reaches_the_occupancy) {
  const std::vector<std::string> targets = target_names();
  expect_property(1000, [&] {
    const Chip chip = chip_named(*rc::gen::elementOf(targets));
    const Architecture &limits = chip.architecture;
    const Estimator estimate = Estimator::of_model(chip, {});
    const Kernel kernel{.block = any_between(1, 1024)};
    const int blocks = any_between(1, estimate(kernel).blocks_per_cu);
    const auto budget = budget_for(estimate, kernel, blocks);
    RC_PRE(budget.has_value() || limits.forced_sgprs == 0);
    const Kernel most = budget.value_or(Kernel{1024, 9999});
    RC_ASSERT(estimate(most).blocks_per_cu >= blocks);
    for (const auto &[amount, limit] : {std::pair{&Kernel::vgprs, limits.vgprs_per_wave},
                                        {&Kernel::sgprs, limits.sgprs_per_wave},
                                        {&Kernel::lds_bytes, limits.lds_per_block.value_or(0)}}) {
      Kernel over = most;
      RC_ASSERT(++(over.*amount) > limit || estimate(over).blocks_per_cu < blocks);
    }
  });
}

// 512 VGPRs shared by 8 to 1 waves, in eights, and no more than a wave can address.
TEST(budget, ladder_of_gfx90a) {
  std::vector<int> most_vgprs;
  for (const Kernel &rung : ladder_of(Estimator::of_model(chip_named("gfx90a"), {}), {256})) {
    most_vgprs.push_back(rung.vgprs);
  }
  EXPECT_EQ(most_vgprs, (std::vector{64, 72, 80, 96, 128, 168, 256, 256}));
}

TEST(budget, next_step_sheds_every_resource_that_ties) {
  const Estimator estimate = Estimator::of_model(chip_named("gfx90a"), {});
  EXPECT_EQ(next_step(estimate, {256, 99, 0, 32, 16384}), (Kernel{256, 96, 0, 32, 12800}));
  EXPECT_EQ(next_step(estimate, {256, 32, 128, 32}), (Kernel{256, 32, 96, 32}));
  EXPECT_EQ(next_step(estimate, {256, 32}), std::nullopt);
}

// HIP rounds 81 to 88 VGPRs up to 104, and 89 to 96 to 96 or 104. Up to 80 stay within 96.
TEST(budget, holds_for_every_count_below_it_under_a_rule_with_gaps) {
  const auto estimate =
      calculators::calculator_named("hip-7").set_up_for(chip_named("gfx1100"), {});
  if (!estimate) {
    FAIL();
  }
  EXPECT_EQ(next_step(*estimate, {256, 88}), (Kernel{256, 80}));
  EXPECT_EQ(next_step(*estimate, {256, 96, 0, 0, 9000}), (Kernel{256, 96, 0, 0, 8192}));
}

} // namespace
} // namespace residency
