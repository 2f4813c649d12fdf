#include "binary/nvidia/cubin.hpp"
#include "device/embedded.hpp"
#include "device/probe_store.hpp"
#include "hardware/axes.hpp"

#include <map>

namespace residency::device {
namespace {

/// A probe with a setting stands in only for a kernel that has that setting too.
bool covers(const Kernel &rung, const Kernel &wanted) {
  return std::ranges::all_of(all_axes, [&](const Axis &axis) {
    if (!axis.is_compiled_in) {
      return true;
    }
    const int has = rung.*axis.amount;
    const int needs = wanted.*axis.amount;
    return has >= needs && (has == 0) == (needs == 0);
  });
}

/// Nothing is compiled at run time here, so a probe is one of the cubin's.
class NvidiaProbes final : public ProbeStore {
public:
  explicit NvidiaProbes(std::string image) : m_image(std::move(image)) {
    for (const binary::ScannedKernel &kernel :
         binary::read_cubin(binary::ElfFile{m_image}).kernels) {
      if (const std::optional<Rung> named = rung_named(kernel.symbol)) {
        m_symbols[named->first].emplace(built_as(kernel.footprint), kernel.symbol);
      }
    }
  }

  ProbeBinary find(const Request &request) override {
    for (const auto &[built, symbol] : m_symbols[request.probe]) {
      if (covers(built, request.kernel)) {
        return {&m_image, symbol, built, max_block_threads};
      }
    }
    throw PointRefused(Status::unavailable,
                       text("no probe has that much: on NVIDIA, those with a setting compiled in "
                            "have only that one, and {} registers",
                            least_nvidia_registers));
  }

  [[nodiscard]] std::string compilers() const override {
    return std::string{nvidia_probe_compiler()};
  }

private:
  std::string m_image;
  std::map<Probe, std::map<Kernel, std::string>> m_symbols; ///< By what the cubin says they have.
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
