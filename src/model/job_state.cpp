#include "model/job_state.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "model/limits.h"

namespace berth {
namespace {

struct StateNames {
    std::string_view full;
    std::string_view brief;
};

constexpr auto state_names = std::to_array<StateNames>({
    {"PENDING", "PD"},
    {"RUNNING", "R"},
    {"SUSPENDED", "S"},
    {"COMPLETING", "CG"},
    {"COMPLETED", "CD"},
    {"CANCELLED", "CA"},
    {"FAILED", "F"},
    {"TIMEOUT", "TO"},
    {"NODE_FAIL", "NF"},
    {"DEADLINE", "DL"},
    {"REQUEUED", "RQ"},
    {"OUT_OF_MEMORY", "OOM"},
    {"PREEMPTED", "PR"},
});

StateNames names_of(JobState state) {
    const std::size_t number = std::to_underlying(state);
    return number < state_names.size() ? state_names[number] : StateNames{"?", "?"};
}

}  // namespace

std::string_view to_string(JobState state) { return names_of(state).full; }

std::string_view short_name(JobState state) { return names_of(state).brief; }

std::optional<JobState> parse_job_state(std::string_view text) {
    for (std::size_t number = 0; number < state_names.size(); ++number) {
        const auto [full, brief] = state_names[number];
        if (equals_ignoring_case(text, full) || equals_ignoring_case(text, brief)) return static_cast<JobState>(number);
    }
    return std::nullopt;
}

std::string_view to_string(Reason reason) {
    switch (reason) {
        case Reason::None: return "None";
        case Reason::Priority: return "Priority";
        case Reason::Resources: return "Resources";
        case Reason::Licenses: return "Licenses";
        case Reason::Dependency: return "Dependency";
        case Reason::DependencyNeverSatisfied: return "DependencyNeverSatisfied";
        case Reason::BeginTime: return "BeginTime";
        case Reason::JobHeldUser: return "JobHeldUser";
        case Reason::JobHeldAdmin: return "JobHeldAdmin";
        case Reason::RequeueHeld: return "job requeued in held state";
        case Reason::JobArrayTaskLimit: return "JobArrayTaskLimit";
        case Reason::PartitionDown: return "PartitionDown";
        case Reason::PartitionInactive: return "PartitionInactive";
        case Reason::PartitionTimeLimit: return "PartitionTimeLimit";
        case Reason::PartitionNodeLimit: return "PartitionNodeLimit";
        case Reason::PartitionConfig: return "PartitionConfig";
        case Reason::BadConstraints: return "BadConstraints";
        case Reason::ReqNodeNotAvail: return "ReqNodeNotAvail";
        case Reason::NodesUnavailable:
            return "Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions";
        case Reason::NonZeroExitCode: return "NonZeroExitCode";
        case Reason::JobLaunchFailure: return "JobLaunchFailure";
        case Reason::TimeLimit: return "TimeLimit";
        case Reason::NodeDown: return "NodeDown";
        case Reason::Deadline: return "DeadLine";
        case Reason::OutOfMemory: return "OutOfMemory";
        case Reason::Reservation: return "Reservation";
        case Reason::ReservationDeleted: return "ReservationDeleted";
        case Reason::ReservedForMaintenance: return "ReqNodeNotAvail, Reserved for maintenance";
        case Reason::ReservedForOthers: return "ReqNodeNotAvail, May be reserved for other job";
        case Reason::InvalidAccount: return "InvalidAccount";
        case Reason::InvalidQos: return "InvalidQOS";
        case Reason::QosNotAllowed: return "QOSNotAllowed";
        case Reason::StageIn: return "StageIn";
    }
    return limit_reason_name(reason);
}

}  // namespace berth
