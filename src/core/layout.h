/// A site, and all that is worked out from it. A change of configuration makes a new one.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/interner.h"
#include "sched/ledger.h"
#include "sched/planner.h"

namespace berth {

/// What a request for resources comes to in one partition.
struct Shaped {
    Verdict<Shape> shape;
    std::optional<Shape> preferred;  // Under --prefer, if some nodes could give it.
    bool fits_when_idle = false;
    Demand demand;
};

struct NodeUse {
    std::vector<JobId> jobs;
    std::optional<Time> last_busy;
};

struct Layout {
    Layout(Site as_configured, Site as_found) : configured{std::move(as_configured)}, site{std::move(as_found)} {}
    Layout(const Layout&) = delete;

    std::shared_ptr<const Shaped> shape(const ResourceRequest& request, PartitionIndex partition);
    NodeUse& use(NodeIndex node) { return uses[std::to_underlying(node)]; }

    const Site configured;
    const Site site;  // The same, with the features that agents have found.
    const Inventory inventory{site};
    Planner planner{inventory};
    Ledger ledger{site};
    std::vector<NodeUse> uses{site.nodes.size()};
    Interner<Shaped> shapes;
};

/// Adds `count` of a generic resource to each entry of `tres` that the site accounts for it under.
void count_gres(Tres& tres, const Site& site, const Gres& gres);

}  // namespace berth
