/// The figures by which schedules are compared.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "sim/schedule.h"
#include "sim/trace.h"

namespace berth::sim {

/// Of some jobs that ran. All is zero if there are none.
struct Service {
    std::uint64_t jobs = 0;
    Seconds mean_wait{};
    Duration median_wait{};  // Both by nearest rank.
    Duration p99_wait{};
    Duration max_wait{};
    double bounded_slowdown = 0;  // The mean of max(1, (wait + run) / max(run, 10 s)).
    double processor_seconds = 0;
};

/// Gathers a `Service` job by job.
class ServiceMeter {
public:
    void add(const TraceJob& job, const Slot& slot);
    Service read();

private:
    std::vector<Duration> waits_;
    double slowdowns_ = 0;
    double processor_seconds_ = 0;
};

/// How far forecasts were from the real starts, early or late.
struct Miss {
    Seconds mean{};
    Duration median{};
};

struct Foresight {
    std::uint64_t jobs = 0;
    Miss planned;
    Miss likely;
};

struct Metrics {
    Service all;
    std::vector<Service> accounts;  // For each of the trace's.
    Interval span;                  // From the first submission to the last end.
    double utilization = 0;
    std::optional<Foresight> foresight;

    double share_of(const Service& part) const {
        return part.processor_seconds > 0 ? part.processor_seconds / all.processor_seconds : 0;
    }
};

Metrics measure(const Trace& trace, const Schedule& schedule, std::uint64_t processors);

}  // namespace berth::sim
