#include "cli/facts/reservation.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace berth::cli {
namespace {

using enum ReservationFlag;

constexpr auto names = std::to_array<ReservationFlagName>({
    {"MAINT", 3, Maintenance},
    {"MAINTENANCE", 3, Maintenance},
    {"FLEX", 1, Flexible},
    {"OVERLAP", 1, Overlap},
    {"IGNORE_JOBS", 1, IgnoreJobs},
    {"HOURLY", 1, Hourly},
    {"DAILY", 1, Daily},
    {"WEEKDAY", 5, Weekday},
    {"WEEKEND", 5, Weekend},
    {"WEEKLY", 5, Weekly},
    {"SPEC_NODES", 2, NamedNodes},
    {"ALL_NODES", 2, AllNodes},
    {"ANY_NODES", 1, AnyNodes},
    {"LICENSE_ONLY", 1, AnyNodes},
    {"PART_NODES", 2, PartitionNodes},
    {"NO_HOLD_JOBS_AFTER_END", 1, FreesJobs},
    {"MAGNETIC", 3, Magnetic},
});

}  // namespace

std::span<const ReservationFlagName> reservation_flag_names() { return names; }

std::string format_flags(const Reservation& reservation) {
    std::vector<std::string> words;
    for (const ReservationFlag flag : reservation.flags) {
        const auto* const name = std::ranges::find(names, flag, &ReservationFlagName::flag);
        if (name != names.end()) words.emplace_back(name->keyword);
    }
    return join(words, ",");
}

}  // namespace berth::cli
