/// Reservations as the planner reads them: which nodes a job may not touch, and when.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/reservation.h"
#include "model/site.h"
#include "sched/node_set.h"

namespace berth {

struct LicenceNeed {
    std::size_t licence = 0;  // A place in `Site::licences`.
    std::int64_t count = 0;
};

struct Fence {
    Reservation reservation;
    NodeSet nodes;
    std::vector<LicenceNeed> licences;

    /// What the site no longer has is left out.
    Fence(Reservation of, const Site& site);

    bool has(ReservationFlag flag) const { return reservation.has(flag); }
    /// Whether its jobs must stay on its nodes.
    bool confines() const { return !has(ReservationFlag::AnyNodes) && !reservation.nodes.empty(); }
    /// Whether it keeps out the jobs of `own`, which is null for those of no reservation.
    bool shuts_out(const Fence* own) const;
    bool stands_during(Interval when) const;
};

/// In each call, `own` is the job's reservation, or null.
class Fences {
public:
    Fences(std::span<const Reservation> reservations, const Site& site);

    bool empty() const { return fences_.empty(); }
    auto begin() const { return fences_.begin(); }
    auto end() const { return fences_.end(); }
    const Fence* find(std::string_view name) const;

    /// Takes out of `nodes` those that others have at some time in `when`.
    void keep_open(NodeSet& nodes, const Fence* own, Interval when) const;

    /// The first start after `from` at which a job of this length meets other fences than it does at `from`.
    std::optional<Time> next_change(Time from, Duration length) const;

private:
    std::vector<Fence> fences_;
};

/// The time that a job has if it starts at `from`: none outside its reservation, and none past the end of it.
std::optional<Interval> stay_of(const Fence* own, Time from, Duration length);

}  // namespace berth
