#include "core/reasons.h"

#include <algorithm>

namespace berth {

Reasons::Reasons(State& state) : state_{state} {
    state.planner().queue().walk([&](const Queue::Entry& entry) {
        if (obstacle_to(entry.rank.job, entry.rank.option)) return Queue::Next::Group;
        first_in_line_.push_back(entry.rank.job);
        return Queue::Next::Lane;
    });
}

std::optional<Reason> Reasons::obstacle_to(JobId job, std::size_t option) const {
    Planner& planner = state_.planner();
    if (const auto breach = planner.block_of(job, option, state_.now)) return breach->reason();
    return obstacle_to(planner.queue().find(job)->options[option]);
}

std::optional<Reason> Reasons::obstacle_to(const Option& option) const {
    Planner& planner = state_.planner();
    const Shape& shape = *option.shape;
    if (planner.is_stranded(shape)) return shape.required.empty() ? Reason::NodesUnavailable : Reason::ReqNodeNotAvail;
    if (!state_.layout->inventory.fences().empty()) {
        const auto [known, is_new] = fenced_.try_emplace({&shape, option.limit});
        if (is_new) known->second = fence_against(shape, option.limit);
        if (known->second) return known->second;
    }
    const auto is_short = [&](LicenceNeed need) {
        return planner.calendar().free_licences(need.licence, shape.fence, {state_.now, state_.now + 1s}) < need.count;
    };
    if (std::ranges::any_of(shape.licences, is_short)) return Reason::Licenses;
    return std::nullopt;
}

std::optional<Reason> Reasons::fence_against(const Shape& shape, Duration limit) const {
    const Inventory& inventory = state_.layout->inventory;
    const std::optional<Interval> stay = stay_of(shape.fence, state_.now, limit);
    if (!stay) return Reason::Reservation;
    NodeSet open = state_.planner().calendar().available();
    inventory.fences().keep_open(open, shape.fence, *stay);
    if (place_on_idle(shape, inventory, open)) return std::nullopt;
    const auto is_maintenance = [&](const Fence& fence) {
        return fence.has(ReservationFlag::Maintenance) && fence.shuts_out(shape.fence) && fence.stands_during(*stay) &&
               fence.nodes.meets(*shape.eligible);
    };
    return std::ranges::any_of(inventory.fences(), is_maintenance) ? Reason::ReservedForMaintenance
                                                                   : Reason::ReservedForOthers;
}

Reason Reasons::of(const Job& job) const {
    const Queue::Waiting* const waiting = state_.planner().queue().find(job.id);
    if (waiting == nullptr) return job.reason;
    if (std::ranges::find(first_in_line_, job.id) != first_in_line_.end()) return Reason::Resources;
    std::optional<Reason> obstacle;
    for (std::size_t place = 0; place < waiting->options.size(); ++place) {
        const Option& option = waiting->options[place];
        if (option.shape->is_preference) continue;
        if (option.standing.tier == claimant_tier) return Reason::Resources;
        obstacle = option.payer->rules.empty() ? obstacle_to(option) : obstacle_to(job.id, place);
        if (!obstacle) break;
    }
    return obstacle.value_or(Reason::Priority);
}

}  // namespace berth
