#include "binary/amd/code_object.hpp"
#include "device/embedded.hpp"
#include "device/hip/hiprtc.hpp"
#include "device/probe_store.hpp"
#include "hardware/axes.hpp"
#include "util/error.hpp"
#include "util/rounding.hpp"

#include <deque>
#include <map>
#include <set>

namespace residency::device {
namespace {

class AmdProbes final : public ProbeStore {
public:
  explicit AmdProbes(const std::string &target)
      : m_target(target), m_isa(Isa::parse(target.c_str())) {}

  void prepare(std::span<const Request> requests) override {
    std::map<Mode, std::set<Kernel>> missing;
    for (const Request &request : requests) {
      const Kernel rung = rung_for(request.kernel);
      load_built_in(rung.mode);
      if (!m_probes.contains({request.probe, rung}) && !m_failures.contains(rung)) {
        missing[rung.mode].insert(rung);
      }
    }
    for (const auto &[mode, rungs] : missing) {
      compile(mode, {rungs.begin(), rungs.end()});
    }
  }

  ProbeBinary find(const Request &request) override {
    prepare({&request, 1});
    const Kernel rung = rung_for(request.kernel);
    const auto found = m_probes.find({request.probe, rung});
    if (found == m_probes.end()) {
      throw PointRefused(Status::unavailable, m_failures[rung]);
    }
    const auto &[image, kernel] = found->second;
    const binary::Descriptor &descriptor = kernel.descriptor;
    Kernel built = built_as({.allocated = as_allocated(rung, descriptor, m_isa),
                             .scratch_bytes = descriptor.scratch_bytes});
    const auto is_as_asked = [&](const Axis *setting) {
      return setting->is_set_in({.kernel = built}) == setting->is_set_in({.kernel = rung});
    };
    if (!std::ranges::all_of(setting_axes, is_as_asked) || descriptor.lds_bytes != 0 ||
        descriptor.mode != Mode{wave_size_of(rung.mode), rung.mode.cu_mode}) {
      throw PointRefused(Status::unavailable,
                         "the compiler gave the probe scratch, static LDS or another mode");
    }
    built.mode = rung.mode;
    return {image, std::string{kernel.name}, built, kernel.metadata.max_block};
  }

  [[nodiscard]] std::string compilers() const override { return joined(m_compilers, "; "); }

private:
  [[nodiscard]] int wave_size_of(Mode mode) const {
    return mode.wave_size_or(m_isa.default_wave_size());
  }

  /// The largest counts that give the same descriptor, which is how the ladders are spaced.
  [[nodiscard]] Kernel rung_for(const Kernel &wanted) const {
    const int granule = m_isa.descriptor_vgpr_granule(wave_size_of(wanted.mode));
    Kernel rung = compiled_part_of(wanted);
    rung.vgprs = round_up(wanted.vgprs, granule);
    rung.agprs = round_up(wanted.agprs, granule);
    rung.sgprs = std::min(round_up(wanted.sgprs, m_isa.probe_sgpr_step()), m_isa.max_probe_sgprs());
    if (m_isa.agpr_file() == AgprFile::unified && wanted.agprs > 0) {
      rung.vgprs = first_agpr_after(wanted.vgprs);
      rung.agprs =
          std::min(round_up(rung.vgprs + wanted.agprs, granule) - rung.vgprs, max_probe_vgprs);
    }
    return rung;
  }

  void add(Mode mode, std::string bytes, const std::string &compiler) {
    const std::string &image = m_images.emplace_back(std::move(bytes));
    for (const binary::CompiledKernel &kernel : binary::read_code_object(image).kernels) {
      if (std::optional<Rung> rung = rung_named(kernel.name)) {
        rung->second.mode = mode;
        m_probes.insert({*rung, {&image, kernel}});
      }
    }
    m_compilers.insert(compiler);
  }

  void load_built_in(Mode mode) {
    if (m_modes_loaded.insert(mode).second) {
      if (auto image =
              built_in_image(text("{}{}{}", m_target, mode.wave_size == 64 ? "-wave64" : "",
                                  mode.cu_mode ? "-cu" : ""))) {
        add(mode, *std::move(image), std::string{amd_probe_compiler()});
      }
    }
  }

  void compile(Mode mode, const std::vector<Kernel> &rungs) {
    std::string failure = "hipRTC left this probe out";
    try {
      CompiledProbes compiled = compile_probes(m_target, {wave_size_of(mode), mode.cu_mode}, rungs);
      add(mode, std::move(compiled.image), compiled.compiler);
    } catch (const std::runtime_error &error) {
      failure = text("this probe is not built in, and {}", error.what());
    }
    for (const Kernel &rung : rungs) {
      m_failures[rung] = failure; // Read only for a probe that is absent.
    }
  }

  std::string m_target;
  Isa m_isa;
  std::deque<std::string> m_images;
  std::set<Mode> m_modes_loaded;
  std::map<Rung, std::pair<const std::string *, binary::CompiledKernel>> m_probes;
  std::map<Kernel, std::string> m_failures;
  std::set<std::string> m_compilers;
};

} // namespace

std::unique_ptr<ProbeStore> amd_probes(const std::string &target) {
  return std::make_unique<AmdProbes>(target);
}

} // namespace residency::device
