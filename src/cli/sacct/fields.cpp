#include "cli/sacct/fields.h"

#include <array>

#include <fmt/core.h>

#include "syntax/duration.h"

namespace berth::cli::sacct {
namespace {

using R = const Record&;
using Column = Value (*)(R);
using std::chrono::microseconds;

template <Column column>
Value of_job(R r) {
    return r.is_step ? Value{} : column(r);
}

template <Column column>
Value of_step(R r) {
    return r.is_step ? column(r) : Value{};
}

/// A figure that a step has once it has been measured.
template <Column column>
Value measured(R r) {
    return r.is_step && r.usage() ? column(r) : Value{};
}

template <std::string JobRequest::* member>
Value requested(R r) {
    return r.request().*member;
}

Value id(R r) { return r.context.task_lists.id(r.job) + (r.is_step ? ".batch" : ""); }
Value raw_id(R r) { return fmt::format("{}{}", r.job.id, r.is_step ? ".batch" : ""); }
Value name(R r) { return r.is_step ? Value{"batch"} : r.request().name; }
Value partition(R r) { return r.job.partitions(); }
Value constraints(R r) { return r.request().resources.constraint; }
Value submit_line(R r) { return r.job.files->submit_line; }
Value work_dir(R r) { return r.job.files->work_dir; }
Value priority(R r) { return r.job.priority; }
Value qos_number(R r) { return qos_id(r.context.accounts, r.request().qos); }
Value uid(R r) { return r.job.owner().uid; }
Value gid(R r) { return r.job.owner().gid; }
Value user(R r) { return r.job.owner().user; }
Value group(R r) { return r.job.owner().group; }
Value reason(R r) { return to_string(r.reason()); }
Value unknown(R /*record*/) { return "Unknown"; }
Value one(R /*record*/) { return 1; }
Value frequency(R r) { return r.is_step ? "0" : "Unknown"; }
Value no_failed_step(R /*record*/) { return "0:0"; }
Value energy(R r) { return r.is_step || !r.job.run ? "0" : ""; }
Value exit_code(R r) { return fmt::format("{}:{}", r.exit().code, r.exit().signal); }

Value state(R r) {
    const bool says_who = !r.is_step && r.state() == JobState::Cancelled && r.job.ending && r.job.ending->cancelled_by;
    return says_who ? Value{fmt::format("CANCELLED by {}", *r.job.ending->cancelled_by)} : to_string(r.state());
}

/// The misspelling is Slurm's.
Value flags(R r) {
    if (!r.job.run) return "StartRecieved";
    return r.job.run->backfilled ? "SchedBackfill,StartRecieved" : "SchedMain,StartRecieved";
}

Value submit(R r) { return r.is_step ? r.job.run->started : r.job.submitted; }
Value eligible(R r) { return r.is_step ? Value{r.job.run->started} : value_or(eligible_time(r.job), "Unknown"); }
Value start(R r) { return value_or(r.start(), r.job.ending ? "None" : "Unknown"); }
Value time_limit(R r) { return format_duration_padded(r.job.time_limit); }
Value minutes_limit(R r) { return r.job.time_limit >= unlimited ? Value{"UNLIMITED"} : r.job.time_limit / 1min; }

/// A large job's CPU time comes to more than the century that stands for no limit.
Value cpu_length(Duration time) {
    constexpr std::chrono::days day{1};
    return time < unlimited ? Value{time} : fmt::format("{}-{}", time / day, format_duration_padded(time % day));
}

Value waited(R r) { return r.waited(); }
Value waited_cpu_raw(R r) { return r.waited().count() * r.job.spec->demand.least.cpus; }
Value waited_cpu(R r) { return cpu_length(Duration{waited_cpu_raw(r).number()}); }

Value cpus(R r) { return r.is_step ? r.held().cpus : tres_of(r.job).cpus; }
Value nodes(R r) { return r.is_step ? 1 : tres_of(r.job).nodes; }
Value held_nodes(R r) { return r.job.run ? nodes(r) : 0; }
Value asked_cpus(R r) { return r.is_step ? cpus(r) : r.job.spec->demand.least.cpus; }
Value asked_nodes(R r) { return r.is_step ? 1 : r.job.spec->demand.least.nodes; }
Value asked_memory(R r) { return r.context.sizes.format(r.job.spec->demand.least.memory); }
Value asked_tres(R r) { return format_tres_by_name(r.job.spec->demand.least, r.context.sizes); }
Value cpu_time_raw(R r) { return r.elapsed().count() * cpus(r).number(); }
Value batch_host(R r) { return r.job.run->batch_host; }
Value node_list(R r) { return r.is_step ? batch_host(r) : r.job.run ? Value{r.job.run->node_list} : "None assigned"; }

Value held_tres(R r) {
    return format_tres_by_name(r.held(), r.context.sizes, r.is_step ? Billing::Hidden : Billing::Shown);
}

/// "01:02:03", but with milliseconds in place of the hours if there are none: "02:03.456".
Value cpu_used(microseconds time) {
    const Duration whole = std::chrono::floor<Duration>(time);
    const auto milliseconds = (time - whole) / 1ms;
    if (whole >= 1h || milliseconds == 0) return cpu_length(whole);
    return fmt::format("{:02}:{:02}.{:03}", whole / 1min, whole % 1min / 1s, milliseconds);
}

microseconds total_time(R r) { return r.usage() ? r.usage()->user_cpu + r.usage()->system_cpu : 0us; }
Value user_cpu(R r) { return cpu_used(r.usage() ? r.usage()->user_cpu : 0us); }
Value system_cpu(R r) { return cpu_used(r.usage() ? r.usage()->system_cpu : 0us); }
Value task_cpu(R r) { return std::chrono::floor<Duration>(total_time(r)); }
Value rss(R r) {
    return r.context.sizes.format(static_cast<std::int64_t>(r.usage()->max_rss_kib) * 1024, SizeUnit::Bytes);
}
Value usage(R r) { return fmt::format("cpu={},energy=0,mem={}", r.context.notation.text(task_cpu(r)), rss(r).text()); }
Value usage_node(R r) { return fmt::format("cpu={0},energy={0},mem={0}", r.job.run->batch_host); }
Value usage_task(R /*record*/) { return "cpu=0,mem=0"; }
Value no_energy(R /*record*/) { return "energy=0"; }

using enum Need;

// clang-format off
constexpr auto table = std::to_array<Field>({
    {"Account", 10, requested<&JobRequest::account>},
    {"AdminComment", 15, blank},
    {"AllocCPUS", 10, cpus},
    {"AllocNodes", 10, held_nodes},
    {"AllocTRES", 10, held_tres},
    {"AssocID", 7, [](R r) -> Value { return association_id(r.context.accounts, r.job); }, Accounts},
    {"AveCPU", 10, measured<task_cpu>},
    {"AveCPUFreq", 10, of_step<zero>},
    {"AveDiskRead", 14, blank},
    {"AveDiskWrite", 14, blank},
    {"AvePages", 10, blank},
    {"AveRSS", 10, measured<rss>},
    {"AveVMSize", 10, blank},
    {"BlockID", 16, blank},
    {"Cluster", 10, [](R r) -> Value { return r.context.cluster; }, Cluster},
    {"Comment", 14, of_job<requested<&JobRequest::comment>>},
    {"Constraints", 19, of_job<constraints>},
    {"ConsumedEnergy", 14, energy},
    {"ConsumedEnergyRaw", 17, energy},
    {"Container", 19, blank},
    {"CPUTime", 10, [](R r) { return cpu_length(Duration{cpu_time_raw(r).number()}); }},
    {"CPUTimeRAW", 10, cpu_time_raw},
    {"DBIndex", -10, [](R r) -> Value { return r.job.id; }},
    {"DerivedExitCode", 15, of_job<no_failed_step>},
    {"Elapsed", 10, [](R r) -> Value { return r.elapsed(); }},
    {"ElapsedRaw", 10, [](R r) -> Value { return r.elapsed().count(); }},
    {"Eligible", 19, eligible},
    {"End", 19, [](R r) { return value_or(r.end(), "Unknown"); }},
    {"ExitCode", 8, exit_code},
    {"Flags", 19, of_job<flags>},
    {"GID", 6, of_job<gid>},
    {"Group", 9, of_job<group>},
    {"JobID", -12, id},
    {"JobIDRaw", -12, raw_id},
    {"JobName", 10, name},
    {"Layout", 9, of_step<unknown>},
    {"MaxDiskRead", 12, blank},
    {"MaxDiskReadNode", 15, blank},
    {"MaxDiskReadTask", 15, blank},
    {"MaxDiskWrite", 12, blank},
    {"MaxDiskWriteNode", 16, blank},
    {"MaxDiskWriteTask", 16, blank},
    {"MaxPages", 8, blank},
    {"MaxPagesNode", 12, blank},
    {"MaxPagesTask", 14, blank},
    {"MaxRSS", 10, measured<rss>},
    {"MaxRSSNode", 10, measured<batch_host>},
    {"MaxRSSTask", 10, measured<zero>},
    {"MaxVMSize", 10, blank},
    {"MaxVMSizeNode", 14, blank},
    {"MaxVMSizeTask", 14, blank},
    {"McsLabel", 12, blank},
    {"MinCPU", 10, measured<task_cpu>},
    {"MinCPUNode", 10, measured<batch_host>},
    {"MinCPUTask", 10, measured<zero>},
    {"NCPUS", 10, cpus},
    {"NNodes", 8, nodes},
    {"NodeList", 15, node_list},
    {"NTasks", 8, of_step<one>},
    {"Partition", 10, of_job<partition>},
    {"Priority", 10, of_job<priority>},
    {"QOS", 10, of_job<requested<&JobRequest::qos>>},
    {"QOSRAW", 6, of_job<qos_number>, Accounts},
    {"Reason", 22, of_job<reason>},
    {"ReqCPUFreq", 10, frequency},
    {"ReqCPUFreqGov", 13, frequency},
    {"ReqCPUFreqMax", 13, frequency},
    {"ReqCPUFreqMin", 13, frequency},
    {"ReqCPUS", 8, asked_cpus},
    {"ReqMem", 10, of_job<asked_memory>},
    {"ReqNodes", 8, asked_nodes},
    {"ReqTRES", 10, of_job<asked_tres>},
    {"Reservation", 20, of_job<requested<&JobRequest::reservation>>},
    {"ReservationId", 8, blank},
    {"Reserved", 10, of_job<waited>},
    {"ResvCPU", 10, of_job<waited_cpu>},
    {"ResvCPURAW", 10, of_job<waited_cpu_raw>},
    {"Start", 19, start},
    {"State", 10, state},
    {"Submit", 19, submit},
    {"SubmitLine", 20, of_job<submit_line>},
    {"Suspended", 10, [](R r) -> Value { return r.suspended(); }},
    {"SystemComment", 15, blank},
    {"SystemCPU", 10, system_cpu},
    {"Timelimit", 10, of_job<time_limit>},
    {"TimelimitRaw", 10, of_job<minutes_limit>},
    {"TotalCPU", 10, [](R r) { return cpu_used(total_time(r)); }},
    {"TRESUsageInAve", 14, measured<usage>},
    {"TRESUsageInMax", 14, measured<usage>},
    {"TRESUsageInMaxNode", 18, measured<usage_node>},
    {"TRESUsageInMaxTask", 18, measured<usage_task>},
    {"TRESUsageInMin", 14, measured<usage>},
    {"TRESUsageInMinNode", 18, measured<usage_node>},
    {"TRESUsageInMinTask", 18, measured<usage_task>},
    {"TRESUsageInTot", 14, measured<usage>},
    {"TRESUsageOutAve", 15, measured<no_energy>},
    {"TRESUsageOutMax", 15, blank},
    {"TRESUsageOutMaxNode", 19, blank},
    {"TRESUsageOutMaxTask", 19, blank},
    {"TRESUsageOutMin", 15, blank},
    {"TRESUsageOutMinNode", 19, blank},
    {"TRESUsageOutMinTask", 19, blank},
    {"TRESUsageOutTot", 15, measured<no_energy>},
    {"UID", 6, of_job<uid>},
    {"User", 9, of_job<user>},
    {"UserCPU", 10, user_cpu},
    {"WCKey", 10, of_job<requested<&JobRequest::wckey>>},
    {"WCKeyID", 10, of_job<zero>},
    {"WorkDir", 20, of_job<work_dir>},
});
// clang-format on

}  // namespace

std::span<const Field> fields() { return table; }

}  // namespace berth::cli::sacct
