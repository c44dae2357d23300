/// What squeue's command line and variables ask for.
#pragma once

#include <optional>
#include <string>

#include "cli/flags.h"
#include "cli/selection.h"
#include "cli/table/layout.h"

namespace berth::cli::squeue {

struct Options : Invocation, JobSelection {
    std::optional<std::string> format;
    std::optional<std::string> named_format;
    std::optional<std::string> sort;
    std::optional<std::string> clusters;
    std::optional<std::string> job_list;
    std::optional<std::string> step_list;  // Set, even if empty, for a listing of steps.
    std::optional<Duration> interval;
    bool hidden = false;
    bool each_task = false;
    bool each_partition = false;
    bool long_form = false;
    bool start = false;
    bool no_header = false;
    bool convert = true;

    Format chosen_format() const;
    std::string chosen_sort() const;
};

Result<Options> parse_options(Arguments arguments);

}  // namespace berth::cli::squeue
