#include "sim/history.h"

#include "cli/queries.h"
#include "sim/trace_builder.h"

namespace berth::sim {
namespace {

constexpr std::string_view error_lead = "cannot read the history: ";

void add_job(TraceBuilder& builder, const Job& job) {
    // An array's tasks share a number, and so keep the order in which they are listed.
    const std::int64_t number = std::to_underlying(job.submission());
    if (job.is_transfer()) return builder.drop("a transfer", number);
    if (!job.run) return builder.drop(never_ran, number);
    if (!job.ending) return builder.drop(unfinished, number);

    const JobRequest& asked = job.request();
    const JobRequest request{.partitions = asked.partitions,
                             .qos = asked.qos,
                             .resources = asked.resources,
                             // Only an admin may ask for less, and a trace has none.
                             .nice = std::max(asked.nice, 0),
                             .requeue = asked.requeue,
                             .max_switches = asked.max_switches,
                             .switch_wait = asked.switch_wait};
    const Time arrival = std::max(job.submitted, job.eligible.value_or(job.submitted));
    builder.add({.number = number,
                 .submitted = arrival,
                 .run = job.elapsed(job.ending->time),
                 .limit = job.time_limit,
                 .recorded_wait = job.run->started - arrival,
                 .processors = job.run->held.cpus,
                 .user = job.owner().user,
                 .account = asked.account,
                 .request = &request});
}

}  // namespace

Result<Trace> read_history(Interval window) {
    Client client;
    const cli::ClusterStatus cluster =
        BERTH_TRY(cli::or_fail(error_lead, cli::describe_cluster(client, cli::ClusterPart::Nodes)));
    std::uint64_t processors = 0;
    for (const NodeStatus& status : cluster.nodes) processors += status.node.only_transfers ? 0 : status.node.cpus;

    TraceBuilder builder{"the history of " + cluster.name};
    proto::ListHistory query;
    query.set_since(window.from.time_since_epoch().count());
    query.set_until(window.until.time_since_epoch().count());
    BERTH_TRY(cli::or_fail(error_lead, client.list_history(query, [&](std::vector<Job>& jobs) {
        for (const Job& job : jobs) {
            if (job.submitted >= window.from && job.submitted < window.until) add_job(builder, job);
        }
    })));
    if (processors == 0) return std::move(builder).finish(std::nullopt);
    return std::move(builder).finish(std::min<std::uint64_t>(processors, max_count));
}

}  // namespace berth::sim
