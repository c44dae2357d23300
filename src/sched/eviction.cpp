#include "sched/eviction.h"

#include <algorithm>
#include <limits>

namespace berth {
namespace {

/// How many nodes the search may look at to better its first answer.
constexpr std::int64_t search_budget = 100'000;
/// It is as deep as they are many.
constexpr std::size_t most_searched = 1000;
/// A job of several nodes is tried on those that are cheapest to clear, and on so many more.
constexpr std::size_t spare_nodes = 8;

using Some = std::vector<const Evictable*>;

/// Branch and bound, on a calendar from which all candidates have been lifted. It spares the dearest
/// first, so its first answer is already one from which no job could be spared.
class Search {
public:
    Search(Calendar& calendar, const Shape& shape, Time now, Duration length)
        : calendar_{calendar}, shape_{shape}, now_{now}, length_{length} {}

    bool fits(const NodeSet& among) const { return calendar_.fit_now(shape_, now_, length_, among).has_value(); }

    /// `candidates` are all that hold what the job could use there.
    void look_among(const NodeSet& among, Some candidates) {
        if (!fits(among)) return;
        std::ranges::sort(candidates, std::greater{},
                          [](const Evictable* each) { return std::pair{each->cost, each}; });
        candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
        among_ = &among;
        nodes_ = among.size();
        if (candidates.size() > most_searched || std::ssize(candidates) * nodes_ > search_budget)
            return clear_one_place(candidates);
        decide(candidates, 0);
    }

    const Some& best() const { return best_; }

private:
    /// Settles where the job goes, and then spares whichever still fit beside it.
    void clear_one_place(const Some& candidates) {
        const Booking place = *calendar_.fit_now(shape_, now_, length_, *among_);
        Some spared;
        Some evicted;
        double cost = 0;
        for (const Evictable* const each : candidates) {
            calendar_.book(*each->booking);
            if (calendar_.still_fits(place, *each->booking)) {
                spared.push_back(each);
            } else {
                calendar_.cancel(*each->booking);
                evicted.push_back(each);
                cost += each->cost;
            }
        }
        for (const Evictable* const each : spared) calendar_.cancel(*each->booking);
        if (cost >= best_cost_) return;
        best_ = std::move(evicted);
        best_cost_ = cost;
    }

    void decide(std::span<const Evictable* const> undecided, double cost) {
        if (cost >= best_cost_) return;
        if (undecided.empty()) {
            best_ = evicted_;
            best_cost_ = cost;
            return;
        }
        const Evictable& next = *undecided.front();
        budget_ -= nodes_;
        calendar_.book(*next.booking);
        const bool can_stay = fits(*among_);
        if (can_stay) decide(undecided.subspan(1), cost);
        calendar_.cancel(*next.booking);
        if (can_stay && budget_ <= 0) return;

        evicted_.push_back(&next);
        decide(undecided.subspan(1), cost + next.cost);
        evicted_.pop_back();
    }

    Calendar& calendar_;
    const Shape& shape_;
    Time now_;
    Duration length_;
    const NodeSet* among_ = nullptr;
    std::int64_t nodes_ = 0;
    std::int64_t budget_ = search_budget;
    Some evicted_;
    Some best_;
    double best_cost_ = std::numeric_limits<double>::infinity();
};

struct Tenants {
    NodeIndex node{};
    double cost = 0;
    Some jobs;
};

/// The shape's nodes, the cheapest to clear first.
std::vector<Tenants> tenants_of(const Shape& shape, const Calendar& calendar,
                                const std::vector<Evictable>& candidates) {
    std::vector<Tenants> nodes;
    for (const NodeIndex node : shape.eligible->shared_with(calendar.available())) nodes.push_back({node});
    for (const Evictable& candidate : candidates) {
        for (const Grant& grant : candidate.booking->placement) {
            const auto place = std::ranges::lower_bound(nodes, grant.node, {}, &Tenants::node);
            if (place == nodes.end() || place->node != grant.node) continue;
            place->cost += candidate.cost;
            place->jobs.push_back(&candidate);
        }
    }
    std::ranges::stable_sort(nodes, {}, &Tenants::cost);
    return nodes;
}

bool holds_licence_of(const Booking& booking, const Shape& shape) {
    return std::ranges::find_first_of(booking.licences, shape.licences, {}, &LicenceNeed::licence,
                                      &LicenceNeed::licence) != booking.licences.end();
}

}  // namespace

std::optional<std::vector<JobId>> cheapest_eviction(Calendar& calendar, const Shape& shape, Time now, Duration length,
                                                    const std::vector<Evictable>& candidates) {
    Some with_licences;
    for (const Evictable& candidate : candidates) {
        calendar.cancel(*candidate.booking);
        if (holds_licence_of(*candidate.booking, shape)) with_licences.push_back(&candidate);
    }
    Search search{calendar, shape, now, length};
    if (!search.fits(*shape.eligible)) return std::nullopt;

    const std::vector<Tenants> nodes = tenants_of(shape, calendar, candidates);
    const auto set_of = [&](std::span<const Tenants> some) {
        NodeSet set = *shape.eligible;
        set.clear();
        for (const Tenants& each : some) set.insert(each.node);
        return set;
    };
    const auto look_among = [&](std::span<const Tenants> some) {
        Some jobs = with_licences;
        for (const Tenants& each : some) jobs.insert(jobs.end(), each.jobs.begin(), each.jobs.end());
        search.look_among(set_of(some), std::move(jobs));
    };
    if (shape.min_nodes == 1) {
        for (const Tenants& node : nodes) look_among({&node, 1});
    }
    if (shape.max_nodes > 1) {
        const auto last_needed = std::ranges::partition_point(
            nodes, [&](const Tenants& last) { return !search.fits(set_of({nodes.data(), &last + 1})); });
        look_among({nodes.data(), std::min(nodes.size(), (last_needed - nodes.begin()) + 1 + spare_nodes)});
    }

    std::vector<JobId> evicted;
    for (const Evictable* const each : search.best()) evicted.push_back(each->job);
    std::ranges::sort(evicted);
    for (const Evictable& candidate : candidates) {
        if (!std::ranges::binary_search(evicted, candidate.job)) calendar.book(*candidate.booking);
    }
    return evicted;
}

}  // namespace berth
