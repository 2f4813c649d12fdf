#include "cli/subcommands.hpp"
#include "device/open_device.hpp"
#include "hardware/catalogue.hpp"
#include "report/table.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

namespace residency {

Exit run_devices(Command &command) {
  bool require_gpu = false;
  command.flag("--require-gpu", require_gpu, "Exit with status 3 if there is no GPU");
  command.parse();

  const GpuList list = list_gpus();
  Table table{{"<device", "<name", "<target", "units", "<runtime", "<driver", "<library"}};
  Json gpus = Json::array();
  for (const DeviceInfo &gpu : list.gpus) {
    const DeviceIdentity &device = gpu.identity;
    table.add({device.id, device.name, device.target, counted(device.cus, name_of(device.unit)),
               gpu.software.runtime, gpu.software.driver, gpu.runtime_library});
    gpus.push_back({{"id", device.id},
                    {"name", device.name},
                    {"target", device.target},
                    {"unit", name_of(device.unit)},
                    {"cus", device.cus},
                    {"runtime", gpu.software.runtime},
                    {"driver", gpu.software.driver},
                    {"library", gpu.runtime_library}});
  }
  if (command.wants_json()) {
    print(indented_json(
        {{"devices", gpus}, {"not_found", list.absences}, {"simulated", device_names()}}));
  } else {
    print(table.empty() ? "No GPU was found.\n" : table.plain());
    for (const std::string &absence : list.absences) {
      print(text("  {}\n", absence));
    }
    print(text("\nWithout a GPU: cpu, sim:FILE.json, or sim:NAME with one of\n{}",
               wrapped(joined(device_names(), " "), "  ")));
  }
  return require_gpu && list.gpus.empty() ? Exit::device_failed : Exit::done;
}

} // namespace residency
