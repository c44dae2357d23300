/// Which running jobs to stop, so that another can start and the least work is lost.
#pragma once

#include <optional>
#include <vector>

#include "sched/calendar.h"

namespace berth {

struct Evictable {
    JobId job{};
    const Booking* booking = nullptr;
    double cost = 0;
};

/// The cheapest of the candidates that make room for the shape now, which may be none of them.
/// `calendar` has their bookings, and is left without those of the answer. Nothing if all of them
/// together are not enough.
///
/// It is the cheapest of all such sets if a bounded search can show that, which it can for a few dozen
/// candidates on the nodes in question. No job of the answer could be spared, or, among thousands, not
/// without moving the new one.
std::optional<std::vector<JobId>> cheapest_eviction(Calendar& calendar, const Shape& shape, Time now, Duration length,
                                                    const std::vector<Evictable>& candidates);

}  // namespace berth
