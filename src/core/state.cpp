#include "core/state.h"

#include "base/text.h"

namespace berth {

std::string State::host_name(const std::string& node) const {
    if (installation.fleet != Fleet::Joined) return {};
    const auto index = site().find_node(node);
    return up_to_dot(index ? site()[*index].host_name() : node);
}

const NodeCondition& State::condition(NodeIndex index) const {
    const Node& node = site()[index];
    const auto set = conditions.find(node.name);
    return set == conditions.end() ? node.condition : set->second;
}

NodeCondition State::shown_condition(NodeIndex index) const {
    NodeCondition shown = condition(index);
    const auto& faults = host_of(index).faults;
    const auto fault = faults.find(site()[index].name);
    if (fault == faults.end() || shown.down || std::exchange(shown.drain, true)) return shown;
    shown.give_reason(fault->second.reason, fault->second.since);
    return shown;
}

bool State::was_issued(JobId id) const {
    return id < jobs.next_id() && (std::to_underlying(id) >= site().first_job_id || jobs.has_any({id}));
}

std::string State::no_such_job(const JobRef& ref) const {
    const bool may_be_purged = was_issued(ref.id) && site().purge_after;
    return (may_be_purged ? "the history no longer has, or never had, a job " : "there has never been a job ") +
           to_string(ref);
}

}  // namespace berth
