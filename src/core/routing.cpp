#include "core/routing.h"

#include <algorithm>

#include "base/text.h"

namespace berth {
namespace {

bool lists(const std::vector<std::string>& names, std::string_view name) {
    return std::ranges::any_of(names, [&](const std::string& each) { return equals_ignoring_case(each, name); });
}

/// As in Slurm, an allow list makes the deny list void.
bool permits(const std::vector<std::string>& allowed, const std::vector<std::string>& denied, std::string_view name) {
    return allowed.empty() ? !lists(denied, name) : lists(allowed, name);
}

/// Whether a reservation's list lets in someone who is whatever `is` accepts.
template <class Is>
bool admits(const std::vector<std::string>& entries, Is is) {
    if (entries.empty()) return true;
    const bool denies = entries.front().starts_with('-');
    return denies !=
           std::ranges::any_of(entries, [&](const std::string& entry) { return is(entry.substr(denies ? 1 : 0)); });
}

std::optional<Bar> bar_to_terms(const Layout& layout, const JobSpec& spec, const Route& route) {
    const Site& site = layout.site;
    const JobRequest& request = spec.request;
    const Payer& payer = route.payer;
    if (site.enforces.associations) {
        if (payer.association == nullptr) return Bar::NoAssociation;
        const bool is_granted = !site.enforces.qos || std::ranges::binary_search(payer.allowed_qos, request.qos);
        if (payer.qos == nullptr || !is_granted) return Bar::QosNotGranted;
    }
    if (request.reservation.empty()) {
        const bool needs_one = site[route.partition].requires_reservation || payer.has(QosFlag::RequiresReservation);
        return needs_one ? std::optional{Bar::NeedsReservation} : std::nullopt;
    }
    const Fence* const fence = layout.inventory.fences().find(request.reservation);
    if (fence == nullptr) return Bar::NoReservation;
    if (!may_use(fence->reservation, spec.owner, request.account, layout.payers.directory()))
        return Bar::ReservationClosed;
    return std::nullopt;
}

Duration max_time_in(const Partition& partition, const Payer& payer) {
    return payer.has(QosFlag::PartitionTimeLimit) ? unlimited : partition.max_time;
}

Duration max_wall_of(const Payer& payer) {
    const std::optional<std::int64_t> minutes = payer.cap({LimitKind::MaxWall}, tres_jobs);
    return minutes ? std::clamp<std::int64_t>(*minutes, 1, unlimited / 1min) * 60s : unlimited;
}

Bounds within_limits(Bounds bounds, const Payer& payer) {
    using enum LimitKind;
    const auto lowest = [&](std::initializer_list<LimitKind> kinds, std::string_view tres, std::int64_t most) {
        return std::min(payer.cap(kinds, tres).value_or(most), most);
    };
    bounds.max_nodes = lowest({MaxTres, GrpTres, MaxTresPerUser, MaxTresPerAccount}, "node", max_count);
    bounds.max_cpus_per_node = lowest({MaxTresPerNode}, "cpu", max_count);
    bounds.max_memory_per_node = Mebibytes{lowest({MaxTresPerNode}, "mem", max_memory.count())};
    return bounds;
}

std::optional<Bar> bar_to_user(const Partition& partition, const JobSpec& spec) {
    const bool is_root = spec.owner.uid == Uid::Root;
    if (!may_use(partition, spec.owner)) return Bar::Group;
    if (!permits(partition.allow_accounts, partition.deny_accounts, spec.request.account)) return Bar::Account;
    if (!permits(partition.allow_qos, partition.deny_qos, spec.request.qos)) return Bar::Qos;
    if (partition.root_only && !is_root) return Bar::RootOnly;
    if (partition.disable_root_jobs && is_root) return Bar::NoRoot;
    return std::nullopt;
}

Reason reason_for(Bar bar) {
    switch (bar) {
        case Bar::NoAssociation: return Reason::InvalidAccount;
        case Bar::QosNotGranted: return Reason::QosNotAllowed;
        case Bar::NoReservation: return Reason::ReservationDeleted;
        case Bar::ReservationClosed:
        case Bar::NeedsReservation: return Reason::Reservation;
        case Bar::NodeCount: return Reason::PartitionNodeLimit;
        case Bar::TimeLimit: return Reason::PartitionTimeLimit;
        case Bar::Malformed:
        case Bar::NoFit: return Reason::BadConstraints;
        default: return Reason::PartitionConfig;
    }
}

/// The reservations that would take the job, beside the way that its route gives it.
std::vector<Bounds> side_doors(const Layout& layout, const JobSpec& spec, Bounds bounds) {
    std::vector<Bounds> doors;
    for (const Fence& fence : layout.inventory.fences()) {
        bounds.fence = &fence;
        bounds.is_preference = spec.request.reservation.empty();
        const bool attracts = bounds.is_preference && fence.has(ReservationFlag::Magnetic) &&
                              may_use(fence.reservation, spec.owner, spec.request.account, layout.payers.directory());
        if (attracts || (fence.has(ReservationFlag::Flexible) && fence.reservation.name == spec.request.reservation))
            doors.push_back(bounds);
    }
    return doors;
}

/// Adds the job's options in one partition, or says why it has none.
std::optional<Reason> add_options(Layout& layout, const Job& job, std::string_view name, Time now,
                                  std::vector<Option>& options) {
    const auto index = layout.site.find_partition(name);
    if (!index) return Reason::PartitionConfig;
    const Partition& partition = layout.site[*index];
    if (partition.state == PartitionState::Down) return Reason::PartitionDown;
    if (partition.state == PartitionState::Inactive) return Reason::PartitionInactive;
    Route route = route_of(layout, *job.spec, *index);
    if (const auto bar = bar_to(layout, *job.spec, route)) return reason_for(*bar);
    if (const auto breach = breach_alone(route.ask())) return breach->reason();

    const ResourceRequest& resources = job.request().resources;
    if (insists_until(layout.site, job) > now) {
        Bounds close = route.bounds;
        close.max_switches = *job.request().max_switches;
        if (auto shaped = layout.shape(resources, *index, close); shaped->fits_when_idle)
            std::tie(route.bounds, route.shaped) = std::pair{close, std::move(shaped)};
    }
    const Duration most = std::min({route.time_limit, max_time_in(partition, route.payer), max_wall_of(route.payer)});
    const Standing standing = standing_of(job, *index, route.payer, layout.inventory, now);
    const auto add = [&](const std::shared_ptr<const Shaped>& shaped) {
        for (const Shape* const shape : {shaped->preferred ? &*shaped->preferred : nullptr, &*shaped->shape}) {
            if (shape != nullptr)
                options.emplace_back(std::shared_ptr<const Shape>{shaped, shape}, &route.payer, standing,
                                     route.least_limit, most);
        }
    };
    for (const Bounds& door : side_doors(layout, *job.spec, route.bounds)) {
        if (const auto shaped = layout.shape(resources, *index, door); shaped->fits_when_idle) add(shaped);
    }
    add(route.shaped);
    return std::nullopt;
}

}  // namespace

bool may_use(const Partition& partition, const Identity& user) {
    return partition.allow_groups.empty() || user.uid == Uid::Root ||
           std::ranges::find_first_of(partition.allow_groups, user.group_names) != partition.allow_groups.end();
}

bool may_use(const Reservation& reservation, const Identity& user, const std::string& account,
             const Directory& directory) {
    return admits(reservation.users, [&](const std::string& name) { return name == user.user; }) &&
           admits(reservation.groups,
                  [&](const std::string& name) { return std::ranges::count(user.group_names, name) > 0; }) &&
           admits(reservation.accounts,
                  [&](const std::string& name) { return name == account || directory.is_within(account, name); });
}

Route route_of(Layout& layout, const JobSpec& spec, PartitionIndex partition) {
    const JobRequest& request = spec.request;
    Route route{partition, layout.payer(spec, partition)};
    const Fence* const fence = layout.inventory.fences().find(request.reservation);
    if (fence != nullptr && !fence->has(ReservationFlag::Flexible)) route.bounds.fence = fence;
    route.bounds.waivers = {route.payer.has(QosFlag::PartitionMinNodes), route.payer.has(QosFlag::PartitionMaxNodes)};
    route.shaped = layout.shape(request.resources, partition, route.bounds);
    // If it cannot be shaped to its limits, it keeps its own shape and waits with the reason of the limit.
    if (const Bounds limited = within_limits(route.bounds, route.payer); limited != route.bounds) {
        if (auto shaped = layout.shape(request.resources, partition, limited); shaped->fits_when_idle)
            std::tie(route.bounds, route.shaped) = std::pair{limited, std::move(shaped)};
    }
    route.time_limit = time_limit_in(layout.site[partition], route.payer, request);
    route.least_limit = std::min(request.min_time.value_or(route.time_limit), route.time_limit);
    return route;
}

std::vector<Route> routes_of(Layout& layout, const JobSpec& spec) {
    std::vector<Route> routes;
    for (const std::string_view name : split(spec.request.partitions, ',')) {
        if (const auto partition = layout.site.find_partition(name))
            routes.push_back(route_of(layout, spec, *partition));
    }
    return routes;
}

std::optional<PartitionIndex> first_partition(const Site& site, const JobRequest& request) {
    const std::string_view names = request.partitions;
    return site.find_partition(names.substr(0, names.find(',')));
}

std::optional<Bar> bar_to(const Layout& layout, const JobSpec& spec, const Route& route) {
    const Partition& partition = layout.site[route.partition];
    const Shaped& shaped = *route.shaped;
    if (const auto bar = bar_to_terms(layout, spec, route)) return bar;
    if (const auto bar = bar_to_user(partition, spec)) return bar;
    if (!shaped.shape) return Bar::Malformed;
    const Shape& shape = *shaped.shape;
    const JobRequest& request = spec.request;
    const auto is_inside = [&](NodeIndex node) { return std::ranges::binary_search(partition.nodes, node); };
    if (!std::ranges::all_of(shape.required, is_inside)) return Bar::OutsideNodes;

    const Waivers waivers = route.bounds.waivers;
    const std::uint32_t cap = waivers.max_nodes ? max_count : partition.max_nodes.value_or(max_count);
    if (shape.min_nodes > std::min<std::size_t>(cap, partition.nodes.size())) return Bar::NodeCount;
    if (shape.max_nodes < partition.min_nodes && !waivers.min_nodes) return Bar::NodeCount;
    if (!shaped.fits_when_idle) {
        std::int64_t cpus = 0;
        for (const NodeIndex node : partition.nodes) cpus += layout.site[node].cpus;
        const std::int64_t sharing = shape.overcommit ? shape.min_nodes : shaped.demand.tasks;
        return sharing * request.resources.cpus_per_task.value_or(1) > cpus ? Bar::CpuCount : Bar::NoFit;
    }
    if (route.least_limit > max_time_in(partition, route.payer)) return Bar::TimeLimit;
    return std::nullopt;
}

bool could_run(const Layout& layout, const JobSpec& spec, const Route& route) {
    return !bar_to(layout, spec, route) && !breach_alone(route.ask());
}

Duration time_limit_in(const Partition& partition, const Payer& payer, const JobRequest& request) {
    const Duration by_default =
        std::min({partition.default_time.value_or(unlimited), partition.max_time, max_wall_of(payer)});
    return request.time_limit.value_or(std::max(by_default, request.min_time.value_or(0s)));
}

Duration least_time(const JobRequest& request) {
    const Duration least = request.min_time.value_or(request.time_limit.value_or(unlimited));
    return least == unlimited ? 0s : least;
}

std::expected<std::vector<Option>, Reason> options_of(Layout& layout, const Job& job, Time now) {
    std::vector<Option> options;
    std::optional<Reason> first_reason;
    for (const std::string_view name : split(job.request().partitions, ',')) {
        const auto reason = add_options(layout, job, name, now, options);
        if (!first_reason) first_reason = reason;
    }
    if (options.empty()) return std::unexpected{first_reason.value_or(Reason::PartitionConfig)};
    return options;
}

std::optional<Time> insists_until(const Site& site, const Job& job) {
    const JobRequest& request = job.request();
    if (request.max_switches.value_or(0) == 0 || site.switches.empty()) return std::nullopt;
    return job.eligible.value_or(job.submitted) +
           std::clamp(request.switch_wait.value_or(unlimited), 0s, site.max_switch_wait);
}

}  // namespace berth
