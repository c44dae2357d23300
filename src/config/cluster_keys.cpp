#include "config/cluster_keys.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "config/job_keys.h"

namespace berth::config {
namespace {

using Draft = ClusterDraft;

/// Higher ids belong to federations in Slurm, and tools assume so.
constexpr std::uint32_t highest_first_job_id = 0x03ffffff;

Outcome read_name(Text text, Draft& draft) {
    if (text.empty() || text.find_first_of(" \t,;/") != text.npos) {
        return fail(fmt::format("\"{}\" is not one word without commas, semicolons and slashes", text));
    }
    draft.site.name = to_lower(text);
    return {};
}

Outcome read_select_type(Text text, Draft& draft) {
    const std::size_t type = BERTH_TRY(
        choice(text, "select/linear|select/cray_aries|select/cray|select/cons_res|select/cons_tres|select/serial"));
    const bool whole_nodes = type <= 2;
    draft.site.unit = whole_nodes ? AllocationUnit::Node : AllocationUnit::Core;
    draft.site.memory_policy = whole_nodes ? MemoryPolicy::Uncounted : MemoryPolicy::WholeNode;
    if (type == 1 || type == 2)
        return Judgement{Support::Unsupported, "there is nothing for Cray systems; jobs get whole nodes"};
    return {};
}

Outcome read_select_parameters(Text text, Draft& draft) {
    constexpr std::array units{AllocationUnit::Cpu, AllocationUnit::Core, AllocationUnit::Socket};
    constexpr Text unsupported_parameters =
        "CR_ONE_TASK_PER_CORE|CR_PACK_NODES|CR_ALLOCATE_FULL_SOCKET|OTHER_CONS_RES|OTHER_CONS_TRES|NHC_NO|NHC_NO_STEPS|"
        "ENFORCE_BINDING_GRES|LL_SHARED_GRES|MULTIPLE_SHARING_GRES_PJ|ONE_TASK_PER_SHARING_GRES";
    Site& site = draft.site;
    Judgement judgement;
    for (const std::string& item : split_list(to_upper(text))) {
        if (const auto kind = choice(item, "CR_CPU|CR_CORE|CR_SOCKET|CR_CPU_MEMORY|CR_CORE_MEMORY|CR_SOCKET_MEMORY")) {
            if (site.unit != AllocationUnit::Node) site.unit = units[*kind % units.size()];
            site.memory_policy = *kind < units.size() ? MemoryPolicy::Uncounted : MemoryPolicy::WholeNode;
        } else if (item == "CR_MEMORY") {
            site.memory_policy = MemoryPolicy::WholeNode;
            if (site.unit != AllocationUnit::Node)
                judgement = {Support::Unsupported, "CR_Memory: jobs never share a core"};
        } else if (item == "CR_LLN") {
            site.least_loaded_nodes = true;
        } else if (item != "CR_CORE_DEFAULT_DIST_BLOCK") {  // Cores are always handed out in blocks.
            if (find_word(unsupported_parameters, item).empty())
                return fail(fmt::format("\"{}\" is not a parameter such as CR_Core_Memory", item));
            judgement = {Support::Unsupported, fmt::format("{} has no effect", item)};
        }
    }
    return judgement;
}

Outcome read_partition_limits(Text text, Draft& draft) {
    using enum EnforcePartitionLimits;
    if (const auto on = boolean(text)) {
        draft.site.enforce_partition_limits = *on ? Any : No;
    } else {
        draft.site.enforce_partition_limits = std::array{No, Any, All}[BERTH_TRY(choice(text, "NO|ANY|ALL"))];
    }
    return {};
}

Outcome read_scheduler_parameters(Text text, Draft& draft) {
    Judgement judgement{Support::NotNeeded, "the planner runs on events and needs no tuning; see ReservationDepth"};
    for (const std::string& item : split_list(text)) {
        const Text name = Text{item}.substr(0, item.find('='));
        if (equals_ignoring_case(name, "kill_invalid_depend")) {
            draft.site.cancel_invalid_dependents = true;
            if (judgement.support == Support::NotNeeded) judgement = {};
        } else if (equals_ignoring_case(name, "max_switch_wait")) {
            draft.site.max_switch_wait = Duration{BERTH_TRY(number(Text{item}.substr(item.find('=') + 1)))};
            if (judgement.support == Support::NotNeeded) judgement = {};
        } else if (!find_word("max_array_tasks|max_script_size|disable_job_shrink", name).empty()) {
            judgement = {Support::Guard, fmt::format("{} is not enforced", name)};
        } else if (!find_word(
                        "pack_serial_at_end|bf_busy_nodes|ignore_prefer_validation|allow_zero_lic|enable_user_top",
                        name)
                        .empty()) {
            judgement = worse(judgement, {Support::Unsupported, fmt::format("{} has no effect", name)});
        }
    }
    return judgement;
}

Outcome read_dependency_parameters(Text text, Draft& draft) {
    if (to_lower(text).contains("kill_invalid_depend")) {
        draft.site.cancel_invalid_dependents = true;
        return {};
    }
    return Judgement{Support::NotNeeded, "only kill_invalid_depend matters on one cluster"};
}

Outcome read_min_job_age(Text text, Draft& draft) {
    const Duration age{BERTH_TRY(number(text))};
    draft.site.min_job_age = age == 0s ? unlimited : std::min(age, unlimited);
    return {};
}

constexpr auto honoured_keys = std::to_array<Key<Draft>>({
    {"ClusterName", read_name},
    {"SelectType", read_select_type},
    {"SelectTypeParameters", read_select_parameters},
    {"GresTypes",
     [](Text v, Draft& d) { return set(d.site.gres_types, Result<std::vector<std::string>>{split_list(v)}); }},
    {"Licenses", [](Text v, Draft& d) { return set(d.site.licences, parse_licences(v)); }},

    {"EnforcePartLimits", read_partition_limits},
    {"DisableRootJobs", [](Text v, Draft& d) { return set(d.first_partition.disable_root_jobs, boolean(v)); }},
    {"MaxArraySize", [](Text v, Draft& d) { return set(d.site.max_array_size, number(v, 0, IndexSet::limit)); }},
    {"MaxJobCount", [](Text v, Draft& d) { return set(d.site.max_job_count, number(v, 1)); }},
    {"FirstJobId", [](Text v, Draft& d) { return set(d.site.first_job_id, number(v, 1, highest_first_job_id)); }},

    {"SchedulerType",
     [](Text v, Draft& d) { return set(d.site.backfill, is_second_choice(v, "sched/builtin|sched/backfill")); }},
    {"SchedulerParameters", read_scheduler_parameters},
    {"DependencyParameters", read_dependency_parameters},

    {"JobFileAppend", [](Text v, Draft& d) { return set(d.site.append_output_by_default, boolean(v)); }},
    {"JobRequeue", [](Text v, Draft& d) { return set(d.site.requeue_by_default, boolean(v)); }},
    {"KillWait", [](Text v, Draft& d) { return set(d.site.kill_wait, seconds(v)); }},
    {"MinJobAge", read_min_job_age},
    {"OverTimeLimit", [](Text v, Draft& d) { return set(d.site.over_time_limit, minutes_or_unlimited(v)); }},
});

}  // namespace

Result<ClusterDraft> read_cluster(std::span<const Pair> pairs, Report& report) {
    std::vector<Key<Draft>> table{honoured_keys.begin(), honoured_keys.end()};
    table.insert(table.end(), job_default_keys<Draft>.begin(), job_default_keys<Draft>.end());
    table.insert(table.end(), policy_keys().begin(), policy_keys().end());
    table.insert(table.end(), host_keys().begin(), host_keys().end());
    table.insert(table.end(), other_cluster_keys().begin(), other_cluster_keys().end());
    Draft draft;
    BERTH_TRY(read_pairs(pairs, table, "", draft, report));
    return draft;
}

}  // namespace berth::config
