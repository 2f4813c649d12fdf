#include "device/sim/sim_device.hpp"
#include "hardware/catalogue.hpp"
#include "measure/measurer.hpp"
#include "model/device_fill.hpp"
#include "model/occupancy.hpp"
#include "model/sharing.hpp"
#include "property.hpp"
#include "util/error.hpp"

// The real probe source under hostile schedules. The truth comes from the model, which neither the
// simulator nor the measurer can see.

namespace residency {
namespace {

/// A simulated device whose runtime gives any answer that it is told to.
class WithRuntime final : public device::Device {
public:
  WithRuntime(const device::SimDescription &description, std::optional<int> blocks_per_cu)
      : m_device(open_simulated_device(description)), m_blocks_per_cu(blocks_per_cu) {}

  [[nodiscard]] const device::DeviceInfo &info() const override { return m_device->info(); }
  Request resolve(const Request &request) override { return m_device->resolve(request); }
  std::optional<int> runtime_blocks_per_cu(const Request & /*request*/) override {
    return m_blocks_per_cu;
  }
  int census(const device::Launch &launch, int quiet_polls) override {
    device::Launch dispatched = launch;
    if (cut_launches > 0) {
      --cut_launches;
      dispatched.grid = cut_at_blocks;
    }
    return m_device->census(dispatched, quiet_polls);
  }
  device::Census last_census(bool wants_every_detail) override {
    return m_device->last_census(wants_every_detail);
  }
  CounterTotals counter(const device::Launch &launch, int sleeps) override {
    return m_device->counter(launch, sleeps);
  }

  int cut_launches = 0;  ///< So many of the next launches pause for good,
  int cut_at_blocks = 0; ///< after this many blocks.

private:
  std::unique_ptr<device::Device> m_device;
  std::optional<int> m_blocks_per_cu;
};

struct Scene {
  device::SimDescription device;
  Request request;
  int runtime_blocks_per_cu = 0; ///< Nearly always wrong. -1 for no answer.

  [[nodiscard]] Point measured() const {
    WithRuntime gpu{device, runtime_blocks_per_cu < 0 ? std::nullopt
                                                      : std::optional{runtime_blocks_per_cu}};
    return measure::Measurer{gpu}.measure(request);
  }

  [[nodiscard]] int capacity(int streams) const {
    const Occupancy occupancy = predict(device.chip.architecture, request.kernel);
    return on_device(device.chip, occupancy, {}, streams).blocks * occupancy.waves_per_block;
  }
};

Scene any_scene() {
  Chip chip{"hostile", chip_named(any_of({0, 1}) == 0 ? "gfx908" : "gfx1100").architecture,
            any_between(3, 6), any_between(1, 2)};
  chip.hardware_queues = any_between(1, 4);
  chip.architecture.waves_per_engine_per_queue = any_limit_of({0, 48});
  return {{chip,
           {.blocks_per_poll = any_of({1, 3, 256}),
            .polls_per_dispatch = any_of({1, 1, 7, 40}),
            .polls_between_waves = any_of({0, 0, 1, 30}),
            .polls_between_streams = any_of({0, 5, 300}),
            .seed = any_between(1, 1'000'000)}},
          {.kernel = {any_between(1, 512), any_between(8, 100), 0, 32, any_of({0, 5000, 30'000})},
           .streams = any_between(1, 6)},
          any_of({-1, 0, 1, 2, 3, 4, 8, 1000})};
}

TEST(protocol, no_single_census_counts_too_many) {
  expect_property(400, [] {
    Scene scene = any_scene();
    scene.device.behaviour.pause_percent = 50;
    scene.device.behaviour.pause_polls = any_between(1, 200);
    const auto device = open_simulated_device(scene.device);
    const int waves = device->census({scene.request, any_between(1, 500)}, any_between(1, 50));
    RC_ASSERT(waves <= scene.capacity(scene.request.streams));
  });
}

TEST(protocol, slow_dispatch_late_streams_and_shared_queues_are_counted_exactly) {
  expect_property(300, [] {
    const Scene scene = any_scene();
    const Point point = scene.measured();
    RC_ASSERT(point.is_sound() && point.saturated());
    RC_ASSERT(point.waves() == scene.capacity(scene.request.streams));
  });
}

TEST(protocol, a_second_kernel_gets_what_the_first_leaves_however_slowly_they_start) {
  int with_room = 0;
  expect_property(300, [&] {
    Scene scene = any_scene();
    Chip &chip = scene.device.chip;
    chip.hardware_queues = 2;
    chip.engines = 1;
    chip.architecture.waves_per_engine_per_queue.reset();
    const Architecture &limits = chip.architecture;
    Request &pair = scene.request;
    pair.streams = 1;
    pair.grid = chip.cus * any_between(1, 4);

    const int block_waves = divide_up(pair.kernel.block, limits.wave_size);
    pair.beside = {{any_between(1, 256), any_between(8, 128), 0, any_between(32, 100),
                    any_of({0, 3000, 20'000})},
                   any_of({0, any_between(0, block_waves - 1)})};

    const Point point = scene.measured();
    RC_ASSERT(point.is_sound());
    const int first_blocks =
        std::min(pair.grid / chip.cus, predict(limits, pair.kernel).blocks_per_cu);
    const int second_blocks =
        occupancy_beside(limits, first_of(pair, first_blocks), pair.second().kernel).blocks_per_cu;
    RC_ASSERT(point.beside()->mixes == std::vector<Mix>({{first_blocks, second_blocks, chip.cus}}));
    with_room += second_blocks > 0 ? 1 : 0;
  });
  EXPECT_GT(with_room, 150);
}

TEST(protocol, a_first_kernel_that_finds_less_room_than_it_did_alone_is_still_counted_whole) {
  device::SimDescription description = device::describe_simulated("mi210");
  description.behaviour.uneven_blocks_need_every_simd = true;
  description.behaviour.full_engine_stalls = false;
  const auto device = open_simulated_device(description);
  measure::Measurer measurer{*device};
  for (int run = 0; run < 5; ++run) {
    const Point point = measurer.measure({.kernel = {384}, .beside = Beside{{64}}});
    ASSERT_TRUE(point.is_sound()) << point.reason();
    EXPECT_EQ(point.all_waves(), 104 * 32); // One-wave blocks take every slot that is left.
  }
}

TEST(protocol, the_model_and_the_simulator_cut_scratch_alike) {
  int cut = 0;
  expect_property(60, [&] {
    const Chip chip = chip_named(std::array{"mi100", "mi210", "rx7900xtx"}.at(any_between(0, 2)));
    const Request request{
        .kernel = {.block = 64 * any_between(1, 8), .scratch_bytes = any_between(10'000, 34'000)}};
    const Point point = measure::Measurer{*device::open_simulated_device({chip})}.measure(request);
    const Occupancy occupancy = predict(chip.architecture, point.request.kernel);
    RC_ASSERT(point.blocks() == on_device(chip, occupancy, request).blocks);
    cut += point.waves() < 28 * chip.cus ? 1 : 0;
  });
  EXPECT_GT(cut, 10);
}

TEST(protocol, what_strict_turns_leave_is_predicted_exactly) {
  int stalled = 0;
  expect_property(300, [&] {
    Scene scene = any_scene();
    Chip &chip = scene.device.chip;
    chip.dies = any_between(1, 2);
    chip.engines = chip.dies * any_between(1, 3);
    chip.cus = 0;
    while (std::ssize(chip.cus_per_engine) < chip.engines) {
      chip.cus += chip.cus_per_engine.emplace_back(any_between(1, 4));
    }
    const auto turns = static_cast<Turns>(any_between(0, 1));
    const int threads_per_turn = any_of({0, 256});
    scene.device.behaviour = {
        .full_engine_stalls = true, .turns = turns, .threads_per_turn = threads_per_turn};
    const int without_stalls = scene.capacity(scene.request.streams);
    chip.dealing = {true, turns, threads_per_turn};
    const int waves = scene.measured().waves();
    RC_ASSERT(waves == scene.capacity(scene.request.streams));
    stalled += waves < without_stalls ? 1 : 0;
  });
  EXPECT_GT(stalled, 50);
}

TEST(protocol, a_stream_later_than_any_window_is_shown_as_absent) {
  expect_property(30, [] {
    Scene scene = any_scene();
    scene.request.streams = 2;
    scene.device.behaviour.polls_between_streams = 100'000;
    const Point point = scene.measured();
    RC_ASSERT(point.has(Mark::absent_streams));
    RC_ASSERT(point.waves() == scene.capacity(1));
  });
}

TEST(protocol, moved_and_preempted_waves_give_an_exact_count_or_a_flag) {
  int sound = 0;
  int flagged = 0;
  expect_property(300, [&] {
    Scene scene = any_scene();
    scene.device.behaviour.move_percent = any_of({0, 20, 100});
    scene.device.behaviour.preempt_percent = any_of({0, 20, 100});
    const Point point = scene.measured();
    const int capacity = scene.capacity(scene.request.streams);
    RC_ASSERT(point.waves() <= capacity);
    RC_ASSERT(point.waves() == capacity || !point.is_sound());
    ++(point.is_sound() ? sound : flagged);
  });
  EXPECT_GT(sound, 50);
  EXPECT_GT(flagged, 50);
}

// Two launches in a row can pause at the same count, so this one is a matter of odds.
TEST(protocol, frequent_long_pauses_in_dispatch_seldom_go_unseen) {
  int unseen = 0;
  expect_property(300, [&] {
    Scene scene = any_scene();
    scene.device.behaviour.pause_percent = any_of({10, 50});
    scene.device.behaviour.pause_polls = any_between(10, 900);
    const Point point = scene.measured();
    RC_ASSERT(point.waves() <= scene.capacity(scene.request.streams));
    unseen +=
        point.waves() < scene.capacity(scene.request.streams) && !point.has(Mark::varies) ? 1 : 0;
  });
  EXPECT_LE(unseen, 1);
}

TEST(protocol, a_pause_at_the_runtime_s_answer_does_not_prove_it) {
  WithRuntime gpu{device::describe_simulated("mi210"), 5};
  measure::Measurer measurer{gpu};
  const Request request{.kernel = {256}};
  measurer.prepare({&request, 1});
  gpu.cut_at_blocks = 5 * 104;
  // Once it has seen one pause, two in a row at the same count do not deceive it either.
  for (const int pauses : {1, 2}) {
    gpu.cut_launches = pauses;
    const Point point = measurer.measure(request);
    EXPECT_EQ(point.blocks(), 8 * 104) << pauses;
    EXPECT_TRUE(!point.has(Mark::varies)) << pauses;
  }
}

TEST(protocol, a_slow_device_gives_the_right_count_or_none) {
  int counted = 0;
  int timed_out = 0;
  expect_property(60, [&] {
    Scene scene = any_scene();
    scene.device.behaviour = {.blocks_per_poll = any_of({4, 16, 100}),
                              .polls_per_dispatch = any_between(300, 8000)};
    const Point point = scene.measured();
    RC_ASSERT(point.status() == Status::timeout ||
              point.waves() == scene.capacity(scene.request.streams));
    ++(point.status() == Status::ok ? counted : timed_out);
  });
  EXPECT_GT(counted, 5);
  EXPECT_GT(timed_out, 5);
}

TEST(protocol, the_tally_finds_partial_and_split_blocks_and_garbage) {
  const auto tally_of = [](const std::vector<WaveRecord> &records) {
    const WaveDetail detail{};
    return measure::Tallier{device::nvidia_layout()}.tally(
        {records, {&detail, 1}}, {{.kernel = {.block = 64}}, 8}, {.wave_size = 32});
  };
  const auto wave = [](Word block, Word index, Word sm, Word slot, Word stream = 0,
                       WaveExit exit = WaveExit::released) {
    const Word place = (sm << 8U) | slot;
    return WaveRecord{block, stream, index, static_cast<Word>(exit), 0, {place, 0}, place};
  };
  const measure::Tally whole =
      tally_of({wave(0, 0, 0, 0), wave(1, 1, 1, 1), wave(0, 1, 0, 1), wave(1, 0, 1, 0)});
  EXPECT_FALSE(whole.has_partial_block || whole.has_split_block || whole.has_shared_slot);
  EXPECT_TRUE(tally_of({wave(0, 0, 0, 0), wave(1, 1, 0, 1)}).has_partial_block);
  EXPECT_TRUE(tally_of({wave(0, 0, 0, 0), wave(0, 1, 1, 1)}).has_split_block);
  EXPECT_TRUE(tally_of({wave(0, 0, 0, 0), wave(0, 1, 0, 0)}).has_shared_slot);
  EXPECT_TRUE(tally_of({wave(0, 0, 0, 0), wave(0, 1, 0, 1, 0, WaveExit::gave_up)}).timed_out);
  EXPECT_THROW(tally_of({wave(0, 0, 0, 0, 3)}), DeviceError);
  EXPECT_THROW(tally_of({wave(0, 0, 0, 0, 0, WaveExit::still_waiting)}), DeviceError);
}

} // namespace
} // namespace residency
