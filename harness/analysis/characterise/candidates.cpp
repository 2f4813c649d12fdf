#include "analysis/characterise/candidates.hpp"

#include <algorithm>
#include <utility>

namespace residency::analysis {
namespace {

bool is_per_block(Limit limit) { return limit == Limit::threads || limit == Limit::lds_per_block; }

int queues_of(const Sample &sample, const Hypothesis &hypothesis) {
  return std::min(sample.request.streams, hypothesis.hardware_queues);
}

} // namespace

Ask Hypothesis::ask(Limit limit, const Kernel &kernel) const {
  const int lanes = kernel.mode.wave_size_or(wave_size);
  return ask_of(limit, kernel, divide_up(kernel.block, lanes), lanes != wave_size,
                kernel.mode.cu_mode);
}

Span Hypothesis::holders_for(Limit limit, const Kernel &kernel, int blocks) const {
  if (!kind_of(limit).is_per_simd) {
    return {is_per_block(limit) ? std::min(blocks, 1) : blocks, blocks};
  }
  const int waves = ask(Limit::queue, kernel).amount;
  const int simds = simds_in(kernel.mode);
  const auto if_spread = [&](int count) { return divide_up(count * waves, simds); };
  const auto if_stacked = [&](int count) { return count * divide_up(waves, simds); };
  const bool is_fixed = placement == Placement::fixed;
  const bool may_stack = is_fixed || !is_exact_for(waves, kernel.mode);
  return {is_fixed ? if_stacked(blocks) : if_spread(blocks),
          (may_stack ? if_stacked(blocks + 1) : if_spread(blocks + 1)) - 1};
}

Candidates::Candidates(const Hypothesis &hypothesis) : m_hypothesis(hypothesis) {
  for (const Limit limit : all_limits) {
    m_settings.of(limit) = settings_to_try(limit, hypothesis.has_agprs);
  }
}

void Candidates::drop_impossible(Limit limit) {
  std::map<std::size_t, int> &dropped_by_point = m_settings_dropped_by_point.of(limit);
  std::erase_if(m_settings.of(limit), [&](const Setting &setting) {
    if (setting.least_size <= setting.most_size) {
      return false;
    }
    ++dropped_by_point[setting.least_by_point];
    ++dropped_by_point[setting.most_by_point];
    return true;
  });
}

bool Candidates::require_room(Limit limit, Room room, std::uint32_t point) {
  const auto covers_it = [&](const Room &known) {
    return known.ask.amount >= room.ask.amount && known.ask.agprs >= room.ask.agprs &&
           known.ask.is_halved == room.ask.is_halved && known.holders >= room.holders;
  };
  if (room.holders == 0 || std::ranges::any_of(m_rooms_required.of(limit), covers_it)) {
    return true;
  }
  m_rooms_required.of(limit).push_back(room);
  for (Setting &setting : m_settings.of(limit)) {
    if (const int size = setting.least_size_for(limit, room.ask, room.holders);
        size > setting.least_size) {
      setting.least_size = size;
      setting.least_by_point = point;
    }
  }
  drop_impossible(limit);
  return !m_settings.of(limit).empty();
}

/// Either a CU with these blocks was full, or an engine with these waves was at the queue limit.
void Candidates::add_refusal(const Sample &sample, int blocks_on_cu, int waves_in_engine) {
  const Kernel &kernel = sample.request.kernel;
  Refusal &refusal = m_refusals.emplace_back(Refusal{static_cast<std::uint32_t>(sample.point), {}});
  for (const Limit limit : all_limits) {
    int holders = m_hypothesis.holders_for(limit, kernel, blocks_on_cu).most;
    if (limit == Limit::queue) {
      holders = waves_in_engine / sample.waves_per_block / queues_of(sample, m_hypothesis);
    }
    if (!is_per_block(limit) || sample.waves == 0) {
      refusal.suspects.push_back({limit, {m_hypothesis.ask(limit, kernel), holders}});
    }
  }
}

bool Candidates::add(const Sample &sample) {
  const Kernel &kernel = sample.request.kernel;

  const int most = sample.most_blocks();
  for (const Limit limit : all_limits) {
    int holders = m_hypothesis.holders_for(limit, kernel, most).least;
    if (limit == Limit::queue) {
      const int blocks = sample.waves_in_fullest_engine.least / sample.waves_per_block;
      holders = divide_up(blocks, queues_of(sample, m_hypothesis));
    }
    if (!require_room(limit, {m_hypothesis.ask(limit, kernel), holders}, sample.point)) {
      return false;
    }
  }

  const int least = sample.least_blocks();
  const int emptiest_engine = sample.most_waves_in_emptiest_engine;
  const int fullest_engine = sample.waves_in_fullest_engine.most;
  if (sample.met_a_limit() && !m_hypothesis.may_stall) {
    // Every engine was full. So was each CU, unless its engine was at the queue limit.
    add_refusal(sample, most, emptiest_engine);
    add_refusal(sample, least, fullest_engine);
  } else if (sample.met_a_limit() && (sample.blocks_per_cu || least == most)) {
    // Some engine was full. An uneven mean, with no locations, says nothing of what its CUs held.
    add_refusal(sample, most, fullest_engine);
  }
  return settle_refusals();
}

bool Candidates::is_still_possible(Suspect &suspect) const {
  const std::vector<Setting> &settings = m_settings.of(suspect.limit);
  const auto found = std::find_if(
      std::ranges::lower_bound(settings, suspect.first_setting, {}, &Setting::number),
      settings.end(), [&](const Setting &setting) {
        return setting.least_size <=
               setting.most_size_for(suspect.limit, suspect.room.ask, suspect.room.holders);
      });
  suspect.first_setting = found != settings.end() ? found->number : open_end;
  return found != settings.end();
}

void Candidates::convict(const Suspect &suspect, std::uint32_t point) {
  for (Setting &setting : m_settings.of(suspect.limit)) {
    if (const int size =
            setting.most_size_for(suspect.limit, suspect.room.ask, suspect.room.holders);
        size < setting.most_size) {
      setting.most_size = size;
      setting.most_by_point = point;
    }
  }
  drop_impossible(suspect.limit);
}

bool Candidates::settle_refusals() {
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (Refusal &refusal : m_refusals) {
      std::vector<Suspect> &suspects = refusal.suspects;
      for (auto suspect = suspects.begin(); suspect != suspects.end();) {
        suspect = is_still_possible(*suspect) ? suspect + 1 : suspects.erase(suspect);
      }
      if (suspects.empty()) {
        return false;
      }
      if (suspects.size() == 1) {
        convict(suspects.front(), refusal.point);
        has_changed = true;
      }
    }
    std::erase_if(m_refusals, [](const Refusal &refusal) { return refusal.suspects.size() == 1; });
  }
  return true;
}

bool Candidates::choose(Limit limit, const Setting &setting, int size) {
  Setting chosen = setting;
  chosen.least_size = size;
  chosen.most_size = size;
  m_settings.of(limit) = {chosen};
  return settle_refusals();
}

bool Candidates::do_without(Limit limit) {
  if (has_bound(limit)) {
    return false;
  }
  m_settings.of(limit).clear();
  return settle_refusals();
}

bool Candidates::has_bound(Limit limit) const {
  return !settings(limit).empty() && settings(limit).front().most_size != open_end;
}

PointIndices Candidates::decisive_points(Limit limit) const {
  const std::map<std::size_t, int> &dropped = m_settings_dropped_by_point.of(limit);
  PointIndices points;
  for (const auto &[point, count] : dropped) {
    points.push_back(point);
  }
  std::ranges::stable_sort(points, std::greater{},
                           [&](std::size_t point) { return dropped.at(point); });
  return points;
}

} // namespace residency::analysis
