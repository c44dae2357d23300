#include "sched/fences.h"

#include <algorithm>

#include "syntax/hostlist.h"

namespace berth {

Fence::Fence(Reservation of, const Site& site) : reservation{std::move(of)}, nodes{site.nodes.size()} {
    const auto partition = site.find_partition(reservation.partition);
    if (has(ReservationFlag::AllNodes)) {
        for (std::uint32_t node = 0; node < site.nodes.size(); ++node) nodes.insert(NodeIndex{node});
    } else if (has(ReservationFlag::PartitionNodes) && partition) {
        for (const NodeIndex node : site[*partition].nodes) nodes.insert(node);
    } else {
        for (const std::string& name : expand_hostlist(reservation.nodes).value_or(std::vector<std::string>{})) {
            if (const auto node = site.find_node(name)) nodes.insert(*node);
        }
    }
    for (const Licence& licence : parse_licences(reservation.licences).value_or(std::vector<Licence>{})) {
        const auto owned = std::ranges::find(site.licences, licence.name, &Licence::name);
        if (owned != site.licences.end()) licences.emplace_back(owned - site.licences.begin(), licence.count);
    }
}

bool Fence::shuts_out(const Fence* own) const {
    using enum ReservationFlag;
    if (own == nullptr) return true;
    return own != this && !own->has(Maintenance) && (!own->has(Overlap) || has(Maintenance));
}

bool Fence::stands_during(Interval when) const {
    const std::optional<Interval> turn = reservation.turn_after(when.from);
    return turn && turn->from < when.until;
}

Fences::Fences(std::span<const Reservation> reservations, const Site& site) {
    for (const Reservation& reservation : reservations) fences_.emplace_back(reservation, site);
}

const Fence* Fences::find(std::string_view name) const {
    const auto found = std::ranges::find_if(fences_, [&](const Fence& each) { return each.reservation.name == name; });
    return found == fences_.end() ? nullptr : &*found;
}

void Fences::keep_open(NodeSet& nodes, const Fence* own, Interval when) const {
    for (const Fence& fence : fences_) {
        if (fence.shuts_out(own) && fence.stands_during(when)) nodes -= fence.nodes;
    }
}

std::optional<Time> Fences::next_change(Time from, Duration length) const {
    std::optional<Time> next;
    for (const Fence& fence : fences_) {
        const std::optional<Interval> turn = fence.reservation.turn_after(from);
        if (!turn) continue;
        for (const Time moment : {turn->from - length + 1s, turn->from, turn->until}) {
            if (moment > from) next = std::min(next.value_or(moment), moment);
        }
    }
    return next;
}

std::optional<Interval> stay_of(const Fence* own, Time from, Duration length) {
    if (own == nullptr) return Interval{from, from + length};
    const std::optional<Interval> turn = own->reservation.turn_after(from);
    if (!turn || turn->from > from) return std::nullopt;
    return Interval{from, own->has(ReservationFlag::Flexible) ? from + length : std::min(from + length, turn->until)};
}

}  // namespace berth
