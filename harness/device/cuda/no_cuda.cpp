// Takes the place of cuda_device.cpp in a build without the CUDA toolkit.

#include "device/back_ends.hpp"
#include "util/error.hpp"

namespace residency::device {
namespace {

constexpr const char *reason =
    "this build has no CUDA back end. To measure an NVIDIA GPU, rebuild with nvcc on the PATH";

} // namespace

std::vector<DeviceInfo> list_cuda_devices() { throw DeviceError(reason); }

std::unique_ptr<Device> open_cuda_device(int /*ordinal*/, const DeviceOptions & /*options*/) {
  throw DeviceError(reason);
}

} // namespace residency::device
