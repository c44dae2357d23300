/// The limits that an association or a QOS may set. One table gives each kind its names, its meaning
/// and the reasons of the jobs that it holds.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/job_state.h"

namespace berth {

/// The numbers are stored. A QOS's MaxJobs, MaxJobsAccrue and MaxSubmitJobs are those that it has for each user.
enum class LimitKind : std::uint8_t {
    GrpTresMins = 0,
    GrpTres = 1,
    GrpTresRunMins = 2,
    GrpJobs = 3,
    GrpJobsAccrue = 4,
    GrpSubmitJobs = 5,
    GrpWall = 6,
    MaxTresMins = 7,
    MaxTres = 8,
    MaxTresPerNode = 9,
    MaxJobs = 10,
    MaxJobsAccrue = 11,
    MaxSubmitJobs = 12,
    MaxWall = 13,
    MaxTresPerUser = 14,
    MaxTresPerAccount = 15,
    MaxJobsPerAccount = 16,
    MaxJobsAccruePerAccount = 17,
    MaxSubmitJobsPerAccount = 18,
    MinTres = 19,
};

/// What a limit is set on.
enum class Measure : std::uint8_t {
    Running,         // What the running jobs hold.
    RunningMinutes,  // That, times the minutes that their limits leave them.
    UsedMinutes,     // Past use, as it decays.
    Submitted,       // Unfinished jobs.
    Accruing,        // Waiting jobs that gain priority with age.
    // These are of one job alone.
    Size,
    SizeOnNode,
    Minutes,
    LeastSize,
};

/// Whose jobs are counted together.
enum class Scope : std::uint8_t { Group, User, Account, Job };

struct LimitInfo {
    LimitKind kind;
    /// As sacctmgr dumps an association's and names a QOS's. Empty if an association cannot have it.
    std::string_view association_name;
    std::string_view qos_name;
    Measure measure;
    Scope scope;
    /// A reason for each of CPUs, memory, nodes, generic resources, licences and billing, with '|' between.
    /// A kind that is a plain number of jobs or minutes has one.
    std::string_view association_reasons;
    std::string_view qos_reasons;

    /// Otherwise its `tres` is `tres_jobs`.
    bool takes_tres() const { return qos_reasons.contains('|'); }
    /// An association without one of its own has its parent's.
    bool is_inherited() const { return scope != Scope::Group; }
};

/// In the order of their numbers, which is that of a dump.
std::span<const LimitInfo> limit_kinds();
const LimitInfo& info_of(LimitKind kind);

struct Limit {
    LimitKind kind{};
    std::string tres;        // As in Quantities.
    std::int64_t value = 0;  // Times are in minutes.

    auto operator<=>(const Limit&) const = default;
};

/// Ascending, with at most one for each kind and resource.
using Limits = std::vector<Limit>;

std::optional<std::int64_t> find_limit(const Limits& limits, LimitKind kind, std::string_view tres);
/// No value clears it.
void set_limit(Limits& limits, LimitKind kind, std::string_view tres, std::optional<std::int64_t> value);

enum class LimitOwner : std::uint8_t { Association, Qos };

/// The reason of a job that the limit holds back.
Reason reason_for(const Limit& limit, LimitOwner owner);
bool is_limit_reason(Reason reason);
std::string_view limit_reason_name(Reason reason);

}  // namespace berth
