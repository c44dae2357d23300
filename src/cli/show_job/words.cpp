#include "cli/show_job/words.h"

#include <array>

#include <fmt/core.h>

#include "model/quantities.h"

namespace berth::cli::show_job {
namespace {

struct Resource {
    std::string_view tres;
    std::string_view noun;
};

/// A reason tells generic resources from licences, but not one from another. So those two have no name here.
constexpr auto resources = std::to_array<Resource>({
    {"cpu", "CPUs"},
    {"mem", "memory"},
    {"node", "nodes"},
    {"gres/", "GPUs or other devices"},
    {"license/", "licences"},
    {tres_billing, "billing units"},
});

std::string noun_for(std::string_view tres) {
    for (const Resource& each : resources) {
        if (each.tres == tres) return std::string{each.noun};
    }
    const std::string_view name = tres.substr(tres.find('/') + 1);
    if (tres.starts_with("license/")) return fmt::format("{} licences", name);
    if (tres.starts_with("gres/gpu:")) return fmt::format("{} GPUs", name.substr(name.find(':') + 1));
    return name == "gpu" ? "GPUs" : std::string{name};
}

std::string_view setter_of(const LimitInfo& info, LimitOwner owner) {
    if (owner == LimitOwner::Association) return info.scope == Scope::User ? "its account's" : "an account's";
    return "a QOS's";
}

std::string breach_in_words(const LimitInfo& info, std::string_view tres, LimitOwner owner) {
    const std::string_view setter = setter_of(info, owner);
    if (info.measure == Measure::LeastSize) return fmt::format("it is below {} minimum of {}", setter, noun_for(tres));
    const std::string_view scope = info.scope == Scope::User      ? " for each user"
                                   : info.scope == Scope::Account ? " for each account"
                                                                  : "";
    return fmt::format("it would exceed {} limit on {}{}", setter, limit_in_words(info.kind, tres), scope);
}

std::string limit_reason_in_words(Reason reason) {
    for (const LimitInfo& info : limit_kinds()) {
        for (const LimitOwner owner : {LimitOwner::Association, LimitOwner::Qos}) {
            for (const Resource& each : resources) {
                const std::string tres{info.takes_tres() ? each.tres : tres_jobs};
                if (reason_for({info.kind, tres}, owner) == reason) return breach_in_words(info, tres, owner);
            }
        }
    }
    return "this version of Berth does not know its reason; `berth why` gives it";
}

}  // namespace

std::string reason_in_words(Reason reason) {
    switch (reason) {
        case Reason::None: return "nothing holds it back";
        case Reason::Priority: return "jobs of higher priority are ahead of it";
        case Reason::Resources: return "it is next, and waits for room on the nodes";
        case Reason::Licenses: return "too few of its licences are free";
        case Reason::Dependency: return "it waits for the jobs that it depends on";
        case Reason::DependencyNeverSatisfied: return "what it depends on can no longer happen";
        case Reason::BeginTime: return "its --begin time has not come";
        case Reason::JobHeldUser: return "it is held, and `scontrol release` lets it go";
        case Reason::JobHeldAdmin: return "an admin holds it";
        case Reason::RequeueHeld: return "it was put back in the queue and held";
        case Reason::JobArrayTaskLimit: return "its array runs as many tasks at once as it may";
        case Reason::PartitionDown: return "its partition is down";
        case Reason::PartitionInactive: return "its partition is closed";
        case Reason::PartitionTimeLimit: return "it asks for more time than its partition allows";
        case Reason::PartitionNodeLimit: return "its partition does not allow that number of nodes";
        case Reason::PartitionConfig: return "its partition is gone, or does not take such a job";
        case Reason::BadConstraints: return "no nodes have what it asks for";
        case Reason::ReqNodeNotAvail: return "a node that it names is offline";
        case Reason::NodesUnavailable: return "too many of the nodes that suit it are offline";
        case Reason::NonZeroExitCode: return "it exited with an error";
        case Reason::JobLaunchFailure: return "it could not be started, or a signal killed it";
        case Reason::TimeLimit: return "it reached its time limit";
        case Reason::NodeDown: return "one of its nodes failed";
        case Reason::Deadline: return "it could not end by its --deadline";
        case Reason::OutOfMemory: return "it ran out of memory";
        case Reason::Reservation: return "it needs a reservation that is not open to it now";
        case Reason::ReservationDeleted: return "its reservation is gone";
        case Reason::ReservedForMaintenance: return "it would run into maintenance of its nodes";
        case Reason::ReservedForOthers: return "it would run into a reservation of its nodes for others";
        case Reason::InvalidAccount: return "its owner is not in its account";
        case Reason::InvalidQos: return "its QOS does not exist";
        case Reason::QosNotAllowed: return "its owner may not use its QOS";
        case Reason::StageIn: return "its files are being staged in";
    }
    return limit_reason_in_words(reason);
}

std::string limit_in_words(LimitKind kind, std::string_view tres) {
    const bool is_of_jobs = tres == tres_jobs;
    std::string noun = noun_for(tres);
    const std::string time = is_of_jobs ? "time" : tres == "mem" ? "minutes of memory (MB)" : "minutes of " + noun;
    switch (info_of(kind).measure) {
        case Measure::Running: return is_of_jobs ? "running jobs" : noun + " in use";
        case Measure::RunningMinutes: return time + " left to running jobs";
        case Measure::UsedMinutes: return time + " used";
        case Measure::Submitted: return "unfinished jobs";
        case Measure::Accruing: return "jobs that gain priority with age";
        case Measure::Size: return noun + " for one job";
        case Measure::SizeOnNode: return noun + " for one job on a node";
        case Measure::Minutes: return time + " for one job";
        case Measure::LeastSize: return noun + " for one job, at least";
    }
    return noun;
}

}  // namespace berth::cli::show_job
