#include "config/settings.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "config/slurm_release.h"
#include "config/values.h"
#include "syntax/duration.h"

namespace berth::config {
namespace {

constexpr Text none = "(null)";

/// Builds the list a line at a time, since Slurm's order is almost but not quite the alphabet's.
class Listing {
public:
    explicit Listing(std::span<const Pair> pairs) : pairs_{pairs} {}

    void add(Text key, Text value) { settings_.push_back({std::string{key}, std::string{value}}); }
    void add(Text key, std::int64_t value, Text unit = "") { add(key, fmt::format("{}{}", value, unit)); }

    /// A key as the file has it, or its default.
    void copy(Text key, Text fallback = none, Text unit = "") { add(key, given(key, fallback).append(unit)); }

    std::string given(Text key, Text fallback) const {
        Text value = fallback;
        for (const Pair& pair : pairs_) {
            if (equals_ignoring_case(pair.key, key) && !pair.value.empty()) value = pair.value;
        }
        return std::string{value};
    }

    std::vector<Setting> take() { return std::move(settings_); }

private:
    std::span<const Pair> pairs_;
    std::vector<Setting> settings_;
};

std::string listed(std::span<const std::string> items) { return items.empty() ? std::string{none} : join(items, ","); }
Text yes_or_no(bool value) { return value ? "Yes" : "No"; }

/// The names of those that are set, or else `nothing`.
std::string words_of(std::initializer_list<std::pair<bool, Text>> words, Text nothing) {
    std::vector<std::string> set;
    for (const auto& [is_set, word] : words) {
        if (is_set) set.emplace_back(word);
    }
    return set.empty() ? std::string{nothing} : join(set, ",");
}

std::string minutes(Duration time) { return time == unlimited ? "UNLIMITED" : fmt::format("{} min", time / 1min); }

void add_memory(Listing& list, Text prefix, std::optional<Mebibytes> per_cpu, std::optional<Mebibytes> per_node) {
    const std::optional<Mebibytes> size = per_cpu ? per_cpu : per_node;
    list.add(fmt::format("{}MemPer{}", prefix, per_cpu ? "CPU" : "Node"),
             size ? std::to_string(size->count()) : "UNLIMITED");
}

std::string job_defaults(const JobDefaults& defaults) {
    std::vector<std::string> items;
    if (defaults.cpus_per_gpu) items.push_back(fmt::format("DefCpuPerGPU={}", *defaults.cpus_per_gpu));
    if (defaults.memory_per_gpu) items.push_back(fmt::format("DefMemPerGPU={}", defaults.memory_per_gpu->count()));
    return listed(items);
}

std::string select_parameters(const Site& site) {
    const bool memory = site.memory_policy != MemoryPolicy::Uncounted;
    if (site.unit == AllocationUnit::Node) return memory ? "CR_MEMORY" : "NONE";
    constexpr std::array units{"CR_CPU", "CR_CORE", "CR_SOCKET"};
    return fmt::format("{}{}{}", units.at(std::to_underlying(site.unit)), memory ? "_MEMORY" : "",
                       site.least_loaded_nodes ? ",CR_LLN" : "");
}

void add_accounting(Listing& list, const Site& site) {
    const auto [associations, limits, qos, safe] = site.enforces;
    list.add("AccountingStorageEnforce",
             words_of({{associations, "associations"}, {limits, "limits"}, {qos, "qos"}, {safe, "safe"}}, "none"));
    std::vector<std::string> tracked{built_in_tres.begin(), built_in_tres.end()};
    for (const std::string& gres : site.tracked_gres) tracked.push_back("gres/" + gres);
    for (const std::string& licence : site.tracked_licences) tracked.push_back("license/" + licence);
    list.add("AccountingStorageTRES", join(tracked, ","));
    // Tools read this as "sacct works", which it always does.
    list.add("AccountingStorageType", "accounting_storage/slurmdbd");
}

void add_jobs(Listing& list, const Site& site) {
    list.add("ClusterName", site.name);
    add_memory(list, "Def", site.defaults.memory_per_cpu, site.defaults.memory_per_node);
    list.add("DependencyParameters", site.cancel_invalid_dependents ? "kill_invalid_depend" : none);
    list.add("DisableRootJobs", yes_or_no(boolean(list.given("DisableRootJobs", "no")).value_or(false)));
    list.add("EnforcePartLimits", std::array{"NO", "ANY", "ALL"}.at(std::to_underlying(site.enforce_partition_limits)));
    list.copy("Epilog");
    if (site.priority.multifactor) list.add("FairShareDampeningFactor", site.priority.dampening);
    list.add("FirstJobId", site.first_job_id);
    std::vector<std::string> gres_types = site.gres_types;
    if (!site.transfer_partition.empty()) std::erase(gres_types, transfer_slot);  // It is Berth's own.
    list.add("GresTypes", listed(gres_types));
    list.add("HealthCheckInterval", site.rules.health_interval.count(), " sec");
    list.copy("HealthCheckNodeState", "ANY");
    list.copy("HealthCheckProgram");
    list.copy("InactiveLimit", "0", " sec");
    list.copy("JobAcctGatherFrequency", "30");
    list.copy("JobAcctGatherType", "jobacct_gather/none");
    list.add("JobDefaults", job_defaults(site.defaults));
    list.add("JobFileAppend", site.append_output_by_default ? 1 : 0);
    list.add("JobRequeue", site.requeue_by_default ? 1 : 0);
    list.add("JobSubmitPlugins", none);
    list.copy("KillOnBadExit", "0");
    list.add("KillWait", site.kill_wait.count(), " sec");
    list.copy("Licenses");
    list.copy("MailDomain");
    list.add("MailProg", site.mail_program.empty() ? none : site.mail_program);
    list.add("MaxArraySize", site.max_array_size);
    list.add("MaxJobCount", site.max_job_count);
    add_memory(list, "Max", site.defaults.max_memory_per_cpu, site.defaults.max_memory_per_node);
    list.add("MaxNodeCount", std::ssize(site.nodes));
    list.add("MaxStepCount", site.max_step_count);
    list.copy("MessageTimeout", "10", " sec");
    list.add("MinJobAge", site.min_job_age == unlimited ? 0 : site.min_job_age.count(), " sec");
    list.add("MpiDefault", site.step_defaults.mpi.empty() ? "none" : site.step_defaults.mpi);
    list.add("OverTimeLimit", minutes(site.over_time_limit));
}

std::string priority_flags(const PriorityPolicy& priority) {
    return words_of({{priority.accrues_always, "ACCRUE_ALWAYS"},
                     {priority.size_is_relative_to_time, "SMALL_RELATIVE_TO_TIME"},
                     {priority.classic_fair_share, "NO_FAIR_TREE"},
                     {priority.bills_largest, "MAX_TRES"},
                     {priority.raw_association_factor, "NO_NORMAL_ASSOC"},
                     {priority.raw_partition_factor, "NO_NORMAL_PART"},
                     {priority.raw_qos_factor, "NO_NORMAL_QOS"},
                     {priority.raw_tres_factors, "NO_NORMAL_TRES"}},
                    "");
}

std::string private_data(const Privacy& privacy) {
    return words_of({{privacy.accounts, "accounts"},
                     {privacy.jobs, "jobs"},
                     {privacy.nodes, "nodes"},
                     {privacy.partitions, "partitions"},
                     {privacy.reservations, "reservations"},
                     {privacy.usage, "usage"},
                     {privacy.users, "users"}},
                    "none");
}

void add_priority(Listing& list, const Site& site) {
    const PriorityPolicy& priority = site.priority;
    list.add("PreemptMode", to_string(site.preemption.mode));
    list.copy("PreemptType", "preempt/none");
    list.add("PreemptExemptTime", format_duration_padded(site.preemption.exempt_time));
    if (!priority.multifactor) return list.add("PriorityType", "priority/basic");
    list.add("PriorityDecayHalfLife", format_duration_padded(site.decay.half_life));
    list.add("PriorityCalcPeriod", format_duration_padded(priority.period));
    list.add("PriorityFavorSmall", yes_or_no(priority.favour_small));
    list.add("PriorityFlags", priority_flags(priority));
    list.add("PriorityMaxAge", format_duration_padded(priority.max_age));
    list.add("PriorityUsageResetPeriod", to_upper(list.given("PriorityUsageResetPeriod", "NONE")));
    list.add("PriorityType", "priority/multifactor");
    list.add("PriorityWeightAge", priority.age_weight);
    list.add("PriorityWeightAssoc", priority.association_weight);
    list.add("PriorityWeightFairShare", priority.fair_share_weight);
    list.add("PriorityWeightJobSize", priority.size_weight);
    list.add("PriorityWeightPartition", priority.partition_weight);
    list.add("PriorityWeightQOS", priority.qos_weight);
    list.copy("PriorityWeightTRES");
}

void add_system(Listing& list, const Site& site, Text path) {
    list.add("PrivateData", private_data(site.privacy));
    list.copy("ProctrackType", "proctrack/linuxproc");
    list.copy("Prolog");
    list.add("PropagateResourceLimits", "ALL");
    list.add("ResvOverRun", minutes(site.reservation_overrun));
    list.copy("ReturnToService", "0");
    list.copy("SchedulerParameters");
    list.add("SchedulerType", site.backfill ? "sched/backfill" : "sched/builtin");
    list.copy("SelectType", "select/cons_tres");
    list.add("SelectTypeParameters", select_parameters(site));
    list.add("SlurmctldPort", site.controller_port);
    list.add("SlurmdPort", site.agent_port);
    list.copy("SlurmdTimeout", "300", " sec");
    list.add("SLURM_CONF", path.empty() ? none : path);
    list.add("SLURM_VERSION", slurm_release);
    list.copy("TaskEpilog");
    list.copy("TaskPlugin", "task/none");
    list.copy("TaskProlog");
    list.copy("TmpFS", "/tmp");
    list.copy("TopologyPlugin", "topology/none");
    list.add("TrackWCKey", "No");
    list.copy("WaitTime", "0", " sec");
}

}  // namespace

std::vector<Setting> list_settings(const Site& site, std::span<const Pair> pairs, std::string_view path) {
    Listing list{pairs};
    add_accounting(list, site);
    add_jobs(list, site);
    add_priority(list, site);
    add_system(list, site, path);
    return list.take();
}

}  // namespace berth::config
