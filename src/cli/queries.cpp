#include "cli/queries.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "api/queue_table.h"
#include "base/text.h"
#include "syntax/date.h"

namespace berth::cli {
namespace {

/// A range is shown with its limit on running tasks, which is no part of its id.
JobRef read_display_id(const std::string& id) {
    return parse_job_ref(id.contains('%') ? id.substr(0, id.find('%')) + ']' : id).value_or(JobRef{});
}

void add_failure(std::vector<Failure>& failures, Failure next) {
    const auto is_alike = [&](const Failure& other) {
        return next.job.tasks && other.job.tasks && other.job.id == next.job.id && other.job.step == next.job.step &&
               other.refusal.denial == next.refusal.denial;
    };
    if (const auto found = std::ranges::find_if(failures, is_alike); found != failures.end()) {
        found->job.tasks = *found->job.tasks | *next.job.tasks;
    } else {
        failures.push_back(std::move(next));
    }
}

}  // namespace

proto::JobFilter to_filter(const JobSelection& selection) {
    proto::JobFilter filter;
    for (const JobRef& job : selection.jobs) encode(job, *filter.add_jobs());
    for (const JobState state : selection.states) filter.add_states(std::to_underlying(state));
    const auto copy = [](const std::vector<std::string>& items, auto* field) {
        field->Add(items.begin(), items.end());
    };
    copy(selection.users, filter.mutable_users());
    copy(selection.groups, filter.mutable_groups());
    copy(selection.accounts, filter.mutable_accounts());
    copy(selection.qos, filter.mutable_qos());
    copy(selection.partitions, filter.mutable_partitions());
    copy(selection.names, filter.mutable_names());
    copy(selection.nodes, filter.mutable_nodes());
    copy(selection.licences, filter.mutable_licences());
    copy(selection.wckeys, filter.mutable_wckeys());
    copy(selection.reservations, filter.mutable_reservations());
    return filter;
}

Verdict<std::vector<Job>> list_jobs(Client& client, const JobSelection& selection, ListingExtras extras) {
    if (selection.is_void) return {};
    proto::ListJobs query;
    *query.mutable_filter() = to_filter(selection);
    query.set_with_forecasts(extras.forecasts);
    query.set_with_files(extras.files);
    query.set_with_shares(extras.shares);
    query.set_with_hidden(extras.hidden);
    query.set_with_steps(extras.steps);
    query.set_with_priorities(extras.priorities);
    return client.list_jobs(query);
}

Verdict<std::vector<Job>> recall_jobs(Client& client, std::vector<JobRef> jobs) {
    std::vector<Job> found;
    if (jobs.empty()) return found;
    proto::ListHistory query;
    *query.mutable_filter() = to_filter({.jobs = std::move(jobs)});
    query.set_with_steps(true);
    BERTH_TRY(client.list_history(query,
                                  [&](std::vector<Job>& some) { std::ranges::move(some, std::back_inserter(found)); }));
    return found;
}

Verdict<> recall_steps(Client& client, std::span<Job> jobs) {
    std::vector<JobRef> refs;
    std::map<JobId, Run*> runs;
    for (Job& job : jobs) {
        if (!job.run) continue;
        refs.push_back(ref_to(job));
        runs[job.id] = &*job.run;
    }
    for (Job& job : BERTH_TRY(recall_jobs(client, std::move(refs)))) {
        if (job.run && runs.contains(job.id)) runs[job.id]->steps = std::move(job.run->steps);
    }
    return {};
}

Verdict<ClusterStatus> describe_cluster(Client& client, ClusterPart part) {
    proto::Request request;
    using enum ClusterPart;
    proto::DescribeCluster& query = *request.mutable_describe_cluster();
    query.set_with_nodes(part == Nodes || part == PricedNodes || part == Switches);
    query.set_with_settings(part == Settings || part == PricedNodes);
    query.set_with_reservations(part == Reservations);
    query.set_with_switches(part == Switches);
    const proto::Reply reply = BERTH_TRY(client.call(request));
    const proto::ClusterView& view = reply.cluster();

    ClusterStatus cluster{.name = view.name()};
    cluster.nodes.reserve(view.nodes_size());
    for (const auto& node : view.nodes()) decode(node, cluster.nodes.emplace_back());
    for (const auto& partition : view.partitions()) decode(partition, cluster.partitions.emplace_back());
    for (const auto& setting : view.settings()) decode(setting, cluster.settings.emplace_back());
    for (const auto& each : view.reservations()) decode(each, cluster.reservations.emplace_back());
    for (const auto& each : view.switches()) decode(each, cluster.switches.emplace_back());
    for (const auto& use : view.licences())
        cluster.licences.push_back({use.name(), use.total(), use.used(), use.reserved()});
    decode(view.priority(), cluster.priority);
    const auto& hidden = view.partitions_hidden_from_caller();
    cluster.hidden_partitions.assign(hidden.begin(), hidden.end());
    cluster.tracked_gres.assign(view.tracked_gres().begin(), view.tracked_gres().end());
    std::set<std::string> gres_names;
    for (const NodeStatus& status : cluster.nodes) {
        for (const NodeGres& entry : status.node.gres) gres_names.insert(entry.gres.name);
    }
    cluster.gres_names.assign(gres_names.begin(), gres_names.end());
    return cluster;
}

Verdict<NodeNames> closed_nodes(Client& client, std::span<const Job> jobs) {
    NodeNames names;
    if (std::ranges::find(jobs, Reason::ReqNodeNotAvail, &Job::reason) == jobs.end()) return names;
    const Verdict<ClusterStatus> cluster = describe_cluster(client, ClusterPart::Nodes);
    if (!cluster && cluster.error().denial == Denial::AccessDenied) return names;  // PrivateData.
    if (!cluster) return std::unexpected{cluster.error()};
    for (const NodeStatus& status : cluster->nodes) {
        if (is_offline(status)) names.insert(status.node.name);
    }
    return names;
}

Verdict<std::string> queue_table(Client& client) {
    proto::Request request;
    request.mutable_describe_cluster()->set_with_queues(true);
    const proto::Reply reply = BERTH_TRY(client.call(request));
    return format_queue_table(reply.cluster(), wall_clock());
}

Verdict<std::vector<proto::LimitUse>> own_limits(Client& client) {
    proto::Request request;
    request.mutable_describe_cluster()->set_with_own_limits(true);
    const proto::Reply reply = BERTH_TRY(client.call(request));
    return std::vector(reply.cluster().limits().begin(), reply.cluster().limits().end());
}

Verdict<std::string> explain_job(Client& client, const JobRef& job) {
    proto::Request request;
    encode(job, *request.mutable_explain()->mutable_job());
    const proto::Reply reply = BERTH_TRY(client.call(request));
    std::string text;
    for (const proto::Explanation::Line& line : reply.explanation().lines()) {
        const std::string ending =
            line.has_time() ? fmt::format(" at {}.", format_date(Time{Duration{line.time()}})) : "";
        text += fmt::format("{:{}}{}{}\n", "", 2 * line.depth(), printable(line.text()), ending);
    }
    return text;
}

Verdict<AccountListing> list_accounts(Client& client) {
    proto::Request request;
    request.mutable_list_accounts();
    return decoded<AccountListing>(BERTH_TRY(client.call(request)).accounts());
}

Verdict<std::string> read_script(Client& client, const JobRef& job) {
    proto::Request request;
    encode(job, *request.mutable_read_script()->mutable_job());
    return BERTH_TRY(client.call(request)).script();
}

Verdict<proto::Pong> ping(Client& client) {
    proto::Request request;
    request.mutable_ping();
    return BERTH_TRY(client.call(request)).pong();
}

Verdict<Outcomes> act_on_jobs(Client& client, const JobSelection& selection, proto::ActOnJobs action) {
    if (selection.is_void) return {};
    *action.mutable_filter() = to_filter(selection);
    proto::Request request;
    *request.mutable_act_on_jobs() = std::move(action);
    const proto::Reply reply = BERTH_TRY(client.call(request));
    Outcomes outcomes{.succeeded = reply.outcomes().succeeded(),
                      .unlisted_failures = reply.outcomes().unlisted_failures()};
    for (const auto& failure : reply.outcomes().failures())
        add_failure(outcomes.failures, {read_display_id(failure.job()), decoded<Refusal>(failure.refusal())});
    return outcomes;
}

bool includes_cluster(std::string_view clusters, std::string_view name) {
    return std::ranges::any_of(split_list(clusters), [&](const std::string& item) {
        return equals_ignoring_case(item, name) || equals_ignoring_case(item, "all") || item == "-1";
    });
}

Result<std::string> require_cluster(Client& client, std::string_view command, std::string_view clusters) {
    std::string name = BERTH_TRY(or_fail(fmt::format("{}: error: ", command), ping(client))).cluster();
    if (includes_cluster(clusters, name)) return name;
    return fail(fmt::format("{0}: error: No cluster '{1}' known by database.\n"
                            "{0}: error: '{1}' can't be reached now, or it is an invalid entry for --cluster.  "
                            "Use 'sacctmgr list clusters' to see available clusters.",
                            command, clusters),
                fmt::format("this cluster is {}", name));
}

}  // namespace berth::cli
