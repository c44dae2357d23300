/// What sacct's command line and variables ask for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/facts/tres.h"
#include "cli/flags.h"
#include "cli/selection.h"
#include "cli/table/ruled.h"

namespace berth::cli::sacct {

/// A value, or from one value to another. Without the first it lets everything through.
struct Bounds {
    std::optional<std::int64_t> least;
    std::optional<std::int64_t> most;

    bool contains(std::int64_t value) const { return !least || (value >= *least && value <= most.value_or(*least)); }
};

struct Options : Invocation, JobSelection, RuledStyle, SizeStyle {
    std::string fields;       // Those of every -o.
    std::string more_fields;  // Those of -b and -l, which follow them.
    std::optional<std::string> start;
    std::optional<std::string> end;
    std::optional<std::string> clusters;
    std::optional<std::string> archive;
    bool all_users = false;
    bool allocations_only = false;
    bool duplicates = false;
    bool truncate = false;
    bool scripts = false;
    bool list_fields = false;
    bool verbose = false;

    // The filters that the controller does not have.
    std::vector<std::string> associations;
    std::vector<std::string> constraints;
    std::vector<std::string> flags;
    std::vector<std::string> reasons;
    Bounds node_count;
    Bounds cpu_count;
    Bounds time_limit;  // In seconds.

    std::string chosen_fields() const;

    /// The times that the listing covers, both included. The defaults depend on -f, -j and -s.
    Result<Interval> window(Time now) const;
};

Result<Options> parse_options(Arguments arguments);

}  // namespace berth::cli::sacct
