/// One trace under several policies or configurations.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "cli/berth/sim_options.h"
#include "sim/metrics.h"

namespace berth::sim {

struct Trial {
    std::string label;  // What tells it from the others.
    std::string policy;
    std::string configuration;  // Empty for a pool.
    std::uint64_t processors = 0;
    Schedule schedule;
    Metrics metrics;
};

struct Study {
    Trace trace;
    std::vector<Trial> trials;  // At least one.
    std::vector<std::string> notes;
};

Result<Study> run_study(Trace trace, const cli::SimOptions& options);

}  // namespace berth::sim
