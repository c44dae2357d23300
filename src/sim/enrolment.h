/// Gives a trace's users their places among a site's accounts, which at most sites are not in any file.
#pragma once

#include <optional>
#include <string>

#include "model/site.h"
#include "sim/trace.h"

namespace berth::sim {

/// Adds each account, membership and QOS that the site lacks, with one share and no limits of its own. What the site
/// has is kept. Returns a note of what was added, if anything was.
std::optional<std::string> enrol(const Trace& trace, Site& site);

}  // namespace berth::sim
