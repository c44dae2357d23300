/// The nodes and the partition that berth.conf's TransferNodes adds to a site.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "model/site.h"

namespace berth::config {

struct TransferNodes {
    std::vector<std::string> names;  // Nodes of slurm.conf, or further hosts.
    std::uint32_t transfers_per_node = 4;
    std::string partition = "transfer";
};

Result<> add_transfer_nodes(const TransferNodes& wanted, Site& site);

}  // namespace berth::config
