#include "measure/survey.hpp"

#include "measure/locations.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <utility>

namespace residency::measure {
namespace {

constexpr int streams_to_reach_every_cu = 4;

/// The longest window has no longer one to confirm it.
Tally fullest_count(CensusTaker &census, Attempt attempt) {
  return attempt.window_polls == Settings::max_window_polls
             ? census.count(attempt)
             : census.count_and_confirm(attempt).front();
}

/// IDs that are read wrongly can make one CU look like several. The waves of a large block would
/// then seem to be on different ones.
Tally count_large_blocks(CensusTaker &census, const Tally &one_wave_blocks, int window_polls) {
  const DeviceIdentity &device = census.survey().identity;
  const int seen_to_fit = std::ranges::max(one_wave_blocks.cus, {}, &Tally::Cu::waves).waves;
  const int block = std::min(seen_to_fit * device.wave_size, device.advertised.threads_per_block);
  Attempt attempt =
      census.attempt_for(census.device().resolve({.kernel = {.block = block}}), window_polls);
  return census.count(attempt);
}

Survey take_survey(CensusTaker &census, int window_polls) {
  Survey survey = census.survey();
  DeviceIdentity &device = survey.identity;

  Attempt attempt = census.plainest_attempt(1, window_polls);
  Tally tally = fullest_count(census, attempt);
  const int waves_on_one_stream = tally.waves;
  const bool one_stream_is_sure = !tally.timed_out && !tally.has_moved_wave;
  if (!tally.has_shared_slot && std::cmp_less(tally.cus.size(), device.cus)) {
    attempt = census.plainest_attempt(streams_to_reach_every_cu, window_polls);
    tally = fullest_count(census, attempt);
  }
  // Preemption also makes waves share slots, but it moves them, or gives another count each time.
  if (tally.timed_out || tally.has_moved_wave ||
      (tally.has_shared_slot && census.count(attempt).waves != tally.waves)) {
    return survey;
  }
  if (one_stream_is_sure && window_polls == Settings::max_window_polls) {
    survey.waves_in_longest_window = waves_on_one_stream;
  }

  survey.why_no_locations = why_not_credible(tally, max_chip_cus);
  const int named_cus = static_cast<int>(tally.cus.size());
  if (survey.why_no_locations.empty() && named_cus > device.cus) {
    survey.why_no_locations =
        why_not_credible(count_large_blocks(census, tally, window_polls), named_cus);
  }
  if (!survey.why_no_locations.empty()) {
    return survey;
  }
  if (named_cus > device.cus) {
    device.advertised.cus = std::exchange(device.cus, named_cus);
  }
  device.topology = topology_of(tally);
  device.engines = static_cast<int>(device.topology.size());
  survey.simds_per_cu = static_cast<int>(
      std::ranges::count_if(tally.waves_by_simd, [](int waves) { return waves > 0; }));
  return survey;
}

} // namespace

Survey survey_device(CensusTaker &census, std::optional<int> window_polls) {
  try {
    return take_survey(census, window_polls.value_or(Settings::max_window_polls));
  } catch (const device::PointRefused &refusal) {
    throw DeviceError(text("the plainest probe cannot run on {}: {}", census.survey().identity.id,
                           refusal.what()));
  }
}

} // namespace residency::measure
