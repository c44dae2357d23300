/// A compute node: what it has, what an admin has said of it, and what it is doing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/mebibytes.h"
#include "base/time.h"
#include "syntax/gres.h"
#include "syntax/index_set.h"

namespace berth {

/// How many (name, type) pairs of generic resource one node may have.
inline constexpr std::size_t max_gres_kinds = 6;
inline constexpr std::uint32_t max_node_cpus = 65535;

/// Why a node is down. The numbers are stored.
enum class Outage : std::uint8_t {
    Ordered = 0,
    Silence = 1,
    Absence = 2,  // Its agent has not been seen yet, so it returns whatever ReturnToService says.
};

/// Whether a node takes jobs, and why not. What an admin sets outlasts a restart.
struct NodeCondition {
    bool down = false;
    bool drain = false;
    std::string reason;
    std::string reason_user;
    std::optional<Time> reason_time;
    std::string comment;
    Outage outage = Outage::Ordered;
    std::vector<std::string> found_features;  // What its agent offers beside the configured ones.

    void give_reason(std::string text, Time time, std::string user = "root") {
        reason = std::move(text);
        reason_user = std::move(user);
        reason_time = time;
    }

    /// With only what outlasts an outage.
    NodeCondition in_service() const { return {.comment = comment, .found_features = found_features}; }

    bool operator==(const NodeCondition&) const = default;
};

/// A generic resource of a node.
struct NodeGres {
    Gres gres;
    /// Each unit is a device with a number, which counts on from the node's earlier entries of the
    /// same name. GPUs always are; anything else only if gres.conf gives it files.
    bool numbered = false;
    /// From gres.conf: for each device in turn, its files with commas between. May list too few.
    std::vector<std::string> files;

    bool operator==(const NodeGres&) const = default;
};

struct Node {
    std::string name;
    std::string hostname;  // Empty means `name`.
    std::string address;   // Empty means the host name.
    std::uint32_t cpus = 1;
    std::uint32_t boards = 1;
    std::uint32_t sockets = 1;  // On all boards together.
    std::uint32_t cores_per_socket = 1;
    std::uint32_t threads_per_core = 1;
    Mebibytes memory{1};
    Mebibytes system_memory;  // MemSpecLimit: the part of `memory` that no job gets.
    Mebibytes tmp_disk;
    std::uint32_t weight = 1;
    std::vector<std::string> features;
    std::vector<NodeGres> gres;
    NodeCondition condition;
    bool only_transfers = false;  // Only berth.conf names it. Its CPUs and memory are not its host's real ones.

    bool operator==(const Node&) const = default;

    const std::string& host_name() const { return hostname.empty() ? name : hostname; }
};

/// What a host's agent measures.
struct HostReport {
    std::string architecture;
    std::string operating_system;
    Time booted;
    Time agent_started;
    std::uint32_t load_percent = 0;  // The five-minute load average, times 100.
    Mebibytes free_memory;

    bool operator==(const HostReport&) const = default;
};

/// Units of one generic resource that are in use.
struct GresUse {
    Gres gres;
    IndexSet numbers;  // Empty unless it is numbered.

    bool operator==(const GresUse&) const = default;
};

/// Slurm's "trackable resources", summed over a job's nodes.
struct Tres {
    std::uint32_t nodes = 0;
    std::uint32_t cpus = 0;
    Mebibytes memory;
    std::vector<Gres> gres;         // Only those that the site accounts for. "gpu" without a type counts all types.
    std::vector<Licence> licences;  // Likewise.
    double billing = 0;

    bool operator==(const Tres&) const = default;
};

/// A node as sinfo and scontrol show it.
struct NodeStatus {
    Node node;
    std::optional<HostReport> report;  // Unset while no agent answers for the node.
    std::uint32_t allocated_cpus = 0;
    Mebibytes allocated_memory;
    std::vector<GresUse> allocated_gres;  // One for each of `node.gres`, even if none is in use.
    bool completing = false;              // One of its jobs is being stopped.
    bool reserved = false;                // By a reservation that is active.
    bool maintenance = false;
    std::optional<Time> last_busy;
};

}  // namespace berth
