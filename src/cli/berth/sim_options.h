/// The command line of `berth sim`, which `berth` checks and explains, and berth-sim acts on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "model/discipline.h"

namespace berth::cli {

struct SimOptions : Invocation {
    std::vector<Discipline> policies;
    std::vector<std::string> configurations;
    std::optional<std::uint32_t> processors;
    bool reads_history = false;
    std::optional<Time> since;
    std::optional<Time> until;
    bool adds_recorded = false;
    bool checks_forecasts = false;
    bool prints_json = false;
    std::optional<std::string> html;
};

/// Unless they are answered, they name one trace or the history. An error is for `Console::fail_bare`.
Result<SimOptions> parse_sim_options(Arguments arguments);

}  // namespace berth::cli
