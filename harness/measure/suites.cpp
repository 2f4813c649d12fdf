#include "measure/suites.hpp"

#include "measure/sharing_suite.hpp"
#include "measure/sweep.hpp"
#include "util/find_named.hpp"

namespace residency::measure {
namespace {

using Requests = std::vector<Request>;

constexpr int kib = 1024;

std::vector<int> classic_blocks() { return {32, 64, 128, 256, 384, 512, 768, 1024}; }

/// One queue cannot fill a large GCN chip with 40 slots per CU, which would hide the step sought.
int filling_streams(const device::DeviceInfo &device) {
  const DeviceIdentity &identity = device.identity;
  return identity.unit == Unit::cu && identity.advertised.waves_per_cu > 32 ? 4 : 1;
}

bool applies(const device::DeviceInfo &device, const Request &request) {
  const Kernel &kernel = request.kernel;
  const Advertised &advertised = device.identity.advertised;
  return kernel.vgprs <= device.vgprs.most && kernel.agprs <= device.agprs.most &&
         kernel.sgprs <= device.sgprs.most && kernel.lds_bytes <= advertised.lds_per_block &&
         kernel.block <= advertised.threads_per_block &&
         (kernel.mode == Mode{} || device.has_modes) &&
         impossible_setting(kernel, device.identity.target) == nullptr;
}

void add(Requests &requests, const device::DeviceInfo &device, const Sweep &axes, Mode mode = {}) {
  const Request base{.kernel = {.block = 256, .mode = mode}, .streams = filling_streams(device)};
  std::ranges::copy_if(sweep_over({base}, axes), std::back_inserter(requests),
                       [&](const Request &request) { return applies(device, request); });
}

Requests over(const device::DeviceInfo &device, const Sweep &axes) {
  Requests requests;
  add(requests, device, axes);
  return requests;
}

std::vector<int> rungs(const device::RegisterRange &range) {
  std::vector<int> counts;
  for (int count = range.least; count < range.most; count += range.step) {
    counts.push_back(count);
    if (range.and_next) {
      counts.push_back(count + 1);
    }
  }
  counts.push_back(range.most);
  return counts;
}

Requests ladder(const device::DeviceInfo &device, const device::RegisterRange &range,
                const Axis *axis) {
  if (range.most == 0) {
    return {};
  }
  return over(device, {{block_axis, {device.identity.wave_size, 256}}, {axis, rungs(range)}});
}

Requests classic(const device::DeviceInfo &device) {
  return over(device, {{block_axis, classic_blocks()}, {streams_axis, {1, 4}}});
}

Requests quick(const device::DeviceInfo &device) {
  Requests requests = classic(device);
  add(requests, device, {{vgprs_axis, {64, 96, 128, 168}}});
  add(requests, device, {{lds_axis, {13'000, 16 * kib, 32 * kib, 48 * kib}}});
  return requests;
}

Requests blocks(const device::DeviceInfo &device) {
  const int wave = device.identity.wave_size;
  std::vector<int> sizes;
  for (int size = wave; size <= device.identity.advertised.threads_per_block; size += wave) {
    sizes.insert(sizes.end(), {size - wave + 1, size - 1, size});
  }
  return over(device, {{block_axis, sizes}});
}

Requests streams(const device::DeviceInfo &device) {
  return over(device, {{block_axis, {64, 256, 384}}, {streams_axis, {1, 2, 3, 4, 5, 6, 7, 8}}});
}

Requests vgprs(const device::DeviceInfo &device) {
  return ladder(device, device.vgprs, vgprs_axis);
}
Requests agprs(const device::DeviceInfo &device) {
  return ladder(device, device.agprs, agprs_axis);
}
Requests sgprs(const device::DeviceInfo &device) {
  return ladder(device, device.sgprs, sgprs_axis);
}

Requests lds(const device::DeviceInfo &device) {
  // Every known granule is a multiple of these, so each step lies between a size and the next byte.
  const int step = device.identity.vendor == Vendor::nvidia ? 128 : 256;
  std::vector<int> sizes;
  for (int size = step; size <= device.identity.advertised.lds_per_block; size += step) {
    sizes.insert(sizes.end(), {size - step + 1, size});
  }
  return sizes.empty()
             ? Requests{}
             : over(device, {{block_axis, {device.identity.wave_size}}, {lds_axis, sizes}});
}

Requests mixed(const device::DeviceInfo &device) {
  Sweep axes{{block_axis, from_to(64, 1024, 64)},
             {vgprs_axis, {24, 32, 40, 48, 64, 72, 96, 128}},
             {lds_axis, {0}}};
  const int most_lds = device.identity.advertised.lds_per_block;
  for (int share = 22; share >= 1 && most_lds > 0; --share) {
    axes[lds_axis].insert(axes[lds_axis].end(), {most_lds / share, (most_lds / share) + 1});
  }
  Requests requests = over(device, axes);
  add(requests, device, {{vgprs_axis, {24, 48, 64}}, {sgprs_axis, {64, 96}}});
  add(requests, device, {{vgprs_axis, {24, 64, 128}}, {agprs_axis, {24, 64}}});
  return requests;
}

Requests modes(const device::DeviceInfo &device) {
  Requests requests;
  for (const Mode mode : {Mode{}, Mode{64}, Mode{0, true}, Mode{64, true}}) {
    if (device.has_modes) {
      device::RegisterRange range = device.vgprs;
      range.step = mode.wave_size == 64 ? 4 : range.step;
      add(requests, device, {{block_axis, classic_blocks()}}, mode);
      add(requests, device, {{block_axis, {64}}, {vgprs_axis, rungs(range)}}, mode);
      add(requests, device,
          {{block_axis, {64}}, {lds_axis, {4200, 8 * kib, 13'000, 16 * kib, 32 * kib, 64 * kib}}},
          mode);
    }
  }
  return requests;
}

Requests barriers(const device::DeviceInfo &device) {
  return over(device,
              {{block_axis, {32, 64, 256}}, {barriers_axis, from_to(1, barriers_axis->most)}});
}

/// The smaller size shows every carve-out. The larger does not fit the first few, which must then
/// grow.
Requests carveout(const device::DeviceInfo &device) {
  return over(device, {{block_axis, {32}},
                       {lds_axis, {7 * kib, 40 * kib}},
                       {carveout_axis, from_to(0, carveout_axis->most)}});
}

/// One stream shows the cap on a queue's waves, and two whether each queue has its own. The sizes
/// are small, since the memory is for every thread that the device can hold.
Requests scratch(const device::DeviceInfo &device) {
  return over(device, {{block_axis, {device.identity.wave_size, 256}},
                       {streams_axis, {1, 2}},
                       {scratch_axis, {16, 64, 256}}});
}

Requests sharing(const device::DeviceInfo &device) {
  Requests requests = sharing_requests(device);
  std::erase_if(requests, [&](const Request &pair) {
    return !applies(device, pair) || !applies(device, pair.second());
  });
  return requests;
}

struct Dispute {
  std::string_view target_prefixes;
  Kernel kernel;
};

// Inputs on which calculators disagree, and inputs that tell a right rule from a tempting wrong
// one. docs/model.md says what each tests.
constexpr auto known_disputes = std::to_array<Dispute>({
    {"gfx8 gfx900 gfx906 gfx908", {256, 24, 0, 32}},
    {"gfx8 gfx900 gfx906 gfx908", {256, 24, 0, 72}},
    {"gfx8 gfx900 gfx906 gfx908", {256, 24, 0, 88}},
    {"gfx908", {256, 24, 24, 32}},
    {"gfx90a gfx94 gfx950", {256, 32, 0, 100}},
    {"gfx90a gfx94 gfx950", {64, 32, 0, 32, 13'000}},
    {"gfx90a gfx94 gfx950", {256, 61, 3, 32}},
    {"gfx950", {256, 32, 0, 32, 32 * kib}},
    {"gfx101", {128, 32, 0, 32}},
    {"gfx10 gfx11 gfx120", {32, 32, 0, 32, 4200}},
    {"gfx10", {256, 64, 0, 32}},
    {"gfx103", {256, 65, 0, 32}},
    {"gfx10 gfx11 gfx120", {256, 32, 0, 32, 32 * kib}},
    {"gfx11 gfx120", {256, 97, 0, 32}},
    {"gfx11 gfx120", {384, 32, 0, 32}},
    {"gfx11 gfx120", {384, 32, 0, 32, 0, {0, true}}},
    {"gfx125", {64, 32, 0, 32}},
    {"gfx125", {32, 32, 0, 32, 6500}},
});

Requests disputes(const device::DeviceInfo &device) {
  Requests requests;
  for (const Dispute &dispute : known_disputes) {
    const Request request{.kernel = dispute.kernel, .streams = filling_streams(device)};
    if (applies(device, request) &&
        std::ranges::any_of(split(dispute.target_prefixes, ' '), [&](std::string_view prefix) {
          return device.identity.target.starts_with(prefix);
        })) {
      requests.push_back(request);
    }
  }
  return requests;
}

Requests full(const device::DeviceInfo &device) {
  Requests requests;
  for (const Suite &suite : all_suites()) {
    if (suite.requests != full) {
      std::ranges::copy(suite.requests(device), std::back_inserter(requests));
    }
  }
  keep_distinct(requests);
  return requests;
}

constexpr auto suites = std::to_array<Suite>({
    {"quick", "the classic points, and a few VGPR and LDS steps", quick},
    {"classic", "the counter's 16 points: blocks of 32 to 1024 threads on 1 and 4 streams",
     classic},
    {"blocks", "every wave count per block, and sizes that are no multiple of a wave", blocks},
    {"streams", "1 to 8 streams", streams},
    {"vgprs", "every VGPR count that a probe can have", vgprs},
    {"agprs", "every AGPR count (CDNA)", agprs},
    {"sgprs", "every SGPR count (AMD)", sgprs},
    {"lds", "LDS sizes on both sides of every possible step", lds},
    {"mixed", "block size, VGPRs and LDS together, and pairs of register kinds", mixed},
    {"modes", "wave32 and wave64 in CU and WGP mode (RDNA)", modes},
    {"barriers", "1 to 16 named barriers (NVIDIA)", barriers},
    {"carveout", "every preferred carve-out (NVIDIA)", carveout},
    {"scratch", "a few sizes of scratch, on one and two streams", scratch},
    {"sharing", "two kernels on one CU, and gaps that departed waves leave", sharing},
    {"disputes", "the inputs on which calculators disagree about this target", disputes},
    {"full", "all of the above", full},
});

} // namespace

std::span<const Suite> all_suites() { return suites; }

const Suite &suite_named(std::string_view name) { return find_named(all_suites(), name, "suite"); }

std::vector<Request> requests_of(const Suite &suite, const device::DeviceInfo &device) {
  Requests requests = suite.requests(device);
  if (requests.empty()) {
    throw InputError(text("the {} suite has no points for {} ({}). It measures {}", suite.name,
                          device.identity.name, device.identity.target, suite.description));
  }
  return requests;
}

} // namespace residency::measure
