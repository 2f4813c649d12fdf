// Takes the place of the HIP back end in a build without its headers or compiler.
#include "device/back_ends.hpp"
#include "util/error.hpp"

namespace residency::device {
namespace {

constexpr const char *reason =
    "this build has no HIP back end. To measure an AMD GPU, install ROCm and build afresh, or use "
    "the tarball that scripts/portable_tarball.sh makes";

} // namespace

std::vector<DeviceInfo> list_hip_devices() { throw DeviceError(reason); }

std::unique_ptr<Device> open_hip_device(int /*ordinal*/, const DeviceOptions & /*options*/) {
  throw DeviceError(reason);
}

} // namespace residency::device
