/// The columns of squeue.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cli/facts/job.h"
#include "cli/facts/step.h"
#include "cli/facts/tres.h"
#include "cli/table/layout.h"

namespace berth::cli::squeue {

/// What all rows of a report share.
struct Context {
    Notation notation;
    SizeStyle sizes;
    TaskListLimit task_lists;
    std::string cluster;
    AccountTree accounts;
    NodeNames closed_nodes;
};

/// A job, or one task, partition or step of it.
struct Row {
    const Job& job;
    const Context& context;
    std::optional<std::uint32_t> task;  // Also for a task that is still part of a range.
    std::string_view partitions;
    const Step* step = nullptr;

    const JobRequest& request() const { return job.request(); }
    const ResourceRequest& resources() const { return job.request().resources; }
    Time now() const { return context.notation.now; }

    /// An array's tasks stay together and in order, and its range follows them.
    std::int64_t id_order() const {
        return std::int64_t{std::to_underlying(job.submission())} * (IndexSet::limit + 1) +
               task.value_or(IndexSet::limit);
    }
};

/// What a column needs that a plain listing leaves out.
enum class Need : std::uint8_t { Nothing, Files, Forecasts, Cluster, Accounts, EndedSteps };

struct Field {
    FieldName name;
    Value (*value)(const Row&);
    Need need = Need::Nothing;
    Value (*sort_value)(const Row&) = nullptr;  // If `value` would give the wrong order.
};

std::span<const Field> job_fields();
std::span<const Field> step_fields();

}  // namespace berth::cli::squeue
