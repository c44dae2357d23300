/// What the controller stores, and what it gets back when it starts.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/accounts.h"
#include "model/conduct.h"
#include "model/job.h"
#include "model/meter.h"
#include "model/past.h"
#include "model/reservation.h"

namespace berth {

/// How long a repeated submission is recognised. It is far longer than a client goes on retrying.
inline constexpr Duration receipt_lifetime = 5min;

/// That a user's submission with this key was given this id.
struct Receipt {
    JobId job{};
    Uid uid{};
    std::uint64_t key = 0;
    Time time;
};

struct StepRecord {
    JobId job{};
    std::uint32_t restarts = 0;
    Step step;
};

/// A meter's owner, by id.
using MeterId = std::pair<LimitOwner, std::uint32_t>;

/// The last numbers that were given out.
struct Serials {
    std::uint32_t association = 0;
    std::uint32_t qos = 0;
    std::uint32_t reservation = 0;
};

/// What the cluster had from one moment until the next of these.
struct Capacity {
    Time since;
    Quantities all;
    Quantities down;
    Quantities planned_down;
};

/// To be stored together or not at all.
struct Changes {
    std::vector<std::pair<Receipt, Payload>> submissions;
    std::vector<Job> jobs;          // Each replaces the record with its id and restarts.
    std::vector<JobId> revised;     // Those of them whose spec or files may differ from what is stored.
    std::vector<StepRecord> steps;  // Likewise, with the step's id.
    std::vector<JobId> retired;     // Submissions whose last job has ended.
    std::map<std::string, NodeCondition> nodes;
    std::vector<AccountChange> accounts;
    std::optional<Serials> serials;
    std::map<MeterId, std::optional<Meter>> meters;  // One that is unset is deleted, here and below.
    std::map<std::string, std::optional<Reservation>> reservations;
    std::map<Uid, std::optional<Conduct>> conducts;
    std::optional<Capacity> capacity;

    bool empty() const {
        return submissions.empty() && jobs.empty() && steps.empty() && retired.empty() && nodes.empty() &&
               accounts.empty() && !serials && meters.empty() && reservations.empty() && conducts.empty() && !capacity;
    }
};

struct Snapshot {
    std::vector<Job> jobs;               // The unfinished ones, by id.
    std::map<JobId, Past> arrays;        // The ended tasks of their arrays.
    std::map<JobId, StepId> next_steps;  // Of those that have had any.
    std::vector<Job> lately_ended;       // Some that ran, in the order of their ends.
    JobId last_job{};
    std::vector<Receipt> receipts;  // The recent ones, the oldest first.
    std::map<std::string, NodeCondition> nodes;
    AccountTree accounts;
    Serials serials;
    std::map<MeterId, Meter> meters;
    std::vector<Reservation> reservations;  // The oldest first.
    std::map<Uid, Conduct> conducts;
    std::optional<Capacity> capacity;  // The latest.
};

}  // namespace berth
