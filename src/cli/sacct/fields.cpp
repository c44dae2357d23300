#include "cli/sacct/fields.h"

#include <algorithm>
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
    return r.step ? Value{} : column(r);
}

template <Column column>
Value of_step(R r) {
    return r.step ? column(r) : Value{};
}

/// A figure that a step has once it has been measured.
template <Column column>
Value measured(R r) {
    return r.step && r.usage ? column(r) : Value{};
}

/// Only the sum of the tasks' CPU times is kept, so their least and most are known only for a lone task.
template <Column column>
Value of_lone_task(R r) {
    return r.step && r.step->tasks == 1 ? measured<column>(r) : Value{};
}

template <std::string JobRequest::* member>
Value requested(R r) {
    return r.request().*member;
}

std::string suffix(R r) { return r.step ? "." + step_label(*r.step) : ""; }
Value id(R r) { return r.context.task_lists.id(r.job) + suffix(r); }
Value raw_id(R r) { return fmt::format("{}{}", r.job.id, suffix(r)); }
Value name(R r) { return r.step ? r.step->name : r.request().name; }
Value partition(R r) { return r.job.partitions(); }
Value constraints(R r) { return r.request().resources.constraint; }
Value submit_line(R r) { return r.step ? r.step->submit_line : r.job.files->submit_line; }
Value work_dir(R r) { return r.job.files->work_dir; }
Value priority(R r) { return r.job.priority; }
Value qos_number(R r) { return qos_id(r.context.accounts, r.request().qos); }
Value uid(R r) { return r.job.owner().uid; }
Value gid(R r) { return r.job.owner().gid; }
Value user(R r) { return r.job.owner().user; }
Value group(R r) { return r.job.owner().group; }
Value reason(R r) { return to_string(r.reason()); }
Value layout(R r) { return layout_of(*r.step); }
Value tasks(R r) { return r.step->tasks; }
Value frequency(R r) { return r.step && is_script(*r.step) ? "0" : "Unknown"; }
Value derived_exit_code(R r) { return format_exit(derived_exit(r.job)); }
Value energy(R r) { return r.step || !r.job.run ? "0" : ""; }
Value exit_code(R r) { return format_exit(r.exit()); }

Value state(R r) {
    const Boxed<Ending>& ending = r.step ? r.step->ending : r.job.ending;
    const bool says_who = r.state() == JobState::Cancelled && ending && ending->cancelled_by;
    return says_who ? Value{fmt::format("CANCELLED by {}", *ending->cancelled_by)} : to_string(r.state());
}

/// The misspelling is Slurm's.
Value flags(R r) {
    if (!r.job.run) return "StartRecieved";
    return r.job.run->backfilled ? "SchedBackfill,StartRecieved" : "SchedMain,StartRecieved";
}

Value submit(R r) { return r.step ? r.step->started : r.job.submitted; }
Value eligible(R r) { return r.step ? Value{r.step->started} : value_or(eligible_time(r.job), "Unknown"); }
Value start(R r) { return value_or(r.start(), r.job.ending ? "None" : "Unknown"); }
Value time_limit(R r) { return format_duration_padded(r.job.time_limit); }
Value minutes_limit(R r) { return r.job.time_limit >= unlimited ? Value{"UNLIMITED"} : r.job.time_limit / 1min; }

Value cpu_length(Duration time) { return time < unlimited ? Value{time} : format_cpu_time(time); }

Value waited(R r) { return r.waited(); }
Value waited_cpu_raw(R r) { return r.waited().count() * r.job.spec->demand.least.cpus; }
Value waited_cpu(R r) { return cpu_length(Duration{waited_cpu_raw(r).number()}); }

Value cpus(R r) { return r.step ? r.step->held.cpus : tres_of(r.job).cpus; }
Value nodes(R r) { return r.step ? r.step->held.nodes : tres_of(r.job).nodes; }
Value held_nodes(R r) { return r.job.run ? nodes(r) : 0; }
Value asked_cpus(R r) { return r.step ? cpus(r) : r.job.spec->demand.least.cpus; }
Value asked_nodes(R r) { return r.step ? nodes(r) : r.job.spec->demand.least.nodes; }
Value asked_memory(R r) { return r.context.sizes.format(r.job.spec->demand.least.memory); }
Value reservation(R r) { return r.job.reservation(); }
Value asked_tres(R r) { return format_tres_by_name(r.job.spec->demand.least, r.context.sizes); }
Value cpu_time_raw(R r) { return r.elapsed().count() * cpus(r).number(); }
Value node_list(R r) {
    return r.step ? Value{r.step->node_list} : r.job.run ? Value{r.job.run->node_list} : "None assigned";
}

Value held_tres(R r) {
    return format_tres_by_name(r.held(), r.context.sizes, r.step ? Billing::Hidden : Billing::Shown);
}

/// "01:02:03", but with milliseconds in place of the hours if there are none: "02:03.456".
Value cpu_used(microseconds time) {
    const Duration whole = std::chrono::floor<Duration>(time);
    const auto milliseconds = (time - whole) / 1ms;
    if (whole >= 1h || milliseconds == 0) return cpu_length(whole);
    return fmt::format("{:02}:{:02}.{:03}", whole / 1min, whole % 1min / 1s, milliseconds);
}

microseconds total_time(R r) { return r.usage ? r.usage->user_cpu + r.usage->system_cpu : 0us; }
Value user_cpu(R r) { return cpu_used(r.usage ? r.usage->user_cpu : 0us); }
Value system_cpu(R r) { return cpu_used(r.usage ? r.usage->system_cpu : 0us); }
Value mean_cpu(R r) { return std::chrono::floor<Duration>(total_time(r) / r.step->tasks); }

Value size(R r, std::uint64_t kib) {
    return r.context.sizes.format(static_cast<std::int64_t>(kib) * 1024, SizeUnit::Bytes);
}
std::uint64_t total_rss_kib(R r) { return std::max(r.usage->total_rss_kib, r.usage->max_rss_kib); }
Value mean_rss(R r) { return size(r, total_rss_kib(r) / r.step->tasks); }
Value max_rss(R r) { return size(r, r.usage->max_rss_kib); }
Value max_rss_node(R r) { return r.step->shares.size() == 1 ? r.step->node_list : r.usage->max_rss_node; }
Value max_rss_task(R r) { return r.usage->max_rss_task; }

/// Without the CPU time if that is blank.
Value usage_list(R r, const Value& cpu, const Value& memory) {
    const std::string time = r.context.notation.text(cpu);
    return fmt::format("{}energy=0,mem={}", time.empty() ? "" : "cpu=" + time + ",", memory.text());
}

Value mean_usage(R r) { return usage_list(r, mean_cpu(r), mean_rss(r)); }
Value max_usage(R r) { return usage_list(r, of_lone_task<mean_cpu>(r), max_rss(r)); }
Value total_usage(R r) {
    return usage_list(r, cpu_length(std::chrono::floor<Duration>(total_time(r))), size(r, total_rss_kib(r)));
}

Value usage_node(R r) {
    if (r.step->tasks > 1) return fmt::format("mem={}", max_rss_node(r).text());
    return fmt::format("cpu={0},energy={0},mem={0}", r.step->node_list);
}

Value usage_task(R r) { return fmt::format("{}mem={}", r.step->tasks == 1 ? "cpu=0," : "", r.usage->max_rss_task); }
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
    {"AveCPU", 10, measured<mean_cpu>},
    {"AveCPUFreq", 10, of_step<zero>},
    {"AveDiskRead", 14, blank},
    {"AveDiskWrite", 14, blank},
    {"AvePages", 10, blank},
    {"AveRSS", 10, measured<mean_rss>},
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
    {"DerivedExitCode", 15, of_job<derived_exit_code>, Steps},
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
    {"Layout", 9, of_step<layout>},
    {"MaxDiskRead", 12, blank},
    {"MaxDiskReadNode", 15, blank},
    {"MaxDiskReadTask", 15, blank},
    {"MaxDiskWrite", 12, blank},
    {"MaxDiskWriteNode", 16, blank},
    {"MaxDiskWriteTask", 16, blank},
    {"MaxPages", 8, blank},
    {"MaxPagesNode", 12, blank},
    {"MaxPagesTask", 14, blank},
    {"MaxRSS", 10, measured<max_rss>},
    {"MaxRSSNode", 10, measured<max_rss_node>},
    {"MaxRSSTask", 10, measured<max_rss_task>},
    {"MaxVMSize", 10, blank},
    {"MaxVMSizeNode", 14, blank},
    {"MaxVMSizeTask", 14, blank},
    {"McsLabel", 12, blank},
    {"MinCPU", 10, of_lone_task<mean_cpu>},
    {"MinCPUNode", 10, of_lone_task<node_list>},
    {"MinCPUTask", 10, of_lone_task<zero>},
    {"NCPUS", 10, cpus},
    {"NNodes", 8, nodes},
    {"NodeList", 15, node_list},
    {"NTasks", 8, of_step<tasks>},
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
    {"Reservation", 20, of_job<reservation>},
    {"ReservationId", 8, blank},
    {"Reserved", 10, of_job<waited>},
    {"ResvCPU", 10, of_job<waited_cpu>},
    {"ResvCPURAW", 10, of_job<waited_cpu_raw>},
    {"Start", 19, start},
    {"State", 10, state},
    {"Submit", 19, submit},
    {"SubmitLine", 20, submit_line},
    {"Suspended", 10, [](R r) -> Value { return r.suspended(); }},
    {"SystemComment", 15, blank},
    {"SystemCPU", 10, system_cpu},
    {"Timelimit", 10, of_job<time_limit>},
    {"TimelimitRaw", 10, of_job<minutes_limit>},
    {"TotalCPU", 10, [](R r) { return cpu_used(total_time(r)); }},
    {"TRESUsageInAve", 14, measured<mean_usage>},
    {"TRESUsageInMax", 14, measured<max_usage>},
    {"TRESUsageInMaxNode", 18, measured<usage_node>},
    {"TRESUsageInMaxTask", 18, measured<usage_task>},
    {"TRESUsageInMin", 14, of_lone_task<mean_usage>},
    {"TRESUsageInMinNode", 18, of_lone_task<usage_node>},
    {"TRESUsageInMinTask", 18, of_lone_task<usage_task>},
    {"TRESUsageInTot", 14, measured<total_usage>},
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
