/// Making, changing, ending and showing reservations.
#pragma once

#include "core/state.h"

namespace berth {

/// Returns its name.
Verdict<std::string> update_reservation(State& state, const proto::UpdateReservation& update);

/// Notices those that have begun or ended, if any is due to have.
void turn_reservations(State& state);

/// Where a job that runs in the reservation now must end. It overruns into no other reservation.
std::optional<Time> cutoff_in(const State& state, const Fence& fence, const Placement& placement);

/// Those that the caller may see, each at its present or next turn.
std::vector<ReservationStatus> list_reservations(const State& state, const Caller& caller);

}  // namespace berth
