/// Making, changing, ending and showing reservations.
#pragma once

#include "core/state.h"

namespace berth {

/// Returns its name.
Verdict<std::string> update_reservation(State& state, const proto::UpdateReservation& update);

/// Notices those that have begun or ended, if any is due to have.
void turn_reservations(State& state);

/// Where a job of the reservation must end, if it started at `start`.
std::optional<Time> cutoff_in(const Site& site, const Reservation& reservation, Time start);

/// Those that the caller may see, each at its present or next turn.
std::vector<ReservationStatus> list_reservations(const State& state, const Caller& caller);

}  // namespace berth
