#include "sched/calendar.h"

#include <algorithm>
#include <functional>
#include <queue>

#include "sched/tally.h"

namespace berth {
namespace {

/// The first moment in `when` at which the timeline has less than `need`, or the end of `when`.
template <class Amount>
Time runs_short(const auto& timeline, const Amount& need, Interval when) {
    for (std::optional<Time> time = when.from; time && *time < when.until; time = timeline.next_change(*time)) {
        Amount got = timeline.free_during({*time, *time});
        keep_least(got, need);
        if (got != need) return *time;
    }
    return when.until;
}

/// With fewer, a node is of no use to the job, however much the others give.
std::int64_t least_cpus_of_use(const Shape& shape, const Inventory& inventory, const NodeSet& among) {
    if (shape.overcommit) return 1;
    const std::int64_t others = std::int64_t{std::min(shape.max_nodes, among.size())} - 1;
    return std::max(shape.min_tasks_per_node * shape.cpus_per_task,
                    shape.tasks * shape.cpus_per_task - others * inventory.most_cpus_in(shape.partition));
}

/// The end of a job's reservation may cut its stay short.
Duration least_stay(const Shape& shape, Duration length) { return shape.fence == nullptr ? length : 1s; }

}  // namespace

Calendar::Calendar(const Inventory& inventory)
    : inventory_{inventory}, available_{inventory.no_nodes()}, vacancies_{inventory} {
    for (const NodeIndex node : inventory.all_nodes().to_vector()) nodes_.emplace_back(inventory.capacity(node));
    for (const Licence& licence : inventory.site().licences) licences_.emplace_back(licence.count);
    for (const Fence& fence : inventory.fences()) {
        for (const auto [licence, count] : fence.licences) set_aside_.try_emplace({licence, &fence}, count);
    }
}

void Calendar::set_available(NodeIndex node, bool is_available) {
    available_.set(node, is_available);
    vacancies_.note_unused(node, timeline(node), is_available);
    vacancies_.note_first_change(node, timeline(node), is_available);
}

void Calendar::add(const Booking& booking, bool is_taken) {
    for (const Grant& grant : booking.placement) {
        NodeTimeline& timeline = nodes_[std::to_underlying(grant.node)];
        timeline.add(is_taken ? -grant.amounts : grant.amounts, booking.when);
        const bool is_available = available_.contains(grant.node);
        if (booking.when.from == always) vacancies_.note_unused(grant.node, timeline, is_available);
        vacancies_.note_first_change(grant.node, timeline, is_available);
    }
    for (const auto [licence, count] : booking.licences) {
        licences_[licence].add(is_taken ? -count : count, booking.when);
        if (const auto own = set_aside_.find({licence, booking.fence}); own != set_aside_.end())
            own->second.add(is_taken ? -count : count, booking.when);
    }
}

Amounts Calendar::free_during(NodeIndex node, Interval when) const {
    ++nodes_examined_;
    return timeline(node).free_during(when);
}

std::int64_t Calendar::free_licences(std::size_t licence, const Fence* own, Interval when) const {
    // Once a fence has had a few turns, nothing else is left that could change the answer.
    constexpr int most_turns = 64;
    const Timeline<std::int64_t>& all = licences_[licence];
    std::int64_t least = all.free_during(when);
    int turns = 0;
    for (Time moment = when.from; moment < when.until && turns < most_turns && !set_aside_.empty();) {
        std::int64_t free = all.free_during({moment, moment});
        Time next = all.next_change(moment).value_or(Time::max());
        if (next == Time::max()) ++turns;
        for (const auto& [key, unclaimed] : set_aside_) {
            const auto turn =
                key.first == licence && key.second != own ? key.second->reservation.turn_after(moment) : std::nullopt;
            if (!turn) continue;
            if (turn->from <= moment) free -= std::max<std::int64_t>(0, unclaimed.free_during({moment, moment}));
            next = std::min(
                {next, turn->from > moment ? turn->from : turn->until, unclaimed.next_change(moment).value_or(next)});
        }
        least = std::min(least, free);
        moment = next;
    }
    return least;
}

bool Calendar::has_licences(const Shape& shape, Interval when) const {
    return std::ranges::all_of(
        shape.licences, [&](LicenceNeed need) { return free_licences(need.licence, shape.fence, when) >= need.count; });
}

std::optional<Booking> Calendar::fit(const Shape& shape, const NodeSet& among, Interval when) const {
    if (!has_licences(shape, when)) return std::nullopt;
    auto placement = place(shape, inventory_, among, [this, &when](NodeIndex node) { return free_during(node, when); });
    if (!placement) return std::nullopt;
    return Booking{std::move(*placement), shape.licences, when, shape.fence};
}

std::optional<Booking> Calendar::fit_now(const Shape& shape, Time now, Duration length) const {
    if (inventory_.fences().empty()) return fit(shape, vacancies_.open_to(shape), {now, now + length});
    return fit_now(shape, now, length, available_);
}

std::optional<Booking> Calendar::fit_now(const Shape& shape, Time now, Duration length, NodeSet among) const {
    const std::optional<Interval> when = stay_of(shape.fence, now, length);
    if (!when) return std::nullopt;
    inventory_.fences().keep_open(among, shape.fence, *when);
    return fit(shape, among &= vacancies_.open_to(shape), *when);
}

bool Calendar::has_room(const Shape& shape) const {
    return fit(shape, vacancies_.open_to(shape), {always, always + 1s}).has_value();
}

/// Goes through the moments at which a job could come to fit, which are those at which some timeline
/// changes, and keeps a tally of the nodes' room. A node joins only once it could have some. Its room
/// is not revised when the job's far end meets a promise, so the tally errs high.
class Calendar::Sweep {
public:
    Sweep(const Calendar& calendar, const Shape& shape, const NodeSet& among, Time from, Duration length)
        : calendar_{calendar},
          shape_{shape},
          among_{among},
          length_{length},
          least_cpus_{least_cpus_of_use(shape, calendar.inventory_, among)},
          when_{*stay_of(shape.fence, from, length)},
          joined_{calendar.inventory_.no_nodes()},
          newcomer_{calendar.vacancies_.first_changes().begin()} {}

    /// Lets in the nodes that have room from the start. If the job fits on those, most of them need no look.
    std::optional<Booking> begin() {
        const NodeSet open = open_by_then();
        bool has_tried = false;
        for (const NodeIndex node : open.to_vector()) {
            if (calendar_.unused(node).cpus < least_cpus_on(node)) continue;
            join(node);
            if (has_tried || !tally_.covers(Want::all_of(shape_))) continue;
            if (auto booking = calendar_.fit(shape_, open, when_)) return booking;
            has_tried = true;
        }
        catch_up();
        return std::nullopt;
    }

    Interval when() const { return when_; }
    bool is_promising() const { return tally_.covers(Want::all_of(shape_)) && calendar_.has_licences(shape_, when_); }
    /// All that may have room.
    const NodeSet& nodes() const { return joined_; }

    void revise_all() {
        for (Member& member : members_) revise(member);
    }

    std::optional<Time> next_moment() const {
        Time next = changes_.empty() ? Time::max() : changes_.top().first;
        if (has_newcomer()) next = std::min(next, newcomer_->first);
        for (const LicenceNeed need : shape_.licences) {
            next = std::min(next, calendar_.licences_[need.licence].next_change(when_.from).value_or(Time::max()));
        }
        return next == Time::max() ? std::nullopt : std::optional{next};
    }

    void move_to(Time moment) {
        when_ = *stay_of(shape_.fence, moment, length_);
        catch_up();
    }

private:
    struct Member {
        NodeIndex node{};
        Portion room;
    };
    using Change = std::pair<Time, std::size_t>;  // With a place in `members_`.

    bool has_newcomer() const { return newcomer_ != calendar_.vacancies_.first_changes().end(); }

    NodeSet open_by_then() const {
        NodeSet open = calendar_.vacancies_.open_to(shape_);
        for (const auto& [time, node] : calendar_.vacancies_.first_changes()) {
            if (time > when_.from) break;
            open.insert(node);
        }
        return open &= among_;
    }

    void catch_up() {
        while (!changes_.empty() && changes_.top().first <= when_.from) {
            const std::size_t place = changes_.top().second;
            changes_.pop();
            follow(place);
        }
        for (; has_newcomer(); ++newcomer_) {
            const auto [time, node] = *newcomer_;
            if (!among_.contains(node) || joined_.contains(node)) continue;
            if (time > when_.from) break;
            join(node);
        }
    }

    void join(NodeIndex node) {
        joined_.insert(node);
        members_.push_back({node});
        follow(members_.size() - 1);
    }

    void follow(std::size_t place) {
        Member& member = members_[place];
        revise(member);
        const NodeTimeline& timeline = calendar_.timeline(member.node);
        const auto next = member.room.tasks > 0 ? timeline.next_change(when_.from)
                                                : timeline.next_stretch(when_.from, least_stay(shape_, length_),
                                                                        least_cpus_on(member.node));
        if (next) changes_.emplace(*next, place);
    }

    std::int64_t least_cpus_on(NodeIndex node) const {
        return shape_.exclusive ? calendar_.inventory_.capacity(node).cpus : least_cpus_;
    }

    void revise(Member& member) {
        const Amounts free = calendar_.free_during(member.node, when_);
        const Portion room = free.cpus < least_cpus_on(member.node)
                                 ? Portion{}
                                 : room_for(shape_, calendar_.inventory_, member.node, free);
        if (room == member.room) return;
        tally_.remove(std::exchange(member.room, room));
        tally_.add(room);
    }

    const Calendar& calendar_;
    const Shape& shape_;
    const NodeSet& among_;
    Duration length_;
    std::int64_t least_cpus_;
    Interval when_;
    NodeSet joined_;
    std::vector<Member> members_;
    Tally tally_;
    std::priority_queue<Change, std::vector<Change>, std::greater<>> changes_;
    Vacancies::Changes::const_iterator newcomer_;
};

// The fences cut time into stretches, in each of which a job that starts there may have the same nodes.
std::optional<Booking> Calendar::earliest_fit(const Shape& shape, Time from, Duration length) const {
    const Fences& fences = inventory_.fences();
    if (fences.empty()) return first_fit(shape, *shape.eligible, {from, Time::max()}, length);
    // A job that is longer than the gaps in a recurring reservation would go on for ever.
    constexpr int most_stretches = 512;
    for (int stretch = 0; stretch < most_stretches && from != Time::max(); ++stretch) {
        const Interval starts{from, fences.next_change(from, length).value_or(Time::max())};
        from = starts.until;
        const std::optional<Interval> when = stay_of(shape.fence, starts.from, length);
        if (!when) continue;
        NodeSet among = *shape.eligible & available_;
        fences.keep_open(among, shape.fence, *when);
        if (!place_on_idle(shape, inventory_, among)) continue;
        if (auto booking = first_fit(shape, among, starts, length)) return booking;
    }
    return std::nullopt;
}

std::optional<Booking> Calendar::first_fit(const Shape& shape, const NodeSet& among, Interval starts,
                                           Duration length) const {
    if (shape.licences.empty() && among.size() == 1) return first_fit_on_one(shape, among, starts, length);
    // The tally knows nothing of quotas or neighbours. Where those defeat it again and again, ever
    // more moments are passed over: such a job may be promised a later start than the earliest.
    constexpr int exact_attempts = 64;
    int failures = 0;
    int to_pass_over = 0;
    Sweep sweep{*this, shape, among, starts.from, length};
    if (auto booking = sweep.begin()) return booking;
    while (true) {
        std::optional<Time> next = sweep.next_moment();
        if (next >= starts.until) next.reset();
        if (sweep.is_promising() && (to_pass_over-- <= 0 || !next)) {
            if (auto booking = fit(shape, sweep.nodes(), sweep.when())) return booking;
            sweep.revise_all();
            ++failures;
            to_pass_over = failures < exact_attempts ? 0 : 1 << std::min(failures - exact_attempts, 20);
        }
        if (!next) return std::nullopt;
        sweep.move_to(*next);
    }
}

std::optional<Booking> Calendar::first_fit_on_one(const Shape& shape, const NodeSet& only, Interval starts,
                                                  Duration length) const {
    std::optional<Booking> booking;
    only.any_shared(available_, [&](NodeIndex node) {
        const std::int64_t least_cpus = least_cpus_of_use(shape, inventory_, only);
        for (std::optional<Time> from = starts.from; !booking && from && *from < starts.until;) {
            if (timeline(node).free_during({*from, *from}).cpus >= least_cpus)
                booking = fit(shape, only, *stay_of(shape.fence, *from, length));
            if (!booking) from = timeline(node).next_stretch(*from, least_stay(shape, length), least_cpus);
        }
        return true;
    });
    return booking;
}

bool Calendar::still_fits(const Booking& booking, const Booking& added) const {
    for (const Grant& other : added.placement) {
        const auto own = std::ranges::lower_bound(booking.placement, other.node, {}, &Grant::node);
        if (own == booking.placement.end() || own->node != other.node) continue;
        Amounts least = free_during(own->node, booking.when);
        keep_least(least, own->amounts);
        if (least != own->amounts) return false;
    }
    return std::ranges::all_of(booking.licences, [&](LicenceNeed need) {
        return free_licences(need.licence, booking.fence, booking.when) >= need.count;
    });
}

Time Calendar::latest_end(const Booking& booking, Time wanted) const {
    Interval more{booking.when.until, wanted};
    for (const Grant& grant : booking.placement) more.until = runs_short(timeline(grant.node), grant.amounts, more);
    for (const auto [licence, count] : booking.licences) more.until = runs_short(licences_[licence], count, more);
    for (const Fence& fence : inventory_.fences()) {
        const auto is_fenced = [&](const Grant& grant) { return fence.nodes.contains(grant.node); };
        const bool is_met = (fence.shuts_out(booking.fence) && std::ranges::any_of(booking.placement, is_fenced)) ||
                            (&fence != booking.fence && !fence.licences.empty() && !booking.licences.empty());
        const std::optional<Interval> turn = is_met ? fence.reservation.turn_after(more.from) : std::nullopt;
        if (turn) more.until = std::min(more.until, std::max(more.from, turn->from));
    }
    return more.until;
}

}  // namespace berth
