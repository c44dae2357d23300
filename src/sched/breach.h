/// Whether a job is within its payer's limits. Admission, the planner and `berth why` all ask here.
#pragma once

#include <optional>
#include <span>

#include "sched/payer.h"

namespace berth {

/// A limit that a job would exceed. The amounts are in the limit's unit.
struct Breach {
    const Rule* rule = nullptr;
    double used = 0;
    double wanted = 0;

    Reason reason() const { return reason_for(rule->limit, rule->owner); }
};

/// A job that would start.
struct Ask {
    const Payer& payer;
    const Quantities& held;  // As `counted_of` gives it. Without a placement, the least that it could hold.
    Duration length{};
    const Placement* placement = nullptr;
};

/// A limit that it exceeds by itself, so that no waiting helps.
std::optional<Breach> breach_alone(const Ask& ask);

/// A limit that it exceeds beside the running jobs.
std::optional<Breach> breach_now(const Ask& ask, Time now);
std::optional<Breach> breach_of(const Rule& rule, const Ask& ask, Time now);

/// Whether it would be within its limits beside the running jobs and these too, each on nodes of its own.
bool fits_beside(const Ask& ask, std::span<const Ask> others);

/// A limit on submitted or accruing jobs that leaves no room for `count` more.
std::optional<Breach> breach_of_count(const Payer& payer, Measure measure, std::int64_t count);

/// A limit on past use of something in `held` that has been reached. It ends a running job that was not started safely.
std::optional<Breach> spent_budget(const Payer& payer, const Quantities& held, Time now);

}  // namespace berth
