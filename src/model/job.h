/// An accepted job, from the queue to the history.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/boxed.h"
#include "base/ids.h"
#include "base/packed.h"
#include "model/job_request.h"
#include "model/job_state.h"
#include "model/node.h"
#include "model/reports.h"
#include "model/step.h"
#include "syntax/dependency.h"
#include "syntax/file_pattern.h"
#include "syntax/index_set.h"
#include "syntax/job_ref.h"

namespace berth {

/// A user as the kernel and the name service of their host know them.
struct Identity {
    Uid uid{};
    Gid gid{};
    std::string user;
    std::string group;
    std::vector<Gid> group_ids;  // All groups, with their names in the same order.
    std::vector<std::string> group_names;
    std::string home;
    std::string shell;
    std::string host;

    bool operator==(const Identity&) const = default;
};

/// What a request comes to in its first partition, once the site's defaults are applied.
struct Demand {
    Tres least;
    std::uint32_t tasks = 1;
    std::uint32_t cpus_per_node = 1;
    std::optional<Mebibytes> memory_per_cpu;  // At most one of these two.
    std::optional<Mebibytes> memory_per_node;

    bool operator==(const Demand&) const = default;
};

/// The part of a job that changes only when someone updates it. An array's tasks share one.
struct JobSpec {
    JobRequest request;  // With the partitions, account, QOS and `requeue` filled in.
    Identity owner;
    Demand demand;

    bool operator==(const JobSpec&) const = default;
};

/// A record of an array is either one task, or the range of tasks that have not been split off yet.
/// The range has the array's id, and hands it to the last task that leaves.
struct ArrayPart {
    JobId array{};
    std::optional<std::uint32_t> task;
    IndexSet range;  // Empty for a task.
    std::uint32_t throttle = 0;

    // Of the array as it was submitted.
    std::uint32_t count = 0;
    std::uint32_t min = 0;
    std::uint32_t max = 0;
    std::uint32_t step = 1;

    bool operator==(const ArrayPart&) const = default;
};

/// What a job holds on one node.
struct NodeShare {
    std::string node;
    std::uint32_t tasks = 0;
    IndexSet cpus;
    Mebibytes memory;
    std::vector<GresUse> gres;

    bool operator==(const NodeShare&) const = default;
};

/// A host's part in an attempt: all of the job's nodes that its agent serves.
struct Deployment {
    std::string host;
    std::uint64_t spool = 0;  // Names the agent's spool that was given the launch.
    bool is_done = false;

    bool operator==(const Deployment&) const = default;
};

/// The meters that an attempt runs, by their owners' ids. Zero is none.
struct Charge {
    std::uint32_t association = 0;
    std::uint32_t qos = 0;
    std::uint32_t partition_qos = 0;
    double factor = 1;

    bool operator==(const Charge&) const = default;
};

/// A running job has been chosen to make way for another.
struct Preemption {
    Time time;
    JobId by{};
    bool requeues = false;

    bool operator==(const Preemption&) const = default;
};

/// One attempt at a job.
struct Run {
    Time started;
    std::string partition;
    std::vector<NodeShare> shares;  // In the order of nodes.
    std::string node_list;          // Their names, folded.
    std::string batch_host;
    Tres held;
    std::uint32_t tasks = 0;
    std::optional<Mebibytes> memory_per_cpu;  // As in Demand, but for the partition that it got.
    std::optional<Mebibytes> memory_per_node;
    bool backfilled = false;  // It passed a job that was ahead of it.
    std::optional<Time> suspended_since;
    Duration suspended_for{};  // In earlier suspensions.
    Charge charge;
    std::string reservation;
    std::optional<Time> cutoff;  // Where its reservation or its grace time ends, whatever its limit.
    std::optional<Preemption> preemption;
    std::uint32_t reminded = 0;  // The last percentage of its time limit that its owner was mailed about.
    std::vector<Deployment> deployments;
    /// Ascending. The controller keeps those that are unfinished, and a history lists all. Blank in
    /// listings that do not ask for them.
    std::vector<Step> steps;

    bool operator==(const Run&) const = default;
};

/// When and where the planner expects a waiting job to start.
struct Forecast {
    Time start;  // If every job runs to its limit.
    std::string node_list;

    bool operator==(const Forecast&) const = default;
};

/// Ties a job to the transfers that its #BERTH lines ask for. Each of the three has one, with the same ids.
struct Staging {
    JobId job{};
    std::optional<JobId> in;
    std::optional<JobId> out;
    bool is_free = false;        // Its turn has come.
    std::optional<Ending> doom;  // Its turn never will, and it is to end so.

    bool operator==(const Staging&) const = default;
};

/// The numbers are stored.
enum class Hold : std::uint8_t { None = 0, User = 1, Admin = 2, Requeue = 3 };

struct Job {
    JobId id{};
    JobState state = JobState::Pending;
    Reason reason = Reason::None;
    Hold hold = Hold::None;
    bool priority_is_fixed = false;  // An admin set it.
    std::uint32_t priority = 0;      // Zero while held.
    std::uint32_t restarts = 0;
    Packed<JobSpec> spec;
    Packed<JobFiles> files;  // With `append` filled in. Blank in listings that do not ask for it.
    Time submitted;
    std::optional<Time> eligible;  // Since when it has been free to start, or its begin time.
    std::optional<Time> accruing;  // Since when it has gained priority with age.
    Duration time_limit = unlimited;
    Duration likely_run{};  // A guess from its owner's earlier jobs, made as it joined the queue.
    Duration patience{};    // Under the responsive policy, how long it lets quicker jobs go first.

    Boxed<ArrayPart> array;
    Boxed<Dependency> dependency;
    Boxed<Staging> staging;
    Boxed<Forecast> forecast;      // Only in listings that ask for it.
    Boxed<Priorities> priorities;  // Likewise.
    Boxed<Run> run;                // From its start on.
    Boxed<Ending> ending;          // From Completing on.

    const JobRequest& request() const { return spec->request; }
    const Identity& owner() const { return spec->owner; }
    bool is_transfer() const { return request().kind == JobKind::Transfer; }
    bool is_batch() const { return request().kind == JobKind::Batch || is_transfer(); }
    bool is_range() const { return array && !array->task; }

    /// The id that sbatch printed: the array's, or the job's own.
    JobId submission() const { return array ? array->array : id; }

    /// The one that it runs in, or all that it may.
    const std::string& partitions() const { return run ? run->partition : request().partitions; }

    /// The one that it runs in, or asks for.
    const std::string& reservation() const { return run ? run->reservation : request().reservation; }

    /// How long it has run, less the time that it spent suspended.
    Duration elapsed(Time now) const;

    /// When a job that has started reaches its time limit, if it runs on from `now`.
    Time own_limit_reached(Time now) const;
    /// That, or its cutoff if that is sooner.
    Time limit_reached(Time now) const;
};

/// "123", "123_4" or "123_[5-9%2]".
std::string display_id(const Job& job);

/// "5-9%2" for a range, "4" for a task.
std::string display_tasks(const ArrayPart& part);

/// Whether `ref` names the job or, for a range, any of its tasks.
bool names(const JobRef& ref, const Job& job);

enum class Stream : std::uint8_t { Input, Output, Error };

/// The absolute path of one of the script's streams.
std::string stream_path(const Job& job, Stream stream);

/// What the letters of a file pattern stand for in all of the job.
PatternValues pattern_values(const Job& job);

}  // namespace berth
