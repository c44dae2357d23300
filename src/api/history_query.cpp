#include "api/history_query.h"

namespace berth {

HistoryQuery query_of(const proto::ListHistory& request, Sight sight) {
    return {.filter = JobFilter{request.filter(), std::move(sight)},
            .since = Time{Duration{request.since()}},
            .until = request.has_until() ? Time{Duration{request.until()}} : Time::max(),
            .with_earlier_attempts = request.with_earlier_attempts(),
            .projection = {.steps = request.with_steps()}};
}

bool HistoryQuery::selects(const Job& job) const {
    if (job.state == JobState::Requeued && !with_earlier_attempts) return false;
    if (!filter.passes_but_for_state(job)) return false;

    const bool is_over = has_ended(job.state);
    const Time end = is_over ? job.ending->time : Time::max();
    const auto overlaps = [&](Time from, Time to) { return from <= until && to >= since; };
    if (!ended_only && !filter.names_states()) return overlaps(job.submitted, end);
    const bool was_preempted = is_over && job.ending->outcome == JobState::Preempted;
    if (is_over && filter.passes_state(was_preempted ? JobState::Preempted : job.state) && overlaps(end, end))
        return true;
    if (ended_only) return false;

    const Time start = job.run ? job.run->started : end;
    if (filter.passes_state(JobState::Pending) && start > since && overlaps(job.submitted, start)) return true;
    if (job.run && filter.passes_state(JobState::Running) && end > since && overlaps(start, end)) return true;
    return !is_over && job.run && filter.passes_state(job.state) && overlaps(start, end);
}

}  // namespace berth
