#include "core/running.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/dependencies.h"
#include "core/headcount.h"
#include "core/mail.h"
#include "core/outlook.h"
#include "core/oversight.h"
#include "core/reservations.h"
#include "core/waiting.h"
#include "sched/named_resources.h"

namespace berth {
namespace {

/// Of a transfer that runs out of time.
constexpr std::uint32_t most_resumptions = 20;
/// So that starting jobs delays no reply for more than a few milliseconds.
constexpr int starts_per_turn = 256;
constexpr Planner::Effort effort_per_turn = 1'000'000;

void describe_control(const State& state, const Job& job, proto::Control& control) {
    attempt_of(job).to(*control.mutable_attempt());
    if (job.ending) control.set_stop(std::to_underlying(job.ending->outcome));
    if (job.state == JobState::Suspended) control.set_suspended(true);
    if (job.state != JobState::Running || (job.time_limit == unlimited && !job.run->cutoff)) return;

    const Site& site = state.site();
    const auto partition = site.find_partition(job.run->partition);
    const Duration grace =
        partition ? site[*partition].over_time_limit.value_or(site.over_time_limit) : site.over_time_limit;
    const Time limit = job.limit_reached(state.now);
    // The controller ends a grace time itself, since the job is then preempted and not out of time.
    const Time cutoff = job.run->preemption ? Time::max() : job.run->cutoff.value_or(Time::max());
    control.set_deadline(std::min(job.own_limit_reached(state.now) + grace, cutoff).time_since_epoch().count());
    if (const auto& warning = job.request().warning)
        control.set_warn_at((limit - warning->lead).time_since_epoch().count());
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
    const Payer& payer = *start.option.payer;
    const auto id_of = [](const auto* owner) { return owner == nullptr ? 0 : owner->id; };
    Run run{
        .started = state.now,
        .partition = site[shape.partition].name,
        .node_list = forecast_of(start.booking, state.layout->inventory).node_list,
        .batch_host = batch_host_of(job, start.booking.placement, site),
        .held = tres_of(start.booking.placement, shape, site),
        .memory_per_cpu = shape.memory_per_cpu,
        .memory_per_node = shape.memory_per_node,
        .backfilled = start.backfilled,
        .charge = {id_of(payer.association), id_of(payer.qos), id_of(payer.partition_qos), payer.usage_factor()},
        .reservation = shape.fence != nullptr ? shape.fence->reservation.name : job.request().reservation,
    };
    if (shape.fence != nullptr) run.cutoff = cutoff_in(state, *shape.fence, start.booking.placement);
    std::set<std::string> hosts;
    for (const Grant& grant : start.booking.placement) {
        const NodeShare& share = run.shares.emplace_back(state.layout->ledger.take(grant));
        if (const std::string host = state.host_name(share.node); hosts.insert(host).second)
            run.deployments.push_back({host, state.hosts.at(host).spool});
        run.tasks += grant.tasks;
    }
    return run;
}

void watch_over(State& state, const Job& job) {
    if (job.ending || job.run->preemption) state.planner().expect_departure(job.id);
    set_running_alarm(state, job);
}

void occupy(State& state, const Job& job, Booking booking, const Payer& payer) {
    for (const Grant& grant : booking.placement) state.layout->use(grant.node).jobs.push_back(job.id);
    booking.when.until = expected_end(state, job);
    const Quantities held = payer.holdings.empty() ? Quantities{} : counted_of(job.run->held);
    state.planner().occupy(job.id, {std::move(booking), &payer, held, job.run->started});
    watch_over(state, job);
    count_running(*state.layout, job, 1);
}

void start(State& state, Planner::Start start) {
    Job& record = *state.jobs.find(start.job);
    const Duration age = state.now - record.accruing.value_or(state.now);
    Job& job = record.is_range() ? split_task(state, record, record.array->range.front()) : record;
    leave_queue(state, job);
    state.claims.erase(job.id);

    job.state = JobState::Running;
    job.reason = Reason::None;
    job.priority = priority_of(start.option.standing, *start.option.payer, age, state.site().priority);
    job.time_limit = start.limit;
    if (const auto& deadline = job.request().deadline)
        job.time_limit = std::clamp(*deadline - state.now, 1s, job.time_limit);
    job.run = allocate(state, job, start);
    if (!job.array && start.option.payer->holdings.empty()) state.experience.note_wait(job);
    register_run(state, job);
    occupy(state, job, std::move(start.booking), *start.option.payer);
    state.usage.start(*job.run, state.now, state.now);
    for (const Deployment& deployment : job.run->deployments) send_launch(state, job, deployment.host);

    if (&job != &record && record.array->throttle > 0) state.to_review.push_back(record.id);
    announce_start(state, job);
    mail_start(state, job);
}

}  // namespace

bool start_jobs(State& state) {
    review_due(state);
    if (state.has_backlog) return true;
    // First, or a job of less priority could take the free part of what a preemptor needs.
    make_way(state);
    const Planner::Effort most_effort = state.planner().effort() + effort_per_turn;
    for (int count = 0; count < starts_per_turn; ++count) {
        review_due(state);
        if (state.has_backlog) return true;
        auto next = state.planner().next_start(state.now, most_effort);
        if (!next && make_way(state)) continue;
        if (!next) return !state.planner().is_settled();
        start(state, std::move(*next));
    }
    return true;
}

void register_run(State& state, const Job& job) {
    for (const Deployment& deployment : job.run->deployments) {
        Host& host = state.hosts[deployment.host];
        if (!deployment.is_done) host.jobs.insert(job.id);
    }
    if (job.array) ++state.jobs.array(job.submission())->running;
}

void occupy_again(State& state, const Job& job) {
    if (state.planner().is_running(job.id)) return;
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
    booking.fence = state.layout->inventory.fences().find(job.run->reservation);
    const auto partition = state.site().find_partition(job.run->partition);
    occupy(state, job, std::move(booking),
           partition ? state.layout->payer(*job.spec, *partition) : state.layout->no_terms);
}

void vacate(State& state, const Job& job) {
    occupy_again(state, job);
    for (const Grant& grant : state.planner().holding(job.id).placement) {
        NodeUse& use = state.layout->use(grant.node);
        std::erase(use.jobs, job.id);
        use.last_busy = state.now;
    }
    for (const NodeShare& share : job.run->shares) state.layout->ledger.give_back(share);
    state.planner().release(job.id);
    state.usage.stop(*job.run, job.ending->time, state.now);
    state.running_alarms.set(job.id, std::nullopt);
    state.next_steps.erase(job.id);
    count_running(*state.layout, job, -1);
    if (job.array) --state.jobs.array(job.submission())->running;
}

Time expected_end(const State& state, const Job& job) {
    const Duration to_leave = state.site().kill_wait + 1s;
    if (job.ending) return state.now + to_leave;
    return job.limit_reached(state.now) + (job.run->preemption ? to_leave : 0s);
}

bool runs_script(const State& state, const Job& job, const std::string& host) {
    return job.is_batch() && state.host_name(job.run->batch_host) == host;
}

void send_launch(State& state, const Job& job, const std::string& host) {
    Outgoing& outgoing = state.effects.messages.emplace_back(*state.hosts.at(host).agent);
    proto::Launch& launch = *outgoing.message.mutable_launch();
    launch.set_runs_script(runs_script(state, job, host));
    if (launch.runs_script()) outgoing.payload_of = job.submission();
    describe_control(state, job, *launch.mutable_control());
    state.jobs.touch(job);
    for (const NodeShare& share : job.run->shares) {
        if (state.host_name(share.node) == host) launch.add_nodes(share.node);
    }
    launch.set_cluster(state.site().name);
    launch.set_configuration(state.installation.shared_configuration());
    launch.set_kill_wait(state.site().kill_wait.count());
    launch.set_is_emulated(state.installation.fleet == Fleet::Emulated);
    encode(state.site().rules, *launch.mutable_rules());
}

void send_control(State& state, const Job& job, const Deployment& deployment) {
    const auto agent = state.hosts.at(deployment.host).agent;
    if (agent && !deployment.is_done) describe_control(state, job, *state.effects.send(*agent).mutable_control());
}

void revise(State& state, Job& job) {
    occupy_again(state, job);
    state.planner().move_end(job.id, expected_end(state, job));
    watch_over(state, job);
    state.jobs.touch(job);
    for (const Deployment& deployment : job.run->deployments) send_control(state, job, deployment);
}

void stop(State& state, Job& job, Ending ending) {
    if (const auto since = std::exchange(job.run->suspended_since, std::nullopt))
        job.run->suspended_for += state.now - *since;
    job.state = JobState::Completing;
    ending.time = state.now;
    job.ending = std::move(ending);
    if (!std::ranges::all_of(job.run->deployments, &Deployment::is_done)) revise(state, job);
}

bool send_signal(State& state, const Job& job, proto::SendSignal signal) {
    attempt_of(job).to(*signal.mutable_attempt());
    bool has_reached_all = true;
    for (const Deployment& deployment : job.run->deployments) {
        if (deployment.is_done) continue;
        const auto agent = state.hosts.at(deployment.host).agent;
        if (agent) *state.effects.send(*agent).mutable_signal() = signal;
        has_reached_all = has_reached_all && agent;
    }
    return has_reached_all;
}

bool may_requeue(const Job& job) { return job.is_batch() && job.request().requeue.value_or(false); }

bool will_run_again(const Job& job) {
    const JobState outcome = job.ending->outcome;
    const bool was_pushed_out = outcome == JobState::NodeFail || (outcome == JobState::Preempted &&
                                                                  job.run->preemption && job.run->preemption->requeues);
    const bool resumes = outcome == JobState::Timeout && job.is_transfer() && job.restarts < most_resumptions;
    return outcome == JobState::Requeued || resumes || (was_pushed_out && may_requeue(job));
}

Job next_attempt(State& state, Job ended) {
    mail_requeue(state, ended);
    Job next{.id = ended.id,
             .hold = ended.hold,
             .priority_is_fixed = ended.priority_is_fixed,
             .priority = ended.priority,
             .restarts = ended.restarts + 1,
             .spec = ended.spec,
             .files = ended.files,
             .submitted = state.now,
             .array = ended.array,
             .dependency = ended.dependency,
             .staging = ended.staging};
    ended.state = JobState::Requeued;
    state.effects.changes.jobs.push_back(std::move(ended));
    return next;
}

}  // namespace berth
