#include "cli/show_job/report.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/columns.h"
#include "base/text.h"
#include "cli/facts/job.h"
#include "cli/facts/step.h"
#include "cli/show_job/words.h"
#include "cli/table/value.h"
#include "syntax/date.h"
#include "syntax/duration.h"
#include "syntax/memory.h"

namespace berth::cli::show_job {
namespace {

constexpr std::size_t name_width = 24;

std::int64_t gpus_among(const Result<std::vector<Gres>>& list) {
    std::int64_t count = 0;
    for (const Gres& gres : list.value_or(std::vector<Gres>{})) count += gres.name == "gpu" ? gres.count : 0;
    return count;
}

/// Not from its trackable resources, which have GPUs only if the site accounts for them.
std::int64_t gpus_of(const Job& job) {
    if (job.run) {
        std::int64_t count = 0;
        for (const NodeShare& share : job.run->shares) count += units_in(share.gres, {"gpu"});
        return count;
    }
    const ResourceRequest& asked = job.request().resources;
    const std::int64_t per_node =
        std::max({gpus_among(parse_gres(asked.gres)), gpus_among(parse_gpus(asked.gpus_per_node)),
                  gpus_among(parse_gpus(asked.gpus_per_socket)) * asked.sockets_per_node.value_or(1)});
    return std::max({per_node * tres_of(job).nodes, gpus_among(parse_gpus(asked.gpus)),
                     gpus_among(parse_gpus(asked.gpus_per_task)) * tasks_of(job)});
}

std::string state_of(const Job& job) {
    return job.state == JobState::Pending ? "WAITING" : std::string{to_string(job.state)};
}

/// One that ended without running keeps the reason that it waited for, which is no longer so.
bool has_reason(const Job& job) {
    return job.state == JobState::Pending || (has_ended(job.state) && job.run && job.reason != Reason::None);
}

std::string copies_of(const Job& job) {
    const std::vector<Copy>& copies = job.files->copies;
    if (copies.empty()) return {};
    return to_string(copies.front()) + (copies.size() > 1 ? fmt::format(", and {} more", copies.size() - 1) : "");
}

std::string where_or_why(const Job& job) {
    std::vector<std::string> clauses;
    if (job.run) clauses.push_back("on " + job.run->node_list);
    if (has_reason(job)) clauses.push_back(reason_in_words(job.reason));
    if (job.is_transfer()) clauses.push_back("it copies " + copies_of(job));
    return join(clauses, "; ");
}

std::string short_name_of(const Job& job) {
    std::string name = job.request().name;
    if (name.size() <= name_width) return name;
    cut(name, 0, name_width - 1);
    return name + '+';
}

std::string format_amount(const LimitInfo& info, std::string_view tres, std::int64_t amount) {
    const bool is_minutes = info.measure == Measure::Minutes || info.measure == Measure::RunningMinutes ||
                            info.measure == Measure::UsedMinutes;
    if (is_minutes && tres == tres_jobs) return format_duration(std::min<std::int64_t>(amount, unlimited / 1min) * 60s);
    return tres == "mem" && !is_minutes ? format_memory(Mebibytes{amount}) : std::to_string(amount);
}

}  // namespace

std::string job_table(std::span<Job> jobs, Time now) {
    std::ranges::sort(jobs, {}, [](const Job& job) {
        return std::tuple{job.submission(), job.is_range(), job.array ? job.array->task : std::nullopt, job.id};
    });
    std::vector<Cells> table{
        {"JOBID", "NAME", "PARTITION", "QOS", "CPU", "MEM", "GPU", "TIME", "LIMIT", "STATE", "WHERE, OR WHY"}, {}};
    const TaskListLimit task_lists;
    for (const Job& job : jobs) {
        const Tres& tres = tres_of(job);
        table.push_back({task_lists.id(job), short_name_of(job), job.partitions(), job.request().qos,
                         std::to_string(tres.cpus), format_memory(tres.memory), std::to_string(gpus_of(job)),
                         format_duration(job.elapsed(now)), format_duration(job.time_limit), state_of(job),
                         where_or_why(job)});
    }
    return format_columns("<<<<>>>>><<", table);
}

std::string job_sheet(const Job& job, Time now) {
    std::vector<Cells> sheet;
    const auto add = [&](const char* label, std::string text) {
        if (!text.empty()) sheet.push_back({label, std::move(text)});
    };
    const JobRequest& request = job.request();
    const Tres& tres = tres_of(job);
    const std::int64_t gpus = gpus_of(job);
    add("Job", TaskListLimit{}.id(job));
    add("Name", request.name);
    add("Owner", job.owner().user);
    add("State", state_of(job));
    if (has_reason(job)) add("Reason", fmt::format("{} ({})", reason_in_words(job.reason), to_string(job.reason)));
    add("Partition", job.partitions());
    add("Account", request.account);
    add("QOS", request.qos);
    add("Reservation", job.reservation());
    add(job.run ? "Given" : "Asks for", fmt::format("{}{} and {} of memory on {}", counted(tres.cpus, "CPU"),
                                                    gpus > 0 ? ", " + counted(gpus, "GPU") : "",
                                                    format_memory(tres.memory), counted(tres.nodes, "node")));
    add("Constraint", request.resources.constraint);
    add("Licences", request.resources.licences);
    if (job.run) add("Nodes", job.run->node_list);
    add("Submitted", format_date(job.submitted));
    if (job.run) add("Started", format_date(job.run->started));
    if (job.run) add("Time", format_duration(job.elapsed(now)));
    add("Time limit", format_duration(job.time_limit));
    for (const Copy& copy : job.files->copies) add("Copies", to_string(copy));
    if (!job.is_transfer()) {
        add("Command", job.files->command);
        add("Folder", job.files->work_dir);
    }
    return format_columns("<<", sheet);
}

std::string limit_table(std::span<const proto::LimitUse> limits) {
    std::vector<Cells> table{{"FOR", "LIMIT ON", "USED", "LIMIT", "SETTING"}, {}};
    for (const proto::LimitUse& use : limits) {
        // A later controller may have kinds that this command lacks.
        if (use.kind() >= limit_kinds().size()) continue;
        const LimitInfo& info = limit_kinds()[use.kind()];
        const char* const unknown = info.scope == Scope::Job ? "-" : "private";
        table.push_back({use.owner(), limit_in_words(info.kind, use.tres()),
                         use.has_used() ? format_amount(info, use.tres(), use.used()) : unknown,
                         format_amount(info, use.tres(), use.limit()), use.name()});
    }
    return format_columns("<<>><", table);
}

}  // namespace berth::cli::show_job
