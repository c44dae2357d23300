#include "core/listing.h"

#include <algorithm>

#include "base/containers.h"
#include "base/text.h"
#include "core/describe.h"
#include "core/outlook.h"
#include "core/privacy.h"
#include "core/reasons.h"
#include "core/shares.h"
#include "core/waiting.h"

namespace berth {
namespace {

constexpr int rows_per_chunk = 250;
constexpr int looks_per_chunk = 2000;
constexpr std::size_t bytes_per_chunk = 1 << 20;

std::optional<std::vector<JobId>> candidates_of(const JobTable& jobs, const JobFilter& filter) {
    if (!filter.names_jobs() && !filter.names_users()) return std::nullopt;
    std::vector<JobId> ids;
    if (filter.names_jobs()) {
        for (const JobRef& ref : filter.refs()) std::ranges::copy(jobs.named(ref), std::back_inserter(ids));
    } else {
        for (const auto& [uid, owner] : jobs.owners()) {
            if (filter.passes_user(uid, owner.name)) ids.insert(ids.end(), owner.jobs.rbegin(), owner.jobs.rend());
        }
    }
    sort_and_unique(ids, std::greater{});
    return ids;
}

/// Where the candidates are the users' jobs, none need be unpacked to see whose it is.
proto::JobFilter without_users(proto::JobFilter filter) {
    if (filter.jobs().empty()) filter.clear_users();
    return filter;
}

/// One user's jobs lie far apart, so each of their parts is a miss of the cache. Asked for together, those overlap.
void fetch_ahead(const State& state, std::span<const JobId> ids) {
    constexpr std::size_t cache_line = 64;
    const auto fetch = [](const void* start, std::size_t bytes) {
        for (std::size_t offset = 0; start != nullptr && offset < bytes; offset += cache_line)
            __builtin_prefetch(static_cast<const char*>(start) + offset);
    };
    for (const JobId id : ids) {
        fetch(state.jobs.find(id), sizeof(Job));
        fetch(state.planner().queue().find(id), sizeof(Queue::Waiting));
    }
    for (const JobId id : ids) {
        if (const Job* const job = state.jobs.find(id)) fetch(job->spec.bytes().data(), 4 * cache_line);
        if (const Queue::Waiting* const waiting = state.planner().queue().find(id))
            fetch(waiting->options.front().shape.get(), sizeof(Shape));
    }
}

}  // namespace

Listing::Listing(const State& state, const Caller& caller, const proto::ListJobs& request)
    : filter_{request.filter(), sight_of(state, caller, state.site().privacy.jobs)},
      projection_{request.with_files(), request.with_shares(), request.with_steps()},
      with_forecasts_{request.with_forecasts()},
      with_priorities_{request.with_priorities()},
      candidates_{candidates_of(state.jobs, filter_)},
      rest_of_filter_{without_users(request.filter()), sight_of(state, caller, state.site().privacy.jobs)} {
    if (!request.with_hidden()) hidden_ = partitions_hidden_from(state, caller);
}

bool Listing::is_hidden(const State& state, const Job& job) const {
    if (hidden_.empty()) return false;
    const auto is_hidden = [&](std::string_view name) { return std::ranges::count(hidden_, name) > 0; };
    // The planner can tell of most without their being unpacked.
    const Queue::Waiting* const waiting = state.planner().queue().find(job.id);
    if (waiting != nullptr && !is_hidden(state.site()[waiting->options.front().shape->partition].name)) return false;
    return std::ranges::all_of(split(job.partitions(), ','), is_hidden) && !job.is_transfer();
}

proto::Reply Listing::next_chunk(State& state) {
    proto::Reply reply;
    JobsEncoder encoder{*reply.mutable_jobs(), projection_};
    if (with_priorities_) refresh_shares_now(state);
    const Reasons reasons{state};
    const std::span<const Planner::Promise> plan =
        with_forecasts_ ? std::span{state.planner().full_plan(state.now)} : std::span<const Planner::Promise>{};

    const auto list = [&](const Job& job) {
        if (!rest_of_filter_.passes(job) || is_hidden(state, job)) return;
        proto::Job& row = encoder.add(job);
        if (job.hold != Hold::None || job.state == JobState::Suspended) row.set_priority(0);
        if (job.state == JobState::Running && job.hold != Hold::None)
            row.set_reason(std::to_underlying(reason_for(job.hold)));
        if (job.state != JobState::Pending) return;
        row.set_reason(std::to_underlying(reasons.of(job)));
        row.set_priority(current_priority(state, job));
        if (with_priorities_ && job.eligible.value_or(Time::max()) <= state.now)
            encode(priorities_of(state, job), *row.mutable_priorities());
        if (job.is_range() && filter_.names_jobs()) row.mutable_array()->set_range(filter_.tasks_of(job).to_string());
        const auto reserved =
            std::ranges::find(plan, job.id, [](const Planner::Promise& each) { return each.entry.rank.job; });
        if (reserved != plan.end() && is_foreseeable(reserved->booking.when.from, state.now)) {
            encode(forecast_of(reserved->booking, state.layout->inventory), *row.mutable_forecast());
        }
    };
    int looks = 0;
    const auto has_room = [&] {
        return ++looks <= looks_per_chunk && reply.jobs().jobs_size() < rows_per_chunk &&
               encoder.bulk() < bytes_per_chunk;
    };

    if (candidates_) {
        fetch_ahead(state, std::span{*candidates_}.last(std::min<std::size_t>(candidates_->size(), rows_per_chunk)));
        for (; !candidates_->empty() && has_room(); candidates_->pop_back()) {
            if (const Job* const job = state.jobs.find(candidates_->back())) list(*job);
        }
        is_done_ = candidates_->empty();
    } else {
        is_done_ = true;
        state.jobs.visit_from(next_, [&](const Job& job) {
            next_ = job.id;
            if (has_room())
                list(job);
            else
                is_done_ = false;
            return is_done_;
        });
    }
    reply.set_more(!is_done_ || filter_.names_an_ending());
    return reply;
}

std::optional<HistoryQuery> Listing::remainder(const State& state) const {
    if (!filter_.names_an_ending()) return std::nullopt;
    return HistoryQuery{.filter = filter_,
                        .since = state.now - state.site().min_job_age,
                        .ended_only = true,
                        .projection = projection_};
}

}  // namespace berth
