#include "core/explain_policy.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "core/diagnosis.h"
#include "core/outlook.h"
#include "core/shares.h"
#include "syntax/duration.h"

namespace berth {
namespace {

constexpr std::size_t most_named = 5;

/// "1000 for its partition, 47 for its size".
std::string describe_parts(const PriorityFactors& factors, const PriorityPolicy& policy, std::int32_t nice) {
    double resources = 0;
    for (const auto& [name, factor] : factors.tres) resources += amount_of(policy.tres_weights, name) * factor;
    std::vector<std::string> parts;
    const auto add_part = [&](bool counts, double points, std::string_view what) {
        if (counts) parts.push_back(fmt::format("{:.0f} for {}", points, what));
    };
    const auto add_weighted = [&](std::uint32_t weight, double factor, std::string_view what) {
        add_part(weight > 0, weight * factor, what);
    };
    add_weighted(policy.fair_share_weight, factors.fair_share, "fair share");
    add_weighted(policy.qos_weight, factors.qos, "its QOS");
    add_weighted(policy.age_weight, factors.age, "age");
    add_weighted(policy.size_weight, factors.size, "size");
    add_weighted(policy.partition_weight, factors.partition_factor, "its partition");
    add_weighted(policy.association_weight, factors.association, "its association");
    add_part(!policy.tres_weights.empty(), resources, "its resources");
    add_part(factors.quickness > 0, factors.quickness, "quickness");
    add_part(nice != 0, -static_cast<double>(nice), "its nice value");
    return join(parts, ", ");
}

/// Tells of the user, and of each account above them, that has had more than its share.
void explain_fair_share(const State& state, const Association& association, const Narrative& story) {
    const std::span<const ShareTree::Node> nodes = state.shares->tree.nodes();
    const auto* node = &*std::ranges::find(nodes, &association, &ShareTree::Node::association);
    for (; node->depth > 0; node = &nodes[node->sharer]) {
        if (node->borrows_shares() || node->effective_usage <= node->normal_shares) continue;
        const std::string among = state.site().priority.classic_fair_share || node->sharer == 0
                                      ? "the cluster"
                                      : nodes[node->sharer].association->account;
        story.say(fmt::format("{} has {:.0f}% of the recent use of {}, against {:.0f}% of the shares",
                              node->is_user() ? association.user : "the account " + node->association->account,
                              100 * node->effective_usage, among, 100 * node->normal_shares));
    }
}

}  // namespace

void explain_limit(const State& state, const Breach& breach, const Narrative& story) {
    story.say(fmt::format("A limit holds it ({}): {}.", to_string(breach.reason()), describe(breach)));
    const Rule& rule = *breach.rule;
    const LimitInfo& info = info_of(rule.limit.kind);
    if (info.measure == Measure::UsedMinutes)
        return story.say("It waits until past use has decayed, or an operator clears it or raises the limit.");
    if (info.scope == Scope::Job) return story.say("That is on the nodes that it would get now.");

    std::size_t named = 0;
    for (const JobId id : state.planner().running()) {
        const Planner::Tenancy& tenancy = state.planner().tenancy(id);
        const double held = amount_of(tenancy.held, rule.limit.tres);
        if (held == 0 || !tenancy.payer->counts_towards(rule.holdings)) continue;
        if (named++ == most_named) return story.nested().say("and more, which end later");
        const std::string text =
            fmt::format("{} counts {}", story.name(*state.jobs.find(id)),
                        info.takes_tres() ? fmt::format("with {}={:.0f}", rule.limit.tres, held) : "as one");
        const Time end = tenancy.booking.when.until;
        if (is_foreseeable(end, state.now))
            story.nested().say(text + ", and ends at the latest", end);
        else
            story.nested().say(text + ", and has no time limit");
    }
}

void explain_fences(const State& state, const Option& option, const Narrative& story) {
    const Shape& shape = *option.shape;
    const std::optional<Interval> stay = stay_of(shape.fence, state.now, option.limit);
    if (!stay) {
        const Reservation& own = shape.fence->reservation;
        return story.say(fmt::format("Its reservation, {}, begins", own.name), own.turn_after(state.now)->from);
    }
    std::size_t named = 0;
    for (const Fence& fence : state.layout->inventory.fences()) {
        const std::vector<NodeIndex> nodes = fence.nodes.shared_with(*shape.eligible);
        if (nodes.empty() || !fence.shuts_out(shape.fence) || !fence.stands_during(*stay) || named++ >= most_named)
            continue;
        const std::string text = fmt::format(
            "{} keeps {} for {}",
            state.site().privacy.reservations ? "A reservation" : "The reservation " + fence.reservation.name,
            describe_nodes(state.layout->inventory, nodes),
            fence.has(ReservationFlag::Maintenance) ? "maintenance" : "others");
        const Interval turn = *fence.reservation.turn_after(state.now);
        if (turn.from <= state.now)
            story.say(text + ", and ends", turn.until);
        else
            story.say(text + ". The job could not end before that begins", turn.from);
    }
}

void explain_priority(const State& state, const Job& job, const Option& option, const Narrative& story) {
    const PriorityPolicy& policy = state.site().priority;
    if (option.standing.tier == claimant_tier)
        return story.say("it has preempted others, so it goes first whatever that is");
    if (job.priority_is_fixed) return story.say("an admin set that");
    if (state.site().responsive && overdue_at(job) > state.now) {
        story.say(fmt::format("it is likely to run for {}, and lets quicker jobs go first until it is overdue",
                              format_duration(job.likely_run)),
                  overdue_at(job));
    } else if (state.site().responsive) {
        story.say("it has waited long enough, and quicker jobs no longer go first");
    }
    if (!policy.multifactor) return;
    const Priorities all = priorities_of(state, job);
    const auto factors =
        std::ranges::find(all.by_partition, state.site()[option.shape->partition].name, &PriorityFactors::partition);
    if (const std::string parts = describe_parts(*factors, policy, job.request().nice); !parts.empty())
        story.say("that is " + parts);
    if (policy.fair_share_weight > 0 && option.payer->association != nullptr)
        explain_fair_share(state, *option.payer->association, story);
    if (const auto accrual = state.layout->accruals.find(job.id);
        !job.accruing && accrual != state.layout->accruals.end()) {
        const Rule& rule = *accrual->second.waits_on;
        story.say("it does not age yet: " + describe({&rule, static_cast<double>(rule.holdings->accruing), 1}));
    }
}

}  // namespace berth
