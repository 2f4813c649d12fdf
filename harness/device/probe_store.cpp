#include "device/probe_store.hpp"

#include "binary/decompress.hpp"
#include "device/embedded.hpp"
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

std::string probe_symbol(Probe probe, const Kernel &kernel) {
  const bool census = probe == Probe::census;
  return text("_ZN9residency{}ILi{}ELi{}ELi{}EEEvNS_{}E", census ? "6census" : "7counter",
              kernel.vgprs, kernel.agprs, kernel.sgprs,
              census ? "15CensusArguments" : "16CounterArguments");
}

} // namespace residency::device
