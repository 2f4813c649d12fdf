#include "device/census_host.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <atomic>

namespace residency::device {

CensusArguments CensusHost::arguments(int stream, int quiet_polls) const {
  return {m_arena,    m_device_mailbox,          m_epoch, static_cast<Word>(quiet_polls),
          poll_limit, static_cast<Word>(stream), 0,       0,
          0};
}

CensusArguments CensusHost::first_arguments(const Launch &launch, const DeviceIdentity &device,
                                            int quiet_polls) const {
  const int staying_waves = staying_waves_per_block(device, launch.request);
  const int departing_waves = waves_per_block(device, launch.request.kernel) - staying_waves;
  CensusArguments first = arguments(0, quiet_polls);
  first.staying_waves = launch.first_grid * staying_waves;
  first.departing_waves = launch.first_grid * departing_waves;
  first.first_departing_wave = staying_waves;
  return first;
}

bool CensusHost::is_seated() const {
  return std::atomic_ref{m_mailbox->seated_epoch}.load() == m_epoch;
}

bool CensusHost::is_closed() const {
  return std::atomic_ref{m_mailbox->closed_epoch}.load() == m_epoch;
}

void CensusHost::arm(bool is_armed) {
  std::atomic_ref{m_mailbox->armed_epoch}.store(is_armed ? m_epoch : 0);
}

int CensusHost::finish() {
  const bool was_closed = is_closed();
  ++m_epoch;
  if (!was_closed) {
    throw DeviceError("the probe ended without closing its count, so it did not run or cannot "
                      "write to host memory; run `residency selftest` and report its output");
  }
  const Word counted_waves = std::atomic_ref{m_mailbox->counted_waves}.load();
  if (counted_waves == 0 || counted_waves > max_records) {
    throw DeviceError(text("the probe counted {} waves, and only 1 to {} can be recorded; if "
                           "another program is using the GPU, stop it",
                           counted_waves, max_records));
  }
  m_records = counted_waves;
  return static_cast<int>(counted_waves);
}

} // namespace residency::device
