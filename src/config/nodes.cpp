#include "config/nodes.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include <fmt/core.h>

#include "base/text.h"
#include "config/values.h"
#include "syntax/hostlist.h"
#include "syntax/memory.h"

namespace berth::config {
namespace {

constexpr std::int64_t max_gpus = 1024;

/// A NodeName or DownNodes line, on top of the DEFAULT lines before it.
struct Draft {
    Node node;
    std::string names;
    std::string hostnames;
    std::string addresses;
    std::optional<std::uint32_t> cpus;
    std::optional<std::uint32_t> sockets;
    bool sockets_are_per_board = false;
    bool is_future = false;
};

Result<std::uint32_t> cpu_count(Text text) { return number(text, 1, max_node_cpus); }

Outcome read_sockets(Text text, Draft& draft, bool per_board) {
    draft.sockets_are_per_board = per_board;
    return set(draft.sockets, cpu_count(text));
}

Outcome read_state(Text text, Draft& draft) {
    const std::string state = to_upper(text);
    BERTH_TRY(choice(state, "UNKNOWN|IDLE|DOWN|DRAIN|DRAINED|FAIL|FAILING|FUTURE|CLOUD"));
    draft.node.condition.down = state == "DOWN";
    draft.node.condition.drain = state.starts_with("DRAIN") || state.starts_with("FAIL");
    draft.is_future = state == "FUTURE";
    if (state == "CLOUD")
        return Judgement{Support::Unsupported, "a CLOUD node is never powered up, and counts as any other"};
    return {};
}

Outcome read_features(Text text, Draft& draft) {
    draft.node.features = split_list(text);
    return {};
}

Outcome read_gres(Text text, Draft& draft) {
    Judgement judgement;
    std::string list{text};
    constexpr Text flag = ":no_consume";
    for (std::size_t place = 0; (place = list.find(flag, place)) != std::string::npos;) {
        list.erase(place, flag.size());
        judgement = {Support::Unsupported, "a no_consume resource is used up like any other"};
    }

    std::vector<NodeGres>& all = draft.node.gres;
    all.clear();
    std::int64_t gpus = 0;
    for (const Gres& gres : BERTH_TRY(parse_gres(list))) {
        if (gres.count == 0) continue;
        if (gres.name == "gpu") gpus += gres.count;
        if (gres.name == "mps" || gres.name == "shard") {
            judgement = {Support::Unsupported,
                         fmt::format("{} is counted, but not tied to the GPUs that it shares", gres.name)};
        }
        const auto same = std::ranges::find_if(
            all, [&](const NodeGres& other) { return other.gres.name == gres.name && other.gres.type == gres.type; });
        if (same == all.end()) {
            all.push_back({gres, gres.name == "gpu"});
        } else {
            same->gres.count = std::min(same->gres.count + gres.count, max_gres_count);
        }
        if (all.size() > max_gres_kinds)
            return fail(fmt::format("a node may have {} kinds of resource at most", max_gres_kinds));
        if (gpus > max_gpus) return fail(fmt::format("a node may have {} GPUs at most", max_gpus));
    }
    return judgement;
}

constexpr Key<Draft> state_key{"State", read_state};
constexpr Key<Draft> reason_key{"Reason", [](Text v, Draft& d) { return set(d.node.condition.reason, verbatim(v)); }};

constexpr auto node_keys = std::to_array<Key<Draft>>({
    {"NodeName", [](Text v, Draft& d) { return set(d.names, verbatim(v)); }},
    {"NodeHostname", [](Text v, Draft& d) { return set(d.hostnames, verbatim(v)); }},
    {"NodeAddr", [](Text v, Draft& d) { return set(d.addresses, verbatim(v)); }},
    {"CPUs|Procs", [](Text v, Draft& d) { return set(d.cpus, cpu_count(v)); }},
    {"Boards", [](Text v, Draft& d) { return set(d.node.boards, cpu_count(v)); }},
    {"Sockets", [](Text v, Draft& d) { return read_sockets(v, d, false); }},
    {"SocketsPerBoard", [](Text v, Draft& d) { return read_sockets(v, d, true); }},
    {"CoresPerSocket", [](Text v, Draft& d) { return set(d.node.cores_per_socket, cpu_count(v)); }},
    {"ThreadsPerCore", [](Text v, Draft& d) { return set(d.node.threads_per_core, cpu_count(v)); }},
    {"RealMemory", [](Text v, Draft& d) { return set(d.node.memory, parse_memory(v)); }},
    {"MemSpecLimit", [](Text v, Draft& d) { return set(d.node.system_memory, parse_memory(v)); }},
    {"TmpDisk", [](Text v, Draft& d) { return set(d.node.tmp_disk, parse_memory(v)); }},
    {"Weight", [](Text v, Draft& d) { return set(d.node.weight, number(v)); }},
    {"Features|Feature", read_features},
    {"Gres", read_gres},
    state_key,
    reason_key,
    not_needed("Port", "one agent serves all of a host's nodes, at SlurmdPort"),
    unsupported("BcastAddr", "sbcast goes by NodeAddr"),
    unsupported("CoreSpecCount", "no cores are kept back for the system", "0"),
    unsupported("CpuSpecList", "no cores are kept back for the system"),
    unsupported("RestrictedCoresPerGPU", "no cores are kept back for GPU jobs", "0"),
    unsupported("CpuBind", "a task is bound as srun asks, or else to its CPUs", "none"),
    unsupported("Topology", "a node's switch is named in topology.conf"),
    unsupported("Parameters", "it tunes a part of Slurm that Berth does not have"),
});

constexpr auto down_keys = std::to_array<Key<Draft>>({
    {"DownNodes", [](Text v, Draft& d) { return set(d.names, verbatim(v)); }},
    state_key,
    reason_key,
});

NodeCondition finished(NodeCondition condition) {
    if (!condition.down && !condition.drain) return {};
    if (condition.reason.empty()) condition.reason = "Set in slurm.conf";
    condition.reason_user = "root";
    return condition;
}

/// Works out the counts that the line leaves open, by Slurm's rules.
Result<Node> finish_node(const Draft& draft, const Pair& head, Report& report) {
    Node node = draft.node;
    const std::uint64_t socket_threads = std::uint64_t{node.cores_per_socket} * node.threads_per_core;
    std::uint64_t sockets = node.boards;
    if (draft.sockets) {
        sockets = std::uint64_t{*draft.sockets} * (draft.sockets_are_per_board ? node.boards : 1);
    } else if (draft.cpus && *draft.cpus >= socket_threads && *draft.cpus / socket_threads % node.boards == 0) {
        sockets = *draft.cpus / socket_threads;
    }
    const std::uint64_t threads = sockets * socket_threads;
    if (threads > max_node_cpus) return fail(fmt::format("a node may have {} CPUs at most", max_node_cpus));
    node.sockets = sockets;
    if (node.sockets < node.boards) node.boards = 1;

    node.cpus = draft.cpus.value_or(threads);
    if (node.cpus != threads && node.cpus != node.sockets && node.cpus != node.sockets * node.cores_per_socket) {
        report.remarks.push_back(
            fmt::format("{}: CPUs={} counts neither the sockets, cores nor threads of {}; using {}", head.place,
                        node.cpus, head.value, threads));
        node.cpus = threads;
    }
    if (node.system_memory > Mebibytes{} && node.system_memory >= node.memory)
        return fail("MemSpecLimit leaves no RealMemory for jobs");
    node.memory = std::max(node.memory, Mebibytes{1});
    node.condition = finished(node.condition);
    return node;
}

/// The host names or addresses of `count` nodes: one each, or one for all. All empty if none is given.
Result<std::vector<std::string>> one_each(Text key, Text list, std::size_t count) {
    std::vector<std::string> names = BERTH_TRY(expand_hostlist(list));
    if (names.size() <= 1) return std::vector(count, names.empty() ? "" : names[0]);
    if (names.size() < count)
        return fail(fmt::format("{} has {} for {}", key, counted(std::ssize(names), "name"),
                                counted(static_cast<std::int64_t>(count), "node")));
    return names;
}

class NodeReader {
public:
    NodeReader(Site& site, Report& report) : site_{site}, report_{report} {}

    Result<> read(const Line& line) {
        Draft draft = defaults_;
        BERTH_TRY(read_pairs(line, node_keys, "node", draft, report_));
        if (!equals_ignoring_case(draft.names, "DEFAULT")) return at(line[0], add(draft, line[0]));
        if (!draft.hostnames.empty() || !draft.addresses.empty())
            return fail_at(line[0], {"DEFAULT cannot have a NodeHostname or NodeAddr"});
        defaults_ = std::move(draft);
        return {};
    }

    std::set<std::string> take_future() { return std::move(future_); }

private:
    Result<> add(const Draft& draft, const Pair& head) {
        const std::vector<std::string> names = BERTH_TRY(expand_hostlist(draft.names));
        if (names.empty()) return fail("it names no node");
        if (places_.size() + names.size() > max_hosts)
            return fail(fmt::format("a site may have {} nodes at most", max_hosts));
        const auto hostnames = BERTH_TRY(one_each("NodeHostname", draft.hostnames, names.size()));
        const auto addresses = BERTH_TRY(one_each("NodeAddr", draft.addresses, names.size()));
        Node node = BERTH_TRY(finish_node(draft, head, report_));

        for (std::size_t i = 0; i < names.size(); ++i) {
            BERTH_TRY(claim(names[i], head));
            node.name = names[i];
            node.hostname = hostnames[i];
            node.address = addresses[i];
            if (draft.is_future) {
                future_.insert(node.name);
            } else {
                site_.nodes.push_back(node);
            }
        }
        for (const NodeGres& item : node.gres) {
            if (std::ranges::count(site_.gres_types, item.gres.name) == 0) site_.gres_types.push_back(item.gres.name);
        }
        return {};
    }

    Result<> claim(const std::string& name, const Pair& head) {
        BERTH_TRY(check_node_name(name));
        const auto [earlier, is_new] = places_.emplace(name, head.place);
        if (!is_new) return fail(fmt::format("{} is already defined, at {}", name, earlier->second));
        return {};
    }

    Site& site_;
    Report& report_;
    Draft defaults_;
    std::unordered_map<std::string, Text> places_;
    std::set<std::string> future_;
};

struct SetDraft {
    std::string name;
    std::string nodes;
    std::string feature;
};

constexpr auto set_keys = std::to_array<Key<SetDraft>>({
    {"NodeSet", [](Text v, SetDraft& d) { return set(d.name, verbatim(v)); }},
    {"Nodes", [](Text v, SetDraft& d) { return set(d.nodes, verbatim(v)); }},
    {"Feature", [](Text v, SetDraft& d) { return set(d.feature, verbatim(v)); }},
});

std::vector<NodeIndex> marked_nodes(const std::vector<bool>& marks) {
    std::vector<NodeIndex> nodes;
    for (std::uint32_t i = 0; i < marks.size(); ++i) {
        if (marks[i]) nodes.push_back(NodeIndex{i});
    }
    return nodes;
}

std::unexpected<Error> no_such_node(const std::string& name, const Site& site) {
    std::vector<std::string> names;
    names.reserve(site.nodes.size());
    for (const Node& node : site.nodes) names.push_back(node.name);
    const auto meant = nearest(name, names);
    return fail(fmt::format("no NodeName or NodeSet line defines {}", name),
                meant ? fmt::format("the nearest is {}", *meant) : "");
}

}  // namespace

Result<std::vector<NodeIndex>> NodeNames::resolve(Text text) const {
    std::vector<bool> marks(site_.nodes.size());
    for (const std::string& name : BERTH_TRY(expand_hostlist(text))) {
        if (const auto node = site_.find_node(name)) {
            marks[std::to_underlying(*node)] = true;
        } else if (const auto members = sets_.find(name); members != sets_.end()) {
            for (const NodeIndex member : members->second) marks[std::to_underlying(member)] = true;
        } else if (equals_ignoring_case(name, "ALL")) {
            marks.assign(marks.size(), true);
        } else if (!future_.contains(name)) {
            return no_such_node(name, site_);
        }
    }
    return marked_nodes(marks);
}

Result<> NodeNames::define_set(const Line& line, Report& report) {
    SetDraft draft;
    BERTH_TRY(read_pairs(line, set_keys, "node set", draft, report));
    if (site_.find_node(draft.name) || sets_.contains(draft.name)) {
        return fail_at(line[0], {fmt::format("{} is already the name of a node or a set", draft.name)});
    }
    std::vector<bool> marks;
    marks.reserve(site_.nodes.size());
    for (const Node& node : site_.nodes) marks.push_back(std::ranges::count(node.features, draft.feature) > 0);
    for (const NodeIndex node : BERTH_TRY(at(line[0], resolve(draft.nodes)))) marks[std::to_underlying(node)] = true;
    sets_.emplace(draft.name, marked_nodes(marks));
    return {};
}

Result<NodeNames> read_nodes(std::span<const Line> lines, Site& site, Report& report) {
    NodeReader reader{site, report};
    for (const Line& line : lines) BERTH_TRY(reader.read(line));
    std::ranges::sort(site.nodes, host_less, &Node::name);
    return NodeNames{site, reader.take_future()};
}

Result<> read_down_nodes(const Line& line, const NodeNames& names, Site& site, Report& report) {
    Draft draft;
    draft.node.condition.down = true;
    BERTH_TRY(read_pairs(line, down_keys, "down nodes", draft, report));
    draft.node.condition.down |= draft.is_future;
    for (const NodeIndex node : BERTH_TRY(at(line[0], names.resolve(draft.names)))) {
        site.nodes[std::to_underlying(node)].condition = finished(draft.node.condition);
    }
    return {};
}

Result<> check_node_name(const std::string& name) {
    if (equals_ignoring_case(name, "ALL") || name.find_first_of("/=") != std::string::npos || name != printable(name))
        return fail(fmt::format("a node cannot be called {}", name));
    return {};
}

}  // namespace berth::config
