#include "report/text/listings.hpp"

#include "calculators/calculator.hpp"
#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"
#include "report/text/table.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

std::string indented_words(const std::vector<std::string> &words) {
  return wrapped(joined(words, " "), "  ");
}

} // namespace

std::string devices_listing(std::span<const ListedGpu> gpus,
                            const std::vector<std::string> &absences, bool as_json) {
  Table table{{"<device", "<name", "<target", "units", "<runtime", "<driver", "<library"}};
  Json list = Json::array();
  for (const auto &[device, software, library] : gpus) {
    table.add({device.id, device.name, device.target, counted(device.cus, name_of(device.unit)),
               software.runtime, software.driver, library});
    list.push_back({{"id", device.id},
                    {"name", device.name},
                    {"target", device.target},
                    {"unit", name_of(device.unit)},
                    {"cus", device.cus},
                    {"runtime", software.runtime},
                    {"driver", software.driver},
                    {"library", library}});
  }
  if (as_json) {
    return indented_json(
        {{"devices", list}, {"not_found", absences}, {"simulated", device_names()}});
  }
  std::string lines = table.empty() ? "No GPU was found.\n" : table.plain();
  for (const std::string &absence : absences) {
    lines += text("  {}\n", absence);
  }
  return text("{}\nWithout a GPU: cpu, sim:FILE.json, or sim:NAME with one of\n{}", lines,
              indented_words(device_names()));
}

std::string names_listing(bool as_json) {
  Table table{{"<Calculators:", "<"}};
  std::vector<std::string_view> names;
  for (const calculators::Calculator &calculator : calculators::all_calculators()) {
    table.add({text("  {}", calculator.name), std::string{calculator.description}});
    names.push_back(calculator.name);
  }
  if (as_json) {
    return indented_json(
        {{"targets", target_names()}, {"devices", device_names()}, {"calculators", names}});
  }
  return text("Targets:\n{}Devices:\n{}{}", indented_words(target_names()),
              indented_words(device_names()), table.plain());
}

std::string suites_listing(std::span<const ListedSuite> suites, bool as_json) {
  Table table{{"<suite", "<points"}};
  Json list = Json::array();
  for (const auto &[name, description] : suites) {
    table.add({std::string{name}, std::string{description}});
    list.push_back({{"name", name}, {"description", description}});
  }
  return as_json ? indented_json({{"suites", list}}) : table.plain();
}

} // namespace residency::report
