#include "core/reserved_nodes.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "core/diagnosis.h"
#include "sched/named_resources.h"

namespace berth {
namespace {

using enum ReservationFlag;

void set_flag(Reservation& reservation, ReservationFlag flag, bool is_set) {
    std::erase(reservation.flags, flag);
    if (is_set) reservation.flags.insert(std::ranges::upper_bound(reservation.flags, flag), flag);
}

/// Every pattern repeats within a week, so a little over that after both have begun tells all.
bool meet(const Reservation& one, const Fence& other, Time now) {
    const Time from = std::max({now, one.start, other.reservation.start});
    for (auto turn = one.turn_after(from); turn && turn->from < from + std::chrono::days{15};
         turn = one.turn_after(turn->until)) {
        if (other.stands_during({std::max(turn->from, now), turn->until})) return true;
    }
    return false;
}

/// The others that it may not share nodes or licences with.
std::vector<const Fence*> rivals_of(const State& state, const Reservation& reservation, const Fence* old) {
    const auto may_overlap = [](const Reservation& each) { return each.has(Maintenance) || each.has(Overlap); };
    std::vector<const Fence*> rivals;
    for (const Fence& other : state.layout->inventory.fences()) {
        if (&other != old && !may_overlap(reservation) && !may_overlap(other.reservation) &&
            meet(reservation, other, state.now))
            rivals.push_back(&other);
    }
    return rivals;
}

/// A job that would still be on the node when the reservation starts, and that it did not put up with before.
std::optional<JobId> squatter_on(const State& state, NodeIndex node, const Reservation& reservation, const Fence* old) {
    if (old != nullptr && old->nodes.contains(node) &&
        old->reservation.turn_after(state.now)->from <= reservation.start)
        return std::nullopt;
    for (const JobId id : state.layout->use(node).jobs) {
        const Job& job = *state.jobs.find(id);
        const bool is_own = old != nullptr && job.run->reservation == reservation.name;
        if (!is_own && !job.ending && job.limit_reached(state.now) > reservation.start) return id;
    }
    return std::nullopt;
}

/// Those that it names, or else those of its partition, or for a count those of the default one.
Verdict<std::vector<NodeIndex>> nodes_offered(const State& state, Reservation& reservation, std::uint32_t count) {
    const Site& site = state.site();
    const bool names_all = equals_ignoring_case(reservation.nodes, "ALL");
    if (reservation.partition.empty() && reservation.nodes.empty() && count > 0 && site.default_partition())
        reservation.partition = site[*site.default_partition()].name;
    const auto partition = site.find_partition(reservation.partition);
    if (!partition && (!reservation.partition.empty() || reservation.has(PartitionNodes)))
        return refuse(Denial::InvalidPartition, fmt::format("there is no partition \"{}\"", reservation.partition));

    if (!names_all && !reservation.nodes.empty()) return resolve_nodes(reservation.nodes, site);
    if (!names_all && count == 0 && !reservation.licences.empty() && !reservation.has(PartitionNodes)) return {};
    if (partition) return site[*partition].nodes;
    if (names_all || count > 0) return state.layout->inventory.all_nodes().to_vector();
    return refuse(Denial::InvalidReservation, "say what to reserve, with Nodes, NodeCnt or Licenses");
}

/// Its own nodes first, then those that are in service and free by then, then the lightest.
Verdict<> choose(const State& state, const Reservation& reservation, std::uint32_t count, const Fence* old,
                 std::vector<NodeIndex>& nodes) {
    const std::vector<const Fence*> rivals = rivals_of(state, reservation, old);
    const auto is_busy = [&](NodeIndex node) { return squatter_on(state, node, reservation, old).has_value(); };
    std::erase_if(nodes, [&](NodeIndex node) {
        return std::ranges::any_of(rivals, [&](const Fence* rival) { return rival->nodes.contains(node); }) ||
               (!reservation.has(IgnoreJobs) && is_busy(node)) ||
               (!reservation.has(Maintenance) && !state.planner().calendar().available().contains(node));
    });
    if (nodes.size() < count) {
        return refuse(Denial::NodesBusy,
                      fmt::format("it could have {}; the others are down, reserved or busy at that time",
                                  describe_nodes(state.layout->inventory, nodes)));
    }
    std::ranges::stable_sort(nodes, {}, [&](NodeIndex node) {
        return std::tuple{old == nullptr || !old->nodes.contains(node), is_busy(node), state.site()[node].weight};
    });
    nodes.resize(count);
    std::ranges::sort(nodes);
    return {};
}

Verdict<> check_claims(const State& state, const Fence& fence, const Fence* old) {
    const std::vector<const Fence*> rivals = rivals_of(state, fence.reservation, old);
    for (const Fence* const rival : rivals) {
        if (!rival->nodes.meets(fence.nodes)) continue;
        return refuse(Denial::ReservationOverlaps,
                      fmt::format("{} has {} then; Flags=OVERLAP shares them", rival->reservation.name,
                                  describe_nodes(state.layout->inventory, rival->nodes.shared_with(fence.nodes))));
    }
    for (auto [licence, count] : fence.licences) {
        for (const Fence* const rival : rivals) {
            for (const LicenceNeed other : rival->licences) count += other.licence == licence ? other.count : 0;
        }
        if (const Licence& owned = state.site().licences[licence]; count > owned.count)
            return refuse(Denial::InvalidLicence,
                          fmt::format("other reservations have too many of {} then", owned.name));
    }
    if (fence.has(IgnoreJobs)) return {};
    for (const NodeIndex node : fence.nodes.to_vector()) {
        if (const auto job = squatter_on(state, node, fence.reservation, old)) {
            return refuse(Denial::NodesBusy,
                          fmt::format("job {} may still run on {} then; Flags=IGNORE_JOBS lets it finish", *job,
                                      state.site()[node].name));
        }
    }
    return {};
}

}  // namespace

Verdict<> settle_nodes(const State& state, Reservation& reservation, std::uint32_t count, const Fence* old) {
    const Site& site = state.site();
    const Inventory& inventory = state.layout->inventory;
    std::ranges::sort(reservation.flags);
    BERTH_TRY(resolve_licences(reservation.licences, site));
    const bool keeps_nodes =
        old != nullptr && count == 0 && reservation.nodes == inventory.names(old->nodes.to_vector());
    if (old != nullptr && count == 0 && reservation.nodes.empty() && reservation.licences.empty())
        return refuse(Denial::InvalidReservation, "that would leave it nothing; `scontrol delete` removes it");
    std::vector<NodeIndex> nodes = BERTH_TRY(nodes_offered(state, reservation, count));
    const FeatureTest features = BERTH_TRY(resolve_constraint(reservation.features, site)).each;
    const std::size_t lacking =
        std::erase_if(nodes, [&](NodeIndex node) { return !features.passes(site[node].features); });
    if (lacking > 0 && nodes.empty()) return refuse(Denial::NoSuchNodes, "none of those nodes has the features");
    if (count > 0) BERTH_TRY(choose(state, reservation, count, old, nodes));

    if (!keeps_nodes || lacking > 0) {
        const bool is_whole = count == 0 && lacking == 0 && equals_ignoring_case(reservation.nodes, "ALL");
        set_flag(reservation, NamedNodes, count == 0 && !nodes.empty());
        set_flag(reservation, AllNodes, is_whole && reservation.partition.empty());
        if (!is_whole && (count > 0 || !reservation.nodes.empty())) set_flag(reservation, PartitionNodes, false);
    }
    if (nodes.empty()) set_flag(reservation, AnyNodes, true);
    reservation.nodes = inventory.names(nodes);
    return check_claims(state, Fence{reservation, site}, old);
}

}  // namespace berth
