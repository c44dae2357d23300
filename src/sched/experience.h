/// What the scheduler has learnt from earlier jobs: how long a new one is likely to run, and how long it
/// can fairly be asked to let quicker ones go first. They order the queue and inform forecasts, and change no promise.
#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "model/job.h"

namespace berth {

class Experience {
public:
    /// Of a job that has just started, unless limits or its own array may have held it back.
    void note_wait(const Job& job);
    /// Of a job that has run to its end.
    void note_run(const Job& job);

    /// From its owner's jobs of the same size and limit, or else from how much of their limits they use.
    Duration likely_run(const Job& job) const;

    /// A few times as long as the partition takes to drain, and longer where waits have lately been long. A
    /// wide job, which `breadth` gives as a part of the partition, has less: it has the draining still to come.
    Duration patience(const std::string& partition, double breadth, Time now) const;

private:
    /// A partition's recent past. Each sum fades with time.
    struct Pace {
        Time as_of;
        double work = 0;         // CPU seconds.
        double work_by_run = 0;  // The same, each job's times its length.
        double longest_wait = 0;

        Pace at(Time now) const;
    };

    // Each holds a logarithm, which every job moves half way to its own.
    absl::btree_map<std::tuple<Uid, std::uint32_t, Duration>, double> runs_;
    absl::btree_map<Uid, double> parts_of_limit_;
    std::map<std::string, Pace> paces_;
};

}  // namespace berth
