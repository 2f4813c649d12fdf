#include "binary/elf_file.hpp"
#include "device/embedded.hpp"
#include "device/probe_store.hpp"

#include <set>

namespace residency::device {
namespace {

class NvidiaProbes final : public ProbeStore {
public:
  explicit NvidiaProbes(std::string image) : m_image(std::move(image)) {
    for (const binary::ElfFile::Symbol &symbol : binary::ElfFile{m_image}.symbols()) {
      m_symbols.insert(symbol.name);
    }
  }

  ProbeBinary find(const Request &request) override {
    for (Kernel rung{.vgprs = request.kernel.vgprs}; rung.vgprs <= max_probe_vgprs; ++rung.vgprs) {
      if (std::string symbol = probe_symbol(request.probe, rung); m_symbols.contains(symbol)) {
        return {&m_image, std::move(symbol), rung, max_block_threads};
      }
    }
    throw PointRefused(Status::unavailable, "no probe has that many registers");
  }

  [[nodiscard]] std::string compilers() const override {
    return std::string{nvidia_probe_compiler()};
  }

private:
  std::string m_image;
  std::set<std::string_view> m_symbols;
};

} // namespace

std::unique_ptr<ProbeStore> nvidia_probes(int major, int minor) {
  // A cubin runs on every later minor version of its architecture.
  for (int built_for = minor; built_for >= 0; --built_for) {
    if (auto image = built_in_image(text("sm_{}{}", major, built_for))) {
      return std::make_unique<NvidiaProbes>(*std::move(image));
    }
  }
  throw DeviceError(text("this build has no probes for sm_{0}{1}; rebuild it with a CUDA toolkit "
                         "that knows that GPU and -DRESIDENCY_CUDA_TARGETS=sm_{0}{1}",
                         major, minor));
}

} // namespace residency::device
