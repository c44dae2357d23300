#include "core/describe.h"

#include <algorithm>

#include "core/own_limits.h"
#include "core/privacy.h"
#include "core/reservations.h"
#include "core/routing.h"

namespace berth {
namespace {

NodeStatus status_of(const State& state, NodeIndex index) {
    Layout& layout = *state.layout;
    Amounts used = layout.inventory.capacity(index);
    used += -layout.planner.calendar().unused(index);
    const NodeUse& use = layout.use(index);
    const Host& host = state.host_of(index);
    // Few are leaving, and a look at each of the others would miss the cache.
    const auto is_completing = [&](JobId id) {
        return layout.planner.is_leaving(id) && state.jobs.find(id)->state == JobState::Completing;
    };

    NodeStatus status{
        .node = layout.site[index],
        .report = host.agent ? std::optional{host.report} : std::nullopt,
        .allocated_cpus = static_cast<std::uint32_t>(used.cpus),
        .allocated_memory = used.memory,
        .completing = std::ranges::any_of(use.jobs, is_completing),
        .last_busy = use.last_busy.value_or(state.started),
    };
    for (const Fence& fence : layout.inventory.fences()) {
        if (!fence.nodes.contains(index) || !fence.reservation.is_active(state.now)) continue;
        status.reserved = true;
        status.maintenance = status.maintenance || fence.has(ReservationFlag::Maintenance);
    }
    status.node.condition = state.shown_condition(index);
    for (std::size_t kind = 0; kind < status.node.gres.size(); ++kind) {
        status.allocated_gres.emplace_back(status.node.gres[kind].gres, layout.ledger.devices(index, kind)).gres.count =
            used.gres[kind];
        status.node.gres[kind].files.clear();
    }
    return status;
}

}  // namespace

proto::Pong describe_health(const State& state) {
    proto::Pong pong;
    pong.set_cluster(state.site().name);
    pong.set_controller_host(state.installation.host);
    pong.set_version(BERTH_VERSION);
    pong.set_started(state.started.time_since_epoch().count());
    pong.set_configuration(state.installation.configuration);
    pong.set_nodes(state.site().nodes.size());
    for (const auto& [name, host] : state.hosts)
        pong.set_responding_nodes(pong.responding_nodes() + (host.agent ? host.nodes.size() : 0));
    pong.set_running_jobs(state.planner().running_count());
    pong.set_waiting_jobs(state.jobs.task_count() - pong.running_jobs());
    return pong;
}

Verdict<proto::ClusterView> describe_cluster(const State& state, const Caller& caller,
                                             const proto::DescribeCluster& request) {
    const Site& site = state.site();
    if ((request.with_nodes() || request.with_queues()) && hides_nodes(site) && !sees_all(caller))
        return refuse(Denial::AccessDenied, "this site shows its nodes and partitions only to operators (PrivateData)");
    proto::ClusterView view;
    view.set_name(site.name);
    view.mutable_tracked_gres()->Add(site.tracked_gres.begin(), site.tracked_gres.end());
    for (std::size_t place = 0; place < site.licences.size(); ++place) {
        proto::LicenceUse& use = *view.add_licences();
        use.set_name(site.licences[place].name);
        use.set_total(site.licences[place].count);
        use.set_used(use.total() - state.planner().calendar().unused_licences(place));
    }
    for (const Fence& fence : state.layout->inventory.fences()) {
        for (const auto [place, count] : fence.licences) {
            proto::LicenceUse& use = *view.mutable_licences(static_cast<int>(place));
            use.set_reserved(use.reserved() + count);
        }
    }
    if (request.with_reservations()) {
        for (const ReservationStatus& status : list_reservations(state, caller))
            encode(status, *view.add_reservations());
    }
    if (request.with_switches()) {
        for (const Switch& each : site.switches) encode(each, *view.add_switches());
    }
    if (request.with_nodes()) {
        for (const NodeIndex node : state.layout->inventory.all_nodes().to_vector())
            encode(status_of(state, node), *view.add_nodes());
        for (const Partition& partition : site.partitions) encode(partition, *view.add_partitions());
        for (std::string& name : partitions_hidden_from(state, caller))
            view.add_partitions_hidden_from_caller(std::move(name));
    }
    if (request.with_settings()) {
        for (const Setting& setting : site.settings) encode(setting, *view.add_settings());
        encode(site.priority, *view.mutable_priority());
    }
    if (request.with_portal()) encode(site.portal, *view.mutable_portal());
    if (request.with_queues()) describe_queues(state, view);
    if (request.with_own_limits()) describe_own_limits(state, caller, view);
    return view;
}

void describe_queues(const State& state, proto::ClusterView& view) {
    Layout& layout = *state.layout;
    NodeSet open = layout.planner.calendar().available();
    layout.inventory.fences().keep_open(open, nullptr, {state.now, state.now + 1s});
    const auto is_idle = [&](NodeIndex node) { return open.contains(node) && layout.use(node).jobs.empty(); };
    for (std::size_t index = 0; index < layout.queues.size(); ++index) {
        const Partition& partition = layout.site.partitions[index];
        if (partition.hidden) continue;
        proto::QueueStatus& queue = *view.add_queues();
        queue.set_name(partition.name);
        queue.set_running(layout.queues[index].running);
        queue.set_waiting(layout.queues[index].waiting);
        queue.set_idle_nodes(std::ranges::count_if(partition.nodes, is_idle));
    }
}

std::vector<std::string> partitions_hidden_from(const State& state, const Caller& caller) {
    std::vector<std::string> names;
    if (caller.uid == Uid::Root) return names;
    for (const Partition& partition : state.site().partitions) {
        if (partition.hidden || !may_use(partition, caller)) names.push_back(partition.name);
    }
    return names;
}

}  // namespace berth
