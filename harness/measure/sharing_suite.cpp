#include "measure/sharing_suite.hpp"

#include "measure/sweep.hpp"

namespace residency::measure {
namespace {

constexpr int kib = 1024;

class Pairs {
public:
  explicit Pairs(const device::DeviceInfo &device) : m_device(&device) {}

  /// With `blocks_per_cu` of the first kernel, or as many as fit for 0.
  void add(Kernel first, int blocks_per_cu, Kernel second, const Sweep &sweep,
           int departed_waves = 0) {
    // Left to itself, NVIDIA's driver gives the first kernel a carve-out with no room for another.
    const bool has_carveout = carveout_axis->is_on(m_device->identity.target);
    if (has_carveout && first.carveout_percent == no_carveout) {
      first.carveout_percent = carveout_axis->most;
    }
    for (const Request &each : sweep_over({{.kernel = second}}, sweep)) {
      m_requests.push_back({.kernel = first,
                            .grid = blocks_per_cu * m_device->identity.cus,
                            .beside = Beside{each.kernel, departed_waves}});
    }
  }

  [[nodiscard]] const std::vector<Request> &requests() const { return m_requests; }

private:
  const device::DeviceInfo *m_device;
  std::vector<Request> m_requests;
};

} // namespace

std::vector<Request> sharing_requests(const device::DeviceInfo &device) {
  const int wave = device.identity.wave_size;
  const int lds_per_block = device.identity.advertised.lds_per_block;
  const Sweep blocks{{block_axis, {wave, 2 * wave, 4 * wave, 8 * wave, 16 * wave}}};
  const Sweep registers{{vgprs_axis, from_to(24, 248, 8)}};
  Pairs pairs{device};

  // Slots and barriers.
  for (const int blocks_per_cu : {1, 3, 0}) {
    pairs.add({4 * wave}, blocks_per_cu, {}, blocks);
  }
  for (const int waves : {1, 2, 3, 6}) {
    pairs.add({waves * wave}, 3, {}, blocks);
  }

  // Registers, beside waves that load the SIMDs evenly and unevenly.
  for (const int vgprs : {72, 168}) {
    pairs.add({4 * wave, vgprs}, 1, {4 * wave}, registers);
    pairs.add({4 * wave, vgprs}, 0, {4 * wave}, {{vgprs_axis, {24, 32, 40, 64}}});
  }
  pairs.add({wave, 248}, 1, {wave}, registers);
  pairs.add({4 * wave, 0, 0, 96}, 4, {4 * wave}, {{sgprs_axis, {48, 64, 80, 96}}});

  // LDS, beside a block that has over half of what one may have.
  const int large_bytes = lds_per_block / 8 * 5;
  pairs.add({.block = 256, .lds_bytes = large_bytes}, 0, {wave},
            {{lds_axis, from_to(2 * kib, lds_per_block / 2, kib)}});
  pairs.add({.block = 256, .lds_bytes = 13'000}, 2, {wave}, {{lds_axis, {4200, 13'000, 20'000}}});

  // Each block of the first leaves a gap of 64 registers on each SIMD, or then of 128. If gaps are
  // reused, a second kernel gains blocks. If a wave's registers must be contiguous, it gains them
  // only while it needs no more than one gap.
  const Sweep around_a_gap{{vgprs_axis, {32, 64, 72, 96, 128, 136}}};
  for (const int departed_waves : {0, 4}) {
    pairs.add({8 * wave, 64}, 0, {4 * wave}, around_a_gap, departed_waves);
  }
  pairs.add({16 * wave, 64}, 0, {4 * wave}, around_a_gap, 8);
  return pairs.requests();
}

} // namespace residency::measure
