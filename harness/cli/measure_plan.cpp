#include "cli/measure_plan.hpp"

#include "cli/axis_options.hpp"
#include "measure/suites.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <utility>

namespace residency::cli {

void MeasurePlan::declare(Command &command) {
  command.word("--suite", "NAME", m_suite,
               "A set of points (default: quick). Any axis replaces that part of it. An axis is "
               "like 256, 64,128 or 0:64K:1K; alone, axes start from 256 threads on 1 stream");
  command.word("--probe", "NAME", m_probe, "census (default) or counter");
  for (const Axis &axis : all_axes) {
    if (axis.kind == AxisKind::mode) {
      declare_value(command, axis, m_modes);
    } else {
      declare_values(command, axis, m_kernels.sweep);
    }
  }

  m_kernels.declare_like(command, "Give the probe the resources of a kernel in this binary");
  command.exclude("--like", {"--suite"});
  m_beside.declare(command);
}

Probe MeasurePlan::probe() const {
  const std::optional<Probe> named = enum_named<Probe>(lower_case(m_probe));
  if (named && named != Probe::trace) {
    return *named;
  }
  throw InputError(text("--probe is census or counter, not {}", in_quotes(m_probe)));
}

std::string MeasurePlan::base_suite() const {
  if (m_suite.empty()) {
    const bool names_a_kernel =
        !m_kernels.sweep.empty() || !like_file().empty() || m_beside.is_given();
    return names_a_kernel ? "" : "quick";
  }
  return std::string{measure::suite_named(m_suite).name};
}

std::string MeasurePlan::suite_name() const {
  const bool is_changed = !m_kernels.sweep.empty() || m_modes != Request{} || m_beside.is_given();
  return is_changed ? "" : base_suite();
}

void MeasurePlan::check() const {
  static_cast<void>(base_suite());
  m_kernels.check();
  if (probe() != Probe::census && m_beside.is_given()) {
    throw InputError("--beside needs the census: the counter cannot hold a kernel in place");
  }
}

std::vector<Request> MeasurePlan::requests_for(const device::DeviceInfo &device) const {
  const DeviceIdentity &identity = device.identity;
  const Mode mode = possible_mode(device, m_kernels.sweep);
  static_cast<void>(possible_mode(device, m_beside.kernels().sweep));
  const Request base{.probe = probe(), .kernel = {.block = default_block_threads, .mode = mode}};
  std::vector<Request> firsts =
      base_suite().empty() ? m_kernels.requests_for(identity.target, base, KernelUse::probe)
                           : suite_requests(device, base);
  return m_beside.added_to(std::move(firsts), identity.target, identity.wave_size,
                           KernelUse::probe);
}

/// With the probe and any mode of `base`.
std::vector<Request> MeasurePlan::suite_requests(const device::DeviceInfo &device,
                                                 const Request &base) const {
  std::vector<Request> requests = requests_of(measure::suite_named(base_suite()), device);
  if (base.probe != Probe::census || m_kernels.sweep.contains(streams_axis)) {
    std::erase_if(requests, [](const Request &request) { return request.beside.has_value(); });
  }
  if (requests.empty()) {
    throw InputError("a point with two kernels needs the census, and takes no --streams");
  }
  for (Request &request : requests) {
    request.probe = base.probe;
    if (m_modes != Request{}) {
      request.kernel.mode = base.kernel.mode;
    }
  }
  return measure::sweep_over(std::move(requests), m_kernels.sweep);
}

Mode MeasurePlan::possible_mode(const device::DeviceInfo &device,
                                const measure::Sweep &sweep) const {
  Request least_of_each = m_modes;
  for (const auto &[axis, values] : sweep) {
    least_of_each = axis->with(least_of_each, std::min(1, std::ranges::max(values)));
  }
  try {
    return within_ranges(device, least_of_each).kernel.mode;
  } catch (const device::PointRefused &refusal) {
    throw InputError(text("{}: {}", device.identity.id, refusal.what()));
  }
}

} // namespace residency::cli
