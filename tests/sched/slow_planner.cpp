#include "sched/slow_planner.h"

#include <algorithm>
#include <set>

namespace berth {
namespace {

/// The least that `bookings` leave of `capacity` during `when`. It is least at the start of one of them.
template <class Amount, class Held>
Amount least_free(const Amount& capacity, const std::vector<Booking>& bookings, Interval when, Held held_by) {
    Amount least = capacity;
    for (const Booking& first : bookings) {
        const Time moment = std::max(first.when.from, when.from);
        if (moment >= when.until) continue;
        Amount free = capacity;
        for (const Booking& each : bookings) {
            if (each.when.from <= moment && moment < each.when.until) free += -held_by(each);
        }
        keep_least(least, free);
    }
    return least;
}

}  // namespace

SlowPlanner::SlowPlanner(const State& state, Time now)
    : inventory_{state.layout->inventory}, available_{state.planner().calendar().available()}, now_{now} {
    const PriorityPolicy& policy = state.site().priority;
    for (const Job& job : state.jobs.all()) {
        const JobId id = job.id;
        if (job.run) {
            running_.push_back(state.planner().holding(id));
            holders_.emplace_back(state.planner().tenancy(id).payer, counted_of(job.run->held));
        }
        const Queue::Waiting* const waiting = state.planner().queue().find(id);
        if (waiting == nullptr) continue;
        const Duration age = std::min(now - waiting->accruing, policy.max_age);
        for (const Option& option : waiting->options) {
            entries_.emplace_back(id, option,
                                  option.standing.score + fair_share_bonus(*option.payer, policy) +
                                      ageing_rate(policy) * static_cast<double>(age.count()));
        }
    }
    std::ranges::stable_sort(entries_, std::greater{},
                             [](const Entry& entry) { return std::pair{entry.option.standing.tier, entry.score}; });
}

std::optional<std::pair<JobId, Booking>> SlowPlanner::start_next() {
    Plan plan{running_};
    for (const Entry& entry : entries_) {
        if (!is_within_limits(entry.option, {})) continue;
        const bool may_pass = inventory_.site().backfill || plan.depths[entry.option.shape->lane] == 0;
        if (const auto booking = may_pass ? fit(plan, entry.option, now_) : std::nullopt) {
            const JobId job = entry.job;
            running_.push_back(*booking);
            holders_.emplace_back(entry.option.payer, entry.option.shape->least);
            std::erase_if(entries_, [&](const Entry& each) { return each.job == job; });
            return {{job, *booking}};
        }
        promise(plan, entry);
    }
    return std::nullopt;
}

std::map<JobId, Time> SlowPlanner::promises(std::optional<JobId> behind) const {
    Plan plan{running_};
    for (const Entry& entry : entries_) {
        if (entry.job == behind) break;
        promise(plan, entry);
    }
    return plan.starts;
}

std::optional<Booking> SlowPlanner::fit(const Plan& plan, const Option& option, Time start) const {
    const Shape& shape = *option.shape;
    Interval when{start, start + option.limit};
    if (shape.fence != nullptr) {
        const Reservation& own = shape.fence->reservation;
        when.until = std::min(when.until, own.start + own.duration);
        if (start < own.start || start >= when.until) return std::nullopt;
    }
    NodeSet open = available_;
    for (const Fence& fence : inventory_.fences()) {
        const Reservation& other = fence.reservation;
        if (&fence != shape.fence && other.start < when.until && start < other.start + other.duration)
            open -= fence.nodes;
    }
    for (const LicenceNeed need : shape.licences) {
        const auto held_by = [&](const Booking& booking) {
            const auto same = std::ranges::find(booking.licences, need.licence, &LicenceNeed::licence);
            return same == booking.licences.end() ? 0 : same->count;
        };
        if (least_free(inventory_.site().licences[need.licence].count, plan.bookings, when, held_by) < need.count)
            return std::nullopt;
    }
    const auto placement = place(shape, inventory_, open, [&](NodeIndex node) {
        return least_free(inventory_.capacity(node), plan.bookings, when, [&](const Booking& booking) {
            const auto grant = std::ranges::find(booking.placement, node, &Grant::node);
            return grant == booking.placement.end() ? Amounts{} : grant->amounts;
        });
    });
    return placement ? std::optional{Booking{*placement, shape.licences, when}} : std::nullopt;
}

void SlowPlanner::promise(Plan& plan, const Entry& entry) const {
    const Site& site = inventory_.site();
    std::uint32_t& depth = plan.depths[entry.option.shape->lane];
    if (entry.option.shape->is_preference || plan.starts.contains(entry.job) ||
        depth >= (site.backfill ? site.reservation_depth : 1))
        return;
    if (!is_within_limits(entry.option, plan.promised)) return;
    std::set<Time> moments{now_};
    for (const Fence& fence : inventory_.fences())
        moments.insert({std::max(now_, fence.reservation.start), fence.reservation.start + fence.reservation.duration});
    for (const Booking& booking : plan.bookings) moments.insert(booking.when.until);
    for (const Time moment : moments) {
        if (const auto booking = fit(plan, entry.option, moment)) {
            plan.bookings.push_back(*booking);
            plan.starts[entry.job] = moment;
            plan.promised.push_back(entry.option);
            ++depth;
            return;
        }
    }
}

bool SlowPlanner::is_within_limits(const Option& option, std::span<const Option> beside) const {
    auto all = holders_;
    for (const Option& other : beside) all.emplace_back(other.payer, other.shape->least);
    return std::ranges::all_of(option.payer->rules, [&](const Rule& rule) {
        const double wanted = amount_of(option.shape->least, rule.limit.tres);
        double used = 0;
        for (const auto& [payer, held] : all)
            used += payer->counts_towards(rule.holdings) ? amount_of(held, rule.limit.tres) : 0;
        return wanted == 0 || used + wanted <= static_cast<double>(rule.limit.value);
    });
}

}  // namespace berth
