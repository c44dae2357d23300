#include "cli/squeue/fields.h"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/core.h>

namespace berth::cli::squeue {
namespace {

using R = const Row&;

std::string id_text(R r) {
    if (r.task) return fmt::format("{}_{}", r.job.submission(), *r.task);
    constexpr std::size_t default_longest_id = 31;
    const std::string id = r.context.task_lists.id(r.job);
    return r.context.task_lists.is_default() ? id.substr(0, default_longest_id) : id;
}

Value id(R r) { return r.job.array ? Value{id_text(r)} : r.job.id; }

Value id_order(R r) { return r.id_order(); }

Value task_id(R r) {
    if (r.task) return *r.task;
    return r.job.array ? Value{r.context.task_lists.tasks(*r.job.array)} : "N/A";
}

Value priority_fraction(R r) {
    return fmt::format("{:.14f}", static_cast<double>(r.job.priority) / std::numeric_limits<std::uint32_t>::max());
}

Value priority(R r) { return r.job.priority; }
Value node_list(R r) { return r.job.run ? Value{r.job.run->node_list} : ""; }

/// A job without nodes comes after every name.
Value node_order(R r) { return r.job.run ? node_list(r) : "~"; }

Value reason(R r) {
    return r.job.reason == Reason::ReqNodeNotAvail ? Value{reason_text(r.job, r.context.closed_nodes)}
                                                   : to_string(r.job.reason);
}

Value nodes_or_reason(R r) {
    using enum JobState;
    const JobState state = r.job.state;
    if (state != Pending && state != Failed && state != Timeout && state != OutOfMemory && state != Deadline)
        return node_list(r);
    std::string text{'('};
    text += reason(r).text();
    text += ')';
    return text;
}

Value scheduled_nodes(R r) { return r.job.forecast ? value_or(r.job.forecast->node_list, "(null)") : "(null)"; }
Value dependency(R r) { return r.job.dependency ? value_or(to_string(*r.job.dependency), "(null)") : "(null)"; }
Value start(R r) { return value_or(start_time(r.job, r.now()), "N/A"); }
Value end(R r) { return value_or(end_time(r.job, r.now()), r.job.run ? "NONE" : "N/A"); }
Value end_order(R r) { return end_time(r.job, r.now()).value_or(r.job.run ? Time{} + 2 * unlimited : Time{}); }
Value time_used(R r) { return r.job.elapsed(r.now()); }

Value time_left(R r) { return r.job.time_limit >= unlimited ? unlimited : r.job.time_limit - r.job.elapsed(r.now()); }

Value pending_time(R r) { return (last_evaluated(r.job, r.now()) - r.job.submitted).count(); }

Value memory(R r) { return r.context.sizes.format(memory_request(r.job).size); }
Value memory_order(R r) { return memory_request(r.job).size.count(); }
Value disk(R r) { return r.context.sizes.format(r.resources().tmp_disk.value_or(Mebibytes{})); }
Value disk_order(R r) { return r.resources().tmp_disk.value_or(Mebibytes{}).count(); }
Value cpus(R r) { return tres_of(r.job).cpus; }
Value nodes(R r) { return tres_of(r.job).nodes; }
Value max_nodes(R r) { return r.job.run || !r.resources().max_nodes ? nodes(r) : *r.resources().max_nodes; }
Value sockets(R r) { return value_or(r.resources().sockets_per_node, "*"); }
Value cores(R r) { return value_or(r.resources().cores_per_socket, "*"); }
Value threads(R r) { return value_or(r.resources().threads_per_core, "*"); }

Value geometry(R r) {
    const Notation& n = r.context.notation;
    return fmt::format("{}:{}:{}", n.text(sockets(r)), n.text(cores(r)), n.text(threads(r)));
}

Value exit_code(R r) { return wait_status(exit_of(r.job)); }

/// Slurm leaves a pattern that the user wrote as it is, and tools fill it in themselves.
Value stream_file(R r, Stream stream, const std::string& pattern) {
    if (pattern.starts_with('/')) return pattern;
    if (pattern.empty() && (stream == Stream::Input || !r.job.is_range())) return stream_path(r.job, stream);
    return fmt::format("{}/{}", r.job.files->work_dir, pattern.empty() ? "slurm-%A_%a.out" : pattern);
}

Value standard_input(R r) { return stream_file(r, Stream::Input, r.job.files->input); }
Value standard_output(R r) { return stream_file(r, Stream::Output, r.job.files->output); }

Value standard_error(R r) {
    const std::string& pattern = r.job.files->error;
    return pattern.empty() ? standard_output(r) : stream_file(r, Stream::Error, pattern);
}

template <std::string JobRequest::* member>
Value requested(R r) {
    return value_or(r.request().*member, "(null)");
}

template <std::string ResourceRequest::* member>
Value resource(R r) {
    return value_or(r.resources().*member, "(null)");
}

template <std::string (*restate)(const Job&)>
Value restated(R r) {
    return value_or(restate(r.job), "N/A");
}

Value cluster(R r) { return r.context.cluster; }
Value partitions(R r) { return r.partitions; }
Value state(R r) { return to_string(r.job.state); }
Value user_id(R r) { return r.job.owner().uid; }
Value user_name(R r) { return r.job.owner().user; }
Value unfederated(R /*row*/) { return "NA"; }
Value no_time(R /*row*/) { return 0s; }

Value step_id(R r) { return fmt::format("{}.{}", display_id(r.job), step_label(*r.step)); }
Value step_cpus(R r) { return is_script(*r.step) ? 0 : r.step->held.cpus; }
Value step_frequency(R r) { return is_script(*r.step) ? "0-0:0" : "Unknown-Unknown:Unknown"; }

using enum Need;

// clang-format off
constexpr auto jobs = std::to_array<Field>({
    {{'a', "Account", "ACCOUNT"}, requested<&JobRequest::account>},
    {{0, "AccrueTime", "ACCRUE_TIME"}, [](R r) { return value_or(accrue_time(r.job, r.now()), "N/A"); }},
    {{0, "admin_comment", "ADMIN_COMMENT"}, null},
    {{0, "AllocNodes", "ALLOC_NODES"}, [](R r) { return value_or(r.job.owner().host, "(null)"); }},
    {{0, "AllocSID", "ALLOC_SID"}, zero},
    {{'F', "ArrayJobID", "ARRAY_JOB_ID"}, [](R r) -> Value { return r.job.submission(); }},
    {{'K', "ArrayTaskID", "ARRAY_TASK_ID"}, task_id},
    {{0, "AssocID", "ASSOC_ID"}, [](R r) -> Value { return association_id(r.context.accounts, r.job); }, Accounts},
    {{0, "BatchFlag", "BATCH_FLAG"}, [](R r) -> Value { return r.job.is_batch(); }},
    {{'B', "BatchHost", "EXEC_HOST"}, [](R r) { return r.job.run ? Value{r.job.run->batch_host} : "n/a"; }},
    {{0, "BoardsPerNode", "BOARDS_PER_NODE"}, zero},
    {{0, "BurstBuffer", "BURST_BUFFER"}, null},
    {{0, "BurstBufferState", "BURST_BUFFER_STATE"}, null},
    {{0, "Cluster", "CLUSTER"}, cluster, Cluster},
    {{0, "ClusterFeature", "CLUSTER_FEATURES"}, null},
    {{'o', "Command", "COMMAND"}, [](R r) { return value_or(r.job.files->command, "(null)"); }, Files},
    {{'k', "Comment", "COMMENT"}, requested<&JobRequest::comment>},
    {{0, "Container", "CONTAINER"}, null},
    {{'O', "Contiguous", "CONTIGUOUS"}, [](R r) -> Value { return r.resources().contiguous; }},
    {{'I', "Cores", "CORES_PER_SOCKET"}, cores},
    {{'X', "CoreSpec", "CORE_SPEC"}, not_available},
    {{0, "cpus-per-task", "CPUS_PER_TASK"}, [](R r) -> Value { return r.resources().cpus_per_task.value_or(1); }},
    {{0, "cpus-per-tres", "CPUS_PER_TRES"}, restated<cpus_per_tres>},
    {{0, "Deadline", "DEADLINE"}, [](R r) { return value_or(r.request().deadline, "N/A"); }},
    {{0, "DelayBoot", "DELAY_BOOT"}, no_time},
    {{'E', "Dependency", "DEPENDENCY"}, dependency},
    {{0, "DerivedEC", "DERIVED_EC"}, [](R r) -> Value { return wait_status(derived_exit(r.job)); }, EndedSteps},
    {{0, "EligibleTime", "ELIGIBLE_TIME"}, [](R r) { return value_or(eligible_time(r.job), "N/A"); }},
    {{'e', "EndTime", "END_TIME"}, end, Forecasts, end_order},
    {{'x', "ExcNodes", "EXC_NODES", ValueOverflows}, [](R r) -> Value { return r.resources().excluded_nodes; }},
    {{0, "exit_code", "EXIT_CODE"}, exit_code},
    {{'f', "Feature", "FEATURES"}, resource<&ResourceRequest::constraint>},
    {{'G', "GroupID", "GROUP"}, [](R r) -> Value { return r.job.owner().gid; }},
    {{'g', "GroupName", "GROUP"}, [](R r) -> Value { return r.job.owner().group; }},
    {{0, "HetJobID|PackJobID", "HET_JOB_ID"}, not_available},
    {{0, "HetJobIDSet|PackJobIDSet", "HET_JOB_ID_SET"}, not_available},
    {{0, "HetJobOffset|PackJobOffset", "HET_JOB_OFFSET"}, not_available},
    {{'i', "JobArrayID", "JOBID"}, id, Nothing, id_order},
    {{'A', "JobID", "JOBID"}, [](R r) -> Value { return r.job.id; }},
    {{0, "LastSchedEval", "LAST_SCHED_EVAL"}, [](R r) -> Value { return last_evaluated(r.job, r.now()); }},
    {{'W', "Licenses", "LICENSES"}, resource<&ResourceRequest::licences>},
    {{0, "MaxCPUs", "MAX_CPUS"}, cpus},
    {{0, "MaxNodes", "MAX_NODES"}, max_nodes},
    {{0, "MCSLabel", "MCSLABEL"}, null},
    {{0, "mem-per-tres", "MEM_PER_TRES"}, restated<memory_per_tres>},
    {{'c', "MinCpus", "MIN_CPUS"}, [](R r) -> Value { return r.job.spec->demand.cpus_per_node; }},
    {{'m', "MinMemory", "MIN_MEMORY"}, memory, Nothing, memory_order},
    {{0, "MinTime", "TIME_MIN"}, [](R r) -> Value { return r.request().min_time.value_or(0s); }},
    {{'d', "MinTmpDisk", "MIN_TMP_DISK"}, disk, Nothing, disk_order},
    {{'j', "Name", "NAME"}, [](R r) -> Value { return r.request().name; }},
    {{0, "Network", "NETWORK"}, null},
    {{'y', "Nice", "NICE"}, [](R r) -> Value { return r.request().nice; }},
    {{'N', "NodeList", "NODELIST", BothOverflow}, node_list, Nothing, node_order},
    {{0, "NTPerBoard", "NTASKS_PER_BOARD"}, zero},
    {{0, "NTPerCore", "NTASKS_PER_CORE"}, [](R r) { return value_or(r.resources().tasks_per_core, "N/A"); }},
    {{0, "NTPerNode", "NTASKS_PER_NODE"}, [](R r) { return value_or(r.resources().tasks_per_node, "0"); }},
    {{0, "NTPerSocket", "NTASKS_PER_SOCKET"}, [](R r) { return value_or(r.resources().tasks_per_socket, "N/A"); }},
    {{'C', "NumCPUs", "CPUS"}, cpus},
    {{'D', "NumNodes", "NODES"}, nodes},
    {{0, "NumTasks", "TASKS"}, [](R r) -> Value { return tasks_of(r.job); }},
    {{0, "Origin", "ORIGIN"}, unfederated},
    {{0, "OriginRaw", "ORIGIN_RAW"}, unfederated},
    {{'h', "OverSubscribe", "OVER_SUBSCRIBE"}, [](R r) -> Value { return oversubscription(r.job); }},
    {{'P', "Partition", "PARTITION"}, partitions},
    {{0, "PendingTime", "PENDING_TIME"}, pending_time},
    {{0, "PreemptTime", "PREEMPT_TIME"}, [](R r) { return value_or(preempt_time(r.job), "N/A"); }},
    {{0, "Prefer", "PREFER"}, resource<&ResourceRequest::prefer>},
    {{'p', "Priority", "PRIORITY"}, priority_fraction, Nothing, priority},
    {{'Q', "PriorityLong", "PRIORITY"}, priority},
    {{0, "Profile", "PROFILE"}, [](R) -> Value { return "NotSet"; }},
    {{'q', "QOS", "QOS"}, requested<&JobRequest::qos>},
    {{'r', "Reason", "REASON"}, reason},
    {{'R', "ReasonList", "NODELIST(REASON)", BothOverflow}, nodes_or_reason},
    {{0, "Reboot", "REBOOT"}, zero},
    {{'n', "ReqNodes", "REQ_NODES", ValueOverflows}, [](R r) -> Value { return r.resources().required_nodes; }},
    {{0, "ReqSwitch", "REQ_SWITCH"}, [](R r) -> Value { return r.job.request().max_switches.value_or(0); }},
    {{0, "Requeue", "REQUEUE"}, [](R r) -> Value { return r.request().requeue.value_or(false); }},
    {{'v', "Reservation", "RESERVATION"}, [](R r) { return value_or(r.job.reservation(), "(null)"); }},
    {{0, "ResizeTime", "RESIZE_TIME"}, not_available},
    {{0, "RestartCnt", "RESTART_COUNT"}, [](R r) -> Value { return r.job.restarts; }},
    {{'Y', "SchedNodes", "SCHEDNODES", BothOverflow}, scheduled_nodes, Forecasts},
    {{'z', "SCT", "S:C:T"}, geometry},
    {{'s', "SelectJobInfo", ""}, blank},
    {{0, "SiblingsActive", "ACTIVE_SIBLINGS"}, unfederated},
    {{0, "SiblingsActiveRaw", "ACTIVE_SIBLINGS_RAW"}, unfederated},
    {{0, "SiblingsViable", "VIABLE_SIBLINGS"}, unfederated},
    {{0, "SiblingsViableRaw", "VIALBLE_SIBLINGS_RAW"}, unfederated},
    {{'H', "Sockets", "SOCKETS_PER_NODE"}, sockets},
    {{0, "SPerBoard", "SOCKETS_PER_BOARD"}, zero},
    {{'S', "StartTime", "START_TIME"}, start, Forecasts},
    {{'T', "State", "STATE"}, state},
    {{'t', "StateCompact", "ST"}, [](R r) -> Value { return short_name(r.job.state); }},
    {{0, "STDERR", "STDERR"}, standard_error, Files},
    {{0, "STDIN", "STDIN"}, standard_input, Files},
    {{0, "STDOUT", "STDOUT"}, standard_output, Files},
    {{'V', "SubmitTime", "SUBMIT_TIME"}, [](R r) -> Value { return r.job.submitted; }},
    {{0, "system_comment", "SYSTEM_COMMENT"}, null},
    {{'J', "Threads", "THREADS_PER_CORE"}, threads},
    {{'L', "TimeLeft", "TIME_LEFT", ValueOverflows}, time_left},
    {{'l', "TimeLimit", "TIME_LIMIT", ValueOverflows}, [](R r) -> Value { return r.job.time_limit; }},
    {{'M', "TimeUsed", "TIME", ValueOverflows}, time_used},
    {{0, "tres-alloc|tres", "TRES_ALLOC"}, [](R r) -> Value { return format_tres(tres_of(r.job)); }},
    {{0, "tres-bind", "TRES_BIND"}, not_available},
    {{0, "tres-freq", "TRES_FREQ"}, not_available},
    {{0, "tres-per-job", "TRES_PER_JOB"}, restated<tres_per_job>},
    {{'b', "tres-per-node|gres", "TRES_PER_NODE"}, restated<tres_per_node>},
    {{0, "tres-per-socket", "TRES_PER_SOCKET"}, restated<tres_per_socket>},
    {{0, "tres-per-task", "TRES_PER_TASK"}, restated<tres_per_task>},
    {{'U', "UserID", "UID"}, user_id},
    {{'u', "UserName", "USER"}, user_name},
    {{0, "Wait4Switch", "WAIT4SWITCH"}, [](R r) -> Value { return r.job.request().switch_wait.value_or(0s); }},
    {{'w', "WCKey", "WCKEY"}, requested<&JobRequest::wckey>},
    {{'Z', "WorkDir", "WORK_DIR"}, [](R r) -> Value { return r.job.files->work_dir; }, Files},
});

constexpr auto steps = std::to_array<Field>({
    {{0, "ArrayJobID", "ARRAY_JOB_ID"}, [](R r) { return r.job.array ? Value{r.job.array->array} : 0; }},
    {{0, "ArrayTaskID", "ARRAY_TASK_ID"}, task_id},
    {{0, "Cluster", "CLUSTER"}, cluster, Cluster},
    {{0, "Container", "CONTAINER"}, null},
    {{0, "CPUFreq", "CPU_FREQ"}, step_frequency},
    {{0, "cpus-per-tres", "CPUS_PER_TRES"}, null},
    {{0, "JobID", "JOB_ID"}, [](R r) -> Value { return r.job.id; }},
    {{0, "mem-per-tres", "MEM_PER_TRES"}, null},
    {{0, "Network", "NETWORK"}, null},
    {{'N', "Nodes", "NODELIST", BothOverflow}, [](R r) -> Value { return r.step->node_list; }},
    {{0, "NumCPUs", "NUM_CPUS"}, step_cpus},
    {{'A', "NumTasks", "TASKS"}, [](R r) -> Value { return r.step->tasks; }},
    {{'P', "Partition", "PARTITION"}, partitions},
    {{0, "ResvPorts|ResvPort", "RESERVED_PORTS"}, null},
    {{'S', "StartTime", "START_TIME"}, [](R r) -> Value { return r.step->started; }},
    {{'i', "StepID", "STEPID"}, step_id, Nothing, id_order},
    {{'j', "StepName", "NAME"}, [](R r) -> Value { return r.step->name; }},
    {{0, "StepState", "STATE"}, [](R r) -> Value { return to_string(state_of(r.job, *r.step)); }},
    {{'l', "TimeLimit", "TIME_LIMIT"}, [](R r) -> Value { return r.step->time_limit; }},
    {{'M', "TimeUsed", "TIME", ValueOverflows}, [](R r) -> Value { return elapsed(r.job, *r.step, r.now()); }},
    {{0, "tres-bind", "TRES_BIND"}, null},
    {{0, "tres-freq", "TRES_FREQ"}, null},
    {{'b', "tres-per-node|gres", "TRES_PER_JOB"}, [](R r) { return value_or(tres_per_node(*r.step), "(null)"); }},
    {{0, "tres-per-socket", "TRES_PER_SOCKET"}, null},
    {{0, "tres-per-step|tres-per-job", "TRES_PER_STEP"}, null},
    {{0, "tres-per-task", "TRES_PER_TASK"}, null},
    {{'U', "UserID", "UID"}, user_id},
    {{'u', "UserName", "USER"}, user_name},
});
// clang-format on

}  // namespace

std::span<const Field> job_fields() { return jobs; }

std::span<const Field> step_fields() { return steps; }

}  // namespace berth::cli::squeue
