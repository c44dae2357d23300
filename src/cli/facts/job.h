/// What squeue, scontrol and sacct all say of a job, in Slurm's terms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "model/accounts.h"
#include "model/job.h"

namespace berth::cli {

/// What it holds, or else the least that it asks for.
inline const Tres& tres_of(const Job& job) { return job.run ? job.run->held : job.spec->demand.least; }
inline std::uint32_t tasks_of(const Job& job) { return job.run ? job.run->tasks : job.spec->demand.tasks; }

/// Slurm's mark for it, which is no real signal.
inline constexpr ExitStatus out_of_memory_exit{.signal = 125};

inline ExitStatus exit_of(const Job& job) {
    return job.state == JobState::OutOfMemory ? out_of_memory_exit : job.ending ? job.ending->exit : ExitStatus{};
}

/// As wait(2) gives it.
inline std::uint32_t wait_status(ExitStatus exit) { return exit.code << 8 | exit.signal; }
/// "3:0".
std::string format_exit(ExitStatus exit);

std::optional<Time> eligible_time(const Job& job);

/// Since when its age has counted towards its priority.
std::optional<Time> accrue_time(const Job& job, Time now);

/// Actual or expected. A job that ended without running starts at its end.
std::optional<Time> start_time(const Job& job, Time now);
std::optional<Time> end_time(const Job& job, Time now);

/// When it was chosen to make way for another job.
inline std::optional<Time> preempt_time(const Job& job) {
    return job.run && job.run->preemption ? std::optional{job.run->preemption->time} : std::nullopt;
}

using NodeNames = std::set<std::string>;

/// Its reason, which for ReqNodeNotAvail goes on to name the nodes that it asks for among `closed`.
std::string reason_text(const Job& job, const NodeNames& closed);

/// When the planner last looked at it. It looks at every event, so for a waiting job that is now.
Time last_evaluated(const Job& job, Time now);

/// Names this record and no other.
JobRef ref_to(const Job& job);

/// Has a range of one task shown as if the task had left it.
void collapse_lone_task(Job& job);

/// Shows a range that was cut down to the tasks asked for as Slurm does: without its limit on
/// running tasks, and as a task if one is left.
void present_chosen_tasks(std::span<Job> jobs, std::span<const JobRef> asked);

struct MemoryRequest {
    Mebibytes size;
    bool per_cpu = false;
};

MemoryRequest memory_request(const Job& job);

/// "OK", or "NO" for a job that shares no node.
const char* oversubscription(const Job& job);

/// The requests for generic resources as Slurm restates them, "gres:gpu:V100:2". Empty if not made.
std::string tres_per_job(const Job& job);
std::string tres_per_node(const Job& job);
std::string tres_per_socket(const Job& job);
std::string tres_per_task(const Job& job);
std::string cpus_per_tres(const Job& job);
std::string memory_per_tres(const Job& job);

/// How much of an array's list of tasks is shown.
class TaskListLimit {
public:
    TaskListLimit() = default;
    /// As in SLURM_BITSTR_LEN: zero is no limit.
    explicit TaskListLimit(std::size_t bytes) : bytes_{bytes} {}
    static TaskListLimit from_environment();

    bool is_default() const { return !bytes_; }

    /// "4", "5-9%2", or "1,3,8,...%2" past the limit.
    std::string tasks(const ArrayPart& part) const;
    /// "123", "123_4" or "123_[5-9%2]".
    std::string id(const Job& job) const;

private:
    std::optional<std::size_t> bytes_;
};

/// Zero if the tree has no such entry.
std::uint32_t association_id(const AccountTree& tree, const Job& job);
std::uint32_t qos_id(const AccountTree& tree, std::string_view name);

}  // namespace berth::cli
