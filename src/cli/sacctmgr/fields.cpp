#include "cli/sacctmgr/fields.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "config/account_keys.h"
#include "config/limit_keys.h"

namespace berth::cli::sacctmgr {
namespace {

using R = const Row&;
using enum LimitKind;

Value account(R r) {
    if (r.association) return std::string(r.depth, ' ') + r.association->account;
    return r.account ? Value{r.account->name} : Value{};
}

Value user(R r) { return r.user ? Value{r.user->name} : r.association ? Value{r.association->user} : Value{}; }
Value default_account(R r) { return r.user ? Value{r.user->default_account} : Value{}; }
Value admin_level(R r) { return r.user ? config::to_string(r.user->admin_level) : Value{}; }
Value cluster(R r) { return r.association ? Value{r.ledger->cluster} : Value{}; }
Value partition(R r) { return r.association ? Value{r.association->partition} : Value{}; }
Value organization(R r) { return r.account ? Value{r.account->organization} : Value{}; }
Value parent_name(R r) { return r.parent && r.association->user.empty() ? Value{r.parent->account} : Value{}; }
Value parent_id(R r) { return r.association ? Value{r.parent ? r.parent->id : 0} : Value{}; }
Value qos(R r) { return r.association ? Value{join(r.association->qos, ",")} : Value{}; }
Value default_qos(R r) { return r.association ? Value{r.association->default_qos} : Value{}; }
Value tres_type(R r) { return r.tres.substr(0, r.tres.find('/')); }

Value name(R r) {
    if (r.tres.contains('/')) return r.tres.substr(r.tres.find('/') + 1);
    return r.qos ? Value{r.qos->name} : r.user ? user(r) : r.account ? account(r) : Value{};
}

Value id(R r) {
    if (r.tres_id != 0) return r.tres_id;
    return r.qos ? Value{r.qos->id} : r.association ? Value{r.association->id} : Value{};
}

Value share(R r) {
    if (!r.association) return {};
    return r.association->shares == shares_of_parent ? Value{"parent"} : r.association->shares;
}

Value description(R r) {
    return r.qos ? Value{r.qos->description} : r.account ? Value{r.account->description} : Value{};
}

Value priority(R r) {
    return r.qos ? Value{r.qos->priority} : r.association ? value_or(r.association->priority, "") : Value{};
}

/// An account's coordinators, or the accounts that a user coordinates.
Value coordinators(R r) {
    if (!r.with_coordinators) return {};
    if (r.account) return join(r.account->coordinators, ",");
    const auto names_user = [&](const auto& entry) {
        return std::ranges::count(entry.second.coordinators, r.user->name) > 0;
    };
    if (!r.user || std::ranges::none_of(r.ledger->accounts, names_user)) return {};
    std::vector<std::string> accounts;
    for (const auto& [each, record] : r.ledger->accounts) {
        if (r.ledger->coordinates(r.user->name, each)) accounts.push_back(each);
    }
    return join(accounts, ",");
}

Value qos_ids(R r) {
    if (!r.association) return {};
    std::vector<std::string> ids;
    for (const std::string& entry : r.association->qos) {
        if (const Qos* const found = r.ledger->find_qos(config::without_sign(entry)))
            ids.push_back(entry.substr(0, entry.size() - found->name.size()) + std::to_string(found->id));
    }
    return join(ids, ",");
}

template <Value (*column)(const Qos&)>
Value of_qos(R r) {
    return r.qos ? column(*r.qos) : Value{};
}

using Q = const Qos&;

Value flags(Q q) { return config::format_flags(q); }
Value grace_time(Q q) { return q.grace_time; }
Value preempts(Q q) { return join(q.preempts, ","); }
Value exempt_time(Q q) { return value_or(q.preempt_exempt_time, ""); }
Value preempt_mode(Q q) { return q.preempt_mode ? to_lower(to_string(*q.preempt_mode)) : "cluster"; }
Value usage_factor(Q q) { return fmt::format("{:f}", q.usage_factor); }
Value limit_factor(Q q) { return q.limit_factor ? fmt::format("{:f}", *q.limit_factor) : ""; }

Value amount(R r, LimitKind kind, std::string_view tres) {
    if (!r.qos && !r.association) return {};
    const Limits& limits = r.qos ? r.qos->limits : r.association->limits;
    if (tres.empty()) return config::format_tres_limit(limits, kind);
    const std::optional<std::int64_t> value = find_limit(limits, kind, tres);
    return value && (kind == GrpWall || kind == MaxWall) ? Value{Duration{*value * 1min}} : value_or(value, "");
}

template <LimitKind kind>
Value limit(R r) {
    return amount(r, kind, info_of(kind).takes_tres() ? "" : tres_jobs);
}

template <LimitKind kind>
Value cpus(R r) {
    return amount(r, kind, "cpu");
}

template <LimitKind kind>
Value nodes(R r) {
    return amount(r, kind, "node");
}

/// Commands never dial the controller, so no port is shown.
Value control_port(R r) { return r.controller_host.empty() ? Value{} : 0; }

/// The number of Slurm 22.05's protocol, which stands for its release.
Value protocol(R r) { return r.controller_host.empty() ? Value{} : 9728; }

/// A column without a function is a setting that Berth lacks, which Slurm leaves empty.
// clang-format off
constexpr auto table = std::to_array<Field>({
    {"Account|Acct", "Account", 10, account},
    {"AdminLevel", "Admin", 9, admin_level},
    {"Cluster|Clusters", "Cluster", 10, cluster},
    {"Classification", "Class", 9},
    {"Coordinators", "Coord Accounts", 20, coordinators},
    {"ControlHost", "ControlHost", 15, [](R r) -> Value { return r.controller_host; }},
    {"ControlPort", "ControlPort", 12, control_port},
    {"DefaultAccount", "Def Acct", 10, default_account},
    {"DefaultQOS", "Def QOS", 9, default_qos},
    {"DefaultWCKey", "Def WCKey", 10},
    {"Description", "Descr", 20, description},
    {"Fairshare|Shares", "Share", 9, share},
    {"Federation", "Federation", 10},
    {"Flags", "Flags", 20, of_qos<flags>},
    {"GraceTime", "GraceTime", 10, of_qos<grace_time>},
    {"GrpCPUs", "GrpCPUs", 8, cpus<GrpTres>},
    {"GrpCPUMins", "GrpCPUMins", 11, cpus<GrpTresMins>},
    {"GrpCPURunMins", "GrpCPURunMins", 13, cpus<GrpTresRunMins>},
    {"GrpJobs", "GrpJobs", 7, limit<GrpJobs>},
    {"GrpJobsAccrue", "GrpJobsAccrue", 13, limit<GrpJobsAccrue>},
    {"GrpMemory", "GrpMem", 7, [](R r) { return amount(r, GrpTres, "mem"); }},
    {"GrpNodes", "GrpNodes", 8, nodes<GrpTres>},
    {"GrpSubmitJobs", "GrpSubmit", 9, limit<GrpSubmitJobs>},
    {"GrpTRES", "GrpTRES", 13, limit<GrpTres>},
    {"GrpTRESMins", "GrpTRESMins", 13, limit<GrpTresMins>},
    {"GrpTRESRunMins", "GrpTRESRunMins", 13, limit<GrpTresRunMins>},
    {"GrpWall", "GrpWall", 11, limit<GrpWall>},
    {"ID", "ID", 6, id},
    {"LimitFactor", "LimitFactor", 11, of_qos<limit_factor>},
    {"MaxCPUsPerJob", "MaxCPUs", 8, cpus<MaxTres>},
    {"MaxCPUMinsPerJob", "MaxCPUMins", 11, cpus<MaxTresMins>},
    {"MaxCPUsPerUser|MaxCPUsPU", "MaxCPUsPU", 9, cpus<MaxTresPerUser>},
    {"MaxJobs", "MaxJobs", 7, limit<MaxJobs>},
    {"MaxJobsAccrue", "MaxJobsAccrue", 13, limit<MaxJobsAccrue>},
    {"MaxJobsAccruePerAccount|MaxJobsAccruePA", "MaxJobsAccruePA", 15, limit<MaxJobsAccruePerAccount>},
    {"MaxJobsAccruePerUser|MaxJobsAccruePU", "MaxJobsAccruePU", 15, limit<MaxJobsAccrue>},
    {"MaxJobsPerAccount|MaxJobsPA", "MaxJobsPA", 9, limit<MaxJobsPerAccount>},
    {"MaxJobsPerUser|MaxJobsPU", "MaxJobsPU", 9, limit<MaxJobs>},
    {"MaxNodesPerJob", "MaxNodes", 8, nodes<MaxTres>},
    {"MaxNodesPerUser|MaxNodesPU", "MaxNodesPU", 10, nodes<MaxTresPerUser>},
    {"MaxSubmitJobs", "MaxSubmit", 9, limit<MaxSubmitJobs>},
    {"MaxSubmitJobsPerAccount|MaxSubmitJobsPA|MaxSubmitPA", "MaxSubmitPA", 11, limit<MaxSubmitJobsPerAccount>},
    {"MaxSubmitJobsPerUser|MaxSubmitJobsPU|MaxSubmitPU", "MaxSubmitPU", 11, limit<MaxSubmitJobs>},
    {"MaxTRESPerJob", "MaxTRES", 13, limit<MaxTres>},
    {"MaxTRESMinsPerJob", "MaxTRESMins", 13, limit<MaxTresMins>},
    {"MaxTRESPerAccount|MaxTRESPA", "MaxTRESPA", 13, limit<MaxTresPerAccount>},
    {"MaxTRESPerNode", "MaxTRESPerNode", 14, limit<MaxTresPerNode>},
    {"MaxTRESPerUser|MaxTRESPU", "MaxTRESPU", 13, limit<MaxTresPerUser>},
    {"MaxWallDurationPerJob", "MaxWall", 11, limit<MaxWall>},
    {"MinCPUsPerJob", "MinCPUs", 8, cpus<MinTres>},
    {"MinPrioThreshold", "MinPrioThres", 12},
    {"MinTRESPerJob", "MinTRES", 13, limit<MinTres>},
    {"Name", "Name", 10, name},
    {"Organization", "Org", 20, organization},
    {"Partition", "Partition", 10, partition},
    {"ParentName", "ParentName", 10, parent_name},
    {"ParentID", "ParentID", 8, parent_id},
    {"Preempt", "Preempt", 10, of_qos<preempts>},
    {"PreemptExemptTime", "PreemptExemptTime", 19, of_qos<exempt_time>},
    {"PreemptMode", "PreemptMode", 11, of_qos<preempt_mode>},
    {"Priority", "Priority", 10, priority},
    {"QOSLevel", "QOS", 20, qos},
    {"QOSRAWLevel|QOS_RAW", "QOS_RAW", 10, qos_ids},
    {"RPC", "RPC", 5, protocol},
    {"Type", "Type", 8, tres_type},
    {"User|Users", "User", 10, user},
    {"UsageFactor", "UsageFactor", 11, of_qos<usage_factor>},
    {"UsageThreshold", "UsageThres", 10},
});
// clang-format on

}  // namespace

const Field* find_field(std::string_view word) {
    for (const Field& field : table) {
        for (const std::string_view spelling : split(field.names, '|')) {
            if (abbreviates(word, spelling, 1)) return &field;
        }
    }
    return nullptr;
}

std::span<const Field> fields() { return table; }

}  // namespace berth::cli::sacctmgr
