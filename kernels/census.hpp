#pragma once

#include "protocol.hpp"

// The census counts the waves that are resident at one instant (after the occupancy discovery
// protocol of Sorensen et al., OOPSLA 2016).
//
// One lane of each wave takes a ticket. Ticket 0 is the closer: once the host has queued every
// stream and no wave has arrived for a quiet window, it closes the count and only then releases the
// others. No counted wave leaves before the count is closed, and no wave is counted after it, so
// the count cannot be too high. The host checks that it is not too low.
//
// Two kernels share one census. The first has a grid that fits, and its last wave to arrive tells
// the host, which only then launches the second. If some waves of the first are to leave gaps, they
// depart at that moment, and the last of them tells the host. They take no ticket, and so are never
// counted.
//
// Waits are counted in polls, because clocks differ on every generation and stand still on
// emulators. Each has a limit, so that a killed host leaves no GPU spinning.
//
// `Wave` supplies the platform's intrinsics. The steps never block, which lets a simulator
// interleave them.

namespace residency {

/// A departing wave's. It has no record, and is not late.
constexpr Word no_ticket = closed_bit - 1;

struct CensusState {
  Word ticket = 0;
  WaveRecord record{};
  Word polls_left = 0;
  Word last_arrivals = 0;
  Word quiet_polls = 0;
};

namespace steps {

template <class Wave>
RESIDENCY_STEP void census_leave(const Wave &wave, const CensusArguments &arguments,
                                 const CensusState &state, WaveExit exit) {
  if (state.ticket < max_records) {
    const WaveId id = wave.id();
    WaveRecord record = state.record;
    record.exit = static_cast<Word>(exit);
    record.changed_die = id.die != record.id.die;
    record.place_on_leaving = id.place;
    arguments.arena->records.waves[state.ticket] = record;
  }
}

template <class Wave> RESIDENCY_STEP WaveDetail detail_of(const Wave &wave) {
  return {wave.queue_id(), wave.gpr_allocation(), wave.lds_allocation()};
}

/// Whether arrivals have stood still for the whole window since every stream was queued.
template <class Wave>
RESIDENCY_STEP bool census_is_quiet(const CensusArguments &arguments, CensusState &state) {
  // The closer's own arrival makes the counter non-zero, so zero can stand for "not yet armed".
  if (state.last_arrivals == 0 &&
      Wave::load_host(&arguments.mailbox->armed_epoch) != arguments.epoch) {
    return false;
  }
  const Word arrivals = Wave::load(&arguments.arena->tickets[arguments.epoch % 2].arrivals);
  state.quiet_polls = arrivals == state.last_arrivals ? state.quiet_polls + 1 : 0;
  state.last_arrivals = arrivals;
  return state.quiet_polls >= arguments.quiet_polls;
}

template <class Wave>
RESIDENCY_STEP bool census_may_leave(const CensusArguments &arguments, CensusState &state) {
  Arena &arena = *arguments.arena;
  if (state.ticket == 0) {
    return census_is_quiet<Wave>(arguments, state);
  }
  if (state.ticket == no_ticket) {
    return Wave::load(&arena.tickets[arguments.epoch % 2].arrivals) >= arguments.staying_waves;
  }
  return Wave::load(&arena.release[state.ticket % release_lines].value) == arguments.epoch;
}

template <class Wave> RESIDENCY_STEP void census_depart(const CensusArguments &arguments) {
  Tickets &tickets = arguments.arena->tickets[arguments.epoch % 2];
  const bool is_last = Wave::fetch_add(&tickets.departures, 1) + 1 == arguments.departing_waves;
  // A count that is closed already was given up, because the first kernel did not fit.
  if (is_last && Wave::load(&tickets.arrivals) == arguments.staying_waves) {
    Wave::store_host(&arguments.mailbox->seated_epoch, arguments.epoch);
  }
}

template <class Wave> RESIDENCY_STEP void census_close(const CensusArguments &arguments) {
  Arena &arena = *arguments.arena;
  const Word counted = Wave::fetch_add(&arena.tickets[arguments.epoch % 2].arrivals, closed_bit);
  Wave::fence();
  for (CacheLine &line : arena.release) {
    Wave::store(&line.value, arguments.epoch);
  }
  Tickets &next = arena.tickets[(arguments.epoch + 1) % 2];
  Wave::store(&next.arrivals, 0);
  Wave::store(&next.departures, 0);
  Wave::store_host(&arguments.mailbox->counted_waves, counted);
  Wave::store_host(&arguments.mailbox->closed_epoch, arguments.epoch);
}

} // namespace steps

/// Returns whether the wave must wait. A late wave must exit at once.
template <class Wave>
RESIDENCY_STEP bool census_arrive(const Wave &wave, const CensusArguments &arguments,
                                  CensusState &state) {
  state.polls_left = arguments.poll_limit;
  if (arguments.departing_waves != 0 && wave.index_in_block() >= arguments.first_departing_wave) {
    state.ticket = no_ticket;
    return true;
  }
  state.ticket = Wave::fetch_add(&arguments.arena->tickets[arguments.epoch % 2].arrivals, 1);
  if (state.ticket < max_records) {
    if (arguments.departing_waves == 0 && state.ticket + 1 == arguments.staying_waves) {
      Wave::store_host(&arguments.mailbox->seated_epoch, arguments.epoch);
    }
    state.record = {wave.block(), arguments.stream, wave.index_in_block(), 0, 0, wave.id(), 0};
    arguments.arena->details[state.ticket] = steps::detail_of(wave);
  }
  return (state.ticket & closed_bit) == 0;
}

/// Returns whether the wave must sleep and poll again.
template <class Wave>
RESIDENCY_STEP bool census_poll(const Wave &wave, const CensusArguments &arguments,
                                CensusState &state) {
  const bool is_closer = state.ticket == 0;
  const bool may_leave = steps::census_may_leave<Wave>(arguments, state);
  if (!may_leave && --state.polls_left != 0) {
    return true;
  }
  if (is_closer) {
    steps::census_close<Wave>(arguments);
    arguments.arena->records.closer_detail = steps::detail_of(wave);
  } else if (state.ticket == no_ticket) {
    steps::census_depart<Wave>(arguments);
  }
  steps::census_leave(wave, arguments, state, may_leave ? WaveExit::released : WaveExit::gave_up);
  return false;
}

template <class Wave> RESIDENCY_STEP void run_census(const Wave &wave, CensusArguments arguments) {
  CensusState state;
  if (census_arrive(wave, arguments, state)) {
    while (census_poll(wave, arguments, state)) {
      Wave::sleep_between_polls();
    }
  }
}

} // namespace residency
