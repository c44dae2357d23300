/// The part of the planner that finds a waiting job which should preempt running ones.

#include <algorithm>
#include <map>

#include "sched/eviction.h"
#include "sched/planner.h"

namespace berth {
namespace {

/// How many groups of waiting jobs one look goes through.
constexpr std::size_t most_groups = 256;
/// Even a job that has only just started has lost something: its turn, and its start-up.
constexpr Duration least_loss = 60s;

/// The CPU time that would be lost.
double cost_of(const Planner::Tenancy& tenancy, Time now) {
    double cpus = 0;
    for (const Grant& grant : tenancy.booking.placement) cpus += static_cast<double>(grant.amounts.cpus);
    return cpus * static_cast<double>((std::max(0s, now - tenancy.started) + least_loss).count());
}

}  // namespace

/// The running jobs that one payer may preempt.
struct Planner::Prey {
    std::vector<Evictable> jobs;
    std::unordered_map<NodeIndex, Amounts> held;  // By them, and by the jobs that are leaving.
};

Planner::Prey Planner::prey_of(const Payer& payer, Time now) const {
    Prey prey;
    const auto count = [&](const Booking& booking) {
        for (const Grant& grant : booking.placement) prey.held[grant.node] += grant.amounts;
    };
    for (const JobId job : leaving_) count(holding(job));
    for (const JobId job : preemptible_) {
        const Tenancy& other = running_.at(job);
        if (!payer.may_preempt(*other.payer) || now < other.started + other.payer->exempt_time) continue;
        prey.jobs.emplace_back(job, &other.booking, cost_of(other, now));
        count(other.booking);
    }
    return prey;
}

std::optional<Planner::Eviction> Planner::next_eviction(Time now) {
    if (preemptible_.empty()) return std::nullopt;
    advance(now);
    survey_briefly();
    if (!may_have_evictions_) return std::nullopt;

    // A claimant without a promise could lose its room, so there are no more than get one.
    std::vector<std::uint32_t> claimants(promised_.size());
    std::vector<Queue::Entry> entries;
    queue_.walk_preemptors([&](const Queue::Entry& entry) {
        std::uint32_t& claims = claimants[entry.shape->lane];
        if (entry.rank.tier == claimant_tier) return ++claims < depth() ? Queue::Next::Entry : Queue::Next::Lane;
        entries.push_back(entry);
        return entries.size() < most_groups ? Queue::Next::Group : Queue::Next::Stop;
    });

    const bool was_settled = is_settled();
    std::map<std::pair<const Qos*, std::uint32_t>, Prey> preys;
    for (const Queue::Entry& entry : entries) {
        const bool has_claim = std::ranges::any_of(queue_.find(entry.rank.job)->options, [](const Option& each) {
            return each.standing.tier == claimant_tier;
        });
        if (has_claim || block_of(entry.rank.job, entry.rank.option, now)) continue;
        if (!was_settled && calendar_.has_room(*entry.shape)) continue;
        const auto [prey, is_new] = preys.try_emplace({entry.payer->qos, entry.payer->tier});
        if (is_new) prey->second = prey_of(*entry.payer, now);
        if (auto eviction = try_to_evict(entry, prey->second, now)) return eviction;
    }
    may_have_evictions_ = !was_settled;
    return std::nullopt;
}

std::optional<Planner::Eviction> Planner::try_to_evict(const Queue::Entry& entry, const Prey& prey, Time now) {
    const Shape& shape = *entry.shape;
    const auto free_without_prey = [&](NodeIndex node) {
        Amounts free = calendar_.unused(node);
        if (const auto held = prey.held.find(node); held != prey.held.end()) free += held->second;
        return free;
    };
    if (prey.jobs.empty() || !place(shape, inventory_, calendar_.available(), free_without_prey)) return std::nullopt;

    const std::size_t promises = plan_.size();
    promise_ahead_of(entry.rank, now, [](const Booking& /*promised*/) { return true; });
    if (plan_.size() > promises && !is_settled()) plan_is_provisional_ = true;
    if (!may_promise(entry)) return std::nullopt;
    Calendar trial = calendar_;
    for (const JobId job : leaving_) trial.cancel(holding(job));
    for (const auto& [other, booking] : plan_) {
        if (other.rank.tier == claimant_tier) {
            // The room that is being made for it is no one else's meanwhile.
            trial.book({booking.placement, booking.licences, {now, booking.when.from}, booking.fence});
        } else if (entry.payer->may_preempt(*other.payer) || !(other.rank < entry.rank)) {
            trial.cancel(booking);
        } else if (!inventory_.site().backfill && other.shape->lane == shape.lane) {
            return std::nullopt;
        }
    }
    auto victims = cheapest_eviction(trial, shape, now, entry.limit, prey.jobs);
    const auto booking = victims ? trial.fit_now(shape, now, entry.limit) : std::nullopt;
    if (!booking || breach_if_placed(entry, *booking, entry.limit, now)) return std::nullopt;
    return Eviction{entry.rank.job, shape.partition, std::move(*victims)};
}

}  // namespace berth
