#pragma once

#include "device/device.hpp"

#include <cstddef>

namespace residency::device {

/// A poll takes a few microseconds at most, so a wave gives up well within a second.
constexpr int poll_limit = 1 << 15;

/// The host's half of the census protocol, for any kind of device.
class CensusHost {
public:
  /// `arena` and `device_mailbox` are addresses as the device sees them. Both start out zeroed.
  CensusHost(Arena *arena, Mailbox *device_mailbox, Mailbox *host_mailbox)
      : m_arena(arena), m_device_mailbox(device_mailbox), m_mailbox(host_mailbox) {}

  [[nodiscard]] CensusArguments arguments(int stream, int quiet_polls) const;

  /// For the first of two kernels. The second's are those of stream 1.
  [[nodiscard]] CensusArguments first_arguments(const Launch &launch, const DeviceIdentity &device,
                                                int quiet_polls) const;

  /// Whether all of the first of two kernels is resident.
  [[nodiscard]] bool is_seated() const;
  [[nodiscard]] bool is_closed() const;

  /// Tells the closer that every stream's launch is queued.
  void arm(bool is_armed = true);

  /// Once every wave has left, gives the number counted and moves on to the next census.
  int finish();

  /// The number of records that the last census left.
  [[nodiscard]] std::size_t records() const { return m_records; }

private:
  Arena *m_arena;
  Mailbox *m_device_mailbox;
  Mailbox *m_mailbox;
  Word m_epoch = 1;
  std::size_t m_records = 0;
};

} // namespace residency::device
