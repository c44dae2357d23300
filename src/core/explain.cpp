#include "core/explain.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "core/advice.h"
#include "core/dependencies.h"
#include "core/diagnosis.h"
#include "core/explain_queue.h"
#include "core/narrative.h"
#include "core/running.h"
#include "core/shares.h"
#include "core/transfers.h"
#include "syntax/duration.h"

namespace berth {
namespace {

constexpr std::size_t most_conditions = 10;
constexpr std::size_t most_records = 3;

std::string title_of(const Job& job) { return fmt::format("Job {} ({})", display_id(job), job.request().name); }

std::string who(const Job& job, Uid uid) {
    if (uid == job.owner().uid) return job.owner().user;
    return uid == Uid::Root ? "root" : fmt::format("user {}", uid);
}

std::string exit_of(const Job& job) {
    const ExitStatus& exit = job.ending->exit;
    const std::string_view subject = job.is_batch() ? "its script" : "its command";
    if (exit.signal != 0)
        return fmt::format("{} was killed by {}", subject, signal_name(static_cast<int>(exit.signal)));
    std::string text = fmt::format("{} exited with status {}", subject, exit.code);
    if (exit.code == 126) return text + ", which a shell gives for a file that it cannot execute";
    if (exit.code == 127) return text + ", which a shell gives for a command that it cannot find";
    if (exit.code > 128 && exit.code < 160)
        return fmt::format("{}, which a shell gives for a command killed by {}", text,
                           signal_name(static_cast<int>(exit.code) - 128));
    return text;
}

bool has_output(const Job& job) { return job.request().kind == JobKind::Batch; }

bool is_cut_off(const Job& job, Time now) {
    return job.run && job.run->cutoff && *job.run->cutoff < job.own_limit_reached(now);
}

std::string fate_of(const Job& job) {
    const Ending& ending = *job.ending;
    const std::string because = ending.explanation.empty() ? "" : ": " + ending.explanation;
    switch (ending.outcome) {
        case JobState::Completed: return "completed";
        case JobState::Cancelled:
            return ending.cancelled_by ? "was cancelled by " + who(job, *ending.cancelled_by)
                                       : "was cancelled" + because;
        case JobState::Timeout:
            if (!because.empty()) return "was stopped by a limit" + because;
            if (is_cut_off(job, ending.time)) return "ran to the end of its reservation, " + job.run->reservation;
            return fmt::format("reached its time limit of {}", format_duration(job.time_limit));
        case JobState::Preempted:
            return job.run->preemption ? fmt::format("was preempted by job {}", job.run->preemption->by)
                                       : "was preempted";
        case JobState::NodeFail: return "lost its node" + because;
        case JobState::Deadline: return "was dropped" + because;
        case JobState::OutOfMemory: return "ran out of memory";
        case JobState::Requeued: return "was requeued" + because;
        default: return because.empty() ? "failed: " + exit_of(job) : "failed" + because;
    }
}

void explain_ended(const State& state, const Job& job, const Narrative& story) {
    story.say(fmt::format("{} {}.", title_of(job), fate_of(job)));
    const Narrative details = story.nested();
    explain_transfers(state, job, details);
    if (!job.run) return details.say("It never started, and left the queue", job.ending->time);
    details.say(fmt::format("It ran on {} for {} and ended", job.run->node_list,
                            format_duration(job.elapsed(job.ending->time))),
                job.ending->time);
    if (const auto& kill = job.ending->memory_kill) {
        details.say(
            fmt::format("On {} it reached a peak of {} MB against its limit of {} MB, and the kernel killed a process.",
                        kill->node, kill->peak.count(), kill->limit.count()));
        details.say(fmt::format("Submit it again with more, such as --mem={}M.", 2 * kill->limit.count()));
    }
    // A script that a signal killed has that reason too.
    const bool never_began = job.reason == Reason::JobLaunchFailure && !job.ending->explanation.empty();
    if (has_output(job) && !never_began) {
        details.say(fmt::format("Its {} went to {}", job.files->error.empty() ? "output" : "errors",
                                stream_path(job, Stream::Error)));
    }
    if (job.state == JobState::Timeout && job.ending->explanation.empty() && !is_cut_off(job, state.now))
        details.say("Submit it again with a longer --time.");
}

void explain_started(const State& state, const Job& job, const Narrative& story) {
    const Narrative details = story.nested();
    if (job.state == JobState::Completing) {
        story.say(fmt::format("{} {}, and its processes on {} are being stopped.", title_of(job), fate_of(job),
                              job.run->node_list));
        if (will_run_again(job)) details.say("Then it goes back to the queue.");
    } else if (job.state == JobState::Suspended) {
        story.say(fmt::format("{} is on {}, where it was suspended", title_of(job), job.run->node_list),
                  job.run->suspended_since);
    } else {
        story.say(fmt::format("{} is running on {}. It started", title_of(job), job.run->node_list), job.run->started);
        if (const auto& preemption = job.run->preemption)
            details.say(fmt::format("Job {} has preempted it, and its grace time runs out", preemption->by),
                        job.run->cutoff);
        else if (is_cut_off(job, state.now))
            details.say(fmt::format("It must end with its reservation, {},", job.run->reservation), job.run->cutoff);
        else if (job.time_limit != unlimited)
            details.say(fmt::format("Its limit of {} runs out", format_duration(job.time_limit)),
                        job.limit_reached(state.now));
        if (has_output(job)) details.say(fmt::format("Its output goes to {}", stream_path(job, Stream::Output)));
        explain_transfers(state, job, details);
    }
    for (const Deployment& deployment : job.run->deployments) {
        if (deployment.is_done || state.hosts.at(deployment.host).agent) continue;
        details.say(fmt::format("{} is not responding.", deployment.host.empty() ? "Its node" : deployment.host));
    }
}

std::string_view wish_of(DependencyKind kind) {
    switch (kind) {
        case DependencyKind::After: return "to start";
        case DependencyKind::AfterAny: return "to end";
        case DependencyKind::AfterNotOk: return "to fail";
        case DependencyKind::AfterCorr: return "to complete the task of the same index";
        default: return "to complete";
    }
}

void explain_condition(const State& state, const Job& job, const Condition& condition, const Narrative& story) {
    if (condition.kind == DependencyKind::Singleton) {
        std::vector<std::string> others;
        for (const JobId id : state.watchers.by_name.at({job.owner().uid, job.request().name}).all) {
            const Job& other = *state.jobs.find(id);
            if ((other.run || id < job.id) && others.size() < most_conditions) others.push_back(display_id(other));
        }
        return story.say(fmt::format("for the jobs of the same name to end: {}", join(others, ", ")));
    }
    const std::string target =
        condition.task ? fmt::format("{}_{}", condition.job, *condition.task) : fmt::format("{}", condition.job);
    const std::string wish = fmt::format("for job {} {}", target, wish_of(condition.kind));
    if (condition.failed) return story.say(fmt::format("{}, which it did not; see `berth why {}`", wish, target));
    if (condition.due)
        return story.say(
            fmt::format("for {} after the start of job {}, which is", format_duration(condition.delay), target),
            condition.due);

    const Job* const other = state.jobs.find(condition.job);
    if (other == nullptr || other->array || !story.sees(*other)) return story.say(wish);
    if (!other->run) return story.say(fmt::format("{}, which is itself waiting; see `berth why {}`", wish, target));
    if (other->time_limit == unlimited) return story.say(wish + ", which is running with no time limit");
    story.say(wish + ", which is running and reaches its limit", other->limit_reached(state.now));
}

void explain_dependency(const State& state, const Job& job, const Narrative& story) {
    const std::vector<Condition>& conditions = job.dependency->conditions;
    story.say(job.dependency->any && conditions.size() > 1 ? "It depends on any one of these, and waits"
                                                           : "It depends on other jobs, and waits");
    std::vector<Condition> shown{conditions};
    std::ranges::stable_partition(shown, &Condition::failed);
    shown.resize(std::min(shown.size(), most_conditions));
    for (const Condition& condition : shown) explain_condition(state, job, condition, story.nested());
    if (conditions.size() > shown.size())
        story.nested().say(fmt::format("and for {} more", conditions.size() - shown.size()));
    if (can_never_be_met(*job.dependency)) {
        story.say(fmt::format(
            "So it can never start. `scontrol update JobId={0} Dependency=` frees it, and `scancel {0}` removes it.",
            job.id));
    }
}

void explain_partition(State& state, const Job& job, std::string_view name, const Narrative& story) {
    const auto index = state.site().find_partition(name);
    if (!index)
        return story.say(fmt::format(
            "Its partition {} no longer exists. `scontrol update JobId={} Partition=NAME` moves it.", name, job.id));
    const PartitionState partition_state = state.site()[*index].state;
    if (partition_state == PartitionState::Down || partition_state == PartitionState::Inactive) {
        story.say(fmt::format("An admin has set {} {}, so it starts no jobs.", name,
                              partition_state == PartitionState::Down ? "down" : "inactive"));
    }
    const auto obstacle = obstacle_in(*state.layout, *job.spec, route_of(*state.layout, *job.spec, *index));
    if (!obstacle) return;
    story.say(fmt::format("It cannot run in {}:", name));
    for (const std::string_view line : split(obstacle->hint, '\n')) story.nested().say(std::string{line});
}

void explain_waiting(State& state, const Job& job, const Narrative& story) {
    story.say(fmt::format("{} is waiting. It was {}", title_of(job), job.restarts > 0 ? "requeued" : "submitted"),
              job.submitted);
    const Narrative details = story.nested();
    const std::string release = fmt::format("`scontrol release {}`",
                                            job.array && job.array->task ? display_id(job) : fmt::format("{}", job.id));
    if (job.hold == Hold::Admin)
        details.say(fmt::format("An admin holds it, and only an admin's {} lets it go.", release));
    else if (job.hold != Hold::None)
        details.say(fmt::format("It is held. {} lets it go.", release));

    if (job.dependency) explain_dependency(state, job, details);
    if (job.request().begin > state.now) details.say("Its --begin time lets it start", job.request().begin);
    explain_transfers(state, job, details);
    if (job.reason == Reason::JobArrayTaskLimit) {
        details.say(
            fmt::format("Its array may run {} at once, and {} running. `scontrol update JobId={} ArrayTaskThrottle=N` "
                        "changes that.",
                        counted(job.array->throttle, "task"),
                        fmt::format("has {}", state.jobs.array(job.submission())->running), job.submission()));
    }
    for (const std::string_view name : split(job.request().partitions, ','))
        explain_partition(state, job, name, details);
    if (state.planner().queue().find(job.id) != nullptr) explain_queued(state, job, details);
    for (std::string& advice : ways_to_start(state, job)) details.say(std::move(advice));
    if (job.request().deadline)
        details.say("It is dropped once it cannot end by its --deadline, which is", job.request().deadline);
}

void explain_live(State& state, const Job& job, const Narrative& story) {
    if (job.run)
        explain_started(state, job, story);
    else
        explain_waiting(state, job, story);
}

}  // namespace

proto::Explanation explain(State& state, const JobRef& ref, const Past& past, const Sight& sight) {
    refresh_shares_now(state);
    proto::Explanation explanation;
    const Narrative story{explanation, sight};
    std::vector<const Job*> waiting;
    std::vector<const Job*> running;
    std::uint64_t waiting_tasks = 0;
    for (const JobId id : state.jobs.named(ref)) {
        const Job* const job = state.jobs.find(id);
        (job->run ? running : waiting).push_back(job);
        if (!job->run)
            waiting_tasks += ref.tasks && job->is_range() ? (*ref.tasks & job->array->range).size() : task_count(*job);
    }

    const bool is_several = waiting_tasks + running.size() + past.completed + past.unsuccessful > 1;
    if (is_several) {
        story.say(fmt::format("Array {}: {} waiting, {} running, {} completed, {} unsuccessful.", to_string(ref),
                              waiting_tasks, running.size(), past.completed, past.unsuccessful));
        running.clear();
    }
    waiting.resize(std::min(waiting.size(), most_records));
    for (const Job* const job : waiting) explain_live(state, *job, story);
    for (const Job* const job : running) explain_live(state, *job, story);
    for (const Job& job : past.jobs) {
        if (!is_several || job.state != JobState::Completed) explain_ended(state, job, story);
    }
    return explanation;
}

}  // namespace berth
