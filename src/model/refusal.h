/// Why the controller says no.
#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>

#include "base/result.h"

namespace berth {

/// The numbers are sent.
enum class Denial : std::uint8_t {
    BadRequest = 0,
    Unavailable = 1,  // The request never reached a controller, so it is safe to send again.
    Interrupted = 2,  // The controller went away before it answered.
    AccessDenied = 3,
    InvalidUser = 4,
    InvalidJobId = 5,
    AlreadyDone = 6,
    NotPending = 7,
    NotRunning = 8,
    NotSuspended = 9,
    StillPending = 10,
    Disabled = 11,
    NotSupported = 12,
    InvalidPartition = 13,
    NoDefaultPartition = 14,
    PartitionClosed = 15,
    GroupNotPermitted = 16,
    InvalidAccount = 17,
    InvalidQos = 18,
    InvalidReservation = 19,
    InvalidTimeLimit = 20,
    InvalidTimeMin = 21,
    InvalidNodeName = 22,
    InvalidNodeCount = 23,
    InvalidNodeState = 24,
    InvalidFeature = 25,
    InvalidGres = 26,
    InvalidLicence = 27,
    InvalidArray = 28,
    InvalidMemory = 29,
    InvalidNice = 30,
    TooManyCpus = 31,
    NoSuchNodes = 32,
    NodesNotInPartition = 33,
    DependencyProblem = 34,
    CircularDependency = 35,
    TooLarge = 36,
    QueueFull = 37,
    InvalidConfiguration = 38,
    InvalidTaskCount = 39,
    StoreFailed = 40,
    NotYet = 41,
    NodesBusy = 42,
    TooManySteps = 43,
    InvalidDistribution = 44,
    Failed = 45,  // The hint says what did.
    BreaksPolicy = 46,
    ReservationDenied = 47,
    ReservationOverlaps = 48,
    ReservationInUse = 49,
    DuplicateReservation = 50,
    InvalidTime = 51,
    InvalidChange = 52,  // Of accounts. The hint says why.
    Overtaken = 53,      // Someone else changed the same accounts first.
    HasJobs = 54,
    NeedsReservation = 55,
};

/// Slurm's words for it.
std::string_view to_string(Denial denial);

struct Refusal {
    Denial denial = Denial::BadRequest;
    std::string hint;
    std::string preamble;  // A line that Slurm's sbatch prints ahead of the denial.

    bool operator==(const Refusal&) const = default;
};

/// A value, or the controller's refusal.
template <class T = void>
using Verdict = std::expected<T, Refusal>;

[[gnu::cold]] inline std::unexpected<Refusal> refuse(Denial denial, std::string hint = {}, std::string preamble = {}) {
    return std::unexpected{Refusal{denial, std::move(hint), std::move(preamble)}};
}

inline Error to_error(const Refusal& refusal) { return {std::string{to_string(refusal.denial)}, refusal.hint}; }

}  // namespace berth
