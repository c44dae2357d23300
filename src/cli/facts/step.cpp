#include "cli/facts/step.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/job.h"

namespace berth::cli {
namespace {

/// A script's step knows only how its own process ended, not why.
JobState script_state(const Job& job) {
    if (!has_ended(job.state)) return JobState::Running;
    const ExitStatus exit = job.ending->exit;
    const bool blames_step = std::ranges::count(job.run->steps, JobState::OutOfMemory, &Step::state) > 0;
    if (job.state == JobState::OutOfMemory && !blames_step) return job.state;
    if (exit.signal != 0 || job.state == JobState::NodeFail) return JobState::Cancelled;
    return exit.code != 0 || job.state == JobState::Failed ? JobState::Failed : JobState::Completed;
}

/// It has the job's share of one node.
Step step_of_script(const Job& job) {
    const Run& run = *job.run;
    Step step{.id = script_step,
              .name = "batch",
              .state = script_state(job),
              .started = run.started,
              .shares = {{.node = run.batch_host, .ranks = IndexSet{{0, 0}}}},
              .node_list = run.batch_host,
              .held = run.held,
              .tasks = 1};
    if (has_ended(job.state))
        step.ending = Ending{.time = job.ending->time, .exit = job.ending->exit, .usage = job.ending->usage};
    step.held.nodes = 1;
    if (const auto share = std::ranges::find(run.shares, run.batch_host, &NodeShare::node); share != run.shares.end()) {
        step.held.cpus = share->cpus.size();
        step.held.memory = share->memory;
        for (Gres& gres : step.held.gres) gres.count = units_in(share->gres, gres);
    }
    return step;
}

}  // namespace

void add_script_steps(std::span<Job> jobs) {
    for (Job& job : jobs) {
        if (job.run && job.is_batch()) job.run->steps.insert(job.run->steps.begin(), step_of_script(job));
    }
}

std::string step_label(const Step& step) { return is_script(step) ? "batch" : fmt::format("{}", step.id); }

bool is_named(std::span<const JobRef> refs, const Job& job, const Step& step) {
    return refs.empty() || std::ranges::any_of(refs, [&](const JobRef& ref) {
               return names(ref, job) && (ref.step.empty() || ref.step == step_label(step));
           });
}

bool is_on(std::span<const std::string> nodes, const Step& step) {
    return nodes.empty() || std::ranges::any_of(step.shares, [&](const StepShare& share) {
               return std::ranges::find(nodes, share.node) != nodes.end();
           });
}

JobState state_of(const Job& job, const Step& step) {
    if (has_ended(step.state)) return step.state;
    return job.state == JobState::Suspended ? job.state : JobState::Running;
}

ExitStatus exit_of(const Step& step) {
    if (!has_ended(step.state)) return {};
    return step.state == JobState::OutOfMemory ? out_of_memory_exit : step.ending->exit;
}

Duration elapsed(const Job& job, const Step& step, Time now) {
    if (is_script(step)) return job.elapsed(now);
    return std::max(0s, (has_ended(step.state) ? step.ending->time : now) - step.started);
}

const char* layout_of(const Step& step) {
    if (is_script(step)) return "Unknown";
    switch (step.distribution) {
        case Distribution::Block: return "Block";
        case Distribution::Cyclic: return "Cyclic";
        case Distribution::Plane: return "Plane";
        case Distribution::Arbitrary: return "Arbitrary";
    }
    return "Unknown";
}

std::string tres_per_node(const Step& step) {
    std::vector<std::string> items;
    const std::vector<GresUse>& uses = step.shares.front().gres;
    for (const GresUse& use : uses) {
        std::string item = fmt::format("gres:{}:{}", use.gres.name, units_in(uses, {use.gres.name}));
        if (std::ranges::find(items, item) == items.end()) items.push_back(std::move(item));
    }
    return join(items, ",");
}

ExitStatus derived_exit(const Job& job) {
    ExitStatus worst;
    if (!job.run) return worst;
    for (const Step& step : job.run->steps) {
        if (!is_script(step) && wait_status(exit_of(step)) > wait_status(worst)) worst = exit_of(step);
    }
    return worst;
}

std::int64_t units_in(std::span<const GresUse> uses, const Gres& tracked) {
    std::int64_t count = 0;
    for (const GresUse& use : uses) {
        if (use.gres.name == tracked.name &&
            (tracked.type.empty() || equals_ignoring_case(use.gres.type, tracked.type)))
            count += use.gres.count;
    }
    return count;
}

}  // namespace berth::cli
