#include "cli/manual/live_names.h"

#include <unistd.h>

#include <csignal>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/queries.h"
#include "cli/sinfo/states.h"

namespace berth::cli {
namespace {

using Names = std::vector<std::string>;

constexpr auto patience = 1s;
constexpr auto recent = 24h;

void add_names_of_node(const Node& node, Topic topic, Names& names) {
    if (topic == Topic::Nodes) names.push_back(node.name);
    if (topic == Topic::Features) names.insert(names.end(), node.features.begin(), node.features.end());
    for (const NodeGres& entry : node.gres) {
        const auto& [name, type, count] = entry.gres;
        if (topic == Topic::Gres && !node.only_transfers)
            names.push_back(name + ':' + (type.empty() ? "" : type + ':'));
        if (topic == Topic::GpuModels && name == "gpu" && !type.empty()) names.push_back(type + ':');
    }
}

Verdict<Names> names_in_cluster(Client& client, Topic topic) {
    const ClusterPart part = topic == Topic::Licences       ? ClusterPart::Licences
                             : topic == Topic::Reservations ? ClusterPart::Reservations
                                                            : ClusterPart::Nodes;
    const ClusterStatus cluster = BERTH_TRY(describe_cluster(client, part));
    Names names;
    for (const ReservationStatus& status : cluster.reservations) names.push_back(status.reservation.name);
    for (const NodeStatus& status : cluster.nodes) add_names_of_node(status.node, topic, names);
    for (const LicenceUse& licence : cluster.licences) {
        if (topic == Topic::Licences) names.push_back(licence.name);
    }
    for (const Partition& partition : cluster.partitions) {
        if (topic == Topic::Partitions && !cluster.hides(partition)) names.push_back(partition.name);
    }
    return names;
}

Verdict<Names> names_in_accounts(Client& client, Topic topic) {
    const AccountTree tree = BERTH_TRY(list_accounts(client)).tree;
    const auto names_of = [](const auto& records) {
        Names names;
        names.reserve(records.size());
        for (const auto& record : records) names.push_back(record.name);
        return names;
    };
    return topic == Topic::Accounts ? names_of(tree.accounts)
           : topic == Topic::Qos    ? names_of(tree.qos)
                                    : names_of(tree.users);
}

/// The caller's own, since others' are rarely theirs to act on. Root's are everyone's.
Verdict<Names> job_ids(Client& client, Topic topic) {
    JobSelection own;
    if (::getuid() != 0) own.users = {own_user()};
    Names ids;
    const auto add = [&](const std::vector<Job>& jobs) {
        for (const Job& job : jobs) {
            ids.push_back(fmt::format("{}", job.submission()));
            if (job.array && !job.is_range()) ids.push_back(display_id(job));
        }
    };
    add(BERTH_TRY(list_jobs(client, own, {.hidden = true})));
    if (topic == Topic::RecentJobs) {
        proto::ListHistory query;
        *query.mutable_filter() = to_filter(own);
        query.set_since(Time{wall_clock() - recent}.time_since_epoch().count());
        BERTH_TRY(client.list_history(query, add));
    }
    return ids;
}

Verdict<Names> ask_cluster(Topic topic) {
    // A daemon that is stopped takes the request and never answers.
    std::signal(SIGALRM, [](int) { ::_exit(0); });
    ::alarm(patience.count());
    Client client{StateDir::find(), 0s};
    switch (topic) {
        case Topic::Accounts:
        case Topic::Qos:
        case Topic::Users: return names_in_accounts(client, topic);
        case Topic::Jobs:
        case Topic::RecentJobs: return job_ids(client, topic);
        default: return names_in_cluster(client, topic);
    }
}

}  // namespace

Names live_names(Topic topic) {
    if (topic == Topic::NodeStates) return sinfo::state_words();
    if (topic != Topic::JobStates) return ask_cluster(topic).value_or(Names{});
    Names states;
    for (const JobState state : all_job_states()) states.emplace_back(to_string(state));
    return states;
}

}  // namespace berth::cli
