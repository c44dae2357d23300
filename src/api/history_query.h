/// A listing that the state machine leaves to the store.
#pragma once

#include "api/convert.h"
#include "api/job_filter.h"

namespace berth {

/// How many chunks of a listing may be on their way to a command at once.
inline constexpr int listing_window = 4;

struct HistoryQuery {
    JobFilter filter;
    Time since;
    Time until = Time::max();
    bool ended_only = false;  // The rest of a listing whose unfinished jobs came from memory.
    bool with_earlier_attempts = false;
    Projection projection;

    /// Whether the job was waiting or running, or in one of the filter's states, from `since` to `until`.
    bool selects(const Job& job) const;
};

HistoryQuery query_of(const proto::ListHistory& request, Sight sight);

}  // namespace berth
