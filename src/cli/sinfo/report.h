/// sinfo's listing: a cluster in, text out.
#pragma once

#include <string>
#include <vector>

#include "cli/facts/cluster.h"
#include "cli/sinfo/options.h"

namespace berth::cli::sinfo {

/// Slurm's complaint about each part of the format that names no field, as whole lines.
std::vector<std::string> format_complaints(const Options& options);

/// Fails if a sort key names no field.
Result<std::string> render(const Options& options, const ClusterStatus& cluster, const Notation& notation);

}  // namespace berth::cli::sinfo
