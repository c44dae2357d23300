#include "core/oversight.h"

#include <csignal>

#include <fmt/core.h>

#include "core/diagnosis.h"
#include "core/mail.h"
#include "core/running.h"
#include "core/waiting.h"

namespace berth {
namespace {

constexpr Duration between_audits = 30s;
/// How long a claim outlasts the time that its victims have to leave, in case their epilogs are slow.
constexpr Duration claim_margin = 5min;

void stop_preempted(State& state, Job& job) {
    stop(state, job,
         {.outcome = JobState::Preempted,
          .explanation = fmt::format("job {} needed its place", job.run->preemption->by)});
}

/// A shepherd ends a job at its reservation's end, but knows of no deadline while it is suspended.
bool is_controllers_to_end(const Job& job) {
    return job.run->cutoff && !job.ending && (job.run->preemption || job.state == JobState::Suspended);
}

/// In its grace time, as in Slurm, its steps are told and its script is not.
void preempt(State& state, Job& job, JobId by) {
    const Payer& payer = *state.planner().tenancy(job.id).payer;
    job.run->preemption = {state.now, by, payer.preempt_mode == PreemptMode::Requeue};
    if (payer.grace_time == 0s || job.state == JobState::Suspended) return stop_preempted(state, job);
    job.run->cutoff = std::min(job.limit_reached(state.now), state.now + payer.grace_time);
    revise(state, job);
    proto::SendSignal warning;
    warning.set_number(SIGTERM);
    warning.set_to_steps(true);
    send_signal(state, job, warning);
}

/// A range makes way for one task at a time.
void claim(State& state, const Planner::Eviction& eviction) {
    Job& record = *state.jobs.find(eviction.job);
    leave_queue(state, record);
    Job& job = record.is_range() ? split_task(state, record, record.array->range.front()) : record;
    Time last_gone = state.now + state.site().kill_wait;
    for (const JobId victim : eviction.victims) {
        preempt(state, *state.jobs.find(victim), job.id);
        last_gone = std::max(last_gone, state.planner().holding(victim).when.until);
    }
    state.claims[job.id] = {state.site()[eviction.partition].name, last_gone + claim_margin};
    review(state, job);
    if (&job != &record) review(state, record);
}

void audit(State& state) {
    state.next_audit = state.now + between_audits;
    for (const JobId id : state.planner().running()) {
        const Planner::Tenancy& tenancy = state.planner().tenancy(id);
        Job& job = *state.jobs.find(id);
        if (const auto breach = job.ending ? std::nullopt : spent_budget(*tenancy.payer, tenancy.held, state.now))
            stop(state, job, {.outcome = JobState::Timeout, .explanation = describe(*breach)});
    }
}

bool needs_audits(const State& state) {
    return state.layout->payers.has_budgets() && !state.site().enforces.safe && state.planner().running_count() > 0;
}

}  // namespace

bool make_way(State& state) {
    bool has_claimed = false;
    while (const std::optional<Planner::Eviction> eviction = state.planner().next_eviction(state.now)) {
        claim(state, *eviction);
        has_claimed = true;
    }
    return has_claimed;
}

void set_running_alarm(State& state, const Job& job) {
    std::optional<Time> alarm = next_reminder(state, job);
    if (is_controllers_to_end(job)) alarm = std::min(alarm.value_or(Time::max()), *job.run->cutoff);
    state.running_alarms.set(job.id, alarm);
}

void oversee(State& state) {
    for (auto alarm = state.running_alarms.next(); alarm && alarm->first <= state.now;
         alarm = state.running_alarms.next()) {
        Job& job = *state.jobs.find(alarm->second);
        if (next_reminder(state, job).value_or(Time::max()) <= state.now) mail_reminder(state, job);
        if (is_controllers_to_end(job) && *job.run->cutoff <= state.now)
            job.run->preemption ? stop_preempted(state, job) : stop(state, job, {.outcome = JobState::Timeout});
        set_running_alarm(state, job);
    }
    // Also if the clock has been set back.
    if (needs_audits(state) && (state.now >= state.next_audit || state.now + between_audits < state.next_audit))
        audit(state);
}

std::optional<Time> next_oversight(const State& state) {
    const auto alarm = state.running_alarms.next();
    if (!needs_audits(state)) return alarm ? std::optional{alarm->first} : std::nullopt;
    return std::min(state.next_audit, alarm ? alarm->first : Time::max());
}

}  // namespace berth
