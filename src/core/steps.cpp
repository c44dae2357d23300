#include "core/steps.h"

#include <algorithm>

#include <fmt/core.h>

#include "api/attempt.h"
#include "core/running.h"
#include "sched/step_layout.h"
#include "syntax/hostlist.h"

namespace berth {
namespace {

void store(State& state, const Job& job, const Step& step) {
    state.effects.changes.steps.push_back({job.id, job.restarts, step});
}

bool is_whole_job(const Job& job, const Step& step) {
    return job.request().kind == JobKind::Srun && step.id == StepId{};
}

void send_order(State& state, const Job& job, const Step& step, const std::string& host) {
    const auto agent = state.hosts.at(host).agent;
    if (!agent) return;
    proto::StepOrder& order = *state.effects.send(*agent).mutable_step();
    Attempt{job.id, job.restarts}.to(*order.mutable_attempt());
    encode(step, *order.mutable_step());
    // It saves a commit. With several hosts, one's tasks may end while another's still start steps there.
    order.set_ends_job(is_whole_job(job, step) && job.run->deployments.size() == 1);
}

std::set<std::string> hosts_at_work(const State& state, const Step& step) {
    std::set<std::string> hosts;
    for (const StepShare& share : step.shares) {
        if (!share.is_done) hosts.insert(state.host_name(share.node));
    }
    return hosts;
}

void publish(State& state, const Job& job, const Step& step) {
    store(state, job, step);
    for (const std::string& host : hosts_at_work(state, step)) send_order(state, job, step, host);
}

/// The step of a lone srun is what the job was made for, so it takes every node and all that is on them.
StepRequest over_whole_job(StepRequest request, const Job& job) {
    const ResourceRequest asked = std::exchange(request.resources, {});
    ResourceRequest& whole = request.resources;
    whole.min_nodes = whole.max_nodes = job.run->held.nodes;
    whole.tasks = asked.tasks.value_or(job.run->tasks);
    whole.tasks_per_node = asked.tasks_per_node;
    whole.cpus_per_task = asked.cpus_per_task;
    whole.cpus_per_gpu = asked.cpus_per_gpu;
    whole.gpus_per_task = asked.gpus_per_task;
    whole.overcommit = asked.overcommit;
    if (request.distribution == Distribution::Arbitrary) whole.required_nodes = asked.required_nodes;
    request.time_limit.reset();
    return request;
}

std::vector<const NodeShare*> usable_shares(const State& state, const Run& run) {
    std::set<std::string_view> lost;
    for (const Deployment& deployment : run.deployments) {
        if (deployment.is_done) lost.insert(deployment.host);
    }
    std::vector<const NodeShare*> usable;
    for (const NodeShare& share : run.shares) {
        if (lost.empty() || !lost.contains(state.host_name(share.node))) usable.push_back(&share);
    }
    return usable;
}

void add_up(const State& state, const Run& run, Step& step) {
    std::vector<std::string> names;
    auto whole = run.shares.begin();
    for (const StepShare& share : step.shares) {
        whole = std::ranges::find(whole, run.shares.end(), share.node, &NodeShare::node);
        names.push_back(share.node);
        step.tasks += share.ranks.size();
        step.held.nodes += 1;
        step.held.cpus += share.cpus.size();
        const Mebibytes by_default = run.memory_per_cpu ? *run.memory_per_cpu * share.cpus.size() : whole->memory;
        step.held.memory += share.memory > Mebibytes{} ? share.memory : by_default;
        for (const GresUse& use : share.gres) count_gres(step.held, use.gres, state.site().tracked_gres);
    }
    step.node_list = fold_hostlist(names);
}

/// Of the outcomes that a step's nodes report, the step has the gravest.
int gravity(JobState outcome) {
    constexpr std::array order{JobState::Completed, JobState::Failed,  JobState::OutOfMemory,
                               JobState::Cancelled, JobState::Timeout, JobState::NodeFail};
    return static_cast<int>(std::ranges::find(order, outcome) - order.begin());
}

void end_share(Step& step, StepShare& share, const Ending& part) {
    share.is_done = true;
    Ending& ending = step.ending ? *step.ending : step.ending.emplace();
    ending.time = std::max(ending.time, part.time);
    ending.usage += part.usage;
    if (part.exit.status() > ending.exit.status()) ending.exit = part.exit;
    if (gravity(part.outcome) > gravity(ending.outcome)) ending.outcome = part.outcome;
    if (ending.explanation.empty()) ending.explanation = part.explanation;
    if (!ending.memory_kill) ending.memory_kill = part.memory_kill;
}

/// Slurm calls a step cancelled if a signal killed it, or if it was its job that ran out of time.
JobState final_state(const Step& step) {
    const Ending& ending = *step.ending;
    if (ending.outcome == JobState::Failed && ending.exit.signal != 0) return JobState::Cancelled;
    if (ending.outcome == JobState::Timeout && step.started + step.time_limit > ending.time) return JobState::Cancelled;
    return ending.outcome;
}

/// Moves the step to the history if it has ended on every node.
void conclude(State& state, Job& job, Step& live) {
    if (!std::ranges::all_of(live.shares, &StepShare::is_done)) return;
    std::vector<Step>& steps = job.run->steps;
    const auto place = steps.begin() + (&live - steps.data());
    Step step = std::move(live);
    steps.erase(place);
    step.ending->time = std::max(step.started, std::min(step.ending->time, state.now));
    step.state = final_state(step);
    store(state, job, step);
    if (!is_whole_job(job, step)) return;
    if (!job.ending) {
        Ending ending = *step.ending;
        ending.usage = {};
        stop(state, job, std::move(ending));
    }
    job.ending->exit = step.ending->exit;
}

}  // namespace

Verdict<const Step*> start_step(State& state, Job& job, const proto::Attend& attend, const Identity& caller) {
    if (job.is_transfer()) return refuse(Denial::Disabled, "a transfer only copies, and runs no steps");
    Run& run = *job.run;
    const auto earlier = std::ranges::find(run.steps, attend.key(), &Step::key);
    if (attend.has_key() && earlier != run.steps.end()) return &*earlier;
    if (attend.step().ByteSizeLong() > max_request_bytes)
        return refuse(Denial::TooLarge, fmt::format("a step's options may take {} bytes at most", max_request_bytes));
    StepId& next = state.next_steps[job.id];
    if (std::to_underlying(next) >= state.site().max_step_count)
        return refuse(Denial::TooManySteps, fmt::format("MaxStepCount is {}", state.site().max_step_count));

    auto request = decoded<StepRequest>(attend.step());
    if (attend.holds_job()) request = over_whole_job(std::move(request), job);
    auto shares = BERTH_TRY(lay_out_step(request, usable_shares(state, run), run.steps, state.site()));
    if (!shares) return nullptr;

    Step& step = run.steps.emplace_back(Step{
        .id = std::exchange(next, StepId{std::to_underlying(next) + 1}),
        .key = attend.key(),
        .name = request.name.substr(0, max_job_name_bytes),
        .started = state.now,
        .time_limit = std::clamp(request.time_limit.value_or(unlimited), 1s, unlimited),
        .shares = std::move(*shares),
        .cpus_per_task = std::max(1U, request.resources.cpus_per_task.value_or(1)),
        .distribution = request.distribution,
        .overlap = request.overlap,
        .source_host = caller.host,
        .submit_line = std::move(request.submit_line),
    });
    add_up(state, run, step);
    publish(state, job, step);
    return &step;
}

Step* find_step(Job& job, StepId id) {
    if (!job.run) return nullptr;
    const auto step = std::ranges::lower_bound(job.run->steps, id, {}, &Step::id);
    return step != job.run->steps.end() && step->id == id ? &*step : nullptr;
}

void stop_step(State& state, const Job& job, Step& step, std::optional<Uid> by) {
    if (std::exchange(step.state, JobState::Completing) == JobState::Completing) return;
    Ending& ending = step.ending ? *step.ending : step.ending.emplace();
    if (gravity(ending.outcome) < gravity(JobState::Cancelled)) ending.outcome = JobState::Cancelled;
    ending.cancelled_by = by;
    publish(state, job, step);
}

void repeat_steps(State& state, const Job& job, const std::string& host) {
    for (const Step& step : job.run->steps) {
        if (hosts_at_work(state, step).contains(host)) send_order(state, job, step, host);
    }
}

void take_step_ends(State& state, Job& job, const std::string& host,
                    const google::protobuf::RepeatedPtrField<proto::StepEnd>& ends) {
    for (const proto::StepEnd& end : ends) {
        Step* const step = find_step(job, StepId{end.step()});
        if (step == nullptr || state.host_name(end.node()) != host) continue;
        const auto share = std::ranges::find(step->shares, end.node(), &StepShare::node);
        if (share == step->shares.end() || share->is_done) continue;
        end_share(*step, *share, decoded<Ending>(end.ending()));
        conclude(state, job, *step);
    }
}

void close_steps(State& state, Job& job, const std::string& host, const Ending& ending) {
    const Ending cut_short{.time = state.now,
                           .outcome = ending.outcome == JobState::NodeFail ? JobState::NodeFail : JobState::Cancelled,
                           .explanation = ending.explanation};
    for (std::size_t place = job.run->steps.size(); place-- > 0;) {
        Step& step = job.run->steps[place];
        const bool was_at_work = hosts_at_work(state, step).contains(host);
        for (StepShare& share : step.shares) {
            if (!share.is_done && state.host_name(share.node) == host) end_share(step, share, cut_short);
        }
        if (hosts_at_work(state, step).empty()) {
            conclude(state, job, step);
        } else if (was_at_work && step.state == JobState::Running && !job.request().survive_node_failure) {
            stop_step(state, job, step);
        } else {
            store(state, job, step);  // What the host has reported, it will not report again.
        }
    }
}

}  // namespace berth
