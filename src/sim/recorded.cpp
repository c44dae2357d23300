#include "sim/recorded.h"

#include <algorithm>

namespace berth::sim {

Schedule recorded_schedule(const Trace& trace) {
    Schedule schedule{.dropped = trace.dropped};
    for (const TraceJob& job : trace.jobs) {
        std::optional<Slot>& slot = schedule.slots.emplace_back();
        if (!job.recorded_wait) {
            schedule.dropped.add("no recorded start", job.number);
            continue;
        }
        const Time start = job.submitted + *job.recorded_wait;
        slot = {{start, start + job.run}, job.processors};
    }
    return schedule;
}

std::uint64_t peak_processors(const Schedule& schedule) {
    std::vector<std::pair<Time, std::int64_t>> changes;
    for (const std::optional<Slot>& slot : schedule.slots) {
        if (!slot) continue;
        changes.emplace_back(slot->when.from, slot->processors);
        changes.emplace_back(slot->when.until, -std::int64_t{slot->processors});
    }
    // At one moment, ends sort before starts.
    std::ranges::sort(changes);
    std::int64_t in_use = 0;
    std::int64_t peak = 0;
    for (const auto& [time, change] : changes) peak = std::max(peak, in_use += change);
    return peak;
}

}  // namespace berth::sim
