/// Reading a site's slurm.conf, with the gres.conf, cgroup.conf, topology.conf and berth.conf beside it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "config/headquarters.h"
#include "config/report.h"
#include "model/site.h"

namespace berth {

/// For a cluster with no configuration at all.
inline constexpr Containment all_containment{.cores = true, .memory = true, .swap = true, .devices = true};

struct RunnableSite {
    Site site;
    std::vector<std::string> warnings;  // A line for each unsupported key, and for each remark.
    Headquarters headquarters;
};

/// Fails if a file is wrong, or if an unsupported key that guards access or a limit is not waived.
Result<RunnableSite> load_site(const std::string& slurm_conf_path);

/// The same for a slurm.conf held in memory, which has no files beside it.
Result<RunnableSite> parse_site(std::string_view slurm_conf);

struct CheckedSite {
    Site site;
    config::Report report;
    Headquarters headquarters;
};

/// Fails only if a file is wrong.
Result<CheckedSite> check_site(const std::string& slurm_conf_path);

/// Fails if a key that guards access or a limit is not waived.
Result<> check_guards(const config::Report& report);

}  // namespace berth
