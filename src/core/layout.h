/// A site, and all that is worked out from it. A change of configuration, accounts or reservations makes a new one.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/census.h"
#include "core/interner.h"
#include "core/precedents.h"
#include "sched/ledger.h"
#include "sched/payers.h"
#include "sched/planner.h"
#include "syntax/memory.h"

namespace berth {

/// What a request for resources comes to in one partition.
struct Shaped {
    Verdict<Shape> shape;
    Boxed<Shape> preferred;  // Under --prefer, if some nodes could give it.
    bool fits_when_idle = false;
    Demand demand;
};

struct NodeUse {
    std::vector<JobId> jobs;
    std::optional<Time> last_busy;
};

/// Each task of a range counts as a job, and one that waits counts in each of its partitions.
struct QueueCount {
    std::int64_t running = 0;
    std::int64_t waiting = 0;
};

/// What narrows or widens a request, beside its own options.
struct Bounds {
    const Fence* fence = nullptr;
    std::uint32_t max_switches = 0;
    std::uint32_t max_nodes = max_count;
    std::uint32_t max_cpus_per_node = max_count;
    Mebibytes max_memory_per_node = max_memory;
    bool is_preference = false;
    Waivers waivers;

    bool operator==(const Bounds&) const = default;
};

/// A waiting job under a limit on how many may age at once.
struct Accrual {
    const Payer* payer = nullptr;
    const Rule* waits_on = nullptr;  // Null if it ages.
};

struct Layout {
    /// The directory, the usage and the census must outlive it.
    Layout(Site as_configured, Site as_found, std::span<const Reservation> reservations, const Directory& directory,
           const UsageBook& usage, Census& all_jobs)
        : configured{std::move(as_configured)},
          site{std::move(as_found)},
          inventory{site, reservations},
          payers{site, directory, usage},
          census{all_jobs} {}
    Layout(const Layout&) = delete;

    std::shared_ptr<const Shaped> shape(const ResourceRequest& request, PartitionIndex partition, Bounds bounds = {});
    const Payer& payer(const JobSpec& spec, PartitionIndex partition) {
        return payers.of(spec.owner.user, spec.request.account, spec.request.qos, partition);
    }
    NodeUse& use(NodeIndex node) { return uses[std::to_underlying(node)]; }

    const Site configured;
    const Site site;  // The same, with the features that agents have found.
    const Inventory inventory;
    Payers payers;
    const Payer no_terms{};  // Of a job that runs on in a partition which is gone.
    Planner planner{inventory};
    Ledger ledger{site};
    std::vector<NodeUse> uses{site.nodes.size()};
    std::vector<QueueCount> queues{site.partitions.size()};
    Census& census;
    absl::btree_map<JobId, Accrual> accruals;
    Precedents precedents;

private:
    Interner<Shaped> shapes_;
    Interner<NodeSet> node_sets_;
    /// The latest question and its answer, since a job asks several times running.
    std::tuple<ResourceRequest, PartitionIndex, Bounds> last_asked_;
    std::shared_ptr<const Shaped> last_shaped_;
};

}  // namespace berth
