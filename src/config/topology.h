/// topology.conf: the tree of switches.
#pragma once

#include <span>

#include "config/lines.h"
#include "config/report.h"
#include "model/site.h"

namespace berth::config {

/// Fills `site.switches`. The site has its nodes already.
Result<> read_topology(std::span<const Line> lines, Site& site, Report& report);

}  // namespace berth::config
