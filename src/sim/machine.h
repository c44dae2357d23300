/// What a trace is replayed on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/site.h"
#include "sim/trace.h"

namespace berth::sim {

struct Machine {
    std::string configuration;  // The path of its slurm.conf. Empty for a pool.
    Site site;
    std::uint64_t processors = 0;
    std::vector<std::string> notes;  // What was assumed in making it.

    /// In a pool a job asks for processors and time, and nothing else.
    bool is_pool() const { return configuration.empty(); }
};

/// One node that has all the processors.
Machine make_pool(std::uint32_t processors);

/// The site of a slurm.conf, with the trace's users enrolled.
Result<Machine> load_machine(const std::string& configuration, const Trace& trace);

}  // namespace berth::sim
