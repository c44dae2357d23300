#include "core/shares.h"

#include <algorithm>

#include "base/text.h"
#include "core/privacy.h"
#include "core/routing.h"

namespace berth {
namespace {

/// With this many for each second between one time and the next, the work stays well under a thousandth of the
/// controller's.
constexpr std::int64_t associations_per_second = 100;

void compute(State& state) {
    Shares& shares = *state.shares;
    shares.tree.compute(state.usage, state.site().priority, state.now);
    shares.computed = state.now;
    state.layout->payers.take_shares(shares.tree);
    state.planner().reweigh();
}

Duration age_of(const State& state, const Job& job) { return job.accruing ? state.now - *job.accruing : 0s; }

/// What the running jobs may still use, by their associations' ids.
std::unordered_map<std::uint32_t, Quantities> running_use(const State& state) {
    std::unordered_map<std::uint32_t, Quantities> use;
    for (const JobId id : state.planner().running()) {
        const Job& job = *state.jobs.find(id);
        const Duration left = std::max(0s, job.limit_reached(state.now) - state.now);
        add(use[job.run->charge.association], quantities_of(job.run->held), static_cast<double>(left.count()));
    }
    return use;
}

ShareRow row_of(const ShareTree::Node& node, double all_usage) {
    const Association& association = *node.association;
    ShareRow row{.account = association.account,
                 .user = association.user,
                 .partition = association.partition,
                 .id = association.id,
                 .depth = node.depth,
                 .shares = association.shares,
                 .normal_shares = node.normal_shares,
                 .raw_usage = node.usage,
                 .normal_usage = all_usage > 0 ? node.usage / all_usage : 0,
                 .effective_usage = node.effective_usage,
                 .fair_share = node.factor,
                 .level = node.level};
    std::ranges::copy_if(association.limits, std::back_inserter(row.limits),
                         [](const Limit& limit) { return limit.kind == LimitKind::GrpTresMins; });
    return row;
}

}  // namespace

void rebuild_shares(State& state) {
    state.shares.emplace(ShareTree{state.directory});
    compute(state);
}

void refresh_shares(State& state) {
    const PriorityPolicy& policy = state.site().priority;
    if (!policy.multifactor || policy.fair_share_weight == 0 || state.planner().queue().empty()) return;
    const Duration worth{std::ssize(state.shares->tree.nodes()) / associations_per_second};
    if (std::chrono::abs(state.now - state.shares->computed) >= std::max(1s, std::min(worth, policy.period)))
        compute(state);
}

void refresh_shares_now(State& state) {
    if (state.shares->computed != state.now) compute(state);
}

ShareReport report_shares(State& state, const Caller& caller, const proto::ListShares& request) {
    compute(state);
    const std::span<const ShareTree::Node> nodes = state.shares->tree.nodes();
    auto running = running_use(state);
    std::vector<ShareRow> rows;
    for (const ShareTree::Node& node : nodes) {
        ShareRow& row = rows.emplace_back(row_of(node, nodes.front().usage));
        row.used = state.usage.read({LimitOwner::Association, row.id}, state.now);
        row.running = std::move(running[row.id]);
    }
    for (std::size_t place = rows.size() - 1; place > 0; --place) {
        add(rows[nodes[place].parent].used, rows[place].used);
        add(rows[nodes[place].parent].running, rows[place].running);
    }

    std::set<std::string> users{request.users().begin(), request.users().end()};
    if (request.own_user()) users.insert(caller.user);
    const Circle circle{state, caller, state.site().privacy.usage};
    std::erase_if(rows, [&](const ShareRow& row) {
        const bool is_wanted = row.user.empty() || request.all_users() || users.contains(row.user);
        return !is_wanted || !circle.includes({row.account, row.user});
    });
    return {std::move(rows), state.site().tracked_tres(), state.site().priority.classic_fair_share};
}

std::uint32_t current_priority(const State& state, const Job& job) {
    if (job.hold != Hold::None) return 0;
    const PriorityPolicy& policy = state.site().priority;
    if (const Queue::Waiting* const waiting = state.planner().queue().find(job.id)) {
        const Option& option = waiting->options.front();
        return priority_of(option.standing, *option.payer, age_of(state, job), policy);
    }
    const auto partition = first_partition(state.site(), job.request());
    if (!partition) return 1;
    const Payer& payer = state.layout->payer(*job.spec, *partition);
    return priority_of(standing_of(job, *partition, payer, state.layout->inventory, state.now), payer,
                       age_of(state, job), policy);
}

Priorities priorities_of(const State& state, const Job& job) {
    const PriorityPolicy& policy = state.site().priority;
    const Inventory& inventory = state.layout->inventory;
    const Duration age = std::clamp(age_of(state, job), 0s, policy.max_age);
    Priorities all;
    for (const std::string_view name : split(job.request().partitions, ',')) {
        const auto partition = state.site().find_partition(name);
        if (!partition) continue;
        const Payer& payer = state.layout->payer(*job.spec, *partition);
        const Standing standing = standing_of(job, *partition, payer, inventory, state.now);
        PriorityFactors& factors = all.by_partition.emplace_back(
            standing.shares ? factors_of(job, *partition, payer, inventory, state.now) : PriorityFactors{});
        factors.partition = name;
        factors.priority = priority_of(standing, payer, age, policy);
        if (standing.ages) factors.age = static_cast<double>(age.count()) / static_cast<double>(policy.max_age.count());
    }
    return all;
}

}  // namespace berth
