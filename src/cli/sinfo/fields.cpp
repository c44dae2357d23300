#include "cli/sinfo/fields.h"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/cluster.h"
#include "cli/sinfo/states.h"
#include "config/slurm_release.h"
#include "syntax/hostlist.h"

namespace berth::cli::sinfo {
namespace {

using L = const Line&;
using S = const NodeStatus&;

/// A column that all of a line's nodes agree on, so that the first speaks for them.
template <auto of_node, Value (*without_nodes)(L) = null>
Value first(L line) {
    return line.nodes.empty() ? without_nodes(line) : Value{of_node(*line.nodes.front())};
}

Value no_state(L /*line*/) { return "n/a"; }
Value no_reason(L /*line*/) { return "none"; }
Value unknown(L /*line*/) { return "Unknown"; }

struct Spread {
    std::int64_t least = 0;
    std::int64_t most = 0;
};

using Measure = std::int64_t (*)(S);

Spread spread(L line, Measure measure) {
    if (line.nodes.empty()) return {};
    const auto [least, most] = std::ranges::minmax(line.nodes, {}, [&](const NodeStatus* s) { return measure(*s); });
    return {measure(*least), measure(*most)};
}

template <Measure measure>
Value least(L line) {
    return spread(line, measure).least;
}

/// "24", or "24+" if some have more.
template <Measure measure>
Value at_least(L line) {
    const auto [low, high] = spread(line, measure);
    return fmt::format("{}{}", low, low == high ? "" : "+");
}

/// "0.10-0.33". A figure below zero was not reported.
template <Measure measure, std::string (*format)(std::int64_t)>
Value between(L line) {
    const auto [low, high] = spread(line, measure);
    const auto text = [](std::int64_t figure) { return figure < 0 ? "N/A" : format(figure); };
    return low == high ? text(low) : fmt::format("{}-{}", text(low), text(high));
}

std::int64_t cpus(S s) { return s.node.cpus; }
std::int64_t sockets(S s) { return s.node.sockets; }
std::int64_t cores(S s) { return s.node.cores_per_socket; }
std::int64_t threads(S s) { return s.node.threads_per_core; }
std::int64_t memory(S s) { return s.node.memory.count(); }
std::int64_t disk(S s) { return s.node.tmp_disk.count(); }
std::int64_t weight(S s) { return s.node.weight; }
std::int64_t allocated_memory(S s) { return s.allocated_memory.count(); }
std::int64_t load(S s) { return s.report ? std::int64_t{s.report->load_percent} : -1; }
std::int64_t free_memory(S s) { return s.report ? s.report->free_memory.count() : -1; }
std::int64_t geometry_order(S s) { return sockets(s) << 40 | cores(s) << 20 | threads(s); }
std::string load_text(std::int64_t percent) { return format_load(percent); }
std::string number_text(std::int64_t number) { return std::to_string(number); }

Value geometry(L line) {
    return fmt::format("{}:{}:{}", at_least<sockets>(line).text(), at_least<cores>(line).text(),
                       at_least<threads>(line).text());
}

struct Counts {
    std::int64_t allocated = 0;
    std::int64_t idle = 0;
    std::int64_t other = 0;

    std::string text() const { return fmt::format("{}/{}/{}/{}", allocated, idle, other, allocated + idle + other); }
};

Counts count_nodes(L line) {
    Counts counts;
    for (const NodeStatus* s : line.nodes)
        ++(is_busy(*s) ? counts.allocated : is_closed(*s) ? counts.other : counts.idle);
    return counts;
}

Counts count_cpus(L line) {
    Counts counts;
    for (const NodeStatus* s : line.nodes) {
        counts.allocated += s->allocated_cpus;
        (is_closed(*s) ? counts.other : counts.idle) += s->node.cpus - std::min(s->node.cpus, s->allocated_cpus);
    }
    return counts;
}

Value busy_and_idle(L line) {
    const Counts counts = count_nodes(line);
    return fmt::format("{}/{}", counts.allocated, counts.idle);
}

Value busy_nodes(L line) { return count_nodes(line).allocated; }

Value node_list(L line) {
    std::vector<std::string> names;
    names.reserve(line.nodes.size());
    for (const NodeStatus* s : line.nodes) names.push_back(s->node.name);
    return fold_hostlist(names);
}

Value node_name(S s) { return s.node.name; }
Value node_host(S s) { return s.node.host_name(); }
Value node_address(S s) { return host_address(s.node); }
Value features(S s) { return value_or(join(s.node.features, ","), "(null)"); }
Value gres(S s) { return value_or(configured_gres(s.node), "(null)"); }
Value comment(S s) { return value_or(s.node.condition.comment, "(null)"); }
Value reason(S s) { return value_or(s.node.condition.reason, "none"); }
Value reason_time(S s) { return value_or(s.node.condition.reason_time, "Unknown"); }
Value reason_user(S s) { return value_or(s.node.condition.reason_user, "Unknown"); }
Value version(S s) { return s.report ? slurm_release : "N/A"; }

Value reason_user_and_id(L line) {
    if (line.nodes.empty()) return unknown(line);
    S s = *line.nodes.front();
    const std::string& user = s.node.condition.reason_user;
    if (user == "root") return "root(0)";
    const auto entry = user.empty() ? std::nullopt : line.users->find(user);
    return entry ? fmt::format("{}({})", user, entry->uid) : reason_user(s);
}

Value gres_used(L line) {
    return line.nodes.empty() ? "(null)" : value_or(gres_in_use(*line.cluster, *line.nodes.front()), "(null)");
}

Value availability(L line) {
    constexpr std::array names{"up", "down", "drain", "inactive"};
    return names.at(std::to_underlying(line.partition->state));
}

Value time_limit(Duration limit) { return limit >= unlimited ? Value{"infinite"} : limit; }
Value max_time(L line) { return time_limit(line.partition->max_time); }
Value default_time(L line) { return line.partition->default_time ? time_limit(*line.partition->default_time) : "n/a"; }
Value partition_name(L line) { return line.partition->name; }
Value starred_name(L line) { return line.partition->name + (line.partition->is_default ? "*" : ""); }

Value job_size(L line) {
    const std::uint32_t fewest = std::max(1U, line.partition->min_nodes);
    const std::optional<std::uint32_t> most = line.partition->max_nodes;
    if (most == fewest) return std::to_string(fewest);
    return fmt::format("{}-{}", fewest, most ? std::to_string(*most) : "infinite");
}

Value job_size_order(L line) { return value_or(line.partition->max_nodes, "infinite"); }

using enum Splits;

// clang-format off
constexpr auto table = std::to_array<Field>({
    {{0, "AllocMem", "ALLOCMEM"}, least<allocated_memory>},
    {{'S', "AllocNodes", "ALLOCNODES"}, [](L) -> Value { return "all"; }},
    {{'a', "Available", "AVAIL"}, availability},
    {{'V', "Cluster", "CLUSTER"}, not_available},
    {{0, "Comment", "COMMENT"}, first<comment>},
    {{'Y', "Cores", "CORES"}, at_least<cores>, WhenExact, least<cores>},
    {{'c', "CPUs", "CPUS"}, at_least<cpus>, WhenExact, least<cpus>},
    {{'O', "CPUsLoad", "CPU_LOAD"}, between<load, load_text>, WhenExact, least<load>},
    {{'C', "CPUsState", "CPUS(A/I/O/T)"}, [](L l) -> Value { return count_cpus(l).text(); }, Never,
     [](L l) -> Value { return count_cpus(l).allocated; }},
    {{'L', "DefaultTime", "DEFAULTTIME"}, default_time},
    {{'d', "Disk", "TMP_DISK"}, at_least<disk>, WhenExact, least<disk>},
    {{0, "Extra", "EXTRA"}, null},
    {{'f', "Features", "AVAIL_FEATURES"}, first<features>},
    {{'b', "features_act", "ACTIVE_FEATURES"}, first<features>},
    {{'e', "FreeMem", "FREE_MEM"}, between<free_memory, number_text>, WhenExact, least<free_memory>},
    {{'G', "Gres", "GRES"}, first<gres>},
    {{0, "GresUsed", "GRES_USED"}, gres_used},
    {{'g', "Groups", "GROUPS"}, [](L l) { return value_or(join(l.partition->allow_groups, ","), "all"); }},
    {{'B', "MaxCPUsPerNode", "MAX_CPUS_PER_NODE"}, [](L) -> Value { return "UNLIMITED"; }},
    {{'m', "Memory", "MEMORY"}, at_least<memory>, WhenExact, least<memory>},
    {{'o', "NodeAddr", "NODE_ADDR", HeaderOverflows}, first<node_address, blank>},
    {{'A', "NodeAI", "NODES(A/I)"}, busy_and_idle, Never, busy_nodes},
    {{'F', "NodeAIOT", "NODES(A/I/O/T)"}, [](L l) -> Value { return count_nodes(l).text(); }, Never, busy_nodes},
    {{'n', "NodeHost", "HOSTNAMES", HeaderOverflows}, first<node_host, blank>},
    {{'N', "NodeList", "NODELIST", HeaderOverflows}, node_list, Never, first<node_name, blank>},
    {{'D', "Nodes", "NODES"}, [](L l) -> Value { return l.nodes.size(); }, Never},
    {{'h', "OverSubscribe", "OVERSUBSCRIBE"}, [](L l) -> Value { return l.partition->exclusive ? "EXCLUSIVE" : "NO"; }},
    {{'P', "Partition", "PARTITION"}, starred_name, Always, partition_name},
    {{'R', "PartitionName", "PARTITION"}, partition_name},
    {{0, "Port", "PORT"}, zero},
    {{'M', "PreemptMode", "PREEMPT_MODE"}, [](L l) -> Value { return to_string(l.partition->preempt_mode); }},
    {{'I', "PriorityJobFactor", "PRIO_JOB_FACTOR"}, [](L l) -> Value { return l.partition->priority_factor; }},
    {{'p', "PriorityTier|Priority", "PRIO_TIER"}, [](L l) -> Value { return l.partition->priority_tier; }},
    {{'E', "Reason", "REASON"}, first<reason, no_reason>},
    {{'r', "Root", "ROOT"}, [](L l) -> Value { return l.partition->root_only ? "yes" : "no"; }},
    {{'s', "Size", "JOB_SIZE"}, job_size, Always, job_size_order},
    {{'z', "SocketCoreThread", "S:C:T"}, geometry, WhenExact, least<geometry_order>},
    {{'X', "Sockets", "SOCKETS"}, at_least<sockets>, WhenExact, least<sockets>},
    {{'t', "StateCompact", "STATE"}, first<short_state, no_state>, Always, first<state_rank, zero>},
    {{0, "StateComplete", "STATECOMPLETE"}, first<complete_state, no_state>},
    {{'T', "StateLong", "STATE"}, first<long_state, no_state>, Always, first<state_rank, zero>},
    {{'Z', "Threads", "THREADS"}, at_least<threads>, WhenExact, least<threads>},
    {{'l', "Time", "TIMELIMIT"}, max_time},
    {{'H', "TimeStamp", "TIMESTAMP"}, first<reason_time, unknown>},
    {{'u', "User", "USER"}, first<reason_user, unknown>},
    {{'U', "UserLong", "USER"}, reason_user_and_id},
    {{'v', "Version", "VERSION"}, first<version, not_available>},
    {{'w', "Weight", "WEIGHT"}, at_least<weight>, WhenExact, least<weight>},
});
// clang-format on

}  // namespace

std::span<const Field> fields() { return table; }

}  // namespace berth::cli::sinfo
