#include "model/past.h"

#include <algorithm>

namespace berth {

void Past::add(const Job& job, std::size_t keep) {
    const bool is_success = job.state == JobState::Completed;
    (is_success ? completed : unsuccessful) += task_count(job);
    IndexSet& tasks = is_success ? completed_tasks : unsuccessful_tasks;
    if (job.is_range())
        tasks = tasks | job.array->range;
    else if (job.array)
        tasks.insert(*job.array->task);

    if (!is_success) highest_exit_code = std::max({highest_exit_code, job.ending->exit.code, 1U});
    last_start = std::max(last_start, job.run ? job.run->started : job.ending->time);
    last_end = std::max(last_end, job.ending->time);

    if (is_success) {
        if (jobs.size() < keep) jobs.push_back(job);
        return;
    }
    const auto place =
        std::ranges::partition_point(jobs, [](const Job& each) { return each.state != JobState::Completed; });
    if (std::cmp_greater_equal(place - jobs.begin(), keep)) return;
    jobs.insert(place, job);
    if (jobs.size() > keep) jobs.pop_back();
}

void Past::remove_task(std::uint32_t task) {
    if (completed_tasks.contains(task)) --completed;
    if (unsuccessful_tasks.contains(task)) --unsuccessful;
    completed_tasks.erase(task);
    unsuccessful_tasks.erase(task);
}

std::uint32_t task_count(const Job& job) { return job.is_range() ? job.array->range.size() : 1; }

}  // namespace berth
