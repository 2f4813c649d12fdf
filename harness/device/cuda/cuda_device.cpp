#include "device/environment.hpp"
#include "device/gpu_device.hpp"

#include <cuda.h>

#include <array>
#include <utility>

namespace residency::device {
namespace {

struct CudaApi {
  using Status = CUresult;
  using Pointer = CUdeviceptr;
  using Stream = CUstream;
  using Module = CUmodule;
  using Function = CUfunction;

  static constexpr Status success = CUDA_SUCCESS;
  static constexpr Status not_ready = CUDA_ERROR_NOT_READY;

  static constexpr Status out_of_resources = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  static constexpr unsigned coherent_host_flags = CU_MEMHOSTALLOC_DEVICEMAP;
  static constexpr std::string_view monitor = "nvidia-smi, dmesg";

  SharedLibrary library{{"libcuda.so.1"}};
  RESIDENCY_ENTRY(initialise, cuInit);
  RESIDENCY_ENTRY(error_name, cuGetErrorName);
  RESIDENCY_ENTRY(driver_version, cuDriverGetVersion);
  RESIDENCY_ENTRY(device_count, cuDeviceGetCount);
  RESIDENCY_ENTRY(get_device, cuDeviceGet);
  RESIDENCY_ENTRY(device_name, cuDeviceGetName);
  RESIDENCY_ENTRY(device_attribute, cuDeviceGetAttribute);
  RESIDENCY_ENTRY(retain_context, cuDevicePrimaryCtxRetain);
  RESIDENCY_ENTRY(set_context, cuCtxSetCurrent);
  RESIDENCY_ENTRY(allocate, cuMemAlloc);
  RESIDENCY_ENTRY(free, cuMemFree);
  RESIDENCY_ENTRY(allocate_host, cuMemHostAlloc);
  RESIDENCY_ENTRY(free_host, cuMemFreeHost);
  RESIDENCY_ENTRY(host_device_pointer, cuMemHostGetDevicePointer);
  RESIDENCY_ENTRY(set_bytes, cuMemsetD8Async);
  RESIDENCY_ENTRY(copy_to_host, cuMemcpyDtoHAsync);
  RESIDENCY_ENTRY(create_stream, cuStreamCreate);
  RESIDENCY_ENTRY(destroy_stream, cuStreamDestroy);
  RESIDENCY_ENTRY(query_stream, cuStreamQuery);
  RESIDENCY_ENTRY(load_module, cuModuleLoadData);
  RESIDENCY_ENTRY(unload_module, cuModuleUnload);
  RESIDENCY_ENTRY(module_function, cuModuleGetFunction);
  RESIDENCY_ENTRY(function_attribute, cuFuncGetAttribute);
  RESIDENCY_ENTRY(set_function_attribute, cuFuncSetAttribute);
  RESIDENCY_ENTRY(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor);
  RESIDENCY_ENTRY(launch, cuLaunchKernel);

  [[nodiscard]] std::string name_of_status(Status status) const {
    const char *name = nullptr;
    return error_name.call(status, &name) == success ? name : "an unknown error";
  }

  [[nodiscard]] CUdevice device_at(int ordinal) const {
    CUdevice device{};
    check(*this, get_device, &device, ordinal);
    return device;
  }

  [[nodiscard]] int attribute(int ordinal, CUdevice_attribute which) const {
    int value = 0;
    check(*this, device_attribute, &value, which, device_at(ordinal));
    return value;
  }

  void select(int ordinal) const {
    CUcontext context{};
    check(*this, retain_context, &context, device_at(ordinal));
    check(*this, set_context, context);
  }

  [[nodiscard]] Stream make_stream(const std::vector<std::uint32_t> & /*cu_mask*/) const {
    Stream stream{};
    check(*this, create_stream, &stream, CU_STREAM_NON_BLOCKING);
    return stream;
  }

  void set_up(Function function, const DeviceInfo &info, Kernel &registers, int &max_block) const {
    check(*this, function_attribute, &registers.vgprs, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    check(*this, function_attribute, &max_block, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    // A block gets over 48 KiB only by asking.
    check(*this, set_function_attribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          info.identity.advertised.lds_per_block);
  }

  void configure(Function function, const Kernel &last, const Kernel &next) const {
    static_assert(no_carveout == CU_SHAREDMEM_CARVEOUT_DEFAULT);
    if (next.carveout_percent != last.carveout_percent) {
      check(*this, set_function_attribute, function,
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, next.carveout_percent);
    }
  }
};

const CudaApi &cuda() {
  static const CudaApi api = [] {
    try {
      return CudaApi{};
    } catch (const DeviceError &error) {
      throw DeviceError(text("no NVIDIA driver ({})", error.what()));
    }
  }();
  return api;
}

int count_devices() {
  const CudaApi &api = cuda();
  int count = 0;
  const CUresult status = api.initialise.call(0);
  if (status == CUDA_SUCCESS) {
    check(api, api.device_count, &count);
  } else if (status != CUDA_ERROR_NO_DEVICE) {
    throw_call_error(api, api.initialise.name, status);
  }
  if (count == 0) {
    const char *filter = std::getenv("CUDA_VISIBLE_DEVICES");
    throw DeviceError(filter != nullptr
                          ? text("the NVIDIA driver finds no GPU: CUDA_VISIBLE_DEVICES={} may be "
                                 "hiding it, so try without that",
                                 in_quotes(filter))
                          : "the NVIDIA driver finds no GPU. See what nvidia-smi says");
  }
  return count;
}

std::pair<int, int> capability_of(int ordinal) {
  return {cuda().attribute(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
          cuda().attribute(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)};
}

DeviceInfo describe(int ordinal) {
  const CudaApi &api = cuda();
  const auto attribute = [&](CUdevice_attribute which) { return api.attribute(ordinal, which); };
  std::array<char, 256> name{};
  check(api, api.device_name, name.data(), static_cast<int>(name.size() - 1),
        api.device_at(ordinal));
  int version = 0;
  check(api, api.driver_version, &version);
  const auto [major, minor] = capability_of(ordinal);
  constexpr int warp_size = 32;
  DeviceInfo info{
      .identity =
          {.id = text("cuda:{}", ordinal),
           .name = printable(name.data()),
           .target = text("sm_{}{}", major, minor),
           .vendor = Vendor::nvidia,
           .unit = Unit::sm,
           .cus = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
           .wave_size = warp_size,
           .hardware_queues = max_streams, // An H100 runs all 32 at once.
           .advertised = {attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                          attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / warp_size,
                          attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                          attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)}},
      .software = own_software(Vendor::nvidia),
      .layout = nvidia_layout(),
      .vgprs = {least_nvidia_registers, 255, 8, true}};
  info.software.runtime = text("CUDA {}.{}", version / 1000, version % 1000 / 10);
  // The library's file is named for the driver: libcuda.so.580.65.06.
  const std::string library = api.library.path().filename();
  info.software.driver =
      "NVIDIA " + library.substr(std::min(library.find_first_of("0123456789"), library.size()));
  info.runtime_library = api.library.path();
  return info;
}

} // namespace

std::vector<DeviceInfo> list_cuda_devices() {
  std::vector<DeviceInfo> devices(count_devices());
  for (int ordinal = 0; std::cmp_less(ordinal, devices.size()); ++ordinal) {
    devices[ordinal] = describe(ordinal);
  }
  return devices;
}

std::unique_ptr<Device> open_cuda_device(int ordinal, const DeviceOptions &options) {
  if (const int count = count_devices(); ordinal >= count) {
    throw DeviceError(text("there is no cuda:{}: CUDA finds {}", ordinal, counted(count, "GPU")));
  }
  const auto [major, minor] = capability_of(ordinal);
  return std::make_unique<GpuDevice<CudaApi>>(cuda(), ordinal, describe(ordinal),
                                              nvidia_probes(major, minor), options);
}

} // namespace residency::device
