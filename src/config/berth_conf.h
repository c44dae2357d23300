/// berth.conf: the settings that Slurm has no keys for.
#pragma once

#include <span>

#include "config/lines.h"
#include "config/load.h"

namespace berth::config {

/// Adds to what the other files have said. `folder` is theirs, and ends in a slash.
Result<CheckedSite> read_berth_conf(std::span<const Line> lines, const std::string& folder, CheckedSite checked);

}  // namespace berth::config
