/// Where a controller's site comes from, and what of it applies there.
#pragma once

#include <string>

#include "api/state_dir.h"
#include "config/load.h"
#include "store/schema.h"

namespace berth {

struct SiteSource {
    std::string configuration;  // The path of slurm.conf. Empty for this machine as it is.
    /// Whether the site's prologs, epilogs, health check, mail and guard run here, and its required paths, store,
    /// archive, absolute status file and portal's addresses are used.
    bool has_site_programs = false;
};

/// Logs the warnings. It reads files, and so may block.
Result<RunnableSite> read_site(const SiteSource& source);

/// A cluster of real hosts has the configuration that `berth init` was given, and any other has `given`.
Result<SiteSource> source_for(const StateDir& dir, const SiteSource& given);

inline StoreAddress store_of(const StateDir& dir, const RunnableSite& runnable) {
    return StoreAddress::in(dir.store(), runnable.headquarters.store_url);
}

}  // namespace berth
