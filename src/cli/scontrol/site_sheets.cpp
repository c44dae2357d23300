#include "cli/scontrol/site_sheets.h"

#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/reservation.h"
#include "cli/facts/tres.h"
#include "config/slurm_release.h"
#include "syntax/hostlist.h"

namespace berth::cli::scontrol {
namespace {

void add_hardware(Sheet& sheet, const ClusterStatus& cluster, const NodeStatus& status) {
    const Node& node = status.node;
    const std::optional<HostReport>& report = status.report;
    sheet.line({{"NodeName", node.name}});
    if (report) sheet.more({{"Arch", report->architecture}});
    sheet.more({{"CoresPerSocket", node.cores_per_socket}}).space();
    sheet.line({{"CPUAlloc", status.allocated_cpus},
                {"CPUEfctv", node.cpus},
                {"CPUTot", node.cpus},
                {"CPULoad", report ? format_load(report->load_percent) : "N/A"}});
    for (const char* const key : {"AvailableFeatures", "ActiveFeatures"})
        sheet.line({{key, value_or(join(node.features, ","), "(null)")}});
    sheet.line({{"Gres", value_or(configured_gres(node), "(null)")}});
    if (sheet.style().details) {
        sheet.line({{"GresDrain", "N/A"}});
        sheet.line_if_any("GresUsed", gres_in_use(cluster, status));
    }
    sheet.line({{"NodeAddr", host_address(node)}, {"NodeHostName", node.host_name()}});
    if (report) sheet.more({{"Version", slurm_release}}).line({{"OS", report->operating_system}});
    sheet.space().line({{"RealMemory", node.memory.count()},
                        {"AllocMem", status.allocated_memory.count()},
                        {"FreeMem", report ? Value{report->free_memory.count()} : "N/A"},
                        {"Sockets", node.sockets},
                        {"Boards", node.boards}});
    if (node.system_memory.count() != 0) sheet.line({{"MemSpecLimit", node.system_memory.count()}});
}

void add_use(Sheet& sheet, const ClusterStatus& cluster, const NodeStatus& status,
             std::span<const std::string> partitions) {
    const std::optional<HostReport>& report = status.report;
    sheet.line({{"BootTime", report ? Value{report->booted} : "None"},
                {"SlurmdStartTime", report ? Value{report->agent_started} : "None"}});
    sheet.line({{"LastBusyTime",
                 report && !status.last_busy ? Value{report->agent_started} : value_or(status.last_busy, "Unknown")}});
    sheet.line({{"CfgTRES", format_tres(tres_of(cluster, status.node, partitions))}});
    Tres used{.cpus = status.allocated_cpus, .memory = status.allocated_memory};
    for (const GresUse& use : status.allocated_gres) count_gres(used, use.gres, cluster.tracked_gres);
    sheet.line({{"AllocTRES", format_tres(used, Billing::Hidden)}});
    sheet.line({{"CapWatts", "n/a"}});
    sheet.line({{"CurrentWatts", 0}, {"AveWatts", 0}});
    sheet.line({{"ExtSensorsJoules", "n/s"}, {"ExtSensorsWatts", 0}, {"ExtSensorsTemp", "n/s"}});
}

std::string signed_reason(const NodeCondition& condition, const Notation& notation) {
    if (condition.reason.empty() || !condition.reason_time) return condition.reason;
    return fmt::format("{} [{}@{}]", condition.reason, condition.reason_user, notation.text(*condition.reason_time));
}

Sheet::Item access(std::string_view allow_key, std::span<const std::string> allowed, std::string_view deny_key = {},
                   std::span<const std::string> denied = {}) {
    if (allowed.empty() && !denied.empty()) return {deny_key, join(denied, ",")};
    return {allow_key, value_or(join(allowed, ","), "ALL")};
}

Sheet::Item memory_limit(std::string_view cpu_key, std::optional<Mebibytes> per_cpu, std::string_view node_key,
                         std::optional<Mebibytes> per_node) {
    if (per_cpu) return {cpu_key, per_cpu->count()};
    return {node_key, per_node ? Value{per_node->count()} : "UNLIMITED"};
}

Value over_time_limit(const Partition& partition) {
    if (!partition.over_time_limit) return "NONE";
    return *partition.over_time_limit >= unlimited ? Value{"UNLIMITED"} : *partition.over_time_limit / 1min;
}

std::string gpu_defaults(const JobDefaults& defaults) {
    std::vector<std::string> items;
    if (defaults.cpus_per_gpu) items.push_back(fmt::format("DefCpuPerGPU={}", *defaults.cpus_per_gpu));
    if (defaults.memory_per_gpu) items.push_back(fmt::format("DefMemPerGPU={}", defaults.memory_per_gpu->count()));
    return join(items, ",");
}

void add_rules(Sheet& sheet, const Partition& partition) {
    sheet.line({access("AllowGroups", partition.allow_groups),
                access("AllowAccounts", partition.allow_accounts, "DenyAccounts", partition.deny_accounts),
                access("AllowQos", partition.allow_qos, "DenyQos", partition.deny_qos)});
    sheet.line(
        {{"AllocNodes", "ALL"}, {"Default", yes_or_no(partition.is_default)}, {"QoS", value_or(partition.qos, "N/A")}});
    sheet.line({{"DefaultTime", value_or(partition.default_time, "NONE")},
                {"DisableRootJobs", yes_or_no(partition.disable_root_jobs)},
                {"ExclusiveUser", "NO"},
                {"GraceTime", partition.grace_time.count()},
                {"Hidden", yes_or_no(partition.hidden)}});
    sheet.line({{"MaxNodes", value_or(partition.max_nodes, "UNLIMITED")},
                {"MaxTime", partition.max_time},
                {"MinNodes", partition.min_nodes},
                {"LLN", yes_or_no(partition.least_loaded_nodes)},
                {"MaxCPUsPerNode", "UNLIMITED"}});
}

std::string node_list(const ClusterStatus& cluster, std::span<const NodeIndex> nodes) {
    std::vector<std::string> names;
    names.reserve(nodes.size());
    for (const NodeIndex index : nodes) names.push_back(cluster[index].node.name);
    return fold_hostlist(names);
}

}  // namespace

std::string node_sheet(const ClusterStatus& cluster, const NodeStatus& status, std::span<const std::string> partitions,
                       const SheetStyle& style) {
    const Node& node = status.node;
    Sheet sheet{style};
    add_hardware(sheet, cluster, status);
    sheet.line({{"State", node_state_with_flags(status, node_use(status))},
                {"ThreadsPerCore", node.threads_per_core},
                {"TmpDisk", node.tmp_disk.count()},
                {"Weight", node.weight},
                {"Owner", "N/A"},
                {"MCS_label", "N/A"}});
    if (!partitions.empty()) sheet.line({{"Partitions", join(partitions, ",")}}).space();
    add_use(sheet, cluster, status, partitions);
    sheet.line_if_any("Reason", signed_reason(node.condition, style.notation));
    sheet.line_if_any("Comment", node.condition.comment);
    return sheet.text();
}

std::string partition_sheet(const ClusterStatus& cluster, const Partition& partition, const SheetStyle& style) {
    constexpr std::array states{"UP", "DOWN", "DRAIN", "INACTIVE"};
    const Tres whole = tres_of(cluster, partition);
    const JobDefaults& defaults = partition.defaults;

    Sheet sheet{style};
    sheet.line({{"PartitionName", partition.name}});
    add_rules(sheet, partition);
    sheet.line({{"Nodes", value_or(node_list(cluster, partition.nodes), "(null)")}});
    sheet.line({{"PriorityJobFactor", partition.priority_factor},
                {"PriorityTier", partition.priority_tier},
                {"RootOnly", yes_or_no(partition.root_only)},
                {"ReqResv", yes_or_no(partition.requires_reservation)},
                {"OverSubscribe", partition.exclusive ? "EXCLUSIVE" : "NO"}});
    sheet.line({{"OverTimeLimit", over_time_limit(partition)}, {"PreemptMode", to_string(partition.preempt_mode)}});
    sheet.line({{"State", states.at(std::to_underlying(partition.state))},
                {"TotalCPUs", whole.cpus},
                {"TotalNodes", whole.nodes},
                {"SelectTypeParameters", "NONE"}});
    sheet.line({{"JobDefaults", value_or(gpu_defaults(defaults), "(null)")}});
    sheet.line(
        {memory_limit("DefMemPerCPU", defaults.memory_per_cpu, "DefMemPerNode", defaults.memory_per_node),
         memory_limit("MaxMemPerCPU", defaults.max_memory_per_cpu, "MaxMemPerNode", defaults.max_memory_per_node)});
    sheet.line({{"TRES", value_or(format_tres(whole), "(null)")}});
    sheet.line_if_any("TRESBillingWeights", partition.billing);
    return sheet.text();
}

std::string licence_sheet(const LicenceUse& licence, const SheetStyle& style) {
    return fmt::format("LicenseName={}{}Total={} Used={} Free={} Reserved={} Remote=no\n", printable(licence.name),
                       style.one_line ? " " : "\n    ", licence.total, licence.used,
                       std::max<std::int64_t>(0, licence.total - licence.used), licence.reserved);
}

std::string reservation_sheet(const ReservationStatus& status, const SheetStyle& style) {
    const Reservation& reservation = status.reservation;
    const auto list = [](const std::vector<std::string>& names) { return value_or(join(names, ","), "(null)"); };
    Sheet sheet{style};
    sheet.line({{"ReservationName", reservation.name},
                {"StartTime", reservation.start},
                {"EndTime", reservation.start + reservation.duration},
                {"Duration", reservation.duration}});
    sheet.line({{"Nodes", value_or(reservation.nodes, "(null)")},
                {"NodeCnt", status.node_count},
                {"CoreCnt", status.cores},
                {"Features", value_or(reservation.features, "(null)")},
                {"PartitionName", value_or(reservation.partition, "(null)")},
                {"Flags", format_flags(reservation)}});
    sheet.line({{"TRES", value_or(format_tres({.cpus = status.cpus}), "(null)")}});
    sheet.line({{"Users", list(reservation.users)},
                {"Groups", list(reservation.groups)},
                {"Accounts", list(reservation.accounts)},
                {"Licenses", value_or(reservation.licences, "(null)")},
                {"State", state_of(reservation, style.notation.now)},
                {"BurstBuffer", "(null)"},
                {"Watts", "n/a"}});
    sheet.line({{"MaxStartDelay", "(null)"}});
    return sheet.text();
}

std::string switch_sheet(const ClusterStatus& cluster, const Switch& each) {
    return printable(fmt::format("SwitchName={} Level={} LinkSpeed={} Nodes={}{}{}", each.name, each.level,
                                 each.link_speed, node_list(cluster, each.nodes),
                                 each.switches.empty() ? "" : " Switches=", each.switches)) +
           '\n';
}

}  // namespace berth::cli::scontrol
