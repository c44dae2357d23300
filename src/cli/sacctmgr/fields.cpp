#include "cli/sacctmgr/fields.h"

#include <array>

#include "base/text.h"
#include "cli/terminal.h"

namespace berth::cli::sacctmgr {
namespace {

using R = const Row&;

Value account(R r) {
    if (r.association) return std::string(r.depth, ' ') + r.association->account;
    return r.account ? Value{r.account->name} : Value{};
}

Value user(R r) { return r.user ? Value{r.user->name} : r.association ? Value{r.association->user} : Value{}; }
Value default_account(R r) { return r.user ? Value{r.user->default_account} : Value{}; }
Value admin_level(R r) { return !r.user ? "" : r.user->name == "root" ? "Administrator" : "None"; }
Value cluster(R r) { return r.association ? Value{r.tree->cluster} : Value{}; }
Value organization(R r) { return r.account ? Value{r.account->organization} : Value{}; }
Value name(R r) { return r.qos ? Value{r.qos->name} : r.user ? user(r) : r.account ? account(r) : Value{}; }
Value id(R r) { return r.qos ? Value{r.qos->id} : r.association ? Value{r.association->id} : Value{}; }
Value parent_name(R r) { return r.parent && r.association->user.empty() ? Value{r.parent->account} : Value{}; }
Value parent_id(R r) { return r.association ? Value{r.parent ? r.parent->id : 0} : Value{}; }
Value share(R r) { return r.association ? Value{1} : Value{}; }
Value qos(R r) { return r.association ? Value{join(r.association->qos, ",")} : Value{}; }

Value description(R r) {
    if (r.qos) return r.qos->name == "normal" ? Value{"Normal QOS default"} : r.qos->name;
    return r.account ? Value{r.account->description} : Value{};
}

template <Value (*column)(R)>
Value of_qos(R r) {
    return r.qos ? column(r) : Value{};
}

Value no_time(R /*row*/) { return 0s; }
Value cluster_mode(R /*row*/) { return "cluster"; }
Value whole_usage(R /*row*/) { return "1.000000"; }

/// Commands reach the controller through a Unix socket, so it has no port.
Value control_port(R r) { return r.controller_host.empty() ? Value{} : 0; }

/// The number of Slurm 22.05's protocol, which stands for its release.
Value protocol(R r) { return r.controller_host.empty() ? Value{} : 9728; }

/// A column without a function is a limit or a setting that nothing has yet, which Slurm leaves empty.
// clang-format off
constexpr auto table = std::to_array<Field>({
    {"Account|Acct", "Account", 10, account},
    {"AdminLevel", "Admin", 9, admin_level},
    {"Cluster|Clusters", "Cluster", 10, cluster},
    {"Classification", "Class", 9},
    {"Coordinators", "Coord Accounts", 20},
    {"ControlHost", "ControlHost", 15, [](R r) -> Value { return r.controller_host; }},
    {"ControlPort", "ControlPort", 12, control_port},
    {"DefaultAccount", "Def Acct", 10, default_account},
    {"DefaultQOS", "Def QOS", 9},
    {"DefaultWCKey", "Def WCKey", 10},
    {"Description", "Descr", 20, description},
    {"Fairshare|Share", "Share", 9, share},
    {"Federation", "Federation", 10},
    {"Flags", "Flags", 20},
    {"GraceTime", "GraceTime", 10, of_qos<no_time>},
    {"GrpCPUs", "GrpCPUs", 8},
    {"GrpCPUMins", "GrpCPUMins", 11},
    {"GrpCPURunMins", "GrpCPURunMins", 13},
    {"GrpJobs", "GrpJobs", 7},
    {"GrpJobsAccrue", "GrpJobsAccrue", 13},
    {"GrpMemory", "GrpMem", 7},
    {"GrpNodes", "GrpNodes", 8},
    {"GrpSubmitJobs", "GrpSubmit", 9},
    {"GrpTRES", "GrpTRES", 13},
    {"GrpTRESMins", "GrpTRESMins", 13},
    {"GrpTRESRunMins", "GrpTRESRunMin", 13},
    {"GrpWall", "GrpWall", 11},
    {"ID", "ID", 6, id},
    {"LimitFactor", "LimitFactor", 11},
    {"MaxCPUsPerJob", "MaxCPUs", 8},
    {"MaxCPUMinsPerJob", "MaxCPUMins", 11},
    {"MaxCPUsPerUser|MaxCPUsPU", "MaxCPUsPU", 9},
    {"MaxJobs", "MaxJobs", 7},
    {"MaxJobsAccrue", "MaxJobsAccrue", 13},
    {"MaxJobsAccruePerAccount|MaxJobsAccruePA", "MaxJobsAccruePA", 15},
    {"MaxJobsAccruePerUser|MaxJobsAccruePU", "MaxJobsAccruePU", 15},
    {"MaxJobsPerAccount|MaxJobsPA", "MaxJobsPA", 9},
    {"MaxJobsPerUser|MaxJobsPU", "MaxJobsPU", 9},
    {"MaxNodesPerJob", "MaxNodes", 8},
    {"MaxNodesPerUser|MaxNodesPU", "MaxNodesPU", 10},
    {"MaxSubmitJobs", "MaxSubmit", 9},
    {"MaxSubmitJobsPerAccount|MaxSubmitJobsPA|MaxSubmitPA", "MaxSubmitPA", 11},
    {"MaxSubmitJobsPerUser|MaxSubmitJobsPU|MaxSubmitPU", "MaxSubmitPU", 11},
    {"MaxTRESPerJob", "MaxTRES", 13},
    {"MaxTRESMinsPerJob", "MaxTRESMins", 13},
    {"MaxTRESPerAccount|MaxTRESPA", "MaxTRESPA", 13},
    {"MaxTRESPerNode", "MaxTRESPerNode", 14},
    {"MaxTRESPerUser|MaxTRESPU", "MaxTRESPU", 13},
    {"MaxWallDurationPerJob", "MaxWall", 11},
    {"MinCPUsPerJob", "MinCPUs", 8},
    {"MinPrioThreshold", "MinPrioThres", 12},
    {"MinTRESPerJob", "MinTRES", 13},
    {"Name", "Name", 10, name},
    {"Organization", "Org", 20, organization},
    {"Partition", "Partition", 10},
    {"ParentName", "ParentName", 10, parent_name},
    {"ParentID", "ParentID", 8, parent_id},
    {"Preempt", "Preempt", 10},
    {"PreemptExemptTime", "PreemptExemptTime", 19},
    {"PreemptMode", "PreemptMode", 11, of_qos<cluster_mode>},
    {"Priority", "Priority", 10, of_qos<zero>},
    {"QOSLevel", "QOS", 20, qos},
    {"RPC", "RPC", 5, protocol},
    {"User|Users", "User", 10, user},
    {"UsageFactor", "UsageFactor", 11, of_qos<whole_usage>},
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
