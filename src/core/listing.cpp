#include "core/listing.h"

#include <algorithm>

#include "base/text.h"
#include "core/describe.h"
#include "core/waiting.h"

namespace berth {
namespace {

constexpr int rows_per_chunk = 500;
constexpr int looks_per_chunk = 20'000;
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
    std::ranges::sort(ids, std::greater{});
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    return ids;
}

}  // namespace

Reasons::Reasons(State& state) : state_{state} {
    state.planner().queue().walk([&](const Queue::Entry& entry) {
        if (obstacle_to(*entry.shape)) return Queue::Next::Group;
        first_in_line_.push_back(entry.rank.job);
        return Queue::Next::Partition;
    });
}

std::optional<Reason> Reasons::obstacle_to(const Shape& shape) const {
    Planner& planner = state_.planner();
    if (planner.is_stranded(shape)) return shape.required.empty() ? Reason::NodesUnavailable : Reason::ReqNodeNotAvail;
    const auto is_short = [&](LicenceNeed need) {
        return planner.calendar().unused_licences(need.licence) < need.count;
    };
    if (std::ranges::any_of(shape.licences, is_short)) return Reason::Licenses;
    return std::nullopt;
}

Reason Reasons::of(const Job& job) const {
    const Queue::Waiting* const waiting = state_.planner().queue().find(job.id);
    if (waiting == nullptr) return job.reason;
    if (std::ranges::find(first_in_line_, job.id) != first_in_line_.end()) return Reason::Resources;
    std::optional<Reason> obstacle;
    for (const Option& option : waiting->options) {
        if (option.shape->is_preference) continue;
        obstacle = obstacle_to(*option.shape);
        if (!obstacle) break;
    }
    return obstacle.value_or(Reason::Priority);
}

Listing::Listing(const State& state, const Identity& caller, const proto::ListJobs& request)
    : filter_{request.filter()},
      projection_{request.with_files(), request.with_shares(), request.with_steps()},
      with_forecasts_{request.with_forecasts()},
      candidates_{candidates_of(state.jobs, filter_)} {
    if (!request.with_hidden()) hidden_ = partitions_hidden_from(state, caller);
}

bool Listing::is_hidden(const Job& job) const {
    const auto is_hidden = [&](std::string_view name) { return std::ranges::count(hidden_, name) > 0; };
    return !hidden_.empty() && std::ranges::all_of(split(job.partitions(), ','), is_hidden);
}

proto::Reply Listing::next_chunk(State& state) {
    proto::Reply reply;
    JobsEncoder encoder{*reply.mutable_jobs(), projection_};
    const Reasons reasons{state};
    const std::span<const Planner::Reservation> plan =
        with_forecasts_ ? std::span{state.planner().full_plan(state.now)} : std::span<const Planner::Reservation>{};

    const auto list = [&](const Job& job) {
        if (!filter_.passes(job) || is_hidden(job)) return;
        proto::Job& row = encoder.add(job);
        if (job.hold != Hold::None || job.state == JobState::Suspended) row.set_priority(0);
        if (job.state == JobState::Running && job.hold != Hold::None)
            row.set_reason(std::to_underlying(reason_for(job.hold)));
        if (job.state != JobState::Pending) return;
        row.set_reason(std::to_underlying(reasons.of(job)));
        row.set_priority(current_priority(state, job));
        if (job.is_range() && filter_.names_jobs()) row.mutable_array()->set_range(filter_.tasks_of(job).to_string());
        const auto reserved =
            std::ranges::find(plan, job.id, [](const Planner::Reservation& each) { return each.rank.job; });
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
        for (; !candidates_->empty() && has_room(); candidates_->pop_back()) {
            if (const Job* const job = state.jobs.find(candidates_->back())) list(*job);
        }
        is_done_ = candidates_->empty();
    } else {
        auto place = state.jobs.all().lower_bound(next_);
        for (; place != state.jobs.all().end() && has_room(); ++place) list(place->second);
        is_done_ = place == state.jobs.all().end();
        if (!is_done_) next_ = place->first;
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
