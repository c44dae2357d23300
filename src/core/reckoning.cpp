#include "core/reckoning.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/dependencies.h"
#include "core/hosts.h"
#include "core/oversight.h"
#include "core/running.h"
#include "core/steps.h"
#include "core/waiting.h"

namespace berth {
namespace {

/// For a script's launch that never arrived. The job's time counts from now, however long the daemons were away.
void start_clock_again(State& state, Job& job) {
    occupy_again(state, job);
    state.usage.stop(*job.run, job.run->started, state.now);
    state.usage.start(*job.run, state.now, state.now);
    job.run->started = state.now;
    job.run->suspended_for = 0s;
    if (job.run->suspended_since) job.run->suspended_since = state.now;
    state.planner().move_end(job.id, expected_end(state, job));
    set_running_alarm(state, job);
    state.jobs.touch(job);
}

Reason reason_for_end(const Job& job) {
    const Ending& ending = *job.ending;
    switch (ending.outcome) {
        case JobState::Timeout: return Reason::TimeLimit;
        case JobState::NodeFail: return Reason::NodeDown;
        case JobState::OutOfMemory: return Reason::OutOfMemory;
        case JobState::Failed:
            return (ending.explanation.empty() || job.is_transfer()) && ending.exit.signal == 0
                       ? Reason::NonZeroExitCode
                       : Reason::JobLaunchFailure;
        default: return Reason::None;
    }
}

/// Ends an attempt whose processes are all gone.
void conclude(State& state, Job& job, Time time) {
    Ending& ending = *job.ending;
    ending.time = std::max(job.run->started, std::min(time, state.now));
    if (ending.memory_kill && (ending.outcome == JobState::Completed || ending.outcome == JobState::Failed))
        ending.outcome = JobState::OutOfMemory;
    // One that leaves in its grace time may have saved its work and no more, whatever its status says.
    if (job.run->preemption && (ending.outcome == JobState::Completed || ending.outcome == JobState::Failed))
        ending.outcome = JobState::Preempted;
    vacate(state, job);
    if (!will_run_again(job)) {
        state.experience.note_run(job);
        return finish(state, job.id, ending, reason_for_end(job));
    }
    job = next_attempt(state, std::move(job));
    state.jobs.touch(job);
    review(state, job);
    reconsider_namesakes(state, job);
}

Deployment& deployment_on(Job& job, const std::string& host) {
    return *std::ranges::find(job.run->deployments, host, &Deployment::host);
}

/// The job's processes on one host are gone. Unless it was told to stop, that decides how it ends.
void end_deployment(State& state, Job& job, const std::string& host, const Ending& part,
                    const google::protobuf::RepeatedPtrField<proto::StepEnd>& steps = {}) {
    deployment_on(job, host).is_done = true;
    state.hosts.at(host).jobs.erase(job.id);
    const bool is_last = std::ranges::all_of(job.run->deployments, &Deployment::is_done);
    const bool has_script = runs_script(state, job, host);
    const bool is_survived =
        part.outcome == JobState::NodeFail && job.request().survive_node_failure && !has_script && !is_last;
    // A host that has no script completes only when a lone srun's step does, which then has the say.
    if (!job.ending && !is_survived && (has_script || part.outcome != JobState::Completed)) stop(state, job, part);
    take_step_ends(state, job, host, steps);
    close_steps(state, job, host, part);
    if (!job.ending && is_last) stop(state, job, part);
    if (has_script) {
        job.ending->exit = part.exit;
        job.ending->usage = part.usage;
    }
    if (job.ending && !job.ending->memory_kill) job.ending->memory_kill = part.memory_kill;
    state.jobs.touch(job);
    if (is_last) conclude(state, job, part.time);
}

Ending node_failure(const State& state, const Job& job, const std::string& host, std::string_view fate) {
    return {.time = state.now,
            .outcome = JobState::NodeFail,
            .explanation = fmt::format("{} {}", host.empty() ? job.run->batch_host : host, fate)};
}

void drain_for(State& state, const Job& job, const std::string& host, const std::string& reason) {
    for (const NodeShare& share : job.run->shares) {
        const auto node = state.site().find_node(share.node);
        if (!node || state.host_name(share.node) != host) continue;
        NodeCondition condition = state.condition(*node);
        if (condition.down || std::exchange(condition.drain, true)) continue;
        condition.give_reason(reason, state.now);
        set_condition(state, *node, std::move(condition));
    }
}

void reconcile_job(State& state, Job& job, const std::string& name) {
    Host& host = state.hosts.at(name);
    const Deployment& deployment = deployment_on(job, name);
    if (host.strays.erase(attempt_of(job)) > 0) {
        send_control(state, job, deployment);
        repeat_steps(state, job, name);
    } else if (deployment.spool != host.spool) {
        end_deployment(state, job, name, node_failure(state, job, name, "restarted while the job ran"));
    } else if (job.ending) {
        end_deployment(state, job, name, {.time = state.now});
    } else {
        if (runs_script(state, job, name) && job.run->deployments.size() == 1) start_clock_again(state, job);
        send_launch(state, job, name);
        repeat_steps(state, job, name);
    }
}

void stop_strays(State& state, const std::string& name) {
    const Host& host = state.hosts.at(name);
    for (const Attempt stray : host.strays) {
        proto::Control& control = *state.effects.send(*host.agent).mutable_control();
        stray.to(*control.mutable_attempt());
        control.set_stop(std::to_underlying(JobState::Cancelled));
        control.set_at_once(true);
    }
    refresh_nodes(state, name);
}

}  // namespace

void reconcile(State& state, const std::string& name, const proto::Hello& hello) {
    Host& host = state.hosts.at(name);
    host.strays.clear();
    for (const proto::Attempt& attempt : hello.attempts()) host.strays.insert(Attempt::from(attempt));

    const auto is_same_connection = [&host, agent = host.agent] { return host.agent == agent; };
    for (const JobId id : host.jobs) {
        state.chores.emplace_back([=, &host](State& later) {
            if (is_same_connection() && host.jobs.contains(id)) reconcile_job(later, *later.jobs.find(id), name);
        });
    }
    state.chores.emplace_back([=](State& later) {
        if (is_same_connection()) stop_strays(later, name);
    });
}

void take_end(State& state, const std::string& name, const proto::Ended& ended) {
    const Attempt attempt = Attempt::from(ended.attempt());
    Host& host = state.hosts.at(name);
    // Sent before any launch that this end makes room for, so that its shepherd can be used again.
    *state.effects.send(*host.agent).mutable_forget() = ended.attempt();
    if (host.strays.erase(attempt) > 0 && host.strays.empty()) refresh_nodes(state, name);
    Job* const job = host.jobs.contains(attempt.job) ? state.jobs.find(attempt.job) : nullptr;
    if (job == nullptr || attempt_of(*job) != attempt) return;

    auto ending = decoded<Ending>(ended.ending());
    if (!has_ended(ending.outcome)) ending.outcome = JobState::Failed;
    if (!ended.fault().empty()) drain_for(state, *job, name, ended.fault().substr(0, max_finding_bytes));
    // Its prolog failed. The job is held in case that was its own doing, or it could drain every node in turn.
    if (ending.outcome == JobState::Requeued && !job->ending) {
        if (!may_requeue(*job)) ending.outcome = JobState::Failed;
        if (may_requeue(*job) && job->hold == Hold::None) job->hold = Hold::Requeue;
    }
    end_deployment(state, *job, name, ending, ended.steps());
}

void write_off(State& state, const std::string& host, const std::string& fate) {
    for (const JobId id : state.hosts.at(host).jobs) {
        state.chores.emplace_back([=](State& later) {
            if (!later.hosts.at(host).jobs.contains(id)) return;
            Job& job = *later.jobs.find(id);
            end_deployment(later, job, host, node_failure(later, job, host, fate));
        });
    }
}

}  // namespace berth
