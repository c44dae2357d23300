#include "sched/named_resources.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/containers.h"
#include "base/text.h"
#include "syntax/hostlist.h"

namespace berth {
namespace {

bool has_feature(const Node& node, std::string_view feature) {
    return std::ranges::find(node.features, feature) != node.features.end();
}

/// Adds each item of a list to the need of its name and type, through `add`.
template <class Add>
Verdict<> add_needs(const Result<std::vector<Gres>>& list, const Site& site, Shape& shape, Add add) {
    if (!list) return refuse(Denial::InvalidGres, list.error().cause());
    for (const Gres& gres : *list) {
        if (std::ranges::find(site.gres_types, gres.name) == site.gres_types.end()) {
            return refuse(Denial::InvalidGres, unknown_name("generic resource", gres.name, site.gres_types));
        }
        if (gres.count == 0) continue;
        const auto same = std::ranges::find_if(
            shape.gres, [&](const GresNeed& need) { return need.name == gres.name && need.type == gres.type; });
        add(same != shape.gres.end() ? *same : shape.gres.emplace_back(gres.name, gres.type), gres.count);
        if (shape.gres.size() > 2 * max_gres_kinds) {
            return refuse(Denial::InvalidGres, "the request names more kinds of generic resource than a node can have");
        }
    }
    return {};
}

/// --gpus counts the GPUs that the options for each node or task share out, if they could be the same ones.
Verdict<> join_pooled_need(std::vector<GresNeed>& needs) {
    const auto pooled = std::ranges::find_if(needs, &GresNeed::is_pooled);
    const auto is_other = [](const GresNeed& need) { return need.name == "gpu" && !need.is_pooled; };
    const auto other = std::ranges::find_if(needs, is_other);
    if (pooled == needs.end() || other == needs.end()) return {};
    if (std::ranges::count_if(needs, is_other) == 1 && (pooled->type.empty() || other->type.empty())) {
        if (pooled->type.empty()) pooled->type = other->type;
        pooled->per_node = std::max(pooled->per_node, other->per_node);
        pooled->per_task = std::max(pooled->per_task, other->per_task);
        needs.erase(other);
    }
    if (std::ranges::none_of(needs, [&](const GresNeed& need) { return is_other(need) && need.per_task > 0; }))
        return {};
    return refuse(Denial::InvalidGres, "--gpus and --gpus-per-task name different types of GPU");
}

}  // namespace

std::string unknown_name(std::string_view kind, std::string_view word, std::vector<std::string> known) {
    constexpr std::size_t most_listed = 20;
    sort_and_unique(known);
    std::string opening = fmt::format("there is no {} \"{}\"", kind, word);
    if (const auto near = nearest(word, known)) return fmt::format("{}; did you mean \"{}\"?", opening, *near);
    if (known.empty()) return fmt::format("{}, nor any other", opening);
    if (known.size() > most_listed) return opening;
    return fmt::format("{}; the cluster has {}", opening, join(known, ", "));
}

Verdict<std::vector<NodeIndex>> resolve_nodes(std::string_view hostlist, const Site& site) {
    std::vector<NodeIndex> nodes;
    if (hostlist.empty()) return nodes;
    const auto names = expand_hostlist(hostlist);
    if (!names) return refuse(Denial::InvalidNodeName, names.error().message);
    for (const std::string& name : *names) {
        const auto node = site.find_node(name);
        if (!node) {
            std::vector<std::string> known;
            known.reserve(site.nodes.size());
            for (const Node& each : site.nodes) known.push_back(each.name);
            return refuse(Denial::InvalidNodeName, unknown_name("node", name, std::move(known)));
        }
        nodes.push_back(*node);
    }
    sort_and_unique(nodes);
    return nodes;
}

Verdict<Constraint> resolve_constraint(std::string_view text, const Site& site) {
    auto constraint = parse_constraint(text);
    if (!constraint) return refuse(Denial::InvalidFeature, constraint.error().cause());
    for (const std::string& feature : constraint->features) {
        if (std::ranges::any_of(site.nodes, [&](const Node& node) { return has_feature(node, feature); })) continue;
        std::vector<std::string> known;
        for (const Node& node : site.nodes) known.insert(known.end(), node.features.begin(), node.features.end());
        return refuse(Denial::InvalidFeature, unknown_name("feature", feature, std::move(known)));
    }
    return std::move(*constraint);
}

Verdict<std::vector<LicenceNeed>> resolve_licences(std::string_view text, const Site& site) {
    std::vector<LicenceNeed> needs;
    if (text.empty()) return needs;
    const auto wanted = parse_licences(text);
    if (!wanted) return refuse(Denial::InvalidLicence, wanted.error().message);
    for (const Licence& licence : *wanted) {
        const auto owned = std::ranges::find(site.licences, licence.name, &Licence::name);
        if (owned == site.licences.end()) {
            std::vector<std::string> known;
            known.reserve(site.licences.size());
            for (const Licence& each : site.licences) known.push_back(each.name);
            return refuse(Denial::InvalidLicence, unknown_name("licence", licence.name, std::move(known)));
        }
        if (licence.count > owned->count) {
            return refuse(Denial::InvalidLicence,
                          fmt::format("the cluster has {} of {}, so the most is --licenses={}:{}",
                                      counted(owned->count, "licence"), owned->name, owned->name, owned->count));
        }
        if (licence.count > 0) needs.emplace_back(owned - site.licences.begin(), licence.count);
    }
    return needs;
}

Verdict<> resolve_gres(const ResourceRequest& request, const Site& site, Shape& shape) {
    const auto gpus = [](const std::string& text) { return text.empty() ? std::vector<Gres>{} : parse_gpus(text); };
    const auto on_each_node = [](GresNeed& need, std::int64_t count) { need.per_node = count; };
    const std::int64_t sockets = std::min<std::int64_t>(request.sockets_per_node.value_or(1), max_node_cpus);

    BERTH_TRY(add_needs(parse_gres(request.gres), site, shape, on_each_node));
    BERTH_TRY(add_needs(gpus(request.gpus_per_node), site, shape, on_each_node));
    BERTH_TRY(add_needs(gpus(request.gpus_per_socket), site, shape, [&](GresNeed& need, std::int64_t count) {
        need.per_node = std::max(need.per_node, count * sockets);
    }));
    BERTH_TRY(add_needs(gpus(request.gpus_per_task), site, shape, [](GresNeed& need, std::int64_t count) {
        need.per_task = std::min<std::int64_t>(count, max_count);
    }));
    BERTH_TRY(add_needs(gpus(request.gpus), site, shape, [&](GresNeed& need, std::int64_t count) {
        need.is_pooled = true;
        shape.pooled_gpus = count;
    }));
    if (std::ranges::count_if(shape.gres, &GresNeed::is_pooled) > 1) {
        return refuse(Denial::NotSupported, "--gpus takes one type of GPU; --gpus-per-node and --gres take several");
    }
    BERTH_TRY(join_pooled_need(shape.gres));
    std::ranges::stable_partition(shape.gres, [](const GresNeed& need) { return !need.type.empty(); });
    return {};
}

}  // namespace berth
