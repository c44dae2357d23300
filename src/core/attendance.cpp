#include "core/attendance.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "core/actions.h"
#include "core/headcount.h"
#include "core/privacy.h"
#include "core/running.h"
#include "core/steps.h"
#include "core/waiting.h"

namespace berth {
namespace {

/// For a command whose agent is there to come back through. It tries several times a second.
constexpr Duration time_to_return = 30s;
/// For its agent to come back, if SlurmdTimeout is less.
constexpr Duration time_to_restart = 5min;

bool needs_holder(const Job& job) { return job.request().kind == JobKind::Detached ? !job.run : !job.is_batch(); }

}  // namespace

std::optional<Attendance::Holding> Attendance::Seat::holding() const {
    if (request.holds_job()) return Holding{job, std::nullopt};
    return step ? std::optional{Holding{job, step->id}} : std::nullopt;
}

Attendance::Attendance(State& state) : state_{state} {
    for (const JobId id : jobs_on_terms(state, [](const Terms& terms) { return !terms.is_batch; })) {
        const Job& job = *state.jobs.find(id);
        if (needs_holder(job)) abandon({id, std::nullopt}, job.owner().host);
        if (!job.run) continue;
        for (const Step& step : job.run->steps) abandon({id, step.id}, step.source_host);
    }
}

Verdict<> Attendance::seat(Channel channel, const Identity& caller, const proto::Attend& request,
                           std::vector<std::string> warnings) {
    const auto ref = decoded<JobRef>(request.job());
    const std::vector<JobId> tasks = ref.tasks ? state_.jobs.named(ref) : std::vector{ref.id};
    Job* const job = tasks.size() == 1 ? state_.jobs.find(tasks.front()) : nullptr;
    Seat seat{caller, request, job != nullptr ? job->id : ref.id, job != nullptr ? job->restarts : 0};
    seat.warnings = std::move(warnings);
    if (request.has_known_step()) seat.step = Step{.id = StepId{request.known_step()}, .state = JobState::Pending};

    if (job == nullptr && !state_.was_issued(ref.id)) return refuse(Denial::InvalidJobId);
    if (job != nullptr && job->owner().uid != caller.uid) return refuse_stranger(state_, *job);
    if (job != nullptr && request.holds_job() && job->is_batch())
        return refuse(Denial::BadRequest, "a batch job is held by nobody");
    if (!request.holds_job() && !request.has_known_step()) {
        if (job == nullptr) return refuse(Denial::AlreadyDone, fmt::format("`berth why {}` says how it ended", ref.id));
        if (!job->run) return refuse(Denial::StillPending, fmt::format("`berth why {}` says why it waits", ref.id));
        if (!request.has_step()) return refuse(Denial::BadRequest, "it asks for no step");
    }
    if (request.holds_job()) orphans_.erase({seat.job, std::nullopt});
    by_job_.emplace(seat.job, channel);
    seats_.insert_or_assign(channel, std::move(seat));
    newcomers_.insert(channel);
    return {};
}

void Attendance::leave(Channel channel) {
    const auto seat = seats_.find(channel);
    if (seat == seats_.end()) return;
    if (const auto holding = seat->second.holding()) cancel(*holding, "the srun or salloc that held it has gone");
    remove(channel);
}

void Attendance::lose(AgentId agent) {
    while (true) {
        const auto seat = seats_.lower_bound({agent, 0});
        if (seat == seats_.end() || seat->first.agent != agent) return;
        if (const auto holding = seat->second.holding()) abandon(*holding, seat->second.caller.host);
        remove(seat->first);
    }
}

void Attendance::expect(const std::string& host) {
    for (auto& [holding, orphan] : orphans_) {
        if (host.empty() || orphan.host == host)
            orphan.deadline = std::min(orphan.deadline, state_.now + time_to_return);
    }
}

void Attendance::expire() {
    std::erase_if(orphans_, [&](const auto& entry) {
        if (entry.second.deadline > state_.now) return false;
        cancel(entry.first, "the srun or salloc that held it was cut off, and did not come back");
        return true;
    });
}

std::optional<Time> Attendance::next_due() const {
    if (orphans_.empty()) return std::nullopt;
    return std::ranges::min(orphans_ | std::views::values | std::views::transform(&Orphan::deadline));
}

void Attendance::notice() {
    if (seats_.empty()) return;
    std::set<Channel> concerned = std::exchange(newcomers_, {});
    std::set<JobId> stirred;
    for (const Job& job : state_.effects.changes.jobs) stirred.insert(job.id);
    for (const StepRecord& record : state_.effects.changes.steps) stirred.insert(record.job);
    for (const JobId job : stirred) {
        for (auto each = by_job_.lower_bound({job, {}}); each != by_job_.end() && each->first == job; ++each)
            concerned.insert(each->second);
    }
    for (const Channel channel : concerned) {
        if (!update(channel, seats_.at(channel))) remove(channel);
    }
}

bool Attendance::update(Channel channel, Seat& seat) {
    const Changes& changes = state_.effects.changes;
    Job* job = state_.jobs.find(seat.job);
    if (job != nullptr && job->restarts != seat.restarts) job = nullptr;

    if (const auto provided = job != nullptr ? provide_step(seat, *job) : Verdict<>{}; !provided) {
        if (seat.request.holds_job()) {
            stop(state_, *job, {.outcome = JobState::Failed, .exit = {1}, .explanation = provided.error().hint});
        }
        state_.effects.messages.push_back(answer(channel, refusal_reply(provided.error())));
        return false;
    }
    const Step* const live = job != nullptr && seat.step ? find_step(*job, seat.step->id) : nullptr;
    if (live != nullptr) {
        orphans_.erase({seat.job, live->id});
        if (live->state != seat.step->state) seat.step = *live;
    } else if (seat.step) {
        for (const StepRecord& record : changes.steps) {
            if (record.job == seat.job && record.step.id == seat.step->id) seat.step = record.step;
        }
    }

    if (job == nullptr) {
        const auto ended = std::ranges::find_if(changes.jobs, [&](const Job& each) {
            return each.id == seat.job && each.restarts == seat.restarts && has_ended(each.state);
        });
        tell(channel, seat, ended == changes.jobs.end() ? nullptr : &*ended, false);
        return false;
    }
    const bool stays = seat.request.holds_job() ? needs_holder(*job) : !seat.step || live != nullptr;
    const std::pair standing{job->state, seat.step ? std::optional{seat.step->state} : std::nullopt};
    if (!stays || std::exchange(seat.told, standing) != standing) tell(channel, seat, job, stays);
    return stays;
}

Verdict<> Attendance::provide_step(Seat& seat, Job& job) {
    if (seat.step || !seat.request.has_step()) return {};
    if (job.ending && !seat.request.holds_job()) return refuse(Denial::AlreadyDone, "the job is ending");
    if (job.state != JobState::Running) return {};
    if (const Step* const step = BERTH_TRY(start_step(state_, job, seat.request, seat.caller))) seat.step = *step;
    return {};
}

void Attendance::tell(Channel channel, Seat& seat, const Job* job, bool more) {
    proto::Reply reply;
    reply.set_more(more);
    proto::Standing& standing = *reply.mutable_standing();
    if (job != nullptr) JobsEncoder{*standing.mutable_job()}.add(*job);
    if (seat.step && seat.step->state != JobState::Pending) encode(*seat.step, *standing.mutable_step());
    standing.set_cluster(state_.site().name);
    standing.set_configuration(state_.installation.shared_configuration());
    encode(state_.site().step_defaults, *standing.mutable_defaults());
    for (std::string& warning : std::exchange(seat.warnings, {})) standing.add_warnings(std::move(warning));
    state_.effects.messages.push_back(answer(channel, reply));
}

void Attendance::abandon(Holding holding, const std::string& host) {
    orphans_[holding] = {host, state_.now + std::max(state_.site().node_timeout, time_to_restart)};
}

void Attendance::cancel(Holding holding, std::string_view why) {
    Job* const job = state_.jobs.find(holding.first);
    if (job == nullptr || job->ending) return;
    if (holding.second) {
        if (Step* const step = find_step(*job, *holding.second)) stop_step(state_, *job, *step);
    } else if (needs_holder(*job)) {
        Ending ending{.time = state_.now, .outcome = JobState::Cancelled, .explanation = std::string{why}};
        if (!job->run) return finish(state_, job->id, std::move(ending), job->reason);
        stop(state_, *job, std::move(ending));
    }
}

void Attendance::remove(Channel channel) {
    by_job_.erase({seats_.extract(channel).mapped().job, channel});
    newcomers_.erase(channel);
}

}  // namespace berth
