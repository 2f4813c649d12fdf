#include "device/probe_store.hpp"

#include "binary/decompress.hpp"
#include "device/embedded.hpp"
#include "hardware/axes.hpp"
#include "util/text.hpp"

namespace residency::device {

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
  constexpr std::size_t register_kinds = 3; // The pack of settings follows these.
  while (amounts.size() > register_kinds && amounts.back() == 0) {
    amounts.pop_back();
  }
  return amounts;
}

Kernel built_as(const binary::Footprint &footprint) {
  Kernel built = compiled_part_of(footprint.allocated);
  built.scratch_bytes = footprint.scratch_bytes;
  return built;
}

// Compilers spell a pack in several ways, but every one writes the argument 8 as Li8E.
std::optional<Rung> rung_named(std::string_view symbol) {
  const bool is_census = symbol.starts_with("_ZN9residency6census");
  if (!is_census && !symbol.starts_with("_ZN9residency7counter")) {
    return std::nullopt;
  }
  Kernel kernel;
  for (const Axis &axis : all_axes) {
    if (const std::size_t start = symbol.find("Li");
        axis.is_compiled_in && start != std::string_view::npos) {
      symbol.remove_prefix(start + 2);
      kernel.*axis.amount = whole_number(symbol.substr(0, symbol.find('E'))).value_or(0);
    }
  }
  return Rung{is_census ? Probe::census : Probe::counter, kernel};
}

} // namespace residency::device
