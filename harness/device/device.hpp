#pragma once

#include "device/location.hpp"
#include "kernels/protocol.hpp"
#include "result/result.hpp"

#include <optional>
#include <span>
#include <stdexcept>

namespace residency::device {

/// The counts of one kind of register that a probe can have. All 0 if the device has none.
struct RegisterRange {
  int least = 0;
  int most = 0;
  int step = 1;          ///< There is a probe for each multiple of this,
  bool and_next = false; ///< and for one register more.
};

struct DeviceInfo {
  Origin origin = Origin::measured;
  DeviceIdentity identity{}; ///< Without the topology, which is measured.
  Software software{};
  IdLayout layout{};
  RegisterRange vgprs{};
  RegisterRange agprs{};
  RegisterRange sgprs{};
  bool has_modes = false;

  /// AMD's runtime queues a block that no CU can hold, and the queue then faults or hangs.
  bool must_not_launch_misfits = false;
  /// No more CUs than this can run waves. The runtime's own count can be too low.
  std::optional<int> most_cus{};
  int cus_before_masks = 0;       ///< Where that may be more than the identity has.
  int most_streams = max_streams; ///< Creating more would oversubscribe the hardware's queues.
  std::string runtime_library{};  ///< Its path, which can name the user and so enters no result.
};

/// One point cannot be measured. The sweep keeps the reason and goes on.
struct PointRefused : std::runtime_error {
  PointRefused(Status why, const std::string &reason) : std::runtime_error(reason), status(why) {}

  /// The block cannot launch.
  PointRefused(Refuser by, const std::string &reason)
      : std::runtime_error(reason), status(Status::unlaunchable), refused_by(by) {}

  Status status;
  std::optional<Refuser> refused_by;
};

/// The same grid on each of the request's streams.
struct Launch {
  Request request;
  int grid = 0;
  bool wants_every_detail = false;
  int first_grid = 0; ///< Of the first of two kernels, which must fit. `grid` is then the second's.
};

/// What a census brought back. It is valid until the next launch.
struct Census {
  std::span<const WaveRecord> records; ///< One for each counted wave.
  std::span<const WaveDetail> details; ///< The closer's at least.
};

/// A failure of the device itself is thrown as DeviceError.
class Device {
public:
  Device() = default;
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo &info() const = 0;

  /// Compiles and loads the probes of these requests, so that no point has to.
  virtual void prepare(std::span<const Request> /*requests*/) {}

  /// The request with the register counts of the kernel that will run. Throws PointRefused.
  virtual Request resolve(const Request &request) = 0;

  /// What the runtime's own calculator says of a resolved request, if there is one.
  virtual std::optional<int> runtime_blocks_per_cu(const Request & /*request*/) { return {}; }

  /// Runs a census to its end, and returns the waves that it counted. A second kernel is launched
  /// only once all of the first is resident. Throws PointRefused.
  virtual int census(const Launch &launch, int quiet_polls) = 0;

  /// Fetches what the last census left on the device, which costs about as much as its launch.
  virtual Census last_census(bool wants_every_detail) = 0;

  /// Throws PointRefused.
  virtual CounterTotals counter(const Launch &launch, int sleeps) = 0;

  /// Launches a kernel that does nothing on each stream, and waits for them.
  virtual void launch_empty(int /*streams*/) {}
};

/// Raises register counts to the probe's least. Throws PointRefused for what the device lacks.
Request within_ranges(const DeviceInfo &info, Request request);

} // namespace residency::device
