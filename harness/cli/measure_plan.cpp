#include "cli/measure_plan.hpp"

#include "benchmarks/suites.hpp"
#include "binary/kernel_lookup.hpp"
#include "cli/shared_options.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace residency {

void MeasurePlan::declare(Command &command) {
  command.word("--suite", "NAME", m_suite,
               "A set of points (default: quick); any axis replaces that part of it");
  command.word("--probe", "NAME", m_probe, "census (default) or counter");
  command.axis("--block", m_axes.block, 1, max_block_threads,
               "Threads per block (default: 256). An axis is like 256, 64,128 or 0:64K:1K");
  command.axis("--streams", m_axes.streams, 1, max_streams, "Streams (default: 1)");
  command.axis("--vgprs", m_axes.vgprs, 0, max_register_count, "VGPRs, without AGPRs");
  command.axis("--agprs", m_axes.agprs, 0, max_register_count, "AGPRs");
  command.axis("--sgprs", m_axes.sgprs, 0, max_register_count, "SGPRs, with the extras");
  command.axis("--lds", m_axes.lds_bytes, 0, max_lds_bytes, "Bytes of LDS per block");
  declare_mode(command, m_mode);
  command.word("--like", "FILE", m_like_file,
               "Give the probe the resources of a kernel in this binary");
  command.word("--kernel", "NAME", m_like_kernel, "Which kernel of --like");
  command.exclude("--like", {"--suite", "--wave-size", "--cu-mode"});
}

Probe MeasurePlan::probe() const {
  if (const auto named = enum_named<Probe>(lower_case(m_probe))) {
    return *named;
  }
  throw InputError(text("--probe is census or counter, not {}", in_quotes(m_probe)));
}

std::string MeasurePlan::base_suite() const {
  if (m_suite.empty()) {
    return m_axes == Axes{} && m_like_file.empty() ? "quick" : "";
  }
  return std::string{suite_named(m_suite).name};
}

std::string MeasurePlan::suite_name() const {
  return m_axes == Axes{} && m_mode == Mode{} ? base_suite() : "";
}

void MeasurePlan::check() const {
  static_cast<void>(probe());
  static_cast<void>(base_suite());
  require_sweep_within_limit(m_axes);
  if (m_like_file.empty() && !m_like_kernel.empty()) {
    throw InputError("--kernel names a kernel in the file that --like gives");
  }
}

std::vector<Request> MeasurePlan::requests_for(const DeviceInfo &device) const {
  const auto asks_for = [](const std::vector<int> &axis) {
    return !axis.empty() && std::ranges::max(axis) > 0 ? 1 : 0;
  };
  Mode mode;
  try {
    mode = within_ranges(device, {.kernel = {.vgprs = asks_for(m_axes.vgprs),
                                             .agprs = asks_for(m_axes.agprs),
                                             .sgprs = asks_for(m_axes.sgprs),
                                             .mode = m_mode}})
               .kernel.mode;
  } catch (const PointRefused &refusal) {
    throw InputError(text("{}: {}", device.identity.id, refusal.what()));
  }

  std::vector<Request> bases{{.kernel = {.block = 256}}};
  Axes axes = m_axes;
  if (!m_like_file.empty()) {
    bases[0].kernel = resources_like(m_like_file, m_like_kernel, device.identity.target);
    for (int &bytes : axes.lds_bytes) {
      bytes += bases[0].kernel.lds_bytes; // As in a launch, --lds adds to the kernel's static LDS.
    }
  } else if (!base_suite().empty()) {
    bases = requests_of(suite_named(base_suite()), device);
  }
  const Probe chosen = probe();
  for (Request &base : bases) {
    base.probe = chosen;
    base.kernel.mode = m_mode == Mode{} ? base.kernel.mode : mode;
  }
  return sweep_over(std::move(bases), axes);
}

} // namespace residency
