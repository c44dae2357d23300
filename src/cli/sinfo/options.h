/// What sinfo's command line and variables ask for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/sinfo/states.h"
#include "cli/table/layout.h"

namespace berth::cli::sinfo {

struct Options : Invocation {
    std::optional<std::string> format;
    std::optional<std::string> named_format;
    std::optional<std::string> sort;
    std::optional<std::string> clusters;
    std::optional<Duration> interval;
    std::vector<std::string> partitions;
    std::optional<std::vector<std::string>> nodes;  // Sorted.
    StateFilter states;
    bool hidden = false;
    bool dead = false;
    bool responding = false;
    bool exact = false;
    bool long_form = false;
    bool each_node = false;
    bool reasons = false;
    bool summary = false;
    bool reservations = false;
    bool no_header = false;

    bool has_own_format() const { return format || named_format; }
    Format chosen_format() const;
    std::string chosen_sort() const { return sort.value_or(each_node ? "N" : "#P,-t"); }
};

Result<Options> parse_options(Arguments arguments);

}  // namespace berth::cli::sinfo
