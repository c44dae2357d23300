/// A cluster as its configuration describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "base/mebibytes.h"
#include "base/time.h"
#include "model/accounts.h"
#include "model/conduct.h"
#include "model/node.h"
#include "model/partition.h"
#include "model/portal.h"
#include "model/rules.h"
#include "syntax/gres.h"

namespace berth {

/// The least of a node that a job is given.
enum class AllocationUnit : std::uint8_t { Cpu, Core, Socket, Node };

enum class MemoryPolicy : std::uint8_t {
    Uncounted,  // A node must be large enough, but its memory is not shared out.
    Counted,    // Shared out. A job that asks for none, with no default to fall back on, holds none.
    WholeNode,  // Shared out. Such a job holds all of a node's, as under Slurm's CR_*_Memory.
};

/// When a job that exceeds a partition's limits is refused, instead of left waiting.
enum class EnforcePartitionLimits : std::uint8_t { No, Any, All };

/// Which nodes that are down come back by themselves when their agent does.
enum class ReturnToService : std::uint8_t {
    Never,
    AfterSilence,
    AfterReboot,  // Those too, and any whose host has restarted.
};

/// A line of topology.conf.
struct Switch {
    std::string name;
    std::uint32_t level = 0;  // Zero for a leaf, which has nodes and no switches.
    std::uint32_t link_speed = 1;
    std::string switches;          // A host list.
    std::vector<NodeIndex> nodes;  // All beneath it, ascending.
};

/// A line of `scontrol show config`.
struct Setting {
    std::string key;
    std::string value;

    bool operator==(const Setting&) const = default;
};

/// The generic resource that caps the transfers on a node. Each takes one.
inline constexpr std::string_view transfer_slot = "transfer";
inline constexpr Mebibytes memory_per_transfer{1024};

struct Site {
    std::string name = "berth";
    std::vector<Node> nodes;            // In `host_less` order.
    std::vector<Partition> partitions;  // In the order defined.
    std::vector<Licence> licences;
    std::vector<std::string> gres_types;
    std::vector<std::string> tracked_gres;  // AccountingStorageTRES, less "gres/": "gpu", "gpu:V100".
    std::vector<std::string> tracked_licences;
    std::vector<Switch> switches;  // In the order defined.
    Duration max_switch_wait = 300s;

    AllocationUnit unit = AllocationUnit::Core;
    MemoryPolicy memory_policy = MemoryPolicy::Counted;
    bool least_loaded_nodes = false;  // CR_LLN.
    JobDefaults defaults;             // A partition's own come first.

    PriorityPolicy priority;
    Decay decay;
    bool clears_usage = false;  // PriorityUsageResetPeriod=NOW: whenever this configuration is read.
    PreemptPolicy preemption;
    Duration reservation_overrun{};
    bool backfill = true;                  // Otherwise no job passes one that waits in its partition.
    std::uint32_t reservation_depth = 32;  // How many waiting jobs of a partition get a reservation.
    bool responsive = false;               // Quick jobs go first, for as long as the others have patience.
    std::uint32_t quickness_weight = 0;    // Beside the weights of multifactor priority. Zero to follow them.

    EnforcePartitionLimits enforce_partition_limits = EnforcePartitionLimits::No;
    Enforcement enforces;
    Privacy privacy;
    AccountTree first_accounts;              // What a new store starts with, if not the least.
    std::string default_account;             // A user who is in no account joins this one with their first job.
    std::string mail_program = "/bin/mail";  // Empty for no mail.
    std::string mail_domain;
    bool requeue_by_default = true;
    bool append_output_by_default = false;
    bool cancel_invalid_dependents = false;
    std::uint32_t first_job_id = 1;
    std::uint32_t max_array_size = 1001;
    std::uint32_t max_job_count = 10'000'000;
    Duration kill_wait = 30s;
    Duration min_job_age = 300s;
    std::optional<Duration> purge_after;  // How long the history keeps a job that has ended.
    std::string archive_folder;           // Where purged jobs go. Empty for nowhere.
    Duration over_time_limit{};           // A partition's own comes first.

    std::uint32_t max_step_count = 40'000;
    StepDefaults step_defaults;
    NodeRules rules;
    Duration node_timeout = 300s;  // SlurmdTimeout. Zero for never.
    ReturnToService return_to_service = ReturnToService::Never;
    std::string controller_address;  // Empty means the controller's host name.
    std::uint16_t controller_port = 6817;
    std::uint16_t agent_port = 6818;

    std::vector<std::string> login_hosts;
    std::string transfer_partition;  // Empty if there are no transfer nodes. It takes transfers, and nothing else.
    GuardRules guard;
    std::string admin_group;  // Its members may log in anywhere.
    std::string status_file;  // Empty for none. A relative path is in the state folder.
    PortalRules portal;

    std::vector<Setting> settings;

    const Node& operator[](NodeIndex index) const { return nodes[std::to_underlying(index)]; }
    const Partition& operator[](PartitionIndex index) const { return partitions[std::to_underlying(index)]; }

    std::optional<NodeIndex> find_node(std::string_view node_name) const;
    std::optional<PartitionIndex> find_partition(std::string_view partition_name) const;
    std::optional<PartitionIndex> default_partition() const;

    /// The resources that it accounts for, as in Quantities.
    std::vector<std::string> tracked_tres() const;
    Tariff tariff_of(const Partition& partition) const { return {partition.billing_weights, priority.bills_largest}; }
};

}  // namespace berth
