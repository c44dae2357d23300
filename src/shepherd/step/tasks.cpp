#include "shepherd/step/tasks.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "api/convert.h"
#include "shepherd/descendants.h"
#include "shepherd/environment.h"
#include "shepherd/notices.h"

namespace berth {
namespace {

PatternValues pattern_values(const StepPart& part) {
    PatternValues values = part.assignment.pattern_values(part.share().node);
    values.step = part.step.id;
    values.node_place = part.place;
    return values;
}

}  // namespace

Tasks::Tasks(StepPart part, Link& srun)
    : part_{std::move(part)},
      srun_{srun},
      streams_{part_.start, pattern_values(part_), part_.step.tasks, srun},
      earlier_memory_kills_{part_.assignment.cgroup.memory_kills()} {
    for (const std::uint32_t rank : part_.share().ranks.to_vector())
        tasks_.push_back({{rank, static_cast<std::uint32_t>(tasks_.size())}});
    const Result<> started = start();
    if (started) return;
    ending_.explanation = started.error().message;
    proto::FromTasks message;
    message.set_error(error_line(part_.share().node, ending_.explanation));
    srun_.send(message);
    IndexSet unstarted;
    for (const Task& task : std::span{tasks_}.subspan(running_)) unstarted.insert(task.name.rank);
    announce(unstarted, {.code = 1});
}

Result<> Tasks::start() {
    const proto::StartTasks& start = part_.start;
    part_.variables =
        step_environment(part_.assignment, part_.step, part_.place, start.environment(), start.keeps_job_counts());
    ::umask(start.umask());
    enter_folder();
    if (start.serves_pmix()) BERTH_TRY(pmix_.emplace(part_, streams_, srun_).start());
    for (Task& task : tasks_) {
        const Streams::Ends ends = BERTH_TRY(streams_.open(task.name.rank));
        const pid_t child = ::fork();
        if (child < 0) return fail_errno("cannot start a task");
        if (child == 0) {
            become_task(part_, task.name, ends, streams_.has_terminal(task.name.rank),
                        pmix_ ? pmix_->variables_for(task.name) : std::span<const std::string>{});
        }
        task.pid = child;
        ++running_;
    }
    return {};
}

void Tasks::enter_folder() {
    std::string folder = part_.start.folder();
    if (::chdir(folder.c_str()) != 0) {
        const std::string failure = fail_errno(fmt::format("couldn't chdir to `{}'", folder)).error().message;
        streams_.complain(error_line(part_.share().node, failure + ": going to /tmp instead"));
        folder = "/tmp";
        std::ignore = ::chdir(folder.c_str());
    }
    part_.variables.set("PWD", folder);
}

void Tasks::signal(int number) const {
    std::vector<pid_t> spared = epilogs_;
    if (pmix_) spared.push_back(pmix_->pid());
    signal_descendants(::getpid(), number, spared);
}

bool Tasks::reap() {
    const Harvest harvest = reap_children();
    std::map<std::pair<std::uint32_t, std::uint32_t>, IndexSet> alike;
    for (const Death& death : harvest.deaths) {
        if (std::erase(epilogs_, death.pid) > 0 || (pmix_ && pmix_->pid() == death.pid)) continue;
        const auto task = std::ranges::find(tasks_, death.pid, &Task::pid);
        // Nothing tells whose an orphan was.
        (task == tasks_.end() ? tasks_.front() : *task).meter.count(death);
        if (task == tasks_.end()) continue;
        end(*task);
        alike[{death.exit.code, death.exit.signal}].insert(task->name.rank);
    }
    for (const auto& [exit, ranks] : alike) announce(ranks, {exit.first, exit.second});
    return harvest.is_any_left;
}

void Tasks::end(Task& task) {
    const pid_t pid = std::exchange(task.pid, 0);
    --running_;
    streams_.drain(task.name.rank);
    if (pmix_) pmix_->note_exit(task.name);
    const pid_t epilog = part_.has_epilog() ? ::fork() : -1;
    if (epilog == 0) become_epilog(part_, task.name, pid);
    if (epilog > 0) epilogs_.push_back(epilog);
}

void Tasks::announce(const IndexSet& ranks, ExitStatus exit) {
    if (exit.status() > ending_.exit.status()) ending_.exit = exit;
    const Assignment& assignment = part_.assignment;
    const std::string& node = part_.share().node;
    // The kills are counted for the whole job, so they are put down only to tasks that fail.
    const auto kill = exit == ExitStatus{} ? std::nullopt : assignment.memory_kill(node, earlier_memory_kills_);
    if (kill) {
        ending_.memory_kill = kill;
        const std::uint64_t count = assignment.cgroup.memory_kills() - earlier_memory_kills_;
        earlier_memory_kills_ += count;
        streams_.complain(
            error_line(node, memory_notice(assignment.job.id, fmt::to_string(part_.step.id), count, kill->limit)));
    }
    proto::FromTasks message;
    proto::TaskExit& news = *message.mutable_exit();
    news.set_ranks(ranks.to_string());
    encode(exit, *news.mutable_exit());
    news.set_is_out_of_memory(kill.has_value());
    srun_.send(message);
}

void Tasks::sample() {
    for (Task& task : tasks_) {
        if (task.pid != 0) task.meter.sample(task.pid);
    }
}

Usage Tasks::usage() const {
    Usage total;
    for (const Task& task : tasks_) total += task.meter.usage(part_.share().node, task.name.rank);
    return total;
}

Ending Tasks::close() {
    streams_.close();
    ending_.usage = usage();
    if (ending_.exit != ExitStatus{}) ending_.outcome = ending_.memory_kill ? JobState::OutOfMemory : JobState::Failed;
    return ending_;
}

}  // namespace berth
