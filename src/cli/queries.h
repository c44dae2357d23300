/// The requests that several commands make, in the model's values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/client.h"
#include "cli/facts/cluster.h"
#include "cli/facts/job.h"
#include "cli/selection.h"

namespace berth::cli {

proto::JobFilter to_filter(const JobSelection& selection);

/// The parts of a listing that cost the controller more. See `ListJobs` in proto/client.proto.
struct ListingExtras {
    bool forecasts = false;
    bool files = false;
    bool shares = false;
    bool hidden = false;
    bool steps = false;  // Those that are running.
    bool priorities = false;
};

Verdict<std::vector<Job>> list_jobs(Client& client, const JobSelection& selection, ListingExtras extras);

/// From the history: the latest attempt at each job, with all of its steps.
Verdict<std::vector<Job>> recall_jobs(Client& client, std::vector<JobRef> jobs);

/// Gives each job of a listing its steps that have ended too.
Verdict<> recall_steps(Client& client, std::span<Job> jobs);

/// PricedNodes are the nodes and the settings, which say how they are billed.
enum class ClusterPart : std::uint8_t { Licences, Nodes, Settings, Reservations, Switches, PricedNodes };

Verdict<ClusterStatus> describe_cluster(Client& client, ClusterPart part);

/// The nodes that take no job, for `reason_text`. It asks only if one of the jobs waits for such a node.
Verdict<NodeNames> closed_nodes(Client& client, std::span<const Job> jobs);

/// The table of the status file, as of now.
Verdict<std::string> queue_table(Client& client);

/// The limits that hold for the caller's jobs.
Verdict<std::vector<proto::LimitUse>> own_limits(Client& client);

/// What `berth why` says of a job, ready to print.
Verdict<std::string> explain_job(Client& client, const JobRef& job);

Verdict<AccountListing> list_accounts(Client& client);
Verdict<std::string> read_script(Client& client, const JobRef& job);
Verdict<proto::Pong> ping(Client& client);

struct Failure {
    JobRef job;
    Refusal refusal;
};

struct Outcomes {
    std::uint64_t succeeded = 0;
    std::vector<Failure> failures;        // The tasks of an array that fail alike are one.
    std::uint64_t unlisted_failures = 0;  // Past the first thousand.
};

Verdict<Outcomes> act_on_jobs(Client& client, const JobSelection& selection, proto::ActOnJobs action);

/// Whether the value of --clusters includes the cluster of this name.
bool includes_cluster(std::string_view clusters, std::string_view name);

/// This cluster's name, or Slurm's error if the value of --clusters leaves it out.
Result<std::string> require_cluster(Client& client, std::string_view command, std::string_view clusters);

/// A refusal as Slurm's line, which is `lead` and then the denial.
inline std::unexpected<Error> fail_with(std::string_view lead, const Refusal& refusal) {
    return fail(std::string{lead}.append(to_string(refusal.denial)), refusal.hint);
}

template <class T>
Result<T> or_fail(std::string_view lead, Verdict<T> verdict) {
    if (!verdict) return fail_with(lead, verdict.error());
    if constexpr (std::is_void_v<T>) {
        return {};
    } else {
        return std::move(*verdict);
    }
}

}  // namespace berth::cli
