#include "measure/sweep.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <array>
#include <ctime>

namespace residency {
namespace {

std::string today() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  return text("{:04}-{:02}-{:02}", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
}

} // namespace

Result begin_result(const Measurer &measurer, std::vector<Request> requests, std::string suite) {
  return {.origin = measurer.info().origin,
          .date = today(),
          .suite = std::move(suite),
          .device = measurer.identity(),
          .software = measurer.info().software,
          .settings = measurer.settings(),
          .pending = std::move(requests)};
}

void require_same_setup(const Result &result, const Measurer &measurer) {
  const auto require_same = [](std::string_view what, const auto &then, const auto &now) {
    if (then != now) {
      throw InputError(text("cannot resume: the {} is not the one that the result was begun with. "
                            "Measure it again from the start",
                            what));
    }
  };
  DeviceIdentity device = measurer.identity();
  device.id = result.device.id;
  require_same("kind of device", result.origin, measurer.info().origin);
  require_same("device", result.device, device);
  const Software &software = measurer.info().software;
  require_same("runtime", result.software.runtime, software.runtime);
  require_same("driver", result.software.driver, software.driver);
  require_same("probe", result.software.probe_hash, software.probe_hash);
  require_same("environment", result.software.environment, software.environment);
}

void run_sweep(Measurer &measurer, Result &result,
               const std::function<bool(std::size_t, std::size_t)> &go_on) {
  const std::size_t done_before = result.points.size();
  const std::size_t total = done_before + result.pending.size();
  const auto close = [&] {
    result.pending.erase(result.pending.begin(),
                         result.pending.begin() +
                             static_cast<long>(result.points.size() - done_before));
    if (result.software.compiler.size() < measurer.info().software.compiler.size()) {
      result.software.compiler = measurer.info().software.compiler; // hipRTC has joined in.
    }
  };
  try {
    measurer.prepare(result.pending);
    result.points.reserve(total);
    for (const Request &request : result.pending) {
      if (go_on && !go_on(result.points.size(), total)) {
        break;
      }
      result.points.push_back(measurer.measure(request));
    }
  } catch (const DeviceError &) {
    close();
    throw;
  }
  close();
}

} // namespace residency
