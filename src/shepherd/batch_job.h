/// One attempt's processes, from the script's start until the last of them is reaped.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>

#include "api/attempt.h"
#include "base/fd.h"
#include "model/job.h"
#include "proto/agent.pb.h"
#include "shepherd/environment.h"

namespace berth {

class BatchJob {
public:
    using Moment = std::chrono::system_clock::time_point;

    /// Saves the script at `script_path` and starts it. A job that cannot start is over at once.
    BatchJob(const proto::Launch& launch, const Surroundings& surroundings, std::string script_path);
    BatchJob(const BatchJob&) = delete;
    ~BatchJob();

    Attempt attempt() const { return {job_.id, job_.restarts}; }

    void obey(const proto::Control& control);
    void signal(int number, bool to_descendants) const;
    /// SIGTERM now, and SIGKILL after KillWait.
    void stop(JobState why);

    /// Reaps what has ended and does what is due. Returns the ending once no process is left.
    std::optional<Ending> tend();
    /// When `tend` is due if no child ends.
    std::optional<Moment> next_due() const;

private:
    Result<> start(const Payload& payload, const Surroundings& surroundings);
    /// Returns whether any child is left.
    bool reap();
    void announce(JobState why) const;
    Ending ending();

    Job job_;
    Duration kill_wait_;
    std::string script_path_;
    pid_t script_ = 0;  // Zero once it is reaped.
    Fd failure_;        // A pipe on which the child says why it could not become the script.
    Ending ending_;

    Moment started_ = std::chrono::system_clock::now();
    std::optional<Moment> deadline_;
    std::optional<Moment> warn_at_;
    std::optional<Moment> kill_at_;
    std::optional<JobState> stopped_for_;
    bool is_suspended_ = false;
    bool has_warned_ = false;
};

}  // namespace berth
