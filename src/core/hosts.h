/// The hosts whose agents serve the nodes: their coming, their going, their silence and their faults.
#pragma once

#include "core/state.h"

namespace berth {

/// What a host says is wrong with it is cut to this.
inline constexpr std::size_t max_finding_bytes = 512;

/// An agent has connected. What it runs is brought into line with what it should run.
void greet(State& state, AgentId agent, const proto::Hello& hello);
void lose(State& state, AgentId agent);

void take_checkup(State& state, const std::string& name, const proto::Checkup& checkup);

/// Counts each host's silence, if that is due. It counts only time in which the controller was awake.
void call_roll(State& state);

/// Gives each host its nodes in a new layout, and tells the planner which can take jobs.
void refresh_hosts(State& state);
/// Tells each agent which nodes it has, and by what rules.
void welcome_hosts(State& state);
/// Tells the planner whether a host's nodes can take jobs.
void refresh_nodes(State& state, const std::string& host);

/// Stores a node's condition, and stops its jobs if it is down.
void set_condition(State& state, NodeIndex node, NodeCondition condition);

}  // namespace berth
