/// What sinfo and scontrol both say of a reservation.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/reservation.h"

namespace berth::cli {

struct ReservationFlagName {
    std::string_view keyword;
    std::size_t least;
    ReservationFlag flag;
};

/// A flag's first name is the one that is shown.
std::span<const ReservationFlagName> reservation_flag_names();

/// "MAINT,SPEC_NODES".
std::string format_flags(const Reservation& reservation);

inline const char* state_of(const Reservation& reservation, Time now) {
    return reservation.is_active(now) ? "ACTIVE" : "INACTIVE";
}

}  // namespace berth::cli
