#include "core/diagnosis.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/invariant.h"
#include "base/text.h"
#include "core/nearest_request.h"
#include "sched/named_resources.h"
#include "syntax/constraint.h"
#include "syntax/duration.h"
#include "syntax/memory.h"

namespace berth {
namespace {

std::string brief_names(const Inventory& inventory, std::span<const NodeIndex> nodes) {
    constexpr std::size_t longest = 100;
    std::string names = inventory.names(nodes);
    if (names.size() > longest) names.replace(longest, std::string::npos, "...");
    return names;
}

std::string gres_among(const Site& site, std::span<const NodeIndex> nodes) {
    std::vector<Gres> most;
    for (const NodeIndex node : nodes) {
        for (const auto& [gres, numbered, files] : site[node].gres) {
            const auto same = std::ranges::find_if(
                most, [&](const Gres& each) { return each.name == gres.name && each.type == gres.type; });
            if (same == most.end())
                most.push_back(gres);
            else
                same->count = std::max(same->count, gres.count);
        }
    }
    return most.empty() ? "there are none" : "the most is " + format_gres(most);
}

std::string describe_misfit(Misfit misfit, std::span<const NodeIndex> nodes, const ResourceRequest& request,
                            const Inventory& inventory) {
    const Site& site = inventory.site();
    const auto most = [&](auto amount) { return amount(*std::ranges::max_element(nodes, {}, amount)); };
    switch (misfit) {
        case Misfit::Excluded: return "left out by --exclude";
        case Misfit::Features: return fmt::format("without the features \"{}\"", request.constraint);
        case Misfit::Geometry: return "too few sockets, cores or threads";
        case Misfit::Cpus:
            return fmt::format("too few CPUs; the most is {}", most([&](NodeIndex node) { return site[node].cpus; }));
        case Misfit::Memory:
            return "too little memory; the most is " +
                   format_memory(most([&](NodeIndex node) { return inventory.capacity(node).memory; }));
        case Misfit::Disk:
            return "too little temporary disk; the most is " +
                   format_memory(most([&](NodeIndex node) { return site[node].tmp_disk; }));
        case Misfit::Gres: return "too few of the devices asked for; " + gres_among(site, nodes);
    }
    return {};
}

/// "K80 is on m3c000; P100 is on m3h000".
std::string locate_features(const Layout& layout, const std::string& constraint) {
    constexpr std::size_t most_listed = 8;
    std::vector<std::string> places;
    for (const std::string& feature : parse_constraint(constraint).value_or(Constraint{}).features) {
        std::vector<NodeIndex> nodes = layout.inventory.all_nodes().to_vector();
        std::erase_if(nodes,
                      [&](NodeIndex node) { return std::ranges::count(layout.site[node].features, feature) == 0; });
        places.push_back(fmt::format("{} is on {}", feature, brief_names(layout.inventory, nodes)));
        if (places.size() == most_listed) break;
    }
    return join(places, "; ");
}

Refusal diagnose_no_fit(const Layout& layout, const ResourceRequest& request, PartitionIndex partition) {
    Misfits misfits;
    const Shape shape = *make_shape(request, partition, false, layout.inventory, &misfits);
    const auto has = [&](Misfit misfit) { return !misfits[std::to_underlying(misfit)].empty(); };
    const std::vector<NodeIndex> eligible = shape.eligible->to_vector();
    const std::string& name = layout.site[partition].name;

    Refusal refusal{Denial::NoSuchNodes};
    if (eligible.empty()) {
        refusal.hint = fmt::format("no node of {} suits the job", name);
    } else if (eligible.size() < shape.min_nodes) {
        refusal.hint = fmt::format("the job needs {}, and {} has only {} to suit it", counted(shape.min_nodes, "node"),
                                   name, describe_nodes(layout.inventory, eligible));
    } else {
        refusal.hint = fmt::format("{} has {} to suit a part of the job, but no choice of {} holds all of it", name,
                                   describe_nodes(layout.inventory, eligible),
                                   shape.max_nodes < eligible.size() ? std::to_string(shape.max_nodes) : "them");
    }
    for (const std::string& line : describe_misfits(layout, request, partition)) refusal.hint += "\n  " + line;
    if (!request.constraint.empty()) refusal.hint += "\n" + locate_features(layout, request.constraint);

    if (eligible.empty() && !has(Misfit::Gres)) {
        if (has(Misfit::Disk))
            refusal.preamble = "Temporary disk specification can not be satisfied";
        else if (has(Misfit::Memory))
            refusal.preamble = "Memory specification can not be satisfied";
        else if (has(Misfit::Cpus) && (request.cpus_per_task || request.min_cpus_per_node || request.tasks_per_node))
            refusal.preamble = "CPU count per node can not be satisfied";
        else if (has(Misfit::Geometry))
            refusal.preamble = "Socket, core and/or thread specification can not be satisfied";
    }
    return refusal;
}

std::string describe_node_count(const Partition& partition, const Shape& shape) {
    if (shape.max_nodes < partition.min_nodes) {
        return fmt::format("{} takes jobs of {} or more", partition.name, counted(partition.min_nodes, "node"));
    }
    const bool is_capped = partition.max_nodes.value_or(max_count) < partition.nodes.size();
    return fmt::format("the job needs {}, and {} {} {}", counted(shape.min_nodes, "node"), partition.name,
                       is_capped ? "gives one job at most" : "has",
                       is_capped ? *partition.max_nodes : partition.nodes.size());
}

std::string describe_access(const Partition& partition, std::string_view kind, const std::vector<std::string>& allowed,
                            std::string_view own) {
    if (allowed.empty()) return fmt::format("{} is closed to the {} \"{}\"", partition.name, kind, own);
    return fmt::format("{} is only for the {} {}, not \"{}\"", partition.name, kind, join(allowed, " or "), own);
}

std::string describe_membership(const Directory& directory, const JobSpec& spec, const Partition& partition) {
    const std::string& user = spec.owner.user;
    std::vector<std::string> own;
    for (const auto& [key, association] : directory.associations) {
        if (key.user == user && (key.partition.empty() || key.partition == partition.name)) own.push_back(key.account);
    }
    own.erase(std::ranges::unique(own).begin(), own.end());
    if (!directory.users.contains(user))
        return fmt::format("{0} is in no account; an admin can run `sacctmgr add user {0} account=NAME`", user);
    if (own.empty()) return fmt::format("{} has no account for the partition {}", user, partition.name);
    return fmt::format("{} is not in the account \"{}\", but may use {}", user, spec.request.account, join(own, ", "));
}

std::string describe_guests(const Reservation& reservation) {
    std::vector<std::string> lists;
    for (const auto& [key, names] : {std::pair{"Users", &reservation.users}, std::pair{"Groups", &reservation.groups},
                                     std::pair{"Accounts", &reservation.accounts}}) {
        if (!names->empty()) lists.push_back(fmt::format("{}={}", key, join(*names, ",")));
    }
    return fmt::format("{} is for {}", reservation.name, join(lists, " with "));
}

Refusal diagnose_reservation(const Layout& layout, const JobRequest& request, Bar bar) {
    const Fences& fences = layout.inventory.fences();
    const bool is_private = layout.site.privacy.reservations;
    if (bar == Bar::ReservationClosed) {
        return {Denial::ReservationDenied,
                is_private ? "it is for others" : describe_guests(fences.find(request.reservation)->reservation)};
    }
    std::vector<std::string> known;
    for (const Fence& fence : fences) known.push_back(fence.reservation.name);
    return {Denial::InvalidReservation,
            is_private ? "there is no such reservation" : unknown_name("reservation", request.reservation, known)};
}

Refusal state_cause(Layout& layout, const JobSpec& spec, PartitionIndex index, Bar bar) {
    const Partition& partition = layout.site[index];
    const JobRequest& request = spec.request;
    const Route route = route_of(layout, spec, index);
    const Shaped* const shaped = route.shaped.get();
    switch (bar) {
        case Bar::NoAssociation:
            return {Denial::InvalidAccount, describe_membership(layout.payers.directory(), spec, partition)};
        case Bar::QosNotGranted:
            return {Denial::InvalidQos,
                    fmt::format("{} may not use the QOS \"{}\", but may use {}", spec.owner.user, request.qos,
                                route.payer.allowed_qos.empty() ? "none" : join(route.payer.allowed_qos, ", "))};
        case Bar::NoReservation:
        case Bar::ReservationClosed: return diagnose_reservation(layout, request, bar);
        case Bar::NeedsReservation:
            return {Denial::NeedsReservation, fmt::format("{} takes only jobs with a --reservation",
                                                          partition.requires_reservation ? partition.name : "its QOS")};
        case Bar::Group:
            return {Denial::GroupNotPermitted,
                    describe_access(partition, "group", partition.allow_groups, join(spec.owner.group_names, ", "))};
        case Bar::Account:
            return {Denial::InvalidAccount,
                    describe_access(partition, "account", partition.allow_accounts, request.account)};
        case Bar::Qos: return {Denial::InvalidQos, describe_access(partition, "QOS", partition.allow_qos, request.qos)};
        case Bar::RootOnly: return {Denial::AccessDenied, fmt::format("{} takes only root's jobs", partition.name)};
        case Bar::NoRoot: return {Denial::InvalidUser, fmt::format("{} takes no jobs of root's", partition.name)};
        case Bar::Malformed: return shaped->shape.error();
        case Bar::OutsideNodes:
            return {Denial::NodesNotInPartition, fmt::format("--nodelist goes outside {}, which has {}", partition.name,
                                                             describe_nodes(layout.inventory, partition.nodes))};
        case Bar::NodeCount: return {Denial::InvalidNodeCount, describe_node_count(partition, *shaped->shape)};
        case Bar::CpuCount:
            return {Denial::TooManyCpus, fmt::format("the job needs {} CPUs, more than all of {} has",
                                                     shaped->demand.least.cpus, partition.name)};
        case Bar::TimeLimit:
            return {Denial::InvalidTimeLimit,
                    fmt::format("the job asks for {}, and {} allows {} at most", format_duration(route.least_limit),
                                partition.name, format_duration(partition.max_time))};
        case Bar::NoFit:
            if (!layout.shape(request.resources, index)->fits_when_idle)
                return diagnose_no_fit(layout, request.resources, index);
            BERTH_ASSERT(route.bounds.fence != nullptr);  // Limits are applied only to a shape that then fits.
            return {
                Denial::NoSuchNodes,
                fmt::format("the reservation {} has {}, of which those in {} cannot hold the job", request.reservation,
                            describe_nodes(layout.inventory, route.bounds.fence->nodes.to_vector()), partition.name)};
    }
    return {};
}

void add_nearest(Refusal& refusal, Layout& layout, const JobSpec& spec, PartitionIndex partition) {
    const std::vector<std::string> changes = nearest_requests(layout, spec, partition);
    if (!changes.empty()) refusal.hint += "\nit would run with " + join(changes, ", or with ");
}

}  // namespace

Refusal diagnose(Layout& layout, const JobSpec& spec, PartitionIndex partition, Bar bar) {
    Refusal refusal = state_cause(layout, spec, partition, bar);
    if (bar != Bar::Malformed) add_nearest(refusal, layout, spec, partition);
    return refusal;
}

std::string describe(const Breach& breach) {
    const auto& [limit, owner, holdings] = *breach.rule;
    const LimitInfo& info = info_of(limit.kind);
    const bool is_wall = limit.kind == LimitKind::MaxWall || limit.kind == LimitKind::GrpWall;
    const auto amount = [&](double value) {
        const auto whole = static_cast<std::int64_t>(std::min(std::ceil(value), 1e15));
        if (is_wall) return format_duration(std::min<Duration>(whole * 1min, unlimited));
        const bool is_size = limit.tres == "mem" && !info.qos_name.contains("Mins");
        return is_size ? format_memory(Mebibytes{whole}) : std::to_string(whole);
    };
    const std::string opening =
        fmt::format("{} has {}={}{}", holdings->owner, owner == LimitOwner::Qos ? info.qos_name : info.association_name,
                    info.takes_tres() ? limit.tres + '=' : "", amount(static_cast<double>(limit.value)));
    if (info.scope == Scope::Job || breach.used == 0)
        return fmt::format("{}, and the job comes to {}", opening, amount(breach.wanted));
    const std::string_view use = info.measure == Measure::UsedMinutes ? "used" : "in use";
    if (breach.wanted == 0) return fmt::format("{}, with {} {}", opening, amount(breach.used), use);
    return fmt::format("{}, with {} {}, and the job needs {} more", opening, amount(breach.used), use,
                       amount(breach.wanted));
}

Refusal diagnose(Layout& layout, const JobSpec& spec, PartitionIndex partition, const Breach& breach) {
    Refusal refusal{Denial::BreaksPolicy, describe(breach), std::string{to_string(breach.reason())}};
    if (info_of(breach.rule->limit.kind).measure != Measure::Submitted) add_nearest(refusal, layout, spec, partition);
    return refusal;
}

std::vector<std::string> describe_misfits(const Layout& layout, const ResourceRequest& request,
                                          PartitionIndex partition) {
    Misfits misfits;
    std::vector<std::string> lines;
    if (!make_shape(request, partition, false, layout.inventory, &misfits)) return lines;
    for (std::size_t kind = 0; kind < misfits.size(); ++kind) {
        if (misfits[kind].empty()) continue;
        lines.push_back(
            fmt::format("{}: {}", describe_nodes(layout.inventory, misfits[kind]),
                        describe_misfit(static_cast<Misfit>(kind), misfits[kind], request, layout.inventory)));
    }
    return lines;
}

std::string describe_nodes(const Inventory& inventory, std::span<const NodeIndex> nodes) {
    if (nodes.empty()) return "no nodes";
    return fmt::format("{} ({})", counted(std::ssize(nodes), "node"), brief_names(inventory, nodes));
}

std::optional<Refusal> obstacle_in(Layout& layout, const JobSpec& spec, const Route& route) {
    if (const auto bar = bar_to(layout, spec, route)) return diagnose(layout, spec, route.partition, *bar);
    if (const auto breach = breach_alone(route.ask())) return diagnose(layout, spec, route.partition, *breach);
    return std::nullopt;
}

}  // namespace berth
