/// The timelines of every node and licence: what is taken when, and where a shape would fit.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sched/node_timeline.h"
#include "sched/placement.h"
#include "sched/vacancies.h"

namespace berth {

/// All that one job holds or is promised, and for how long.
struct Booking {
    Placement placement;
    std::vector<LicenceNeed> licences;
    Interval when;
    const Fence* fence = nullptr;
};

class Calendar {
public:
    /// No node is available at first.
    explicit Calendar(const Inventory& inventory);

    void set_available(NodeIndex node, bool is_available);
    const NodeSet& available() const { return available_; }

    void book(const Booking& booking) { add(booking, true); }
    void cancel(const Booking& booking) { add(booking, false); }

    /// What the running jobs leave.
    Amounts unused(NodeIndex node) const { return timeline(node).unused(); }
    std::int64_t unused_licences(std::size_t licence) const { return licences_[licence].unused(); }
    /// No other node has room for a part of the job now.
    const NodeSet& open_to(const Shape& shape) const { return vacancies_.open_to(shape); }

    /// For a job that would start at once.
    std::optional<Booking> fit_now(const Shape& shape, Time now, Duration length) const;
    std::optional<Booking> fit_now(const Shape& shape, Time now, Duration length, NodeSet among) const;
    /// Whether the running jobs leave room for it, whatever is promised or reserved.
    bool has_room(const Shape& shape) const;

    /// How many of a licence a job of the reservation `own`, which may be null, could have for all of `when`.
    std::int64_t free_licences(std::size_t licence, const Fence* own, Interval when) const;

    /// Nothing if the available nodes could never hold it.
    std::optional<Booking> earliest_fit(const Shape& shape, Time from, Duration length) const;

    /// Whether a booking that did fit, and is not booked yet, does so now that `added` is.
    bool still_fits(const Booking& booking, const Booking& added) const;

    /// How long a booking that fits, and is not booked yet, could last, up to `wanted`.
    Time latest_end(const Booking& booking, Time wanted) const;

    /// By all the searches so far.
    std::uint64_t nodes_examined() const { return nodes_examined_; }

private:
    class Sweep;

    Amounts free_during(NodeIndex node, Interval when) const;

    const NodeTimeline& timeline(NodeIndex node) const { return nodes_[std::to_underlying(node)]; }
    void add(const Booking& booking, bool is_taken);
    bool has_licences(const Shape& shape, Interval when) const;
    std::optional<Booking> fit(const Shape& shape, const NodeSet& among, Interval when) const;
    std::optional<Booking> first_fit(const Shape& shape, const NodeSet& among, Interval starts, Duration length) const;
    std::optional<Booking> first_fit_on_one(const Shape& shape, const NodeSet& only, Interval starts,
                                            Duration length) const;

    const Inventory& inventory_;
    std::vector<NodeTimeline> nodes_;
    std::vector<Timeline<std::int64_t>> licences_;
    std::map<std::pair<std::size_t, const Fence*>, Timeline<std::int64_t>>
        set_aside_;  // Less what the fence's jobs have.
    NodeSet available_;
    Vacancies vacancies_;
    mutable std::uint64_t nodes_examined_ = 0;
};

}  // namespace berth
