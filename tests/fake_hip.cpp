// A stand-in for libamdhip64.so, backed by the simulator. It loads the real code objects, takes
// each kernel's resources from its descriptor, and aborts on any misuse that a real runtime would
// punish.
//
//   FAKE_HIP_DEVICES  simulated devices, with commas between (default: mi210)
//   FAKE_HIP_FAIL     NAME:N makes the Nth call of that function fail
//   FAKE_HIP_FAULT    KIND:N starts hang, lost, garbage, silent or slow at the Nth run of a probe
//   FAKE_HIP_LOG      a file that gets a line for each call
//   FAKE_HIP_MAJOR    the version to answer as (default: 6)
//   FAKE_HIP_QUEUES   the queues that the hardware runs at once (default: 24)
//   GPU_MAX_HW_QUEUES the queues that streams share (default: 4)
//   FAKE_HIP_BAD_IDS  if set, the ID registers do not tell slots apart
//
// It miscounts CUs under HSA_COOP_CU_COUNT and ROC_GLOBAL_CU_MASK as ROCr and CLR do.

#include "binary/amd/code_object.hpp"
#include "binary/elf_file.hpp"
#include "device/cu_mask.hpp"
#include "device/device.hpp"
#include "device/environment.hpp"
#include "device/sim/simulator.hpp"

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#pragma GCC visibility pop

#include <elf.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <list>
#include <map>
#include <random>
#include <set>
#include <thread>
#include <utility>

using namespace residency;

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage): HIP's header names these.
struct ihipModuleSymbol_t {
  std::string name;
  binary::Descriptor descriptor;
};
struct ihipModule_t {
  std::list<ihipModuleSymbol_t> functions;
};
struct ihipStream_t {
  std::vector<bool> cu_mask;
};
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

namespace {

void require(bool is_right, const char *rule) {
  if (!is_right) {
    static_cast<void>(std::fprintf(stderr, "fake HIP: broken rule: %s\n", rule));
    std::abort();
  }
}

std::pair<std::string, int> setting(const char *variable) {
  const std::string value = device::environment_variable(variable);
  const auto parts = split(value, ':');
  return {std::string{parts.front()}, whole_number(parts.back()).value_or(0)};
}

int number_in(const char *variable, int otherwise) {
  return whole_number(device::environment_variable(variable)).value_or(otherwise);
}

struct Runtime {
  std::vector<device::Simulator> devices;
  int current = 0;
  std::map<std::string, int> calls;
  std::ofstream log{device::environment_variable("FAKE_HIP_LOG")};
  std::pair<std::string, int> failure = setting("FAKE_HIP_FAIL");
  std::pair<std::string, int> fault = setting("FAKE_HIP_FAULT");
  int probe_runs = 0;
  int major = number_in("FAKE_HIP_MAJOR", 6);
  std::vector<bool> global_mask =
      device::mask_bits(device::parse_cu_mask(device::environment_variable("ROC_GLOBAL_CU_MASK")));
  std::map<void *, std::vector<CacheLine>> memory;
  std::list<ihipModule_t> modules;
  std::list<ihipStream_t> streams;

  device::SimLaunch queued;
  std::set<hipStream_t> queued_streams;
  bool first_is_seated = false; ///< Its census is under way, and waits for a second kernel.
  std::vector<CensusArguments> census_arguments;
  std::vector<CounterArguments> counter_arguments;

  Runtime() {
    const std::string names = device::environment_variable("FAKE_HIP_DEVICES");
    for (const std::string_view name :
         split(names.empty() ? "mi210" : std::string_view{names}, ',')) {
      device::SimDescription description = device::describe_simulated(std::string{name});
      description.layout =
          device::amd_layout(Isa::parse(description.chip.architecture.target.c_str()));
      if (!device::environment_variable("FAKE_HIP_BAD_IDS").empty()) {
        description.layout.slot.width = 1;
      }
      devices.emplace_back(description);
    }
  }
  [[nodiscard]] const Chip &chip() const { return devices.at(current).description().chip; }
  [[nodiscard]] bool has_fault(std::string_view kind) const {
    return fault.first == kind && probe_runs >= fault.second;
  }
};

Runtime &runtime() {
  static Runtime state;
  return state;
}

template <class Body> hipError_t call(const char *name, Body body, std::size_t bytes = 0) {
  Runtime &state = runtime();
  state.log << name << ' ' << bytes << '\n' << std::flush;
  if (++state.calls[name] == state.failure.second && state.failure.first == name) {
    return hipErrorUnknown;
  }
  if (state.has_fault("lost")) {
    return hipErrorIllegalAddress;
  }
  if constexpr (std::is_void_v<decltype(body(state))>) {
    body(state);
    return hipSuccess;
  } else {
    return body(state);
  }
}

/// Fresh memory holds junk, as on a real device.
void *allocate(Runtime &state, std::size_t bytes) {
  std::vector<CacheLine> lines((bytes / sizeof(CacheLine)) + 1);
  void *address = lines.data();
  std::memset(address, 0xa5, bytes);
  state.memory[address] = std::move(lines);
  return address;
}

int reported_cus(const Runtime &state, const Chip &chip) {
  if (!state.global_mask.empty()) {
    const int bits = static_cast<int>(std::ranges::count(state.global_mask, true));
    return chip.architecture.has_modes ? bits / 2 : bits;
  }
  const bool is_cooperative = device::environment_variable("HSA_COOP_CU_COUNT") == "1" &&
                              chip.architecture.target == "gfx90a";
  return is_cooperative ? round_down(chip.cus, 8) - 8 : chip.cus;
}

int shared_queues() { return number_in("GPU_MAX_HW_QUEUES", 4); }

hipStream_t add_stream(Runtime &state, const std::vector<bool> &cu_mask) {
  state.streams.push_back({cu_mask});
  const int streams = static_cast<int>(state.streams.size());
  const int queues = cu_mask.empty() ? std::min(streams, shared_queues()) : streams;
  require(queues < number_in("FAKE_HIP_QUEUES", 24), "leave a hardware queue for the runtime");
  std::set<int> dies;
  for (int bit = 0; std::cmp_less(bit, cu_mask.size()); ++bit) {
    if (cu_mask[bit]) {
      dies.insert(bit % state.chip().dies);
    }
  }
  require(cu_mask.empty() || std::cmp_equal(dies.size(), state.chip().dies),
          "a die with no CU hangs the queue");
  return &state.streams.back();
}

void start_census(Runtime &state, device::Simulator &simulator) {
  const CensusArguments &first = state.census_arguments.front();
  if (first.staying_waves == 0) {
    simulator.census(state.queued, state.census_arguments);
    return;
  }
  require(state.census_arguments.size() == 1,
          "the second kernel waits until the first is resident");
  simulator.seat_first(state.queued, first);
  state.first_is_seated = first.mailbox->seated_epoch == first.epoch;
}

void run_queued(Runtime &state) {
  device::Simulator &simulator = state.devices.at(state.current);
  try {
    if (std::exchange(state.first_is_seated, false)) {
      require(state.census_arguments.size() == 2, "the first kernel waits for a second");
      simulator.census_beside(state.queued, state.census_arguments.back());
    } else if (!state.census_arguments.empty()) {
      ++state.probe_runs;
      if (!state.has_fault("silent")) {
        start_census(state, simulator);
      }
      if (state.first_is_seated) {
        return;
      }
    } else if (!state.counter_arguments.empty()) {
      ++state.probe_runs;
      simulator.counter(state.queued, state.counter_arguments);
    }
  } catch (const device::PointRefused &) {
    require(false, "a block that no CU can hold faults the queue");
  }
  if (state.has_fault("slow")) {
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
  }
  state.queued_streams.clear();
  state.census_arguments.clear();
  state.counter_arguments.clear();
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

const char *hipGetErrorName(hipError_t status) {
  return status == hipErrorIllegalAddress ? "hipErrorIllegalAddress" : "hipErrorUnknown";
}

hipError_t hipInit(unsigned /*flags*/) {
  return call(__func__, [](Runtime &) {});
}

hipError_t hipRuntimeGetVersion(int *version) {
  return call(__func__, [&](Runtime &state) { *version = (state.major * 10'000'000) + 342'134; });
}

hipError_t hipGetDeviceCount(int *count) {
  return call(__func__, [&](Runtime &state) { *count = static_cast<int>(state.devices.size()); });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int ordinal) {
  return call("hipGetDeviceProperties", [&](Runtime &state) {
    const Chip &chip = state.devices.at(ordinal).description().chip;
    const Architecture &limits = chip.architecture;
    *properties = {};
    chip.name.copy(properties->name, sizeof(properties->name) - 1);
    (limits.target + ":xnack-").copy(properties->gcnArchName, sizeof(properties->gcnArchName) - 1);
    properties->multiProcessorCount = reported_cus(state, chip);
    properties->warpSize = limits.wave_size;
    properties->maxThreadsPerBlock = 1024;
    properties->maxThreadsPerMultiProcessor = 2048;
    properties->sharedMemPerBlock = std::max(65536, limits.lds_per_block.value_or(0));
    properties->maxSharedMemoryPerMultiProcessor = properties->sharedMemPerBlock;
    properties->pciBusID = 0xff;
  });
}

hipError_t hipSetDevice(int ordinal) {
  return call(__func__, [&](Runtime &state) { state.current = ordinal; });
}

hipError_t hipMalloc(void **address, size_t bytes) {
  return call(__func__, [&](Runtime &state) { *address = allocate(state, bytes); });
}

hipError_t hipHostMalloc(void **address, size_t bytes, unsigned flags) {
  require((flags & hipHostMallocCoherent) != 0,
          "a kernel sees host stores only in coherent memory");
  return call(__func__, [&](Runtime &state) { *address = allocate(state, bytes); });
}

hipError_t hipFree(void *address) {
  return call(__func__, [&](Runtime &state) {
    require(state.memory.erase(address) == 1, "free what was allocated");
  });
}

hipError_t hipHostFree(void *address) {
  return call(__func__, [&](Runtime &state) {
    require(state.memory.erase(address) == 1, "free what was allocated");
  });
}

hipError_t hipHostGetDevicePointer(void **device_address, void *host_address, unsigned /*flags*/) {
  return call(__func__, [&](Runtime &) { *device_address = host_address; });
}

hipError_t hipMemsetD8Async(hipDeviceptr_t address, unsigned char value, size_t bytes,
                            hipStream_t /*stream*/) {
  return call(__func__, [&](Runtime &) { std::memset(address, value, bytes); }, bytes);
}

hipError_t hipMemcpyDtoHAsync(void *destination, hipDeviceptr_t source, size_t bytes,
                              hipStream_t /*stream*/) {
  const auto copy = [&](Runtime &state) {
    require(state.queued_streams.empty(), "wait for every stream before copying");
    std::memcpy(destination, source, bytes);
    if (state.has_fault("garbage")) {
      std::generate_n(static_cast<unsigned char *>(destination), bytes, std::minstd_rand{});
    }
  };
  return call(__func__, copy, bytes);
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned /*flags*/) {
  return call(__func__, [&](Runtime &state) { *stream = add_stream(state, {}); });
}

hipError_t hipExtStreamCreateWithCUMask(hipStream_t *stream, uint32_t words, const uint32_t *mask) {
  return call(__func__, [&](Runtime &state) {
    *stream = add_stream(state, device::mask_bits({mask, words}));
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return call(__func__, [&](Runtime &state) {
    require(state.streams.remove_if([&](const ihipStream_t &each) { return &each == stream; }) == 1,
            "destroy a live stream");
  });
}

hipError_t hipStreamQuery(hipStream_t /*stream*/) {
  if (runtime().has_fault("hang")) {
    return hipErrorNotReady;
  }
  return call(__func__, [](Runtime &state) {
    const bool was_busy = !state.queued_streams.empty();
    if (was_busy) {
      run_queued(state);
    }
    return was_busy ? hipErrorNotReady : hipSuccess;
  });
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  return call(__func__, [&](Runtime &state) {
    // The call has no size, so it comes from the header, as in the real runtime.
    const auto *header = static_cast<const Elf64_Ehdr *>(image);
    const binary::CodeObject object =
        binary::read_code_object({static_cast<const char *>(image),
                                  header->e_shoff + (header->e_shnum * sizeof(Elf64_Shdr))});
    require(object.target == state.chip().architecture.target, "load code for the device's target");
    *module = &state.modules.emplace_back();
    for (const binary::CompiledKernel &kernel : object.kernels) {
      (*module)->functions.push_back({std::string{kernel.name}, kernel.descriptor});
    }
  });
}

hipError_t hipModuleUnload(hipModule_t module) {
  return call(__func__, [&](Runtime &state) {
    require(state.modules.remove_if([&](const ihipModule_t &each) { return &each == module; }) == 1,
            "unload a live module");
  });
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  return call(__func__, [&](Runtime &) {
    const auto found = std::ranges::find(module->functions, name, &ihipModuleSymbol_t::name);
    *function = found == module->functions.end() ? nullptr : &*found;
    return *function != nullptr ? hipSuccess : hipErrorNotFound;
  });
}

/// Like the real one, it is often wrong.
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function,
                                                              int threads, size_t /*lds_bytes*/) {
  return call(__func__, [&](Runtime &state) {
    // ROCm 7 believes that gfx10 has 256 VGPRs of 32 lanes, and fails where that gives no waves.
    const binary::Descriptor &descriptor = function->descriptor;
    const bool has_small_file =
        state.major >= 7 && state.chip().architecture.target.starts_with("gfx10");
    if (has_small_file && descriptor.total_vgprs * descriptor.mode.wave_size > 256 * 32) {
      return hipErrorUnknown;
    }
    *blocks = 2048 / round_up(threads, 64);
    return hipSuccess;
  });
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid, unsigned grid_y,
                                 unsigned grid_z, unsigned block, unsigned block_y,
                                 unsigned block_z, unsigned lds_bytes, hipStream_t stream,
                                 void **arguments, void **extra) {
  require(grid_y * grid_z * block_y * block_z == 1 && extra == nullptr && stream != nullptr,
          "launch in one dimension on a stream");
  return call(__func__, [&](Runtime &state) {
    state.queued_streams.insert(stream);
    const int streams = static_cast<int>(state.queued_streams.size());
    const bool is_masked = !stream->cu_mask.empty();
    const binary::Descriptor &descriptor = function->descriptor;
    state.queued = {{.block = static_cast<int>(block),
                     .vgprs = descriptor.total_vgprs,
                     .sgprs = descriptor.sgprs,
                     .lds_bytes = static_cast<int>(lds_bytes),
                     .mode = descriptor.mode,
                     .scratch_bytes = descriptor.scratch_bytes},
                    static_cast<int>(grid),
                    is_masked ? streams : std::min(streams, shared_queues()),
                    is_masked ? stream->cu_mask : state.global_mask};
    if (function->name.find("census") != std::string::npos) {
      state.census_arguments.push_back(*static_cast<CensusArguments *>(arguments[0]));
    } else if (function->name.find("counter") != std::string::npos) {
      state.counter_arguments.push_back(*static_cast<CounterArguments *>(arguments[0]));
    }
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
