/// From what Slurm has allotted to a job and what its nodes have, to the slurm.conf of a cluster inside it. No I/O.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/variables.h"

namespace berth::cli {

struct Allotment {
    struct Share {
        std::string node;
        std::uint32_t cpus = 0;
    };

    std::string job;
    std::vector<Share> shares;
    // Zero where Slurm sets no such limit.
    Mebibytes memory_per_node;
    Mebibytes memory_per_cpu;
    Mebibytes memory_per_gpu;
};

/// From the variables of a job of Slurm's.
Result<Allotment> read_allotment(const Variables& variables);

/// What `berthd scout` has found on a node.
struct Sighting {
    std::string host;
    std::uint32_t cpus = 0;
    std::string layout;  // In slurm.conf's words.
    Mebibytes memory;
    std::string gres;
    std::int64_t gpus = 0;
    std::int64_t allotted_gpus = 0;
};

using Sightings = std::map<std::string, Sighting, std::less<>>;  // By Slurm's name for the node.

/// From the output of all the scouts. Fails if one does not share `folder`.
Result<Sightings> read_sightings(std::string_view output, std::string_view folder);

/// Where the hosts call each other.
struct Whereabouts {
    std::string controller_host;
    std::uint16_t controller_port = 0;
    std::map<std::string, std::string, std::less<>> addresses;  // By node. One that is missing is its host's name.
};

struct InnerSite {
    std::string configuration;
    std::uint32_t cpus = 0;
    bool has_controllers_host = false;
    std::vector<std::string> notes;  // What was allotted and is not offered.
};

Result<InnerSite> plan_site(const Allotment& allotment, const Sightings& sightings, const Whereabouts& whereabouts);

}  // namespace berth::cli
