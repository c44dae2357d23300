/// A workload to replay, whichever format it was read from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/job_request.h"
#include "sim/dropped.h"

namespace berth::sim {

/// Places in a trace's lists.
enum class UserIndex : std::uint32_t {};
enum class AccountIndex : std::uint32_t {};
enum class RequestIndex : std::uint32_t {};

struct TraceJob {
    std::int64_t number = 0;  // The trace's own.
    Time submitted;
    Duration run{};                 // Positive, and within the limit.
    std::optional<Duration> limit;  // Unset, it is its partition's or, on a pool, its run time.
    std::optional<Duration> recorded_wait;
    std::uint32_t processors = 0;
    UserIndex user{};
    AccountIndex account{};
    std::optional<RequestIndex> request;  // Without one, it asks for a task for each processor.
};

struct Trace {
    std::string name;
    std::vector<TraceJob> jobs;  // By submission, then by number.
    std::vector<std::string> users;
    std::vector<std::string> accounts;        // In lower case. Jobs that name none share the empty one.
    std::vector<JobRequest> requests;         // Without accounts and time limits.
    std::optional<std::uint32_t> processors;  // Of the machine that ran it.
    Dropped dropped;

    const std::string& operator[](UserIndex index) const { return users[std::to_underlying(index)]; }
    const std::string& operator[](AccountIndex index) const { return accounts[std::to_underlying(index)]; }
    const JobRequest& operator[](RequestIndex index) const { return requests[std::to_underlying(index)]; }
};

}  // namespace berth::sim
