#include "cli/scontrol/job_sheet.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "cli/facts/cluster.h"
#include "cli/facts/step.h"
#include "cli/facts/tres.h"
#include "syntax/hostlist.h"

namespace berth::cli::scontrol {
namespace {

Value or_null(const std::string& text) { return value_or(text, "(null)"); }

std::string count_or(std::optional<std::uint32_t> count, const char* absent) {
    return count ? std::to_string(*count) : absent;
}

void add_identity(Sheet& sheet, const Job& job) {
    const JobRequest& request = job.request();
    const Identity& owner = job.owner();
    sheet.line({{"JobId", job.id}});
    if (job.array) {
        sheet.more({{"ArrayJobId", job.array->array}, {"ArrayTaskId", sheet.style().task_lists.tasks(*job.array)}});
        if (job.array->throttle != 0) sheet.more({{"ArrayTaskThrottle", job.array->throttle}});
    }
    sheet.more({{"JobName", request.name}});
    sheet.line({{"UserId", fmt::format("{}({})", owner.user, owner.uid)},
                {"GroupId", fmt::format("{}({})", owner.group, owner.gid)},
                {"MCS_label", "N/A"}});
    sheet.line({{"Priority", job.priority},
                {"Nice", request.nice},
                {"Account", or_null(request.account)},
                {"QOS", or_null(request.qos)}});
}

void add_state(Sheet& sheet, const Job& job, std::string reason) {
    // Each item is one word, though a few reasons are sentences.
    std::ranges::replace(reason, ' ', '_');
    sheet.line({{"JobState", to_string(job.state)},
                {"Reason", reason},
                {"Dependency", value_or(job.dependency ? to_string(*job.dependency) : "", "(null)")}});
    sheet.line({{"Requeue", job.request().requeue.value_or(false)},
                {"Restarts", job.restarts},
                {"BatchFlag", job.is_batch()},
                {"Reboot", 0},
                {"ExitCode", format_exit(exit_of(job))}});
    if (sheet.style().details) sheet.line({{"DerivedExitCode", format_exit(derived_exit(job))}});
}

void add_times(Sheet& sheet, const Job& job) {
    const Time now = sheet.style().notation.now;
    const bool is_suspended = job.run && job.run->suspended_since;
    sheet.line({{"RunTime", job.elapsed(now)},
                {"TimeLimit", job.time_limit},
                {"TimeMin", value_or(job.request().min_time, "N/A")}});
    sheet.line({{"SubmitTime", job.submitted}, {"EligibleTime", value_or(eligible_time(job), "Unknown")}});
    sheet.line({{"AccrueTime", value_or(accrue_time(job, now), "Unknown")}});
    sheet.line({{"StartTime", value_or(start_time(job, now), "Unknown")},
                {"EndTime", value_or(end_time(job, now), "Unknown")},
                {"Deadline", value_or(job.request().deadline, "N/A")}});
    if (const auto preempted = preempt_time(job)) sheet.line({{"PreemptTime", *preempted}});
    sheet.line({{"SuspendTime", is_suspended ? Value{*job.run->suspended_since} : "None"},
                {"SecsPreSuspend", is_suspended ? job.elapsed(now).count() : 0},
                {"LastSchedEval", last_evaluated(job, now)},
                {"Scheduler", job.run && job.run->backfilled ? "Backfill" : "Main"}});
}

void add_placement(Sheet& sheet, const Job& job) {
    const JobRequest& request = job.request();
    sheet.line({{"Partition", job.partitions()}, {"AllocNode:Sid", job.owner().host + ":0"}});
    sheet.line({{"ReqNodeList", or_null(request.resources.required_nodes)},
                {"ExcNodeList", or_null(request.resources.excluded_nodes)}});
    sheet.line({{"NodeList", job.run ? Value{job.run->node_list} : ""}});
    if (job.forecast) sheet.more({{"SchedNodeList", job.forecast->node_list}});
    sheet.line_if_any("BatchFeatures", request.batch_constraint);
    if (job.run && request.batch_constraint.empty()) sheet.line({{"BatchHost", job.run->batch_host}});
    if (job.run && !request.batch_constraint.empty()) sheet.more({{"BatchHost", job.run->batch_host}});
}

void add_size(Sheet& sheet, const Job& job) {
    const ResourceRequest& asked = job.request().resources;
    const Tres& tres = tres_of(job);
    const bool is_span = !job.run && asked.max_nodes;
    sheet.line({{"NumNodes", is_span ? Value{fmt::format("{}-{}", tres.nodes, *asked.max_nodes)} : tres.nodes},
                {"NumCPUs", tres.cpus},
                {"NumTasks", tasks_of(job)},
                {"CPUs/Task", asked.cpus_per_task.value_or(1)},
                {"ReqB:S:C:T", fmt::format("0:0:{}:{}", count_or(asked.cores_per_socket, "*"),
                                           count_or(asked.threads_per_core, "*"))}});
    sheet.line({{"TRES", format_tres(tres)}});
    sheet.line(
        {{"Socks/Node", value_or(asked.sockets_per_node, "*")},
         {"NtasksPerN:B:S:C", fmt::format("{}:0:{}:{}", asked.tasks_per_node.value_or(0),
                                          count_or(asked.tasks_per_socket, "*"), count_or(asked.tasks_per_core, "*"))},
         {"CoreSpec", "*"}});
}

std::string total_gres(std::span<const NodeShare> shares) {
    std::map<std::pair<std::string, std::string>, std::int64_t> counts;
    for (const NodeShare& share : shares) {
        for (const GresUse& use : share.gres) counts[{use.gres.name, use.gres.type}] += use.gres.count;
    }
    std::vector<Gres> list;
    list.reserve(counts.size());
    for (const auto& [kind, count] : counts) list.push_back({kind.first, kind.second, count});
    return format_gres(list);
}

/// Neighbouring nodes on which the job holds the same share a line.
void add_shares(Sheet& sheet, std::span<const NodeShare> shares) {
    constexpr std::size_t indent = 2;
    sheet.line({{"JOB_GRES", value_or(total_gres(shares), "(null)")}});
    for (auto share = shares.begin(); share != shares.end();) {
        const NodeShare& first = *share;
        std::vector<std::string> nodes;
        const auto is_alike = [&](const NodeShare& other) {
            return other.cpus == first.cpus && other.memory == first.memory && other.gres == first.gres;
        };
        for (; share != shares.end() && is_alike(*share); ++share) nodes.push_back(share->node);
        sheet.line({{"Nodes", fold_hostlist(nodes)},
                    {"CPU_IDs", first.cpus.to_string()},
                    {"Mem", first.memory.count()},
                    {"GRES", gres_in_use(first.gres)}},
                   indent);
    }
}

void add_needs(Sheet& sheet, const Job& job) {
    const ResourceRequest& asked = job.request().resources;
    const MemoryRequest memory = memory_request(job);
    sheet.line({{"MinCPUsNode", job.spec->demand.cpus_per_node},
                {memory.per_cpu ? "MinMemoryCPU" : "MinMemoryNode", SizeStyle{}.format(memory.size)},
                {"MinTmpDiskNode", SizeStyle{}.format(asked.tmp_disk.value_or(Mebibytes{}))}});
    sheet.line({{"Features", or_null(asked.constraint)}, {"DelayBoot", 0s}});
    sheet.line_if_any("Prefer", asked.prefer);
    sheet.line_if_any("Reservation", job.reservation());
    sheet.line({{"OverSubscribe", oversubscription(job)},
                {"Contiguous", asked.contiguous},
                {"Licenses", or_null(asked.licences)},
                {"Network", "(null)"}});
}

void add_files(Sheet& sheet, const Job& job) {
    const JobRequest& request = job.request();
    sheet.line({{"Command", or_null(job.files->command)}});
    sheet.line({{"WorkDir", job.files->work_dir}});
    if (!request.comment.empty()) sheet.line({{"Comment", request.comment}}).space();
    if (!job.is_batch()) return;
    sheet.line({{"StdErr", stream_path(job, Stream::Error)}});
    sheet.line({{"StdIn", stream_path(job, Stream::Input)}});
    sheet.line({{"StdOut", stream_path(job, Stream::Output)}});
}

/// The lines that only some jobs have. The misspelt key is Slurm's.
void add_extras(Sheet& sheet, const Job& job) {
    const JobRequest& request = job.request();
    if (request.max_switches.value_or(0) != 0) {
        const std::string wait = sheet.style().notation.text(request.switch_wait.value_or(0s));
        sheet.line({{"Switches", fmt::format("{}@{}", *request.max_switches, wait)}});
    }
    sheet.line({{"Power", ""}});
    if (request.cancel_on_invalid_dependency)
        sheet.line({{"KillOInInvalidDependent", *request.cancel_on_invalid_dependency ? "Yes" : "No"}});
    if (request.resources.spread) sheet.line({{"SpreadJob", "Yes"}});
    sheet.line_if_any("CpusPerTres", cpus_per_tres(job));
    sheet.line_if_any("MemPerTres", memory_per_tres(job));
    sheet.line_if_any("TresPerJob", tres_per_job(job));
    sheet.line_if_any("TresPerNode", tres_per_node(job));
    sheet.line_if_any("TresPerSocket", tres_per_socket(job));
    sheet.line_if_any("TresPerTask", tres_per_task(job));
    if (!request.mail_types.empty()) {
        sheet.line({{"MailUser", request.mail_user.empty() ? job.owner().user : request.mail_user},
                    {"MailType", request.mail_types}});
    }
    sheet.line_if_any("NtasksPerTRES", count_or(request.resources.tasks_per_gpu, ""));
    sheet.line({});
}

}  // namespace

std::string job_sheet(const Job& job, const SheetStyle& style, const NodeNames& closed_nodes) {
    Sheet sheet{style};
    add_identity(sheet, job);
    add_state(sheet, job, reason_text(job, closed_nodes));
    add_times(sheet, job);
    add_placement(sheet, job);
    add_size(sheet, job);
    if (style.details && job.run) add_shares(sheet, job.run->shares);
    add_needs(sheet, job);
    add_files(sheet, job);
    add_extras(sheet, job);
    return sheet.text();
}

std::string step_sheet(const Job& job, const Step& step, const SheetStyle& style) {
    const Tres held = is_script(step) ? Tres{.nodes = 1} : step.held;
    Sheet sheet{style};
    sheet.line({{"StepId", fmt::format("{}.{}", display_id(job), step_label(step))},
                {"UserId", job.owner().uid},
                {"StartTime", step.started},
                {"TimeLimit", step.time_limit}});
    sheet.line(
        {{"State", to_string(state_of(job, step))}, {"Partition", job.partitions()}, {"NodeList", step.node_list}});
    sheet.line({{"Nodes", held.nodes},
                {"CPUs", held.cpus},
                {"Tasks", step.tasks},
                {"Name", step.name},
                {"Network", "(null)"}});
    sheet.line({{"TRES", is_script(step) ? "(null)" : format_tres_by_name(held, {}, Billing::Hidden)}});
    sheet.line({{"ResvPorts", "(null)"}});
    sheet.line({{"CPUFreqReq", "Default"}});
    if (!is_script(step)) sheet.more({{"Dist", layout_of(step)}});
    sheet.line({{"SrunHost:Pid", (step.source_host.empty() ? "(null)" : step.source_host) + ":0"}});
    sheet.line_if_any("TresPerNode", tres_per_node(step));
    return sheet.text();
}

}  // namespace berth::cli::scontrol
