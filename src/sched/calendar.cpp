#include "sched/calendar.h"

#include <algorithm>
#include <functional>
#include <queue>

#include "sched/tally.h"

namespace berth {
namespace {

/// The first moment in `when` at which the timeline has less than `need`, or the end of `when`.
template <class Amount>
Time runs_short(const Timeline<Amount>& timeline, const Amount& need, Interval when) {
    for (std::optional<Time> time = when.from; time && *time < when.until; time = timeline.next_change(*time)) {
        Amount got = timeline.free_during({*time, *time});
        keep_least(got, need);
        if (got != need) return *time;
    }
    return when.until;
}

}  // namespace

Calendar::Calendar(const Inventory& inventory)
    : inventory_{inventory}, available_{inventory.no_nodes()}, open_{inventory.no_nodes()} {
    for (const NodeIndex node : inventory.all_nodes().to_vector()) nodes_.emplace_back(inventory.capacity(node));
    for (const Licence& licence : inventory.site().licences) licences_.emplace_back(licence.count);
}

void Calendar::set_available(NodeIndex node, bool is_available) {
    available_.set(node, is_available);
    open_.set(node, is_available && unused(node).cpus > 0);
}

void Calendar::add(const Booking& booking, bool is_taken) {
    for (const Grant& grant : booking.placement) {
        nodes_[std::to_underlying(grant.node)].add(is_taken ? -grant.amounts : grant.amounts, booking.when);
        set_available(grant.node, available_.contains(grant.node));
    }
    for (const auto [licence, count] : booking.licences)
        licences_[licence].add(is_taken ? -count : count, booking.when);
}

bool Calendar::has_licences(const Shape& shape, Interval when) const {
    return std::ranges::all_of(
        shape.licences, [&](LicenceNeed need) { return licences_[need.licence].free_during(when) >= need.count; });
}

std::optional<Booking> Calendar::fit(const Shape& shape, const NodeSet& among, Interval when) const {
    if (!has_licences(shape, when)) return std::nullopt;
    auto placement =
        place(shape, inventory_, among, [this, &when](NodeIndex node) { return timeline(node).free_during(when); });
    if (!placement) return std::nullopt;
    return Booking{std::move(*placement), shape.licences, when};
}

std::optional<Booking> Calendar::fit_now(const Shape& shape, Time now, Duration length) const {
    return fit(shape, open_, {now, now + length});
}

// A job can only come to fit at a moment when some timeline changes. This sweeps those moments and
// keeps a tally of each node's room, so that it tries a whole placement only where one is likely.
// A node's room is not revised when the job's far end meets a reservation, so the tally errs high.
std::optional<Booking> Calendar::earliest_fit(const Shape& shape, Time from, Duration length) const {
    const std::vector<NodeIndex> nodes = shape.eligible.shared_with(available_);
    std::vector<Portion> rooms(nodes.size());
    Tally tally;
    const auto revise = [&](std::size_t place, Time start) {
        const Amounts free = timeline(nodes[place]).free_during({start, start + length});
        const Portion room = room_for(shape, inventory_, nodes[place], free);
        if (room == rooms[place]) return;
        tally.remove(std::exchange(rooms[place], room));
        tally.add(room);
    };

    // Places past the last node's stand for the licences.
    using Change = std::pair<Time, std::size_t>;
    std::priority_queue<Change, std::vector<Change>, std::greater<>> changes;
    const auto follow = [&](std::size_t place, Time time) {
        if (place < nodes.size()) revise(place, time);
        const auto next = place < nodes.size()
                              ? timeline(nodes[place]).next_change(time)
                              : licences_[shape.licences[place - nodes.size()].licence].next_change(time);
        if (next) changes.emplace(*next, place);
    };
    for (std::size_t place = 0; place < nodes.size() + shape.licences.size(); ++place) follow(place, from);

    // The tally knows nothing of quotas or neighbours. Where those defeat it again and again, ever
    // more moments are passed over: such a job may be promised a later start than the earliest.
    constexpr int exact_attempts = 64;
    int failures = 0;
    int to_pass_over = 0;
    for (Time start = from;;) {
        const Interval when{start, start + length};
        if (tally.covers(Want::all_of(shape)) && has_licences(shape, when) &&
            (to_pass_over-- <= 0 || changes.empty())) {
            if (auto booking = fit(shape, available_, when)) return booking;
            for (std::size_t place = 0; place < nodes.size(); ++place) revise(place, start);
            ++failures;
            to_pass_over = failures < exact_attempts ? 0 : 1 << std::min(failures - exact_attempts, 20);
        }
        if (changes.empty()) return std::nullopt;
        start = changes.top().first;
        while (!changes.empty() && changes.top().first == start) {
            const std::size_t place = changes.top().second;
            changes.pop();
            follow(place, start);
        }
    }
}

Time Calendar::latest_end(const Booking& booking, Time wanted) const {
    Interval more{booking.when.until, wanted};
    for (const Grant& grant : booking.placement) more.until = runs_short(timeline(grant.node), grant.amounts, more);
    for (const auto [licence, count] : booking.licences) more.until = runs_short(licences_[licence], count, more);
    return more.until;
}

}  // namespace berth
