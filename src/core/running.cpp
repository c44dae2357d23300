#include "core/running.h"

#include <algorithm>

#include <fmt/core.h>

#include "api/attempt.h"
#include "core/dependencies.h"
#include "core/waiting.h"
#include "sched/named_resources.h"

namespace berth {
namespace {

Attempt attempt_of(const Job& job) { return {job.id, job.restarts}; }

void describe_control(const State& state, const Job& job, proto::Control& control) {
    attempt_of(job).to(*control.mutable_attempt());
    if (job.ending) control.set_stop(std::to_underlying(job.ending->outcome));
    if (job.state == JobState::Suspended) control.set_suspended(true);
    if (job.state != JobState::Running || job.time_limit == unlimited) return;

    const Site& site = state.site();
    const auto partition = site.find_partition(job.run->partition);
    const Duration grace =
        partition ? site[*partition].over_time_limit.value_or(site.over_time_limit) : site.over_time_limit;
    const Time limit = job.limit_reached(state.now);
    control.set_deadline((limit + grace).time_since_epoch().count());
    if (const auto& warning = job.request().warning)
        control.set_warn_at((limit - warning->lead).time_since_epoch().count());
}

void send_control(State& state, const Job& job) {
    if (state.agent) describe_control(state, job, *state.effects.send(state.agent->id).mutable_control());
}

void send_launch(State& state, const Job& job) {
    Outgoing& outgoing = state.effects.messages.emplace_back(state.agent->id);
    outgoing.payload_of = job.submission();
    proto::Launch& launch = *outgoing.message.mutable_launch();
    describe_control(state, job, *launch.mutable_control());
    JobsEncoder{*launch.mutable_job()}.add(job);
    launch.set_cluster(state.site().name);
    launch.set_configuration(state.installation.configuration);
    launch.set_kill_wait(state.site().kill_wait.count());
}

/// The first node with the features of --batch, or else the first of all.
const std::string& batch_host_of(const Job& job, const Placement& placement, const Site& site) {
    auto host = placement.end();
    if (const std::string& wanted = job.request().batch_constraint; !wanted.empty()) {
        const FeatureTest test = parse_constraint(wanted).value_or(Constraint{}).each;
        host =
            std::ranges::find_if(placement, [&](const Grant& grant) { return test.passes(site[grant.node].features); });
    }
    return site[host == placement.end() ? placement.front().node : host->node].name;
}

Run allocate(State& state, const Job& job, const Planner::Start& start) {
    const Site& site = state.site();
    const Shape& shape = *start.option.shape;
    Run run{
        .started = state.now,
        .partition = site[shape.partition].name,
        .node_list = forecast_of(start.booking, state.layout->inventory).node_list,
        .batch_host = batch_host_of(job, start.booking.placement, site),
        .memory_per_cpu = shape.memory_per_cpu,
        .memory_per_node = shape.memory_per_node,
        .backfilled = start.backfilled,
        .spool = state.agent->spool,
    };
    for (const Grant& grant : start.booking.placement) {
        const NodeShare& share = run.shares.emplace_back(state.layout->ledger.take(grant));
        run.tasks += grant.tasks;
        run.held.nodes += 1;
        run.held.cpus += grant.amounts.cpus;
        run.held.memory += share.memory;
        for (const GresUse& use : share.gres) count_gres(run.held, site, use.gres);
    }
    return run;
}

void occupy(State& state, const Job& job, Booking booking) {
    for (const Grant& grant : booking.placement) state.layout->use(grant.node).jobs.push_back(job.id);
    booking.when.until = job.limit_reached(state.now);
    state.planner().occupy(job.id, std::move(booking));
    if (job.array) ++state.jobs.array(job.submission())->running;
}

void vacate(State& state, const Job& job) {
    for (const Grant& grant : state.planner().holding(job.id).placement) {
        NodeUse& use = state.layout->use(grant.node);
        std::erase(use.jobs, job.id);
        use.last_busy = state.now;
    }
    for (const NodeShare& share : job.run->shares) state.layout->ledger.give_back(share);
    state.planner().release(job.id);
    if (job.array) --state.jobs.array(job.submission())->running;
}

void start(State& state, Planner::Start start) {
    Job& record = *state.jobs.find(start.job);
    const Duration age = state.now - *record.eligible;
    Job& job = record.is_range() ? split_task(state, record, record.array->range.front()) : record;
    leave_queue(state, job);

    job.state = JobState::Running;
    job.reason = Reason::None;
    job.priority = priority_of(start.option.standing, age, state.site().priority);
    job.time_limit = start.booking.when.until - state.now;
    if (const auto& deadline = job.request().deadline)
        job.time_limit = std::clamp(*deadline - state.now, 1s, job.time_limit);
    job.run = allocate(state, job, start);
    occupy(state, job, std::move(start.booking));
    state.jobs.touch(job);
    send_launch(state, job);

    if (&job != &record && record.array->throttle > 0) state.to_review.push_back(record.id);
    announce_start(state, job);
}

/// For a launch that never arrived. The job's time counts from now, however long the daemons were away.
void launch_late(State& state, Job& job) {
    job.run->started = state.now;
    job.run->suspended_for = 0s;
    if (job.run->suspended_since) job.run->suspended_since = state.now;
    state.planner().move_end(job.id, job.limit_reached(state.now));
    state.jobs.touch(job);
    send_launch(state, job);
}

Reason reason_for(const Ending& ending) {
    switch (ending.outcome) {
        case JobState::Timeout: return Reason::TimeLimit;
        case JobState::NodeFail: return Reason::NodeDown;
        case JobState::Failed:
            return ending.explanation.empty() && ending.exit.signal == 0 ? Reason::NonZeroExitCode
                                                                         : Reason::JobLaunchFailure;
        default: return Reason::None;
    }
}

/// Ends an attempt whose processes are gone. If the job was told to stop, that is its outcome.
void conclude(State& state, Job& job, Ending ending) {
    ending.time = std::max(job.run->started, std::min(ending.time, state.now));
    if (job.ending) {
        ending.outcome = job.ending->outcome;
        ending.cancelled_by = job.ending->cancelled_by;
        ending.explanation = job.ending->explanation;
    }
    vacate(state, job);
    const bool runs_again = ending.outcome == JobState::Requeued ||
                            (ending.outcome == JobState::NodeFail && job.request().requeue.value_or(false));
    if (!runs_again) {
        const Reason reason = reason_for(ending);
        finish(state, job.id, std::move(ending), reason);
        return;
    }
    job.ending = std::move(ending);
    job = next_attempt(state, std::move(job));
    state.jobs.touch(job);
    review(state, job);
}

}  // namespace

bool start_jobs(State& state, int most) {
    for (; most > 0; --most) {
        review_due(state);
        auto next = state.planner().next_start(state.now);
        if (!next) return false;
        start(state, std::move(*next));
    }
    return true;
}

void occupy_again(State& state, const Job& job) {
    Booking booking;
    for (const NodeShare& share : job.run->shares) {
        if (const auto grant = state.layout->ledger.take_again(share)) booking.placement.push_back(*grant);
    }
    // Not `resolve_licences`: the job holds them even if the site now has fewer.
    const std::vector<Licence>& owned = state.site().licences;
    for (const Licence& held : parse_licences(job.request().resources.licences).value_or(std::vector<Licence>{})) {
        const auto same = std::ranges::find(owned, held.name, &Licence::name);
        if (same != owned.end()) booking.licences.emplace_back(same - owned.begin(), held.count);
    }
    occupy(state, job, std::move(booking));
}

void revise(State& state, Job& job) {
    const Time end = job.ending ? state.now + state.site().kill_wait + 1s : job.limit_reached(state.now);
    state.planner().move_end(job.id, end);
    state.jobs.touch(job);
    send_control(state, job);
}

void stop(State& state, Job& job, JobState outcome, std::optional<Uid> by, std::string explanation) {
    if (const auto since = std::exchange(job.run->suspended_since, std::nullopt))
        job.run->suspended_for += state.now - *since;
    job.state = JobState::Completing;
    job.ending =
        Ending{.time = state.now, .outcome = outcome, .cancelled_by = by, .explanation = std::move(explanation)};
    revise(state, job);
}

void stop_for_node_failure(State& state, Job& job, std::string explanation) {
    if (!job.ending) stop(state, job, JobState::NodeFail, std::nullopt, std::move(explanation));
}

void send_signal(State& state, const Job& job, int number, bool to_descendants) {
    proto::SendSignal& signal = *state.effects.send(state.agent->id).mutable_signal();
    attempt_of(job).to(*signal.mutable_attempt());
    signal.set_number(number);
    signal.set_to_descendants(to_descendants);
}

Job next_attempt(State& state, Job ended) {
    Job next{.id = ended.id,
             .hold = ended.hold,
             .priority_is_fixed = ended.priority_is_fixed,
             .priority = ended.priority,
             .restarts = ended.restarts + 1,
             .spec = ended.spec,
             .files = ended.files,
             .submitted = state.now,
             .array = ended.array,
             .dependency = ended.dependency};
    ended.state = JobState::Requeued;
    state.effects.changes.jobs.push_back(std::move(ended));
    return next;
}

void greet(State& state, AgentId agent, const proto::Hello& hello) {
    state.agent = Agent{agent, hello.spool(), decoded<HostReport>(hello.report())};
    std::set<Attempt> there;
    for (const proto::Attempt& attempt : hello.attempts()) there.insert(Attempt::from(attempt));

    for (const JobId id : state.planner().running()) {
        Job& job = *state.jobs.find(id);
        if (there.erase(attempt_of(job)) > 0) {
            send_control(state, job);
        } else if (job.run->spool != hello.spool()) {
            conclude(state, job,
                     {.time = state.now,
                      .outcome = JobState::NodeFail,
                      .explanation = fmt::format("{} restarted while the job ran", job.run->batch_host)});
        } else if (job.ending) {
            conclude(state, job, {.time = state.now});
        } else {
            launch_late(state, job);
        }
    }
    for (const Attempt stray : there) {
        proto::Control& control = *state.effects.send(agent).mutable_control();
        stray.to(*control.mutable_attempt());
        control.set_stop(std::to_underlying(JobState::Cancelled));
    }
}

void take_end(State& state, const proto::Ended& ended) {
    const Attempt attempt = Attempt::from(ended.attempt());
    Job* const job = state.jobs.find(attempt.job);
    // Sent before any launch that this end makes room for, so that its shepherd can be used again.
    *state.effects.send(state.agent->id).mutable_forget() = ended.attempt();
    if (job != nullptr && job->run && attempt_of(*job) == attempt)
        conclude(state, *job, decoded<Ending>(ended.ending()));
}

}  // namespace berth
