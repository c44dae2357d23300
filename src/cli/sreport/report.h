/// sreport: a period's use in, a table out.
#pragma once

#include <string>
#include <vector>

#include "cli/sreport/query.h"
#include "cli/table/ruled.h"
#include "model/directory.h"
#include "model/reports.h"

namespace berth::cli::sreport {

/// The value of -t.
struct TimeFormat {
    std::string_view keyword;
    std::size_t least;
    std::string_view title;
    int seconds;  // In its unit. Zero for a percentage alone.
    bool with_percentage;
};

const TimeFormat& default_time_format();
Result<const TimeFormat*> find_time_format(std::string_view word);

struct Style : RuledStyle {
    const TimeFormat* time = &default_time_format();
    std::vector<std::string> tres;  // Empty for CPUs, with no column that says so.
};

struct Facts {
    std::string cluster;
    UsageReport usage;
    Directory accounts;
    Quantities capacity;  // What the cluster has now.
};

Result<std::string> render(const Query& query, const Style& style, const Facts& facts);

}  // namespace berth::cli::sreport
