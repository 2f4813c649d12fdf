#include "cli/subcommands.hpp"
#include "device/open_device.hpp"
#include "report/text/listings.hpp"
#include "util/files.hpp"

namespace residency::cli {

Exit run_devices(Command &command) {
  bool require_gpu = false;
  command.flag("--require-gpu", require_gpu, "Exit with status 3 if there is no GPU");
  command.parse();

  const device::GpuList list = device::list_gpus();
  std::vector<report::ListedGpu> gpus;
  gpus.reserve(list.gpus.size());
  for (const device::DeviceInfo &gpu : list.gpus) {
    gpus.push_back({gpu.identity, gpu.software, gpu.runtime_library});
  }
  print(devices_listing(gpus, list.absences, command.wants_json()));

  return require_gpu && list.gpus.empty() ? Exit::device_failed : Exit::done;
}

} // namespace residency::cli
