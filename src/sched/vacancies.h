/// Which available nodes could have room for a job now, and when each of the others first could. On a
/// busy cluster that leaves few to look at.
#pragma once

#include <absl/container/btree_set.h>

#include <array>
#include <vector>

#include "sched/amounts.h"
#include "sched/node_timeline.h"
#include "sched/shape.h"

namespace berth {

class Vacancies {
public:
    using Changes = absl::btree_set<std::pair<Time, NodeIndex>>;

    explicit Vacancies(const Inventory& inventory);

    void note_unused(NodeIndex node, const NodeTimeline& timeline, bool is_available);
    void note_first_change(NodeIndex node, const NodeTimeline& timeline, bool is_available);

    /// No other node has room for a part of the job until its timeline first changes.
    const NodeSet& open_to(const Shape& shape) const;

    /// Each node whose timeline changes, by its first change.
    const Changes& first_changes() const { return first_changes_; }

private:
    const Inventory& inventory_;
    NodeSet idle_;
    std::array<NodeSet, 9> by_unused_cpus_;  // At least 1, 2, 4 and so on.
    Changes first_changes_;
    std::vector<std::optional<Time>> listed_at_;
};

}  // namespace berth
