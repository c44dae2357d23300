/// What a user asks for. Unset and empty members were not asked for.
///
/// Slurm's small languages stay as the text that was typed, because the commands print it back.
/// The controller parses them into a `Shape`, which like requests share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/mebibytes.h"
#include "base/time.h"
#include "model/transfer.h"
#include "syntax/signal.h"

namespace berth {

inline constexpr std::size_t max_script_bytes = 4 << 20;
inline constexpr std::size_t max_environment_bytes = 4 << 20;
/// For all the text of a JobRequest and its JobFiles together, since the controller keeps it in memory.
inline constexpr std::size_t max_request_bytes = 256 << 10;
inline constexpr std::size_t max_job_name_bytes = 1024;
/// For any count of nodes, tasks or CPUs.
inline constexpr std::uint32_t max_count = (1 << 24) - 1;

/// The part of a request that placement reads.
struct ResourceRequest {
    std::optional<std::uint32_t> min_nodes;
    std::optional<std::uint32_t> max_nodes;  // "-N3" sets both.
    std::optional<std::uint32_t> tasks;
    std::optional<std::uint32_t> tasks_per_node;
    std::optional<std::uint32_t> tasks_per_socket;
    std::optional<std::uint32_t> tasks_per_core;
    std::optional<std::uint32_t> tasks_per_gpu;
    std::optional<std::uint32_t> cpus_per_task;
    std::optional<std::uint32_t> cpus_per_gpu;
    std::optional<std::uint32_t> min_cpus_per_node;
    std::optional<std::uint32_t> sockets_per_node;
    std::optional<std::uint32_t> cores_per_socket;
    std::optional<std::uint32_t> threads_per_core;

    std::optional<Mebibytes> memory_per_node;  // At most one of these three. Zero is all of each node's.
    std::optional<Mebibytes> memory_per_cpu;
    std::optional<Mebibytes> memory_per_gpu;
    std::optional<Mebibytes> tmp_disk;

    std::string gres;
    std::string gpus;
    std::string gpus_per_node;
    std::string gpus_per_socket;
    std::string gpus_per_task;
    std::string licences;

    std::string constraint;
    std::string prefer;
    std::string required_nodes;
    std::string excluded_nodes;

    bool exclusive = false;
    bool contiguous = false;
    bool overcommit = false;     // All of a node's tasks share the CPUs of one.
    bool spread = false;         // Over as many nodes as there are tasks, and evenly.
    bool use_min_nodes = false;  // The low end of a node range, not the high one.

    bool operator==(const ResourceRequest&) const = default;
};

/// Apart from the request, because a sweep's jobs differ in these and are alike in all else.
struct JobFiles {
    std::string work_dir;  // Absolute.
    std::string input;     // Patterns, as typed.
    std::string output;
    std::string error;
    std::optional<bool> append;
    std::string command;  // The script's absolute path and its arguments. Empty for --wrap and standard input.
    std::string submit_dir;
    std::string submit_line;
    std::vector<Copy> copies;  // What a transfer does in place of a script.

    bool operator==(const JobFiles&) const = default;
};

/// What made a job, and so what ends it. The numbers are stored.
enum class JobKind : std::uint8_t {
    Batch = 0,     // Its script's end.
    Srun = 1,      // That of its first step, or of srun.
    Salloc = 2,    // That of salloc.
    Detached = 3,  // salloc --no-shell: once it has started, only scancel or its limit.
    Transfer = 4,  // Its last copy's end.
};

struct JobRequest {
    JobKind kind = JobKind::Batch;
    std::string name;
    std::string partitions;  // Comma-separated.
    std::string account;
    std::string qos;
    std::string reservation;
    std::string wckey;
    std::string comment;
    std::string mail_user;
    std::string mail_types;        // As scontrol shows them: "END,FAIL".
    std::string batch_constraint;  // --batch: the features of the node that runs the script.
    std::string app;               // The type of the portal's that it was launched as, if any.

    ResourceRequest resources;

    std::optional<Duration> time_limit;  // `unlimited` for --time=0.
    std::optional<Duration> min_time;
    std::optional<Time> begin;
    std::optional<Time> deadline;
    std::int32_t nice = 0;
    std::optional<bool> requeue;
    std::optional<bool> cancel_on_invalid_dependency;
    bool survive_node_failure = false;
    std::optional<WarningSignal> warning;
    std::optional<std::uint32_t> max_switches;  // Leaf switches, for as long as it is willing to wait.
    std::optional<Duration> switch_wait;

    bool operator==(const JobRequest&) const = default;
};

/// A soft resource limit to carry from the submitting shell to the job.
struct ProcessLimit {
    std::int32_t resource = 0;  // RLIMIT_*.
    std::uint64_t value = 0;

    bool operator==(const ProcessLimit&) const = default;
};

/// What only the node needs. It goes to the store, and is not kept in the controller's memory.
struct Payload {
    std::string script;
    std::string environment;  // Each "NAME=value" ends in a zero byte.
    std::vector<std::string> arguments;
    bool login_environment = false;  // Start from what the user's login shell sets up on the node.
    std::uint32_t umask = 022;
    std::vector<ProcessLimit> limits;

    bool operator==(const Payload&) const = default;
};

/// Everything that sbatch sends.
struct Submission {
    JobRequest request;
    JobFiles files;
    Payload payload;
    std::string array;
    std::string dependency;
    bool hold = false;
    std::optional<std::uint32_t> priority;  // For root only.
    std::vector<Copy> stage_in;
    std::vector<Copy> stage_out;

    bool operator==(const Submission&) const = default;
};

}  // namespace berth
