#include "device/open_device.hpp"
#include "measure/run.hpp"
#include "measure/suites.hpp"
#include "result/result_file.hpp"

#include <gtest/gtest.h>

namespace residency {
namespace {

TEST(result_file, everything_written_is_read_back) {
  for (const char *name : {"sim:mi100", "sim:rx7600"}) {
    const auto device = device::open_device(name);
    measure::Measurer measurer{*device, {.window_polls = 8, .repeats = 2, .keep_records = true}};
    Result result = begin_result(measurer,
                                 {{.kernel = {256}},
                                  {.kernel = {256}},
                                  {.kernel = {1024, 256}},
                                  {.kernel = {64, 8, 0, 32, 9000, {64, true}}, .streams = 5},
                                  {.kernel = {64}, .grid = 3},
                                  {Probe::counter, {256}},
                                  {.kernel = {.block = 96, .agprs = 8, .mode = {64}}}},
                                 "a \"suite\"");
    const auto all_but_one = [](std::size_t done, std::size_t total) { return done + 1 < total; };
    result = run_sweep(measurer, result, all_but_one).result;
    result.software.environment["GPU_MAX_HW_QUEUES"] = "2";
    std::optional<Locations> &locations =
        std::get<CensusCount>(result.points[1].observation).locations;
    Locations shuffled = locations.value_or(Locations{});
    ++shuffled.waves_by_simd.at(0);
    locations = shuffled;

    ASSERT_EQ(result.pending.size(), 1);
    for (const Packing packing : {Packing::none, Packing::shared_outcomes}) {
      EXPECT_TRUE(parse_result(result_text(result, packing), "result.json") == result) << name;
    }
  }
}

} // namespace
} // namespace residency
