/// What scancel's command line and variables ask for.
#pragma once

#include <optional>
#include <string>

#include "cli/flags.h"
#include "cli/selection.h"

namespace berth::cli::scancel {

struct Options : Invocation, JobSelection {
    std::optional<std::string> clusters;
    std::optional<int> signal;
    bool batch = false;
    bool full = false;
    bool interactive = false;
    bool quiet = false;
    bool verbose = false;

    /// Whether anything but ids picks the jobs.
    bool has_filter() const;

    /// Whether the jobs are to be ended, not only signalled.
    bool cancels() const;
};

/// Fails if nothing picks any jobs, so that the options never mean every job.
Result<Options> parse_options(Arguments arguments);

}  // namespace berth::cli::scancel
