#include "config/partitions.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "config/job_keys.h"
#include "syntax/duration.h"

namespace berth::config {
namespace {

constexpr std::size_t max_partitions = 4096;
constexpr std::uint32_t highest_priority = 65533;

struct Draft : Partition {
    const NodeNames* names = nullptr;
    PreemptMode cluster_mode = PreemptMode::Off;

    JobDefaults& job_defaults() { return defaults; }
};

Outcome read_name(Text text, Draft& draft) {
    if (text.empty() || text.find_first_of(" \t,=") != text.npos)
        return fail(fmt::format("\"{}\" is not one word without ',' and '='", text));
    draft.name = text;
    return {};
}

Outcome read_state(Text text, Draft& draft) {
    draft.state = static_cast<PartitionState>(BERTH_TRY(choice(text, "UP|DOWN|DRAIN|INACTIVE")));
    return {};
}

Outcome read_sharing(Text text, Draft& draft) {
    const std::size_t mode = BERTH_TRY(choice(text.substr(0, text.find(':')), "NO|EXCLUSIVE|YES|FORCE"));
    draft.exclusive = mode == 1;
    if (mode <= 1) return {};
    return Judgement{Support::Unsupported, "jobs never share a CPU"};
}

Outcome read_max_nodes(Text text, Draft& draft) {
    draft.max_nodes.reset();
    return is_unlimited(text) ? Outcome{} : set(draft.max_nodes, number(text));
}

Outcome read_default_time(Text text, Draft& draft) {
    draft.default_time.reset();
    return equals_ignoring_case(text, "NONE") ? Outcome{} : set(draft.default_time, parse_time_limit(text));
}

Outcome read_grace_time(Text text, Draft& draft) {
    draft.grace_time = Duration{BERTH_TRY(number(text))};
    return {};
}

Outcome read_qos(Text text, Draft& draft) {
    draft.qos = equals_ignoring_case(text, "N/A") ? "" : to_lower(text);
    return {};
}

Outcome read_billing(Text text, Draft& draft) {
    draft.billing = text;
    return set(draft.billing_weights, parse_weights(text));
}

/// The older key, which sets both kinds.
Outcome read_priority(Text text, Draft& draft) {
    draft.priority_tier = draft.priority_factor = BERTH_TRY(number(text, 0, highest_priority));
    return {};
}

/// Accounts and QOS have lower-case names.
Result<std::vector<std::string>> allowed(Text text) { return allow_list(to_lower(text)); }
Result<std::vector<std::string>> denied(Text text) { return split_list(to_lower(text)); }

constexpr Text power = "nodes are never powered down or rebooted";

constexpr auto own_keys = std::to_array<Key<Draft>>({
    {"PartitionName", read_name},
    {"Nodes", [](Text v, Draft& d) { return set(d.nodes, d.names->resolve(v)); }},
    {"State", read_state},
    {"Default", [](Text v, Draft& d) { return set(d.is_default, boolean(v)); }},
    {"Hidden", [](Text v, Draft& d) { return set(d.hidden, boolean(v)); }},
    {"OverSubscribe|Shared", read_sharing},
    {"LLN", [](Text v, Draft& d) { return set(d.least_loaded_nodes, boolean(v)); }},

    {"AllowGroups", [](Text v, Draft& d) { return set(d.allow_groups, allow_list(v)); }},
    {"AllowAccounts", [](Text v, Draft& d) { return set(d.allow_accounts, allowed(v)); }},
    {"DenyAccounts", [](Text v, Draft& d) { return set(d.deny_accounts, denied(v)); }},
    {"AllowQos", [](Text v, Draft& d) { return set(d.allow_qos, allowed(v)); }},
    {"DenyQos", [](Text v, Draft& d) { return set(d.deny_qos, denied(v)); }},
    {"RootOnly", [](Text v, Draft& d) { return set(d.root_only, boolean(v)); }},
    {"DisableRootJobs", [](Text v, Draft& d) { return set(d.disable_root_jobs, boolean(v)); }},

    {"MaxTime", [](Text v, Draft& d) { return set(d.max_time, parse_time_limit(v)); }},
    {"DefaultTime", read_default_time},
    {"OverTimeLimit", [](Text v, Draft& d) { return set(d.over_time_limit, minutes_or_unlimited(v)); }},
    {"MinNodes", [](Text v, Draft& d) { return set(d.min_nodes, number(v)); }},
    {"MaxNodes", read_max_nodes},

    {"Priority", read_priority},
    {"PriorityTier", [](Text v, Draft& d) { return set(d.priority_tier, number(v, 0, highest_priority)); }},
    {"PriorityJobFactor", [](Text v, Draft& d) { return set(d.priority_factor, number(v, 0, highest_priority)); }},
    {"PreemptMode", [](Text v, Draft& d) { return read_preempt_mode(v, d.cluster_mode, d.preempt_mode); }},
    {"GraceTime", read_grace_time},
    {"QOS", read_qos},
    {"TRESBillingWeights", read_billing},
    {"ReqResv", [](Text v, Draft& d) { return set(d.requires_reservation, boolean(v)); }},

    guard("AllocNodes", "jobs may be submitted from any host", "ALL"),
    guard("ExclusiveUser", "jobs of different users may share a node", "NO|0"),
    guard("ExclusiveTopo", "jobs may share a switch", "NO|0"),
    guard("MaxCPUsPerNode", "the partition's jobs may use all of a node's CPUs", "UNLIMITED|INFINITE"),
    guard("MaxCPUsPerSocket", "the partition's jobs may use all of a socket's CPUs", "UNLIMITED|INFINITE"),
    unsupported("Alternate", "a closed partition's jobs are refused, not moved"),
    unsupported("CpuBind", "TaskPlugin and srun --cpu-bind decide", "none"),
    unsupported("SelectTypeParameters", "the cluster's own SelectTypeParameters apply", "NONE"),
    unsupported("Topology", "all partitions share the tree of topology.conf"),
    unsupported("PowerDownOnIdle", power, "NO|0"),
    unsupported("ResumeTimeout", power),
    unsupported("SuspendTime", power, "-1|INFINITE"),
    unsupported("SuspendTimeout", power),
});

/// Settles the keys that contradict each other, as Slurm does.
Partition finish(Partition partition, const Pair& head, Report& report) {
    const auto remark = [&](Text text) {
        report.remarks.push_back(fmt::format("{}: partition {}: {}", head.place, partition.name, text));
    };
    if (partition.default_time > partition.max_time) {
        remark("DefaultTime is above MaxTime, so it is ignored");
        partition.default_time.reset();
    }
    if (!partition.allow_accounts.empty() && !std::exchange(partition.deny_accounts, {}).empty()) {
        remark("DenyAccounts is ignored beside AllowAccounts");
    }
    if (!partition.allow_qos.empty() && !std::exchange(partition.deny_qos, {}).empty())
        remark("DenyQos is ignored beside AllowQos");
    if (partition.min_nodes > partition.max_nodes.value_or(partition.min_nodes))
        remark("MinNodes is above MaxNodes, so no job can run");
    return partition;
}

}  // namespace

Result<std::vector<Partition>> read_partitions(std::span<const Line> lines, const Partition& first,
                                               const NodeNames& names, Report& report) {
    std::vector<Key<Draft>> table{own_keys.begin(), own_keys.end()};
    table.insert(table.end(), job_default_keys<Draft>.begin(), job_default_keys<Draft>.end());

    std::vector<Partition> partitions;
    Draft defaults{first, &names, first.preempt_mode};
    for (const Line& line : lines) {
        Draft draft = defaults;
        BERTH_TRY(read_pairs(line, table, "partition", draft, report));
        if (equals_ignoring_case(draft.name, "DEFAULT")) {
            defaults = std::move(draft);
            continue;
        }
        if (std::ranges::count(partitions, draft.name, &Partition::name) > 0) {
            return fail_at(line[0], {fmt::format("{} is already defined", draft.name)});
        }
        if (partitions.size() == max_partitions)
            return fail_at(line[0], {fmt::format("a site may have {} partitions at most", max_partitions)});
        // Of several that claim to be the default, the last is.
        for (Partition& earlier : partitions) earlier.is_default = earlier.is_default && !draft.is_default;
        partitions.push_back(finish(std::move(draft), line[0], report));
    }
    return partitions;
}

}  // namespace berth::config
