#include "device/probe_store.hpp"

#include "binary/decompress.hpp"
#include "device/embedded.hpp"
#include "hardware/axes.hpp"
#include "util/text.hpp"

namespace residency::device {

/// The template arguments that come before the pack of settings.
constexpr std::size_t register_kinds = 3;

std::optional<std::string> built_in_image(std::string_view name) {
  for (const EmbeddedFile &file : embedded_probes()) {
    if (file.name == name) {
      return binary::decompress_zstd(file.contents, binary::zstd_content_size(file.contents));
    }
  }
  return std::nullopt;
}

std::vector<int> probe_arguments(const Kernel &kernel) {
  std::vector<int> amounts;
  for (const Axis &axis : all_axes) {
    if (axis.is_compiled_in) {
      amounts.push_back(kernel.*axis.amount);
    }
  }
  while (amounts.size() > register_kinds && amounts.back() == 0) {
    amounts.pop_back();
  }
  return amounts;
}

std::string probe_symbol(Probe probe, const Kernel &kernel) {
  std::string registers;
  std::string settings;
  const std::vector<int> amounts = probe_arguments(kernel);
  for (std::size_t index = 0; index < amounts.size(); ++index) {
    (index < register_kinds ? registers : settings) += text("Li{}E", amounts[index]);
  }
  const bool census = probe == Probe::census;
  return text("_ZN9residency{}I{}J{}EEEvNS_{}E", census ? "6census" : "7counter", registers,
              settings, census ? "15CensusArguments" : "16CounterArguments");
}

} // namespace residency::device
