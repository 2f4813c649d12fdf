#include "analysis/judge.hpp"
#include "device/open_device.hpp"
#include "device/sim/sim_device.hpp"
#include "hardware/catalogue.hpp"
#include "measure/measurer.hpp"
#include "measure/suites.hpp"
#include "result/consistency.hpp"

#include <gmock/gmock.h>

#include <set>

namespace residency {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

Point measured(const std::string &device, const Request &request, const Settings &settings = {}) {
  return measure::Measurer{*device::open_device(device), settings}.measure(request);
}

const CensusCount &census_of(const Point &point) {
  return std::get<CensusCount>(point.observation);
}

// Snektron's counter runs on a real MI100.
TEST(measurer, simulated_mi100_matches_the_real_one) {
  EXPECT_EQ(measured("sim:mi100", {.kernel = {256}}).waves(), 4096);
  EXPECT_EQ(measured("sim:mi100", {.kernel = {256}, .streams = 4}).waves(), 4800);
  EXPECT_EQ(measured("sim:mi100", {.kernel = {128}}).waves(), 3840);
  EXPECT_EQ(measured("sim:mi100", {Probe::counter, {256}, 4}).waves(), 4800);
}

TEST(measurer, gives_totals_by_simd_engine_die_and_stream) {
  const Point point = measured("sim:mi300x", {.kernel = {256}, .streams = 6});
  const Locations locations = census_of(point).locations.value_or(Locations{});
  EXPECT_THAT(locations.blocks_per_cu.bins, ElementsAre(Distribution::Bin{8, 304}));
  EXPECT_THAT(locations.waves_by_simd, ElementsAre(2432, 2432, 2432, 2432));
  EXPECT_THAT(locations.waves_by_die, testing::AllOf(SizeIs(8), Each(38 * 32)));
  EXPECT_THAT(locations.waves_by_engine,
              testing::AllOf(SizeIs(32), Each(testing::AnyOf(9 * 32, 10 * 32))));
  EXPECT_THAT(census_of(point).waves_by_stream, ElementsAre(2432, 2432, 2432, 2432, 0, 0));
  EXPECT_TRUE(point.has(Mark::absent_streams));
}

TEST(measurer, marks_a_fixed_grid_that_does_not_fill) {
  const Point point = measured("sim:mi210", {.kernel = {256}}, {.grid = 100});
  EXPECT_EQ(point.waves(), 400);
  EXPECT_FALSE(point.saturated());
  EXPECT_THAT(census_of(point).locations.value_or(Locations{}).blocks_per_cu.bins,
              ElementsAre(Distribution::Bin{0, 4}, Distribution::Bin{1, 100}));
}

TEST(measurer, waits_for_a_late_stream_when_a_fixed_grid_leaves_room) {
  device::SimDescription description = device::describe_simulated("mi210");
  description.behaviour.polls_between_streams = 500;
  EXPECT_EQ(measure::Measurer{*open_simulated_device(description)}
                .measure({.kernel = {64}, .streams = 2, .grid = 208})
                .blocks(),
            416);
}

TEST(measurer, keeps_totals_when_locations_are_not_credible) {
  device::SimDescription description = device::describe_simulated("mi210");
  description.layout.slot.width = 1;
  const Point point =
      measure::Measurer{*open_simulated_device(description)}.measure({.kernel = {256}});
  EXPECT_EQ(point.waves(), 104 * 32);
  EXPECT_FALSE(point.locations());
  EXPECT_THAT(std::string{point.reason()}, HasSubstr("shared a slot"));
}

TEST(measurer, reports_the_spread_when_placement_varies) {
  device::SimDescription description = device::describe_simulated("mi210");
  description.behaviour.placement = device::FirstSimd::random;
  const Point point =
      measure::Measurer{*open_simulated_device(description), {.repeats = 5}}.measure(
          {.kernel = {384}});
  EXPECT_TRUE(point.has(Mark::varies));
  EXPECT_EQ(point.waves(), std::ranges::max(census_of(point).totals.repeat_waves));
  EXPECT_THAT(census_of(point).totals.repeat_waves,
              Each(testing::AllOf(testing::Gt(104 * 24), testing::Lt(104 * 30))));
}

TEST(measurer, a_count_that_never_closes_is_a_timeout_and_no_number) {
  device::SimDescription description{{"tiny", chip_named("gfx90a").architecture, 64, 1}};
  description.behaviour = {.blocks_per_poll = 1, .polls_per_dispatch = 100};
  const Point point =
      measure::Measurer{*open_simulated_device(description)}.measure({.kernel = {64}});
  EXPECT_EQ(point.status(), Status::timeout);
  EXPECT_EQ(point.waves(), 0);
}

TEST(measurer, a_refused_point_is_no_launch) {
  const auto device = device::open_device("sim:mi210");
  measure::Measurer measurer{*device, {.window_polls = 4}};
  const long launches = measurer.census_launches();
  const Point point = measurer.measure({.kernel = {1024, 256}});
  EXPECT_EQ(point.refused_by(), Refuser::runtime);
  EXPECT_EQ(measurer.census_launches(), launches);
}

TEST(measurer, simulator_and_model_agree_across_the_catalogue) {
  for (const std::string &name : device_names()) {
    const auto device = device::open_device("sim:" + name);
    measure::Measurer measurer{*device};
    auto [chip, behaviour, layout, hash] = device::describe_simulated(name);
    chip.dealing = {behaviour.full_engine_stalls, behaviour.turns, behaviour.threads_per_turn};
    const analysis::Judge judge{measurer.identity(), {}, chip};
    const std::vector<Request> requests = requests_of(measure::suite_named("full"), device->info());
    for (std::size_t index = name.size(); index < requests.size(); index += 151) {
      const Point point = measurer.measure(requests[index]);
      const analysis::Claim claim =
          judge.claim(calculators::the_model(), point).value_or(analysis::Claim{-1});
      if (!point.request.beside) {
        ASSERT_EQ(judge.device_waves(point.request, claim.blocks_per_cu), point.waves())
            << name << ", point " << index;
      }
      ASSERT_NE(judge.verdict(point, claim), analysis::Verdict::wrong)
          << name << ", point " << index;
      ASSERT_EQ(inconsistency_in(point, measurer.identity()), "") << name << ", point " << index;
    }
  }
}

TEST(measurer, full_suite_lands_on_both_sides_of_every_step) {
  for (const char *name : {"mi100", "mi210", "mi355x", "rx6900xt", "rx7900xtx", "h100"}) {
    const auto device = device::open_device(std::string{"sim:"} + name);
    const device::DeviceInfo &info = device->info();
    const Architecture architecture = chip_named(name).architecture;
    std::set<Kernel> kernels;
    int launchable = 0;
    for (const Request &request : requests_of(measure::suite_named("full"), info)) {
      const Kernel kernel = device->resolve(request).kernel;
      launchable +=
          kernels.insert(kernel).second && predict(architecture, kernel).launchable() ? 1 : 0;
    }
    EXPECT_GE(launchable, 5000) << name;
    for (const auto &[amount, most] :
         {std::pair{&Kernel::vgprs, info.vgprs.most},
          {&Kernel::agprs, info.agprs.most},
          {&Kernel::sgprs, info.sgprs.most},
          {&Kernel::lds_bytes, architecture.lds_per_block.value_or(0)}}) {
      for (Kernel below = device->resolve({.kernel = {architecture.wave_size}}).kernel;
           below.*amount < most; ++(below.*amount)) {
        Kernel above = below;
        ++(above.*amount);
        if (predict(architecture, below).blocks_per_cu !=
            predict(architecture, above).blocks_per_cu) {
          EXPECT_TRUE(kernels.contains(below) && kernels.contains(above))
              << name << " at " << below.*amount;
        }
      }
    }
  }
}

} // namespace
} // namespace residency
