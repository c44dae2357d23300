/// The processes of a step on one node.
#pragma once

#include <optional>
#include <vector>

#include "shepherd/meter.h"
#include "shepherd/step/pmix_helper.h"

namespace berth {

class Tasks {
public:
    /// Starts them all. If that fails, srun is told why, and those that did not start have exited with 1.
    Tasks(StepPart part, Link& srun);
    Tasks(const Tasks&) = delete;

    Streams& streams() { return streams_; }
    PmixHelper* pmix() { return pmix_ ? &*pmix_ : nullptr; }

    /// Reaches their descendants too, but no epilog.
    void signal(int number) const;
    /// Tells srun of those that have ended. Returns whether any process is left, such as one that they started.
    bool reap();
    bool is_any_running() const { return running_ > 0; }
    bool is_any_epilog_running() const { return !epilogs_.empty(); }

    void sample();
    Usage usage() const;
    /// Passes on their last output, and says how they ended.
    Ending close();

private:
    struct Task {
        TaskName name;
        pid_t pid = 0;  // Zero unless it is running.
        Meter meter;
    };

    Result<> start();
    void enter_folder();
    void end(Task& task);
    void announce(const IndexSet& ranks, ExitStatus exit);

    StepPart part_;
    Link& srun_;
    Streams streams_;
    std::optional<PmixHelper> pmix_;
    std::vector<Task> tasks_;
    std::size_t running_ = 0;
    std::vector<pid_t> epilogs_;
    std::uint64_t earlier_memory_kills_;
    Ending ending_;
};

}  // namespace berth
