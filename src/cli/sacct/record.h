/// A line of sacct: one attempt at a job, or its batch step.
#pragma once

#include <optional>
#include <string>

#include "cli/facts/job.h"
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
    bool is_step = false;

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

    /// Nothing for a job that never started. A step has the job's share of one node.
    Tres held() const;

    /// Null until the script has ended and been measured.
    const Usage* usage() const;
};

}  // namespace berth::cli::sacct
