#include "core/hosts.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/conduct.h"
#include "core/reckoning.h"
#include "core/running.h"

namespace berth {
namespace {

/// An agent that has missed so many reports is sent no more work, and must connect again.
constexpr int reports_missed = 3;
constexpr std::size_t most_found_features = 16;

Duration report_interval(const Site& site) {
    return site.node_timeout == 0s ? 5s : std::clamp<Duration>(site.node_timeout / 4, 1s, 5s);
}

void refresh_node(State& state, NodeIndex node) {
    const NodeCondition& condition = state.condition(node);
    const Host& host = state.host_of(node);
    const bool is_ready = host.agent && host.is_checked && host.strays.empty();
    state.planner().set_available(
        node, is_ready && !condition.down && !condition.drain && !host.faults.contains(state.site()[node].name));
}

void welcome(State& state, const std::string& name, const Host& host) {
    const Site& site = state.site();
    proto::Welcome& welcome = *state.effects.send(*host.agent).mutable_welcome();
    welcome.set_is_emulated(state.installation.fleet == Fleet::Emulated);
    declare_protocol(welcome);
    if (state.installation.epoch != Epoch::None) welcome.set_epoch(std::to_underlying(state.installation.epoch));
    for (const NodeIndex node : host.nodes) {
        welcome.add_nodes(site[node].name);
        if (!welcome.is_emulated() && !site[node].only_transfers) encode(site[node], *welcome.add_claims());
    }
    encode(site.rules, *welcome.mutable_rules());
    if (!host.nodes.empty() &&
        std::ranges::all_of(host.nodes, [&](NodeIndex node) { return site[node].only_transfers; }))
        welcome.mutable_rules()->clear_health_check();
    welcome.set_report_interval(report_interval(site).count());
    welcome.set_agent_port(site.agent_port);
    send_roster(state, name);
}

void return_to_service(State& state, const Host& host, bool has_rebooted) {
    const ReturnToService policy = state.site().return_to_service;
    for (const NodeIndex node : host.nodes) {
        NodeCondition condition = state.condition(node);
        const bool returns = condition.outage == Outage::Absence ||
                             (condition.outage == Outage::Silence && policy != ReturnToService::Never) ||
                             (has_rebooted && policy == ReturnToService::AfterReboot);
        if (!condition.down || !returns) continue;
        condition.down = false;
        condition.outage = Outage::Ordered;
        if (!condition.drain) condition = condition.in_service();
        set_condition(state, node, std::move(condition));
    }
}

void set_down(State& state, const Host& host, Outage outage) {
    for (const NodeIndex node : host.nodes) {
        NodeCondition condition = state.condition(node);
        if (std::exchange(condition.down, true)) continue;
        condition.outage = outage;
        if (!condition.drain) condition.give_reason("Not responding", state.now);
        set_condition(state, node, std::move(condition));
    }
}

void declare_down(State& state, const std::string& name, const Host& host) {
    const Outage outage = host.spool != 0 || !host.jobs.empty() ? Outage::Silence : Outage::Absence;
    write_off(state, name, "stopped responding");
    if (std::ranges::all_of(host.nodes, [&](NodeIndex node) { return state.condition(node).down; })) return;
    state.chores.emplace_back([&host, outage](State& later) {
        if (!host.agent) set_down(later, host, outage);
    });
}

void evict(State& state, NodeIndex node) {
    const std::string& name = state.site()[node].name;
    const std::string fate = "was set down: " + state.condition(node).reason;
    const Host& host = state.host_of(node);
    // An agent that is away cannot say that the processes are gone, and the admin's word stands for it.
    if (!host.agent && host.nodes.size() == 1) return write_off(state, state.host_name(name), fate);
    for (const JobId id : state.layout->use(node).jobs) {
        Job& job = *state.jobs.find(id);
        if (job.ending || (job.request().survive_node_failure && job.run->batch_host != name)) continue;
        stop(state, job, {.outcome = JobState::NodeFail, .explanation = fmt::format("{} {}", name, fate)});
    }
}

}  // namespace

void greet(State& state, AgentId agent, const proto::Hello& hello) {
    const std::string& name = state.peers.at(agent).host;
    Host& host = state.hosts[name];
    const bool has_rebooted = host.spool != 0 && host.spool != hello.spool();
    host.agent = agent;
    host.spool = hello.spool();
    host.report = decoded<HostReport>(hello.report());
    host.silent_for = 0s;
    host.is_checked = state.installation.fleet != Fleet::Joined;
    // First, since a launch needs what the agent works out from it.
    welcome(state, name, host);
    reconcile(state, name, hello);
    return_to_service(state, host, has_rebooted);
    refresh_nodes(state, name);
}

void lose(State& state, AgentId agent) {
    const auto peer = state.peers.extract(agent);
    if (!peer) return;
    state.peers_by_host.erase({peer.mapped().host, agent});
    const auto host = state.hosts.find(peer.mapped().host);
    if (host == state.hosts.end() || host->second.agent != agent) return;
    host->second.agent.reset();
    refresh_nodes(state, host->first);
}

void take_checkup(State& state, const std::string& name, const proto::Checkup& checkup) {
    Host& host = state.hosts.at(name);
    const auto earlier = std::exchange(host.faults, {});
    host.is_checked = true;
    for (const proto::Checkup::Finding& finding : checkup.findings()) {
        const auto node = state.site().find_node(finding.node());
        if (!node || &state.host_of(*node) != &host) continue;
        if (!finding.fault().empty()) {
            const auto known = earlier.find(finding.node());
            host.faults[finding.node()] = {finding.fault().substr(0, max_finding_bytes),
                                           known == earlier.end() ? state.now : known->second.since};
        }
        NodeCondition condition = state.condition(*node);
        condition.found_features.clear();
        for (const std::string& feature : finding.features()) {
            if (condition.found_features.size() < most_found_features && feature.size() <= max_finding_bytes)
                condition.found_features.push_back(feature);
        }
        if (condition == state.condition(*node)) continue;
        state.has_new_features = true;
        set_condition(state, *node, std::move(condition));
    }
    refresh_nodes(state, name);
}

void call_roll(State& state) {
    const Site& site = state.site();
    const Duration interval = report_interval(site);
    // Also if the clock has been set back.
    const bool is_due = state.now >= state.next_roll_call || state.now + interval < state.next_roll_call;
    if (site.node_timeout == 0s || !is_due) return;
    state.next_roll_call = state.now + interval;
    for (auto& [name, host] : state.hosts) {
        const Duration before = std::exchange(host.silent_for, host.silent_for + interval);
        const bool is_overdue = before >= site.node_timeout;
        if (host.agent && (is_overdue || before >= reports_missed * interval)) {
            state.effects.hang_ups.push_back(*host.agent);
            lose(state, *host.agent);
        }
        if (is_overdue) declare_down(state, name, host);
    }
}

void refresh_hosts(State& state) {
    for (auto& [name, host] : state.hosts) host.nodes.clear();
    for (const NodeIndex node : state.layout->inventory.all_nodes().to_vector()) {
        state.hosts[state.host_name(state.site()[node].name)].nodes.push_back(node);
        refresh_node(state, node);
    }
}

void welcome_hosts(State& state) {
    for (const auto& [name, host] : state.hosts) {
        if (host.agent) welcome(state, name, host);
    }
}

void refresh_nodes(State& state, const std::string& host) {
    for (const NodeIndex node : state.hosts.at(host).nodes) refresh_node(state, node);
}

void set_condition(State& state, NodeIndex node, NodeCondition condition) {
    const std::string& name = state.site()[node].name;
    state.effects.changes.nodes[name] = state.conditions[name] = std::move(condition);
    state.has_new_capacity = true;
    refresh_node(state, node);
    if (state.condition(node).down) evict(state, node);
}

}  // namespace berth
