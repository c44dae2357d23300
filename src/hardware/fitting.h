/// Holding what a configuration claims against what a host has. No I/O.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/node.h"
#include "proto/agent.pb.h"
#include "proto/hardware.pb.h"

namespace berth {

struct Fit {
    std::optional<proto::Fittings> fittings;  // Unset if the host lacks the CPUs.
    std::string fault;                        // The first thing that it lacks.
    std::vector<std::string> features;
};

/// One for each of a host's nodes. They share its hardware, and the earlier ones choose first.
std::vector<Fit> fit_nodes(const proto::Hardware& hardware, std::span<const Node> claims,
                           const std::function<bool(const std::string& file)>& exists);

int count_cpus(const proto::Hardware& hardware);

/// A line for slurm.conf that claims all of the hardware.
std::string node_line(const proto::Hardware& hardware, std::string_view name);

}  // namespace berth
