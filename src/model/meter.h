/// Decaying use, in closed form: what has been used is known at any moment from the last at which
/// the rate changed. So nothing ticks, and a restart loses and adds nothing.
#pragma once

#include <cstdint>

#include "model/policy.h"

namespace berth {

struct Meter {
    Time since;
    Quantities used;  // By then, in seconds of each resource.
    Quantities rate;  // What the running jobs add each second.
    std::uint32_t jobs = 0;

    double read(std::string_view tres, Time now, const Decay& decay) const;
    Quantities read(Time now, const Decay& decay) const;

    /// A job started or stopped at `when`, which may be a while before `now`.
    void start(const Quantities& job_rate, Time when, Time now, const Decay& decay);
    void stop(const Quantities& job_rate, Time when, Time now, const Decay& decay);

    /// Brings `since` up to `now`.
    void advance(Time now, const Decay& decay);

    bool operator==(const Meter&) const = default;
};

}  // namespace berth
