/// What processes used, and how they ended.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "base/ids.h"
#include "base/mebibytes.h"
#include "base/time.h"
#include "model/job_state.h"

namespace berth {

struct ExitStatus {
    std::uint32_t code = 0;
    std::uint32_t signal = 0;

    static ExitStatus from_wait(int status);

    /// As a shell gives it.
    std::uint32_t status() const { return signal != 0 ? 128 + signal : code; }
    bool operator==(const ExitStatus&) const = default;
};

/// Of one or more tasks, each with its descendants. A batch script counts as one task.
struct Usage {
    std::chrono::microseconds user_cpu{};
    std::chrono::microseconds system_cpu{};
    std::uint64_t max_rss_kib = 0;  // The highest of the tasks' peaks, which this task reached on this node.
    std::uint32_t max_rss_task = 0;
    std::string max_rss_node;
    std::uint64_t total_rss_kib = 0;  // The sum of their peaks.

    Usage& operator+=(const Usage& other);
    bool operator==(const Usage&) const = default;
};

/// The kernel killed a process because its job had reached its memory limit.
struct MemoryKill {
    std::string node;
    Mebibytes peak;
    Mebibytes limit;

    bool operator==(const MemoryKill&) const = default;
};

/// How an attempt or a step ended, or will have once its processes are gone.
struct Ending {
    Time time;
    JobState outcome = JobState::Completed;
    ExitStatus exit;  // The script's or salloc's command's, or the worst of the tasks'.
    std::optional<Uid> cancelled_by;
    std::string explanation;  // For an end that the script did not choose, such as a failed launch.
    Usage usage;              // A job's is that of its script alone.
    std::optional<MemoryKill> memory_kill;

    bool operator==(const Ending&) const = default;
};

}  // namespace berth
