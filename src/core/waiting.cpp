#include "core/waiting.h"

#include <algorithm>

#include "base/text.h"
#include "core/dependencies.h"
#include "core/headcount.h"
#include "core/mail.h"
#include "core/routing.h"
#include "core/shares.h"
#include "core/transfers.h"

namespace berth {
namespace {

constexpr int reviews_per_turn = 1000;

/// The first moment at which it is too late for the job to start.
std::optional<Time> cutoff_of(const Job& job) {
    if (!job.request().deadline) return std::nullopt;
    return *job.request().deadline - least_time(job.request()) + 1s;
}

/// The end that a waiting job has come to without running, if any.
std::optional<std::pair<Ending, Reason>> doom_of(const State& state, const Job& job) {
    if (job.staging && job.staging->doom) {
        Ending ending = *job.staging->doom;
        ending.time = state.now;
        return {{std::move(ending), job.is_transfer() ? Reason::Dependency : Reason::StageIn}};
    }
    if (cutoff_of(job).value_or(Time::max()) <= state.now) {
        return {{{.time = state.now,
                  .outcome = JobState::Deadline,
                  .explanation = "it could no longer have ended by its --deadline"},
                 Reason::Deadline}};
    }
    if (job.dependency && can_never_be_met(*job.dependency) &&
        job.request().cancel_on_invalid_dependency.value_or(state.site().cancel_invalid_dependents)) {
        return {{{.time = state.now,
                  .outcome = JobState::Cancelled,
                  .explanation = "its dependency could never be met: " + to_string(*job.dependency)},
                 Reason::DependencyNeverSatisfied}};
    }
    return std::nullopt;
}

/// Puts a job that nothing else holds back in the planner's queue, or says why it cannot go there.
Reason enqueue(State& state, const Job& job) {
    auto options = options_of(*state.layout, job, state.now);
    if (!options) return options.error();
    if (const auto claim = state.claims.find(job.id); claim != state.claims.end()) {
        for (Option& option : *options) {
            if (state.site()[option.shape->partition].name == claim->second.partition)
                option.standing.tier = claimant_tier;
        }
    }
    if (job.array) {
        LiveArray& array = *state.jobs.array(job.submission());
        if (job.array->throttle > 0 && array.running + array.queued >= job.array->throttle) {
            array.throttled.insert(job.id);
            return Reason::JobArrayTaskLimit;
        }
        ++array.queued;
    }
    state.planner().enqueue(job.id, job.accruing.value_or(state.now), *options);
    return Reason::None;
}

/// When a job that is free to start next loses its claim, gives up on its --switches or becomes overdue.
Time next_lapse(State& state, const Job& job) {
    Time next = insists_until(state.site(), job).value_or(Time::max());
    if (next <= state.now) next = Time::max();
    if (state.site().responsive && overdue_at(job) > state.now) next = std::min(next, overdue_at(job));
    const auto claim = state.claims.find(job.id);
    if (claim == state.claims.end()) return next;
    if (claim->second.until > state.now) return std::min(next, claim->second.until);
    state.claims.erase(claim);
    return next;
}

/// Lets in the next of an array's throttled records, if there is room for it.
void admit_throttled(State& state, const Job& of_array) {
    const LiveArray& array = *state.jobs.array(of_array.submission());
    if (array.throttled.empty()) return;
    const Job& next = *state.jobs.find(*array.throttled.begin());
    if (next.array->throttle == 0 || array.running + array.queued < next.array->throttle)
        state.to_review.push_back(next.id);
}

}  // namespace

void foresee(const State& state, Job& job) {
    job.likely_run = state.experience.likely_run(job);
    const auto partition = first_partition(state.site(), job.request());
    if (!partition) return;
    const double cpus = std::max(1.0, amount_of(state.layout->inventory.total_of(*partition), "cpu"));
    job.patience =
        state.experience.patience(state.site()[*partition].name, job.spec->demand.least.cpus / cpus, state.now);
}

Job& join_queue(State& state, Job job, const Pasts& pasts) {
    Job& added = state.jobs.add(std::move(job));
    state.jobs.touch(added);
    count_submitted(*state.layout, *added.spec, task_count(added));
    judge_dependency(state, added, pasts);
    review(state, added);
    return added;
}

void review(State& state, Job& job) {
    leave_queue(state, job);
    const auto before = std::tuple{job.reason, job.eligible, job.accruing, job.time_limit};
    if (const auto partition = first_partition(state.site(), job.request()))
        job.time_limit =
            time_limit_in(state.site()[*partition], state.layout->payer(*job.spec, *partition), job.request());
    Time alarm = std::min(expire_delays(state, job).value_or(Time::max()), cutoff_of(job).value_or(Time::max()));
    const Time begin = job.request().begin.value_or(job.submitted);

    if (doom_of(state, job)) {
        alarm = state.now;
    } else if (job.hold != Hold::None) {
        job.reason = reason_for(job.hold);
        job.eligible.reset();
    } else if (job.dependency) {
        job.reason = can_never_be_met(*job.dependency) ? Reason::DependencyNeverSatisfied : Reason::Dependency;
        job.eligible.reset();
    } else if (job.request().begin > state.now) {
        job.reason = Reason::BeginTime;
        job.eligible = begin;
        alarm = std::min(alarm, begin);
    } else if (job.staging && !job.staging->is_free) {
        job.reason = await_turn(state, job);
        job.eligible.reset();
    } else {
        job.eligible = std::min(job.eligible.value_or(state.now), state.now);
        if (job.likely_run == 0s) {
            foresee(state, job);
            state.jobs.touch(job);
        }
        begin_accrual(state, job);
        if (state.site().priority.accrues_always && job.accruing) job.accruing = job.submitted;
        alarm = std::min(alarm, next_lapse(state, job));
        job.reason = enqueue(state, job);
    }
    if (job.eligible.value_or(Time::max()) > state.now) job.accruing.reset();
    if (job.reason == Reason::DependencyNeverSatisfied && std::get<Reason>(before) != job.reason)
        mail_invalid_dependency(state, job);
    if (alarm != Time::max()) state.alarms.set(job.id, alarm);
    if (before != std::tuple{job.reason, job.eligible, job.accruing, job.time_limit}) state.jobs.touch(job);
    if (job.array) admit_throttled(state, job);
}

void review_due(State& state) {
    for (int count = 0; !state.has_backlog; ++count) {
        JobId id{};
        if (count == reviews_per_turn) {
            state.has_backlog = true;
            return;
        }
        if (!state.chores.empty()) {
            const auto chore = std::move(state.chores.front());
            state.chores.pop_front();
            chore(state);
            continue;
        }
        if (!state.to_review.empty()) {
            id = state.to_review.front();
            state.to_review.pop_front();
        } else if (const auto alarm = state.alarms.next(); alarm && alarm->first <= state.now) {
            id = alarm->second;
        } else {
            return;
        }
        Job* const job = state.jobs.find(id);
        if (job == nullptr || job->state != JobState::Pending) continue;
        if (auto doom = doom_of(state, *job))
            finish(state, id, std::move(doom->first), doom->second);
        else
            review(state, *job);
    }
}

void leave_queue(State& state, const Job& job) {
    state.alarms.set(job.id, std::nullopt);
    end_accrual(state, job.id);
    const bool is_queued = state.planner().withdraw(job.id);
    if (!job.array) return;
    LiveArray& array = *state.jobs.array(job.submission());
    array.throttled.erase(job.id);
    if (is_queued) --array.queued;
}

Job& split_task(State& state, Job& range, std::uint32_t task) {
    Job& part = state.jobs.split(range, IndexSet{{task, task}});
    if (&part == &range) leave_queue(state, range);
    watch(state, part);
    return part;
}

void finish(State& state, JobId id, Ending ending, Reason reason) {
    Job& live = *state.jobs.find(id);
    if (!live.run) live.priority = current_priority(state, live);
    leave_queue(state, live);
    count_submitted(*state.layout, *live.spec, -std::int64_t{task_count(live)});
    state.claims.erase(id);
    if (reason == Reason::DependencyNeverSatisfied && live.reason != reason) mail_invalid_dependency(state, live);
    live.state = ending.outcome;
    live.reason = reason;
    live.ending = std::move(ending);
    Job job = state.jobs.remove(id);

    std::optional<Past> array;
    if (job.array) {
        admit_throttled(state, job);
        if (state.jobs.array(job.submission())->records == 0) array = state.jobs.drop_array(job.submission());
        state.just_ended.push_back(job.submission());
    }
    announce_end(state, job, array ? &*array : nullptr);
    if (job.staging) pass_turn(state, job, array ? &*array : nullptr);
    mail_end(state, job, array ? &*array : nullptr);
    state.just_ended.push_back(id);
    if (!job.array || array) state.effects.changes.retired.push_back(job.submission());
    state.effects.changes.jobs.push_back(std::move(job));
}

Reason reason_for(Hold hold) {
    if (hold == Hold::Requeue) return Reason::RequeueHeld;
    return hold == Hold::User ? Reason::JobHeldUser : Reason::JobHeldAdmin;
}

}  // namespace berth
