#include "device/cu_mask.hpp"
#include "device/gpu_device.hpp"
#include "device/hip/amd_system.hpp"
#include "device/hip/hip_api.hpp"
#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"

#include <cstring>
#include <utility>

namespace residency::device {
namespace {

const HipApi &hip() {
  static const HipApi api = [] {
    try {
      return HipApi{};
    } catch (const DeviceError &error) {
      throw DeviceError(text("no HIP runtime ({}). Install ROCm, or set RESIDENCY_HIP_LIBRARY to "
                             "the path of libamdhip64.so",
                             error.what()));
    }
  }();
  return api;
}

std::string runtime_version(const HipApi &api) {
  int version = 0;
  check(api, api.runtime_version, &version);
  return text("HIP {}.{}.{}", version / 10'000'000, version / 100'000 % 100, version % 100'000);
}

std::string library_and_version(const HipApi &api) {
  std::string library = printable(api.library.path().string());
  try {
    return text("{}, {}", runtime_version(api), library);
  } catch (const DeviceError &) {
    return library; // Some versions will not say without a GPU. The file's name has a number too.
  }
}

int count_devices() {
  const HipApi &api = hip();
  // Versions differ in which of these calls fails, and how, when there is no GPU.
  const auto means_none = [&](const char *call, hipError_t status) {
    if (status != hipSuccess && status != hipErrorNoDevice && status != hipErrorInvalidDevice) {
      throw_call_error(api, call, status);
    }
    return status != hipSuccess;
  };
  int count = 0;
  if (means_none(api.initialise.name, api.initialise.call(0)) ||
      means_none(api.device_count.name, api.device_count.call(&count)) || count == 0) {
    throw DeviceError(text("the HIP runtime finds no GPU: {}. The runtime is {}",
                           why_no_amd_gpu(system_root()), library_and_version(api)));
  }
  return count;
}

struct HipGpu {
  DeviceInfo info;
  std::string loadable_target; ///< Differs from the hardware's under HSA_OVERRIDE_GFX_VERSION.
  std::optional<KfdNode> node;
};

/// These make HIP report fewer CUs than run: 96 of an MI250X's 110, or half of a mask's WGPs.
bool may_understate_cus() {
  return environment_variable("HSA_COOP_CU_COUNT") == "1" ||
         !environment_variable("ROC_GLOBAL_CU_MASK").empty();
}

std::optional<int> most_cus_of(const HipGpu &gpu) {
  const DeviceIdentity &device = gpu.info.identity;
  if (gpu.node && gpu.node->cus) {
    return std::max(device.cus, divide_up(*gpu.node->cus, physical_cus_in(device.unit)));
  }
  return may_understate_cus() ? std::nullopt : std::optional{device.cus};
}

int dies_of(const HipGpu &gpu) {
  if (gpu.node && gpu.node->dies) {
    return *gpu.node->dies;
  }
  const auto known = find_device(gpu.info.identity.name);
  return known && known->cus == gpu.info.identity.cus ? known->dies : 1;
}

/// With more queues than the hardware runs at once, the driver takes turns among them by preempting
/// their waves. HIP shares a pool of queues among plain streams, and gives each masked one its own.
void limit_queues(HipGpu &gpu, bool streams_are_masked) {
  constexpr int runtime_s_own_queues = 1;
  const int pool = gpu.info.identity.hardware_queues;
  const std::optional<int> listed = gpu.node ? gpu.node->queues : std::nullopt;
  const int free_queues = listed ? std::max(1, *listed - runtime_s_own_queues) : pool;
  if (streams_are_masked || pool > free_queues) {
    gpu.info.most_streams = std::min(free_queues, max_streams);
    gpu.info.identity.hardware_queues = gpu.info.most_streams;
  }
}

HipGpu describe(int ordinal) {
  const HipApi &api = hip();
  hipDeviceProp_t properties{};
  check(api, api.properties, &properties, ordinal);
  const std::optional<KfdNode> node =
      kfd_node(system_root(), properties.pciDomainID, properties.pciBusID, properties.pciDeviceID);

  const std::string_view target_id{properties.gcnArchName,
                                   strnlen(properties.gcnArchName, sizeof(properties.gcnArchName))};
  const std::string target = printable(without_features(target_id));
  const Isa isa = Isa::parse(target.c_str());
  if (isa.major < 8 || properties.multiProcessorCount < 1 || properties.warpSize < 1) {
    throw DeviceError(text("hip:{} is {} with {} CUs, and the probes need gfx8 or later", ordinal,
                           in_quotes(target), properties.multiProcessorCount));
  }
  // HIP counts WGPs on RDNA, unless it is told not to.
  const int units_per_wgp =
      isa.has_modes() && environment_variable("GPU_ENABLE_WGP_MODE") == "0" ? 2 : 1;
  const std::string name =
      printable({properties.name, strnlen(properties.name, sizeof(properties.name))});
  // AMD's emulator is preloaded under the real runtime. What it gives is no measurement.
  const bool is_emulated = environment_variable("LD_PRELOAD").find("rocjitsu") != std::string::npos;
  DeviceInfo info{
      .origin = is_emulated ? Origin::simulated : Origin::measured,
      .identity = {.id = text("hip:{}", ordinal),
                   .name = name.empty() ? target : name,
                   .target = node ? node->target : target,
                   .vendor = Vendor::amd,
                   .unit = isa.has_modes() ? Unit::wgp : Unit::cu,
                   .cus = std::max(1, properties.multiProcessorCount / units_per_wgp),
                   .wave_size = isa.default_wave_size(),
                   .hardware_queues = std::clamp(
                       whole_number(environment_variable("GPU_MAX_HW_QUEUES")).value_or(4), 1,
                       1024),
                   .advertised = {properties.maxThreadsPerBlock,
                                  properties.maxThreadsPerMultiProcessor * units_per_wgp /
                                      properties.warpSize,
                                  static_cast<int>(properties.sharedMemPerBlock),
                                  static_cast<int>(properties.maxSharedMemoryPerMultiProcessor)}},
      .software = own_software(Vendor::amd),
      .layout = amd_layout(isa),
      .vgprs = {isa.base_probe_vgprs(), max_probe_vgprs,
                isa.descriptor_vgpr_granule(isa.default_wave_size())},
      .agprs = {0, isa.agpr_file() == AgprFile::none ? 0 : max_probe_vgprs,
                isa.descriptor_vgpr_granule(64)},
      .sgprs = {isa.base_probe_sgprs(), isa.max_probe_sgprs(), isa.probe_sgpr_step()},
      .has_modes = isa.has_modes(),
      .must_not_launch_misfits = true};
  info.software.runtime = runtime_version(api);
  info.software.driver = amd_driver_version(system_root());
  info.runtime_library = api.library.path();
  return {info, target, node};
}

} // namespace

std::vector<std::string> hip_library_names() {
  if (std::string chosen = environment_variable("RESIDENCY_HIP_LIBRARY"); !chosen.empty()) {
    return {std::move(chosen)};
  }
  std::vector<std::string> names;
  const auto add_newest_first = [&](const std::vector<std::string> &folders) {
    // The bare name is a link to any version. Debian's is to HIP 5, and PyTorch's is its only name.
    for (const char *version : {".9", ".8", ".7", ".6", "", ".5"}) {
      for (const std::string &folder : folders) {
        names.push_back(text("{}libamdhip64.so{}", folder, version));
      }
    }
  };
  const std::string on_library_path;
  if (const std::string rocm = environment_variable("ROCM_PATH"); rocm.empty()) {
    add_newest_first({"/opt/rocm/lib/", on_library_path});
  } else {
    add_newest_first({rocm + "/lib/"});
    add_newest_first({on_library_path});
  }
  return names;
}

std::vector<DeviceInfo> list_hip_devices() {
  std::vector<DeviceInfo> devices(count_devices());
  for (int ordinal = 0; std::cmp_less(ordinal, devices.size()); ++ordinal) {
    devices[ordinal] = describe(ordinal).info;
  }
  return devices;
}

std::unique_ptr<Device> open_hip_device(int ordinal, const DeviceOptions &options) {
  if (const int count = count_devices(); ordinal >= count) {
    throw DeviceError(text("there is no hip:{}: HIP finds {}", ordinal, counted(count, "GPU")));
  }
  HipGpu gpu = describe(ordinal);
  // Under these, HIP changes what a mask's bits mean.
  const auto &environment = gpu.info.software.environment;
  for (const char *name : {"GPU_ENABLE_WGP_MODE", "ROC_GLOBAL_CU_MASK"}) {
    if (!options.cu_mask.empty() && environment.contains(name)) {
      throw InputError(text("--cu-mask cannot be used while {} is set", name));
    }
  }
  const bool is_masked = !options.cu_mask.empty();
  gpu.info.cus_before_masks = most_cus_of(gpu).value_or(gpu.info.identity.cus);
  apply_cu_mask(options.cu_mask, dies_of(gpu), gpu.info.identity);
  gpu.info.most_cus = is_masked ? gpu.info.identity.cus : most_cus_of(gpu);
  limit_queues(gpu, is_masked);
  return std::make_unique<GpuDevice<HipApi>>(hip(), ordinal, gpu.info,
                                             amd_probes(gpu.loadable_target), options);
}

} // namespace residency::device
