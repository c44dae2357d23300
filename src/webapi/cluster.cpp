/// The cluster as a whole: its nodes, its schedule, its software and its metrics.

#include "cli/facts/cluster.h"

#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/queries.h"
#include "syntax/hostlist.h"
#include "webapi/job_view.h"
#include "webapi/routes.h"

namespace berth::webapi {
namespace {

struct Gpus {
    std::int64_t all = 0;
    std::int64_t used = 0;
    std::vector<std::string> models;
};

Gpus gpus_on(const NodeStatus& status) {
    Gpus gpus;
    for (std::size_t kind = 0; kind < status.node.gres.size(); ++kind) {
        const Gres& gres = status.node.gres[kind].gres;
        if (gres.name != "gpu") continue;
        gpus.all += gres.count;
        gpus.used += status.allocated_gres.at(kind).gres.count;
        if (!gres.type.empty()) gpus.models.push_back(gres.type);
    }
    return gpus;
}

std::string_view state_of(const NodeStatus& status) {
    return cli::is_offline(status) ? "offline" : status.reserved ? "reserved" : "online";
}

Json describe_node(const NodeStatus& status, const std::vector<std::string>& partitions) {
    const Node& node = status.node;
    const Gpus gpus = gpus_on(status);
    return {
        {"name", node.name},
        {"state", state_of(status)},
        {"reason", node.condition.reason.empty() && !status.report ? "Not responding" : node.condition.reason},
        {"partitions", partitions},
        {"features", node.features},
        {"cpus", node.cpus},
        {"used_cpus", status.allocated_cpus},
        {"memory", node.memory.count()},
        {"used_memory", status.allocated_memory.count()},
        {"gpus", gpus.all},
        {"used_gpus", gpus.used},
        {"gpu_model", join(gpus.models, "/")},
    };
}

Verdict<std::map<std::string, proto::QueueStatus>> queues_of(Call& call) {
    proto::Request request;
    request.mutable_describe_cluster()->set_with_queues(true);
    std::map<std::string, proto::QueueStatus> queues;
    for (const proto::Reply reply = BERTH_TRY(call.client.call(request)); const auto& queue : reply.cluster().queues())
        queues[queue.name()] = queue;
    return queues;
}

/// With an even part of `cpus` each.
Json nodes_in(const std::string& list, std::uint32_t cpus) {
    const std::vector<std::string> names = expand_hostlist(list).value_or(std::vector<std::string>{});
    Json nodes = Json::array();
    for (const std::string& name : names)
        nodes.push_back({{"name", name}, {"cpus", (cpus + names.size() - 1) / names.size()}});
    return nodes;
}

/// A job of whole nodes is going to hold more than it asks for.
Json planned_nodes(const Job& job, const cli::ClusterStatus& cluster) {
    Json nodes = nodes_in(job.forecast->node_list, job.spec->demand.least.cpus);
    const auto partition = std::ranges::find(cluster.partitions, job.partitions(), &Partition::name);
    if (!job.request().resources.exclusive && (partition == cluster.partitions.end() || !partition->exclusive))
        return nodes;
    const auto name_of = [](const NodeStatus& status) -> const std::string& { return status.node.name; };
    for (Json& node : nodes) {
        const std::string name = node["name"];
        const auto whole = std::ranges::lower_bound(cluster.nodes, name, host_less, name_of);
        if (whole != cluster.nodes.end()) node["cpus"] = whole->node.cpus;
    }
    return nodes;
}

Json block_of(const Job& job, const cli::ClusterStatus& cluster, Time now) {
    Json nodes = job.run ? Json::array() : planned_nodes(job, cluster);
    for (const NodeShare& share : job.run ? std::span<const NodeShare>{job.run->shares} : std::span<const NodeShare>{})
        nodes.push_back({{"name", share.node}, {"cpus", share.cpus.size()}});
    const Time start = job.run ? job.run->started : job.forecast->start;
    const Time end = job.run ? job.limit_reached(now) : start + job.time_limit;
    return {{"kind", job.run ? "running" : "planned"},
            {"id", id_of(job)},
            {"name", job.request().name},
            {"user", job.owner().user},
            {"is_mine", is_mine(job)},
            {"start", to_json(start)},
            {"end", job.time_limit < unlimited ? to_json(end) : Json{}},
            {"nodes", std::move(nodes)}};
}

void add_metric(std::string& text, std::string_view name, std::string_view help,
                const std::map<std::string, std::int64_t>& by_labels) {
    text += fmt::format("# HELP berth_{0} {1}\n# TYPE berth_{0} gauge\n", name, help);
    for (const auto& [labels, value] : by_labels) text += fmt::format("berth_{}{{{}}} {}\n", name, labels, value);
}

}  // namespace

Verdict<Json> get_cluster(Call& call) {
    const cli::ClusterStatus cluster = BERTH_TRY(cli::describe_cluster(call.client, cli::ClusterPart::Nodes));
    auto queues = BERTH_TRY(queues_of(call));
    std::map<NodeIndex, std::vector<std::string>> partitions_of;
    Json partitions = Json::array();
    for (const Partition& partition : cluster.partitions) {
        if (partition.hidden || cluster.hides(partition)) continue;
        for (const NodeIndex node : partition.nodes) partitions_of[node].push_back(partition.name);
        partitions.push_back({{"name", partition.name},
                              {"is_default", partition.is_default},
                              {"is_up", partition.state == PartitionState::Up},
                              {"max_time", to_json(partition.max_time)},
                              {"running", queues[partition.name].running()},
                              {"waiting", queues[partition.name].waiting()}});
    }
    Json nodes = Json::array();
    for (const auto& [node, names] : partitions_of) nodes.push_back(describe_node(cluster[node], names));
    return Json{{"name", cluster.name}, {"partitions", std::move(partitions)}, {"nodes", std::move(nodes)}};
}

Verdict<Json> get_schedule(Call& call) {
    const Time now = wall_clock();
    // PrivateData may hide the nodes.
    const auto nodes = cli::describe_cluster(call.client, cli::ClusterPart::Nodes).value_or(cli::ClusterStatus{});
    proto::ListJobs query;
    *query.mutable_filter() = cli::to_filter({});
    query.set_with_forecasts(true);
    query.set_with_shares(true);
    std::multimap<JobId, Json> by_job;
    BERTH_TRY(call.client.list_jobs(query, [&](const std::vector<Job>& jobs) {
        for (const Job& job : jobs) {
            if (has_ended(job.state)) by_job.erase(job.id);
            if ((job.run || job.forecast) && !job.is_transfer()) by_job.emplace(job.id, block_of(job, nodes, now));
        }
    }));
    Json blocks = Json::array();
    for (auto& [id, block] : by_job) blocks.push_back(std::move(block));
    const cli::ClusterStatus cluster = BERTH_TRY(cli::describe_cluster(call.client, cli::ClusterPart::Reservations));
    for (const ReservationStatus& status : cluster.reservations) {
        const Reservation& reservation = status.reservation;
        blocks.push_back(
            {{"kind", "reservation"},
             {"id", ""},
             {"name", reservation.name},
             {"user", ""},
             {"is_mine", false},
             {"start", to_json(reservation.start)},
             {"end", reservation.duration < unlimited ? to_json(reservation.start + reservation.duration) : Json{}},
             {"nodes", nodes_in(reservation.nodes, 0)}});
    }
    return Json{{"now", to_json(now)}, {"blocks", std::move(blocks)}};
}

Verdict<Json> get_modules(Call& call) {
    // What a login prints comes before the mark.
    constexpr std::string_view mark = "BERTH-MODULES\n";
    const std::string paths = join(BERTH_TRY(call.rules()).module_paths, ":");
    // None of the user's own files is run, since they may have no right to a shell on this host.
    const Result<std::string> output = output_of({"/bin/bash", "--norc", "-c", R"(
        export HOME=/nonexistent; . /etc/profile; echo BERTH-MODULES
        MODULEPATH=${1:-$MODULEPATH}; ! type module &>/dev/null || module --terse avail)",
                                                  "bash", paths});
    if (!output) return refuse(Denial::Failed, output.error().message);
    std::map<std::string, std::set<std::string>> versions;
    const std::size_t start = output->find(mark);
    for (const std::string_view line :
         split(std::string_view{*output}.substr(start == output->npos ? output->size() : start + mark.size()), '\n')) {
        if (line.empty() || line.ends_with(':') || line.ends_with('/') || line.contains(' ')) continue;
        const std::size_t slash = line.rfind('/');
        std::set<std::string>& known = versions[std::string{line.substr(0, slash)}];
        if (slash != line.npos) known.emplace(line.substr(slash + 1));
    }
    Json modules = Json::array();
    for (const auto& [name, known] : versions) modules.push_back({{"name", name}, {"versions", known}});
    return modules;
}

Verdict<Json> get_metrics(Call& call) {
    std::map<std::string, std::int64_t> jobs;
    for (const auto& [name, queue] : BERTH_TRY(queues_of(call))) {
        // JSON's escapes are Prometheus's, for a name that has no control characters.
        const std::string partition = Json(printable(name)).dump(-1, ' ', false, Json::error_handler_t::replace);
        jobs[fmt::format(R"(partition={},state="running")", partition)] = static_cast<std::int64_t>(queue.running());
        jobs[fmt::format(R"(partition={},state="waiting")", partition)] = static_cast<std::int64_t>(queue.waiting());
    }
    std::map<std::string, std::int64_t> nodes{
        {R"(state="offline")", 0}, {R"(state="online")", 0}, {R"(state="reserved")", 0}};
    std::map<std::string, std::int64_t> all;
    std::map<std::string, std::int64_t> held;
    const cli::ClusterStatus cluster = BERTH_TRY(cli::describe_cluster(call.client, cli::ClusterPart::Nodes));
    for (const NodeStatus& status : cluster.nodes) {
        if (status.node.only_transfers) continue;
        ++nodes[fmt::format(R"(state="{}")", state_of(status))];
        const auto count = [&](std::string_view resource, std::int64_t has, std::int64_t used) {
            all[fmt::format(R"(resource="{}")", resource)] += has;
            held[fmt::format(R"(resource="{}")", resource)] += used;
        };
        count("cpus", status.node.cpus, status.allocated_cpus);
        count("memory_bytes", status.node.memory.count() << 20, status.allocated_memory.count() << 20);
        count("gpus", gpus_on(status).all, gpus_on(status).used);
    }
    std::string text;
    add_metric(text, "jobs", "Unfinished jobs.", jobs);
    add_metric(text, "nodes", "Compute nodes.", nodes);
    add_metric(text, "capacity", "What the compute nodes have.", all);
    add_metric(text, "allocated", "What running jobs hold.", held);
    return Json(text);
}

}  // namespace berth::webapi
