#include "device/hip/amd_system.hpp"
#include "device/location.hpp"

#include <gmock/gmock.h>

#include <unistd.h>

#include <fstream>

namespace residency {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

device::Location decoded(const char *target, WaveId id, Mode mode = {}) {
  return decode(in_mode(device::amd_layout(Isa::parse(target)), mode), id);
}

// The words are written out field by field from Linux's register headers. The pipe, queue and VM
// fields are all ones, to show that they are passed over.
TEST(location, hw_id) {
  //                          ME..queue, VM, block SE SH CU pipe SIMD wave
  constexpr Word hw_id = 0b11111111'1111'1111'110'1'1001'11'10'0111;
  EXPECT_EQ(decoded("gfx803", {hw_id, 0}), (device::Location{0, 2, 16 + 9, 0, 2, 7}));
  EXPECT_EQ(decoded("gfx906", {hw_id, 5}), (device::Location{0, 2, 16 + 9, 0, 2, 7}));
  EXPECT_EQ(decoded("gfx908", {hw_id, 5}), (device::Location{0, 6, 16 + 9, 0, 2, 7}));
  EXPECT_EQ(decoded("gfx90a", {hw_id, 5}), (device::Location{0, 6, 16 + 9, 0, 2, 7}));
  EXPECT_EQ(decoded("gfx942", {hw_id, 0xf5}), (device::Location{5, 6, 16 + 9, 0, 2, 7}));
  EXPECT_EQ(decoded("gfx950", {hw_id, 7}), (device::Location{7, 6, 16 + 9, 0, 2, 7}));
}

TEST(location, hw_id1) {
  //                           SE  - SA -  WGP SIMD -  wave
  constexpr Word hw_id1 = 0b101'1'1'11'0100'01'111'10011;
  EXPECT_EQ(decoded("gfx1030", {hw_id1, 0}), (device::Location{0, 1, 16 + 4, 0, 1, 19}));
  EXPECT_EQ(decoded("gfx1100", {hw_id1, 0}), (device::Location{0, 5, 16 + 4, 0, 1, 19}));
  EXPECT_EQ(decoded("gfx1201", {hw_id1, 0}), (device::Location{0, 5, 16 + 4, 0, 1, 19}));
  EXPECT_EQ(decoded("gfx1100", {hw_id1, 0}, {0, true}), (device::Location{0, 5, 16 + 4, 1, 0, 19}));
  EXPECT_EQ(decoded("gfx1250", {hw_id1, 0x3'0002}), (device::Location{3, 2, 16 + 4, 0, 1, 19}));
}

TEST(location, nvidia) {
  EXPECT_EQ(decode(device::nvidia_layout(), {(131U << 8U) | 62U, 0}),
            (device::Location{0, 0, 131, 0, 2, 15}));
}

TEST(location, allocation_registers) {
  EXPECT_EQ(decode_allocation(device::amd_layout(Isa::parse("gfx906")), 0x02'00'05'00, 0x34'000),
            (AllocationSeen{24, 48, 13312}));
  EXPECT_EQ(decode_allocation(device::amd_layout(Isa::parse("gfx1201")), 0x1d'000, 0x8'000),
            (AllocationSeen{120, 0, 4096}));
}

TEST(location, what_linux_says_of_the_gpu) {
  const fs::path root = fs::temp_directory_path() / ("residency-root-" + std::to_string(getpid()));
  const auto create = [&](const fs::path &file, const char *contents = "") {
    fs::create_directories((root / file).parent_path());
    std::ofstream{root / file} << contents;
  };
  EXPECT_THAT(device::why_no_amd_gpu(root), HasSubstr("there is no /dev/kfd"));
  create("dev/dxg");
  EXPECT_THAT(device::why_no_amd_gpu(root), HasSubstr("this is WSL"));
  create("dev/kfd");
  EXPECT_THAT(device::why_no_amd_gpu(root), HasSubstr("there is no /dev/dri/renderD*"));
  create("dev/dri/renderD128");
  EXPECT_THAT(device::why_no_amd_gpu(root), HasSubstr("rocminfo"));

  fs::permissions(root / "dev/kfd", fs::perms::none);
  const auto as_ordinary_user = [&] {
    constexpr uid_t nobody = 65534;
    std::cerr << (getuid() != 0 || setuid(nobody) == 0 ? device::why_no_amd_gpu(root) : "");
    _exit(0);
  };
  EXPECT_EXIT(as_ordinary_user(), testing::ExitedWithCode(0), "no permission to open /dev/kfd");

  create("sys/class/kfd/kfd/topology/nodes/1/properties",
         "location_id 49408\ndomain 0\ngfx_target_version 110003\n");
  // An MI300X, whose figures are those of rocprofiler's recorded agent.
  create("sys/class/kfd/kfd/topology/nodes/2/properties",
         "simd_count 1216\nsimd_per_cu 4\nlocation_id 768\ndomain 0\ngfx_target_version 90402\n"
         "hive_id 18446744073709551615\nnum_cp_queues 24\nnum_xcc 8\n");
  const device::KfdNode bare = device::kfd_node(root, 0, 0xc1, 0).value_or(device::KfdNode{});
  EXPECT_EQ(bare.target, "gfx1103");
  EXPECT_FALSE(bare.cus || bare.dies || bare.queues);
  const device::KfdNode mi300x = device::kfd_node(root, 0, 3, 0).value_or(device::KfdNode{});
  EXPECT_EQ(mi300x.target, "gfx942");
  EXPECT_EQ(mi300x.cus, 304);
  EXPECT_EQ(mi300x.dies, 8);
  EXPECT_EQ(mi300x.queues, 24);
  EXPECT_FALSE(device::kfd_node(root, 1, 3, 0));

  create("proc/sys/kernel/osrelease", "6.8.0-alices-build\n");
  EXPECT_EQ(device::amd_driver_version(root), "amdgpu of Linux 6.8.0");
  fs::remove_all(root);
}

} // namespace
} // namespace residency
