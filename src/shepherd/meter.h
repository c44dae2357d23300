/// Measures one task, or a script, with its descendants.
#pragma once

#include <span>

#include "shepherd/children.h"

namespace berth {

/// The kernel gives CPU time exactly, and the peak memory of each process. The peak of their sum is only sampled.
class Meter {
public:
    void sample(pid_t leader);
    /// What was sampled of processes still running is void from here on, until the next sample.
    void count(const Death& death);

    Usage usage(const std::string& node, std::uint32_t rank) const;

private:
    struct CpuTime {
        std::chrono::microseconds user{};
        std::chrono::microseconds system{};
    };

    CpuTime of_dead_;
    CpuTime of_living_;
    std::uint64_t peak_kib_ = 0;
};

}  // namespace berth
