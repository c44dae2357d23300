/// Which CPUs and devices of each node are in use. The planner deals in amounts; this gives them
/// their numbers when a job starts.
#pragma once

#include <optional>
#include <vector>

#include "model/job.h"
#include "sched/placement.h"

namespace berth {

class Ledger {
public:
    explicit Ledger(const Site& site);

    /// Takes the lowest free numbers.
    NodeShare take(const Grant& grant);

    /// Takes what a job got under an earlier configuration. Nothing if its node is gone.
    std::optional<Grant> take_again(const NodeShare& share);

    void give_back(const NodeShare& share);

    /// The numbers in use of one of a node's generic resources.
    const IndexSet& devices(NodeIndex node, std::size_t kind) const {
        return nodes_[std::to_underlying(node)].devices[kind];
    }

private:
    struct InUse {
        std::vector<std::uint64_t> cpus;  // A bitmap.
        std::array<IndexSet, max_gres_kinds> devices;
    };

    const Site& site_;
    std::vector<InUse> nodes_;
};

}  // namespace berth
