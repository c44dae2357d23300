/// Nodes and licences that are kept for some people at some time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace berth {

/// The numbers are stored, and are the order in which scontrol shows them.
enum class ReservationFlag : std::uint8_t {
    Maintenance = 0,
    Flexible = 1,  // Its jobs may also run outside its nodes and its time.
    Overlap = 2,
    IgnoreJobs = 3,
    Hourly = 4,
    Daily = 5,
    Weekday = 6,
    Weekend = 7,
    Weekly = 8,
    NamedNodes = 9,  // The admin named them. Otherwise the controller chose them.
    AllNodes = 10,
    AnyNodes = 11,  // Its jobs get its licences, and run wherever they fit.
    PartitionNodes = 12,
    FreesJobs = 13,  // When it ends, its waiting jobs go on without it.
    Magnetic = 14,   // It takes jobs that did not ask for it.
};

struct Reservation {
    std::string name;
    Time start;  // One that recurs moves on as each turn ends.
    Duration duration{};
    Duration utc_offset{};  // Of its maker's clock, by which its weekdays are told.
    std::string nodes;      // A host list.
    std::string partition;
    std::string features;
    std::string licences;
    // Each list lets in those that it names, or else all but those that it names with a '-' in front.
    std::vector<std::string> users;
    std::vector<std::string> groups;
    std::vector<std::string> accounts;
    std::vector<ReservationFlag> flags;  // Ascending.

    bool has(ReservationFlag flag) const;
    /// The shortest time from one start to the next, if it recurs.
    std::optional<Duration> period() const;
    /// Its first turn that ends after `time`.
    std::optional<Interval> turn_after(Time time) const;
    bool is_active(Time time) const;

    bool operator==(const Reservation&) const = default;
};

/// As scontrol shows it.
struct ReservationStatus {
    Reservation reservation;
    std::uint32_t node_count = 0;
    std::uint32_t cores = 0;
    std::uint32_t cpus = 0;
};

}  // namespace berth
