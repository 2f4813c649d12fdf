#include "device/back_ends.hpp"
#include "measure/measurer.hpp"

#include <gtest/gtest.h>

#include <sched.h>

namespace residency {
namespace {

int usable_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof(cores), &cores);
  return CPU_COUNT(&cores);
}

// On a busy machine a worker can be late, which the point must then show.
TEST(cpu_device, each_worker_holds_one_block) {
  const auto device = device::open_cpu_device();
  measure::Measurer measurer{*device};
  int exact = 0;
  for (int round = 0; round < 40; ++round) {
    const Point point = measurer.measure({.kernel = {64}, .streams = 1 + (round % 3)});
    ASSERT_LE(point.blocks(), usable_cores());
    ASSERT_TRUE(point.blocks() == usable_cores() || point.has(Mark::idle_cus));
    exact += point.blocks() == usable_cores() ? 1 : 0;
  }
  EXPECT_GT(exact, 20);
}

TEST(cpu_device, runs_the_counter) {
  const auto device = device::open_cpu_device();
  const Point point =
      measure::Measurer{*device, {.grid = 16 * usable_cores(), .counter_sleeps = 1000}}.measure(
          {Probe::counter, {64}});
  EXPECT_GE(point.waves(), 1);
  EXPECT_LE(point.waves(), usable_cores());
}

} // namespace
} // namespace residency
