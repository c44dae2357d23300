/// What sshare, sprio and sreport are told. Use is in seconds of each resource.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/limits.h"
#include "model/quantities.h"

namespace berth {

/// An association's standing. Names and meanings are those of sshare's columns.
struct ShareRow {
    std::string account;
    std::string user;
    std::string partition;
    std::uint32_t id = 0;
    std::uint32_t depth = 0;   // Zero for the account root.
    std::uint32_t shares = 0;  // May be `shares_of_parent`.
    double normal_shares = 0;
    double raw_usage = 0;
    double normal_usage = 0;
    double effective_usage = 0;
    double fair_share = 0;
    double level = 0;    // LevelFS, which may be infinite. Only under Fair Tree.
    Limits limits;       // Its GrpTRESMins.
    Quantities used;     // As it has decayed.
    Quantities running;  // What its running jobs may still use.
};

struct ShareReport {
    std::vector<ShareRow> rows;     // Depth first: an account, its users, then its accounts, both by name.
    std::vector<std::string> tres;  // As in AccountListing.
    bool is_classic = false;
};

/// A waiting job's priority in one partition. Each factor is to be multiplied by its weight.
struct PriorityFactors {
    std::string partition;
    double priority = 0;
    double age = 0;
    double association = 0;
    double fair_share = 0;
    double size = 0;
    double partition_factor = 0;
    double qos = 0;
    double quickness = 0;
    Quantities tres;
};

struct Priorities {
    std::vector<PriorityFactors> by_partition;
};

struct UsageRow {
    std::string account;  // Empty for jobs that had none.
    std::string user;
    Quantities used;
};

/// Of one period, as far as it has passed and the cluster was there. Nothing in it decays.
struct UsageReport {
    std::vector<UsageRow> rows;  // Those that the caller may see, by account and user.
    Quantities allocated;        // By everyone.
    Quantities waited;           // What the jobs that were free to start asked for, while they waited.
    Quantities reported;         // All that the cluster had.
    Quantities down;
    Quantities planned_down;  // Under a reservation for maintenance.
};

}  // namespace berth
