#include "core/site_admin.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "core/headcount.h"
#include "core/hosts.h"
#include "core/running.h"
#include "core/shares.h"
#include "core/waiting.h"
#include "sched/named_resources.h"

namespace berth {
namespace {

constexpr std::size_t max_remark_bytes = 4096;

Verdict<std::vector<NodeIndex>> nodes_named(const State& state, std::string_view list) {
    if (equals_ignoring_case(list, "ALL")) return state.layout->inventory.all_nodes().to_vector();
    return resolve_nodes(list, state.site());
}

Verdict<NodeCondition> changed(NodeCondition condition, const proto::UpdateNodes& update, const Identity& caller,
                               Time now) {
    using enum proto::UpdateNodes::State;
    if (update.has_comment()) condition.comment = update.comment();
    if (update.has_reason()) condition.give_reason(update.reason(), now, caller.user);
    if (!update.has_state()) return condition;

    const auto wanted = update.state();
    if (wanted == UpdateNodes_State_DRAIN || wanted == UpdateNodes_State_DOWN) {
        if (condition.reason.empty()) return refuse(Denial::InvalidNodeState, "say why, with Reason=\"...\"");
        (wanted == UpdateNodes_State_DRAIN ? condition.drain : condition.down) = true;
        if (wanted == UpdateNodes_State_DOWN) condition.outage = Outage::Ordered;
        return condition;
    }
    condition.drain = false;
    if (wanted == UpdateNodes_State_RESUME) condition.down = false;
    return condition.down ? condition : condition.in_service();
}

bool is_in_use(const State& state, std::string_view partition) {
    const auto names_it = [&](std::string_view names) { return std::ranges::count(split(names, ','), partition) > 0; };
    return std::ranges::any_of(jobs_on_terms(state, [&](const Terms& terms) { return names_it(terms.partitions); }),
                               [&](JobId id) { return names_it(state.jobs.find(id)->partitions()); });
}

Verdict<> check_partition(const Partition& partition) {
    BERTH_TRY(check_name(partition.name, "partition", Denial::InvalidPartition));
    for (const Duration limit : {partition.max_time, partition.default_time.value_or(1min)}) {
        if (limit <= 0s || limit > unlimited) return refuse(Denial::InvalidTimeLimit, "a time limit must be positive");
    }
    for (const Duration extra : {partition.over_time_limit.value_or(0s), partition.grace_time}) {
        if (extra < 0s || extra > unlimited) return refuse(Denial::InvalidTimeLimit, "a time is out of range");
    }
    const JobDefaults& own = partition.defaults;
    BERTH_TRY(check_amounts({.memory_per_node = own.memory_per_node,
                             .memory_per_cpu = own.memory_per_cpu,
                             .memory_per_gpu = own.memory_per_gpu}));
    BERTH_TRY(check_amounts({.memory_per_node = own.max_memory_per_node, .memory_per_cpu = own.max_memory_per_cpu}));
    if (own.cpus_per_gpu > max_count) return refuse(Denial::InvalidTaskCount, "DefCpuPerGPU is out of range");
    return {};
}

/// Ascending. Those that the last layout never had are among the chores already.
std::vector<JobId> running_jobs(const State& state) {
    std::vector<JobId> ids;
    if (state.layout) {
        ids = state.planner().running();
        std::ranges::sort(ids);
        return ids;
    }
    for (const Job& job : state.jobs.all()) {
        if (job.run) ids.push_back(job.id);
    }
    return ids;
}

void keep_last_busy(const Layout& earlier, Layout& layout) {
    for (std::size_t place = 0; place < earlier.uses.size(); ++place) {
        const std::optional<Time> time = earlier.uses[place].last_busy;
        if (const auto node = time ? layout.site.find_node(earlier.site.nodes[place].name) : std::nullopt)
            layout.use(*node).last_busy = time;
    }
}

/// The jobs follow, a turn at a time.
void lay_out(State& state, Site configured, Site as_found) {
    for (LiveArray& array : state.jobs.arrays()) array.queued = 0;
    const std::vector<JobId> running = running_jobs(state);
    auto layout = std::make_unique<Layout>(std::move(configured), std::move(as_found), state.reservations,
                                           state.directory, state.usage, state.census);
    if (state.layout) keep_last_busy(*state.layout, *layout);
    state.effects.rubbish.emplace_back(std::exchange(state.layout, std::move(layout)));
    state.usage.set_rules(state.site().decay, state.directory, state.now);
    rebuild_shares(state);
    state.has_new_capacity = true;
    state.next_reservation_turn = state.now;
    refresh_hosts(state);
    count_all_submitted(*state.layout);
    for (const JobId id : running) {
        state.chores.emplace_back([id](State& later) {
            if (const Job* const job = later.jobs.find(id); job != nullptr && job->run) occupy_again(later, *job);
        });
    }
    state.to_review = state.jobs.ids();
    state.has_backlog = false;
    review_due(state);
}

}  // namespace

void lay_out_again(State& state) { lay_out(state, state.layout->configured, state.site()); }

void install(State& state, Site site) {
    site.first_accounts = {};
    Site as_found = site;
    for (Node& node : as_found.nodes) {
        const auto condition = state.conditions.find(node.name);
        if (condition == state.conditions.end()) continue;
        for (const std::string& feature : condition->second.found_features) {
            if (std::ranges::count(node.features, feature) == 0) node.features.push_back(feature);
        }
    }
    state.has_new_features = false;
    state.jobs.skip_ids_through(std::max(site.first_job_id, 1U) - 1);
    if (std::exchange(site.clears_usage, false)) state.usage.clear_all(state.now);
    lay_out(state, std::move(site), std::move(as_found));
    welcome_hosts(state);
}

Verdict<> check_name(const std::string& name, std::string_view kind, Denial denial) {
    constexpr std::size_t most = 255;
    if (!name.empty() && name.size() <= most && printable(name) == name &&
        name.find_first_of(", ") == std::string::npos)
        return {};
    return refuse(denial, fmt::format("a {}'s name is 1 to {} bytes, without commas or spaces", kind, most));
}

Verdict<> update_nodes(State& state, const Identity& caller, const proto::UpdateNodes& update,
                       const std::string* only_on) {
    if (update.reason().size() > max_remark_bytes || update.comment().size() > max_remark_bytes) {
        return refuse(Denial::TooLarge, fmt::format("a reason or comment may take {} bytes at most", max_remark_bytes));
    }
    std::vector<std::pair<NodeIndex, NodeCondition>> conditions;
    for (const NodeIndex node : BERTH_TRY(nodes_named(state, update.nodes()))) {
        if (only_on != nullptr && state.host_name(state.site()[node].name) != *only_on)
            return refuse(Denial::InvalidUser, "this is not an admin host, so root may change only its own nodes");
        conditions.emplace_back(node, BERTH_TRY(changed(state.condition(node), update, caller, state.now)));
    }
    if (conditions.empty()) return refuse(Denial::InvalidNodeName, "name the nodes, with NodeName=");

    std::vector<NodeIndex> in_service;
    for (const auto& [node, condition] : conditions) {
        const NodeCondition& before = state.condition(node);
        if (update.has_state() && update.state() == proto::UpdateNodes::RESUME && !before.down && !before.drain)
            in_service.push_back(node);
        if (condition != before) set_condition(state, node, condition);
    }
    if (update.has_features() || update.has_weight()) {
        Site site = state.layout->configured;
        for (const auto& [index, condition] : conditions) {
            Node& node = site.nodes[std::to_underlying(index)];
            if (update.has_features()) node.features = split_list(update.features());
            if (update.has_weight()) node.weight = update.weight();
        }
        install(state, std::move(site));
    }
    if (in_service.empty()) return {};
    return refuse(Denial::InvalidNodeState, fmt::format("{} was neither down nor drained; any other node is resumed",
                                                        state.layout->inventory.names(in_service)));
}

Verdict<> update_partition(State& state, const proto::UpdatePartition& update) {
    Site site = state.layout->configured;
    auto partition = decoded<Partition>(update.partition());
    auto place = std::ranges::find(site.partitions, partition.name, &Partition::name);
    if (place != site.partitions.end() && partition.name == site.transfer_partition &&
        (update.has_nodes() || partition.is_default || update.verb() == proto::DELETE))
        return refuse(Denial::Disabled, fmt::format("{} is berth.conf's, for transfers", partition.name));
    if (update.verb() == proto::CREATE) {
        if (place != site.partitions.end())
            return refuse(Denial::InvalidPartition, fmt::format("{} exists already", partition.name));
        place = site.partitions.emplace(place);
    } else if (place == site.partitions.end()) {
        std::vector<std::string> known;
        known.reserve(site.partitions.size());
        for (const Partition& each : site.partitions) known.push_back(each.name);
        return refuse(Denial::InvalidPartition, unknown_name("partition", partition.name, std::move(known)));
    }

    if (update.verb() == proto::DELETE) {
        if (is_in_use(state, partition.name))
            return refuse(Denial::Disabled, fmt::format("{} still has jobs", partition.name));
        if (const auto user = std::ranges::find(state.reservations, partition.name, &Reservation::partition);
            user != state.reservations.end())
            return refuse(Denial::Disabled, fmt::format("the reservation {} is in {}", user->name, partition.name));
        site.partitions.erase(place);
    } else {
        BERTH_TRY(check_partition(partition));
        if (partition.qos != place->qos && !partition.qos.empty() && !state.directory.qos.contains(partition.qos))
            return refuse(Denial::InvalidQos, fmt::format("`sacctmgr add qos {}` makes it", partition.qos));
        partition.nodes = update.has_nodes() ? BERTH_TRY(nodes_named(state, update.nodes())) : place->nodes;
        if (update.has_nodes())
            std::erase_if(partition.nodes, [&](NodeIndex node) { return site[node].only_transfers; });
        for (Partition& other : site.partitions) other.is_default = other.is_default && !partition.is_default;
        *place = std::move(partition);
    }
    install(state, std::move(site));
    return {};
}

}  // namespace berth
