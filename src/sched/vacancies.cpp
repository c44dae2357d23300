#include "sched/vacancies.h"

#include <bit>

namespace berth {

Vacancies::Vacancies(const Inventory& inventory)
    : inventory_{inventory}, idle_{inventory.no_nodes()}, listed_at_(inventory.site().nodes.size()) {
    by_unused_cpus_.fill(inventory.no_nodes());
}

void Vacancies::note_unused(NodeIndex node, const NodeTimeline& timeline, bool is_available) {
    const std::int64_t cpus = is_available ? timeline.unused().cpus : 0;
    idle_.set(node, cpus >= inventory_.capacity(node).cpus);
    for (std::size_t level = 0; level < by_unused_cpus_.size(); ++level)
        by_unused_cpus_[level].set(node, cpus >= 1 << level);
}

void Vacancies::note_first_change(NodeIndex node, const NodeTimeline& timeline, bool is_available) {
    const std::optional<Time> change = is_available ? timeline.next_change(always) : std::nullopt;
    const std::optional<Time> before = std::exchange(listed_at_[std::to_underlying(node)], change);
    if (before == change) return;
    if (before) first_changes_.erase({*before, node});
    if (change) first_changes_.emplace(*change, node);
}

const NodeSet& Vacancies::open_to(const Shape& shape) const {
    if (shape.exclusive) return idle_;
    const std::int64_t tasks = shape.overcommit ? 1 : shape.min_tasks_per_node;
    const std::uint64_t cpus = std::max({tasks * shape.cpus_per_task, shape.min_cpus_per_node, std::int64_t{1}});
    return by_unused_cpus_[std::min<std::size_t>(std::bit_width(cpus), by_unused_cpus_.size()) - 1];
}

}  // namespace berth
