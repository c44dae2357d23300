/// The states of a job and the reasons that it waits, with Slurm's names. The numbers are stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace berth {

enum class JobState : std::uint8_t {
    Pending = 0,
    Running = 1,
    Suspended = 2,
    Completing = 3,  // Told to stop, and its processes are not all gone yet.
    Completed = 4,
    Cancelled = 5,
    Failed = 6,
    Timeout = 7,
    NodeFail = 8,
    Deadline = 9,
    Requeued = 10,  // An earlier attempt of a job that went back to the queue. Only history has these.
    OutOfMemory = 11,
    Preempted = 12,
};

constexpr bool has_ended(JobState state) { return state >= JobState::Completed; }

/// "RUNNING".
std::string_view to_string(JobState state);
/// "R".
std::string_view short_name(JobState state);
/// Either name, in any letter case.
std::optional<JobState> parse_job_state(std::string_view text);

/// Those of limits have numbers of their own: see model/limits.h.
enum class Reason : std::uint16_t {
    None = 0,
    Priority = 1,
    Resources = 2,
    Licenses = 3,
    Dependency = 4,
    DependencyNeverSatisfied = 5,
    BeginTime = 6,
    JobHeldUser = 7,
    JobHeldAdmin = 8,
    RequeueHeld = 9,
    JobArrayTaskLimit = 10,
    PartitionDown = 11,
    PartitionInactive = 12,
    PartitionTimeLimit = 13,
    PartitionNodeLimit = 14,
    PartitionConfig = 15,
    BadConstraints = 16,
    ReqNodeNotAvail = 17,
    NodesUnavailable = 18,
    NonZeroExitCode = 19,
    JobLaunchFailure = 20,  // As in Slurm 22.05, also for a script that a signal killed.
    TimeLimit = 21,
    NodeDown = 22,
    Deadline = 23,
    OutOfMemory = 24,
    Reservation = 25,
    ReservationDeleted = 26,
    ReservedForMaintenance = 27,
    ReservedForOthers = 28,
    InvalidAccount = 29,
    InvalidQos = 30,
    QosNotAllowed = 31,
    StageIn = 32,
};

std::string_view to_string(Reason reason);

}  // namespace berth
