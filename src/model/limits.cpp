#include "model/limits.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/text.h"

namespace berth {
namespace {

// clang-format off
constexpr auto kinds = std::to_array<LimitInfo>({
    {LimitKind::GrpTresMins, "GrpTRESMins", "GrpTRESMins", Measure::UsedMinutes, Scope::Group,
     "AssocGrpCPUMinutesLimit|AssocGrpMemMinutes|AssocGrpNodeMinutes|"
     "AssocGrpGRESMinutes|AssocGrpLicenseMinutes|AssocGrpBillingMinutes",
     "QOSGrpCPUMinutesLimit|QOSGrpMemoryMinutes|QOSGrpNodeMinutes|"
     "QOSGrpGRESMinutes|QOSGrpLicenseMinutes|QOSGrpBillingMinutes"},
    {LimitKind::GrpTres, "GrpTRES", "GrpTRES", Measure::Running, Scope::Group,
     "AssocGrpCpuLimit|AssocGrpMemLimit|AssocGrpNodeLimit|AssocGrpGRES|AssocGrpLicense|AssocGrpBilling",
     "QOSGrpCpuLimit|QOSGrpMemLimit|QOSGrpNodeLimit|QOSGrpGRES|QOSGrpLicense|QOSGrpBilling"},
    {LimitKind::GrpTresRunMins, "GrpTRESRunMins", "GrpTRESRunMins", Measure::RunningMinutes, Scope::Group,
     "AssocGrpCPURunMinutesLimit|AssocGrpMemRunMinutes|AssocGrpNodeRunMinutes|"
     "AssocGrpGRESRunMinutes|AssocGrpLicenseRunMinutes|AssocGrpBillingRunMinutes",
     "QOSGrpCPURunMinutesLimit|QOSGrpMemoryRunMinutes|QOSGrpNodeRunMinutes|"
     "QOSGrpGRESRunMinutes|QOSGrpLicenseRunMinutes|QOSGrpBillingRunMinutes"},
    {LimitKind::GrpJobs, "GrpJobs", "GrpJobs", Measure::Running, Scope::Group,
     "AssocGrpJobsLimit", "QOSGrpJobsLimit"},
    {LimitKind::GrpJobsAccrue, "GrpJobsAccrue", "GrpJobsAccrue", Measure::Accruing, Scope::Group,
     "", ""},
    {LimitKind::GrpSubmitJobs, "GrpSubmitJobs", "GrpSubmitJobs", Measure::Submitted, Scope::Group,
     "AssocGrpSubmitJobsLimit", "QOSGrpSubmitJobsLimit"},
    {LimitKind::GrpWall, "GrpWall", "GrpWall", Measure::UsedMinutes, Scope::Group,
     "AssocGrpWallLimit", "QOSGrpWallLimit"},
    {LimitKind::MaxTresMins, "MaxTRESMinsPerJob", "MaxTRESMinsPerJob", Measure::Minutes, Scope::Job,
     "AssocMaxCpuMinutesPerJobLimit|AssocMaxMemMinutesPerJob|AssocMaxNodeMinutesPerJob|"
     "AssocMaxGRESMinutesPerJob|AssocMaxLicenseMinutesPerJob|AssocMaxBillingMinutesPerJob",
     "QOSMaxCpuMinutesPerJobLimit|QOSMaxMemoryMinutesPerJob|QOSMaxNodeMinutesPerJob|"
     "QOSMaxGRESMinutesPerJob|QOSMaxLicenseMinutesPerJob|QOSMaxBillingMinutesPerJob"},
    {LimitKind::MaxTres, "MaxTRESPerJob", "MaxTRESPerJob", Measure::Size, Scope::Job,
     "AssocMaxCpuPerJobLimit|AssocMaxMemPerJob|AssocMaxNodePerJobLimit|"
     "AssocMaxGRESPerJob|AssocMaxLicensePerJob|AssocMaxBillingPerJob",
     "QOSMaxCpuPerJobLimit|QOSMaxMemoryPerJob|QOSMaxNodePerJobLimit|"
     "QOSMaxGRESPerJob|QOSMaxLicensePerJob|QOSMaxBillingPerJob"},
    {LimitKind::MaxTresPerNode, "MaxTRESPerNode", "MaxTRESPerNode", Measure::SizeOnNode, Scope::Job,
     "AssocMaxCpuPerNode|AssocMaxMemPerNode|AssocMaxUnknownPerNode|"
     "AssocMaxGRESPerNode|AssocMaxUnknownPerNode|AssocMaxBillingPerNode",
     "QOSMaxCpuPerNode|QOSMaxMemoryPerNode|QOSMaxUnknownPerNode|"
     "QOSMaxGRESPerNode|QOSMaxUnknownPerNode|QOSMaxBillingPerNode"},
    {LimitKind::MaxJobs, "MaxJobs", "MaxJobsPerUser", Measure::Running, Scope::User,
     "AssocMaxJobsLimit", "QOSMaxJobsPerUserLimit"},
    {LimitKind::MaxJobsAccrue, "MaxJobsAccrue", "MaxJobsAccruePerUser", Measure::Accruing, Scope::User,
     "", ""},
    {LimitKind::MaxSubmitJobs, "MaxSubmitJobs", "MaxSubmitJobsPerUser", Measure::Submitted, Scope::User,
     "AssocMaxSubmitJobLimit", "QOSMaxSubmitJobPerUserLimit"},
    {LimitKind::MaxWall, "MaxWallDurationPerJob", "MaxWallDurationPerJob", Measure::Minutes, Scope::Job,
     "AssocMaxWallDurationPerJobLimit", "QOSMaxWallDurationPerJobLimit"},
    {LimitKind::MaxTresPerUser, "", "MaxTRESPerUser", Measure::Running, Scope::User,
     "",
     "QOSMaxCpuPerUserLimit|QOSMaxMemoryPerUser|QOSMaxNodePerUserLimit|"
     "QOSMaxGRESPerUser|QOSMaxLicensePerUser|QOSMaxBillingPerUser"},
    {LimitKind::MaxTresPerAccount, "", "MaxTRESPerAccount", Measure::Running, Scope::Account,
     "",
     "MaxCpuPerAccount|MaxMemoryPerAccount|MaxNodePerAccount|"
     "MaxGRESPerAccount|MaxLicensePerAccount|MaxBillingPerAccount"},
    {LimitKind::MaxJobsPerAccount, "", "MaxJobsPerAccount", Measure::Running, Scope::Account,
     "", "MaxJobsPerAccount"},
    {LimitKind::MaxJobsAccruePerAccount, "", "MaxJobsAccruePerAccount", Measure::Accruing, Scope::Account,
     "", ""},
    {LimitKind::MaxSubmitJobsPerAccount, "", "MaxSubmitJobsPerAccount", Measure::Submitted, Scope::Account,
     "", "MaxSubmitJobsPerAccount"},
    {LimitKind::MinTres, "", "MinTRESPerJob", Measure::LeastSize, Scope::Job,
     "", "QOSMinCpuNotSatisfied|QOSMinMemory|QOSMinNode|QOSMinGRES|QOSMinLicense|QOSMinBilling"},
});
// clang-format on

/// A limit's reason is this number, plus those of its kind, its owner and its resource.
constexpr unsigned first_reason = 1024;
constexpr unsigned per_kind = 16;
constexpr unsigned per_owner = 8;

unsigned resource_number(std::string_view tres) {
    constexpr std::array<std::string_view, 6> openings{"cpu", "mem", "node", "gres/", "license/", "billing"};
    const auto* const found = std::ranges::find_if(openings, [&](auto opening) { return tres.starts_with(opening); });
    return found == openings.end() ? 0 : found - openings.begin();
}

auto place_of(auto& limits, LimitKind kind, std::string_view tres) {
    return std::ranges::lower_bound(limits, std::pair{kind, tres}, {}, [](const Limit& each) {
        return std::pair{each.kind, std::string_view{each.tres}};
    });
}

}  // namespace

std::span<const LimitInfo> limit_kinds() { return kinds; }

const LimitInfo& info_of(LimitKind kind) { return kinds.at(std::to_underlying(kind)); }

std::optional<std::int64_t> find_limit(const Limits& limits, LimitKind kind, std::string_view tres) {
    const auto place = place_of(limits, kind, tres);
    if (place == limits.end() || place->kind != kind || place->tres != tres) return std::nullopt;
    return place->value;
}

void set_limit(Limits& limits, LimitKind kind, std::string_view tres, std::optional<std::int64_t> value) {
    if (find_limit(limits, kind, tres)) limits.erase(place_of(limits, kind, tres));
    if (value) limits.insert(place_of(limits, kind, tres), {kind, std::string{tres}, *value});
}

Reason reason_for(const Limit& limit, LimitOwner owner) {
    return static_cast<Reason>(first_reason + std::to_underlying(limit.kind) * per_kind +
                               std::to_underlying(owner) * per_owner + resource_number(limit.tres));
}

bool is_limit_reason(Reason reason) {
    const unsigned number = std::to_underlying(reason);
    return number >= first_reason && number < first_reason + kinds.size() * per_kind;
}

std::string_view limit_reason_name(Reason reason) {
    if (!is_limit_reason(reason)) return "?";
    const unsigned number = std::to_underlying(reason) - first_reason;
    const LimitInfo& info = kinds[number / per_kind];
    const auto names = split(number % per_kind < per_owner ? info.association_reasons : info.qos_reasons, '|');
    return number % per_owner < names.size() ? names[number % per_owner] : "?";
}

}  // namespace berth
