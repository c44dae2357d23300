#include "model/refusal.h"

namespace berth {

std::string_view to_string(Denial denial) {
    switch (denial) {
        case Denial::BadRequest: return "Unexpected message received";
        case Denial::Unavailable: return "Unable to contact slurm controller (connect failure)";
        case Denial::Interrupted: return "Unable to contact slurm controller (receive failure)";
        case Denial::AccessDenied: return "Access/permission denied";
        case Denial::InvalidUser: return "Invalid user id";
        case Denial::InvalidJobId: return "Invalid job id specified";
        case Denial::AlreadyDone: return "Job/step already completing or completed";
        case Denial::NotPending: return "Job is no longer pending execution";
        case Denial::NotRunning: return "Job is not running";
        case Denial::NotSuspended: return "Job is not suspended";
        case Denial::StillPending: return "Job is pending execution";
        case Denial::Disabled: return "Requested operation is presently disabled";
        case Denial::NotSupported: return "Requested operation not supported on this system";
        case Denial::InvalidPartition: return "Invalid partition name specified";
        case Denial::NoDefaultPartition: return "No partition specified or system default partition";
        case Denial::PartitionClosed: return "Required partition not available (inactive or drain)";
        case Denial::GroupNotPermitted: return "User's group not permitted to use this partition";
        case Denial::InvalidAccount: return "Invalid account or account/partition combination specified";
        case Denial::InvalidQos: return "Invalid qos specification";
        case Denial::InvalidReservation: return "Requested reservation is invalid";
        case Denial::InvalidTimeLimit: return "Requested time limit is invalid (missing or exceeds some limit)";
        case Denial::InvalidTimeMin: return "Invalid --time-min specification";
        case Denial::InvalidNodeName: return "Invalid node name specified";
        case Denial::InvalidNodeCount: return "Node count specification invalid";
        case Denial::InvalidNodeState: return "Invalid node state specified";
        case Denial::InvalidFeature: return "Invalid feature specification";
        case Denial::InvalidGres: return "Invalid generic resource (gres) specification";
        case Denial::InvalidLicence: return "Invalid license specification";
        case Denial::InvalidArray: return "Invalid job array specification";
        case Denial::InvalidMemory: return "Memory required by task is not available";
        case Denial::InvalidNice: return "Invalid --nice value";
        case Denial::TooManyCpus: return "More processors requested than permitted";
        case Denial::NoSuchNodes: return "Requested node configuration is not available";
        case Denial::NodesNotInPartition: return "Requested nodes not in this partition";
        case Denial::DependencyProblem: return "Job dependency problem";
        case Denial::CircularDependency: return "Circular job dependency";
        case Denial::TooLarge: return "Pathname of a file, directory or other parameter too long";
        case Denial::QueueFull: return "Resource temporarily unavailable";
        case Denial::InvalidConfiguration: return "Invalid configuration";
        case Denial::InvalidTaskCount: return "Task count specification invalid";
        case Denial::NotYet: return "Job can not be altered now, try again later";
        case Denial::NodesBusy: return "Requested nodes are busy";
        case Denial::TooManySteps: return "Step limit reached for this job";
        case Denial::InvalidDistribution: return "Invalid distribution specification";
        case Denial::Failed: return "Unspecified error";
        case Denial::BreaksPolicy:
            return "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
        case Denial::ReservationDenied: return "Access denied to requested reservation";
        case Denial::ReservationOverlaps: return "Requested reservation overlaps with another reservation";
        case Denial::ReservationInUse: return "Requested reservation is in use";
        case Denial::DuplicateReservation: return "Duplicate reservation name";
        case Denial::InvalidTime: return "Invalid time specified";
        case Denial::InvalidChange: return "Invalid change to the accounts";
        case Denial::Overtaken: return "The accounts were changed by someone else meanwhile";
        case Denial::HasJobs: return "Job(s) active, cancel job(s) before remove";
        case Denial::NeedsReservation: return "Requested reservation not usable now";
        case Denial::StoreFailed: return "Unable to read the controller's store";
    }
    return "Unknown error";
}

}  // namespace berth
