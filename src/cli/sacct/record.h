/// A line of sacct: one attempt at a job, or one of its steps.
#pragma once

#include <optional>
#include <string>

#include "cli/facts/job.h"
#include "cli/facts/step.h"
#include "cli/facts/tres.h"
#include "cli/table/value.h"

namespace berth::cli::sacct {

/// What all records of a report share.
struct Context {
    Notation notation;
    SizeStyle sizes;
    TaskListLimit task_lists;
    std::optional<Interval> truncate_to;
    bool with_steps = true;  // Usage belongs to steps, so without them a job shows none.
    std::string cluster;
    AccountTree accounts;
};

struct Record {
    const Job& job;
    const Context& context;
    const Step* step = nullptr;
    const Usage* usage = nullptr;  // Null for what has not been measured.

    const JobRequest& request() const { return job.request(); }

    JobState state() const;
    ExitStatus exit() const;
    Reason reason() const;

    std::optional<Time> start() const;
    std::optional<Time> end() const;
    Duration elapsed() const;
    Duration suspended() const;
    /// From when it was free to start until it did.
    Duration waited() const;

    /// Nothing for a job that never started.
    Tres held() const;
};

}  // namespace berth::cli::sacct
