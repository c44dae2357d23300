/// Where a controller's site comes from, and what of it applies there.
#pragma once

#include <string>

#include "config/load.h"

namespace berth {

struct SiteSource {
    std::string configuration;  // The path of slurm.conf. Empty for this machine as it is.
    /// Whether this machine has the site's prologs, epilogs, health check and required paths.
    bool has_site_programs = false;
};

/// Logs the warnings. It reads files, and so may block.
Result<RunnableSite> read_site(const SiteSource& source);

}  // namespace berth
