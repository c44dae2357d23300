#include "cli/sacct/report.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"

namespace berth::cli::sacct {
namespace {

/// Whether a filter is empty, or has this item in some letter case.
bool allows(std::span<const std::string> filter, std::string_view item) {
    return filter.empty() ||
           std::ranges::any_of(filter, [&](const std::string& other) { return equals_ignoring_case(other, item); });
}

std::unexpected<Error> unknown_field(std::string_view command, std::span<const Field> known, std::string_view name) {
    std::vector<std::string> names;
    for (const Field& field : known) names.emplace_back(field.header);
    const auto meant = nearest(name, names);
    return fail(
        fmt::format("{}: error: Invalid field requested: \"{}\"", command, name),
        meant ? fmt::format("did you mean {}?", *meant) : fmt::format("`{} --helpformat` lists the fields", command));
}

const Usage* usage_of(const Step& step) {
    return has_ended(step.state) && step.ending->usage != Usage{} ? &step.ending->usage : nullptr;
}

}  // namespace

Result<std::vector<Table::Column>> choose_columns(std::string_view command, std::span<const Field> known,
                                                  std::string_view format) {
    std::vector<Table::Column> columns;
    for (const ColumnChoice& choice : parse_column_choices(format)) {
        if (equals_ignoring_case(choice.name, "ALL")) {
            for (const Field& field : known) columns.push_back({&field, choice.width.value_or(field.width)});
            continue;
        }
        const auto field = std::ranges::find_if(
            known, [&](const Field& f) { return starts_with_ignoring_case(f.header, choice.name); });
        if (choice.name.empty() || field == known.end()) return unknown_field(command, known, choice.name);
        columns.push_back({&*field, choice.width.value_or(field->width)});
    }
    return columns;
}

Result<Table> compile_table(const Options& options) {
    return Table{BERTH_TRY(choose_columns("sacct", fields(), options.chosen_fields())), options};
}

bool needs(const Table& table, Need need) {
    return std::ranges::any_of(table.columns(),
                               [&](const Table::Column& column) { return column.field->need == need; });
}

std::string list_fields(std::span<const Field> known) { return list_headers(known, 19); }

bool Report::is_chosen(const Job& job) const {
    // As in Slurm, a job that has not been free to start is listed only by its id or by how it ended.
    const bool was_eligible = job.run || (job.eligible && *job.eligible <= window_.until);
    if (!was_eligible && (options_.states.empty() ? options_.jobs.empty() : !job.ending)) return false;

    const auto was_asked_for = [&](const std::string& feature) {
        return job.request().resources.constraint.contains(feature);
    };
    const std::string_view scheduler = !job.run ? "" : job.run->backfilled ? "SchedBackfill" : "SchedMain";
    return options_.node_count.contains(job.run ? job.run->held.nodes : 0) &&
           options_.cpu_count.contains(job.run ? job.run->held.cpus : 0) &&
           options_.time_limit.contains(job.time_limit.count()) && allows(options_.flags, scheduler) &&
           allows(options_.reasons, to_string(Record{job, context_}.reason())) &&
           allows(options_.associations, std::to_string(association_id(context_.accounts, job))) &&
           std::ranges::all_of(options_.constraints, was_asked_for);
}

void Report::append_job(const Job& job, std::string& out) const {
    const std::span<const Step> steps = job.run && context_.with_steps ? job.run->steps : std::span<const Step>{};
    const auto names_job = [&](const JobRef& ref) { return ref.step.empty() && names(ref, job); };
    if (options_.jobs.empty() || std::ranges::any_of(options_.jobs, names_job)) {
        Usage total;
        for (const Step& step : steps) {
            if (const Usage* const usage = usage_of(step)) total += *usage;
        }
        table_.append_row(out, Record{job, context_, nullptr, &total}, context_.notation);
    }
    for (const Step& step : steps) {
        if (is_named(options_.jobs, job, step) && is_on(options_.nodes, step))
            table_.append_row(out, Record{job, context_, &step, usage_of(step)}, context_.notation);
    }
}

void Report::add(std::span<Job> jobs, std::string& out) {
    for (Job& job : jobs) {
        if (!is_chosen(job)) continue;
        if (!submission_.empty() && submission_.front().submission() != job.submission()) finish(out);
        submission_.push_back(std::move(job));
    }
}

void Report::finish(std::string& out) {
    // Ranges follow the tasks.
    std::ranges::sort(submission_, {}, [](const Job& job) {
        return std::tuple{job.array ? job.array->task.value_or(IndexSet::limit) : 0, job.id, job.restarts};
    });
    if (context_.with_steps) add_script_steps(submission_);
    for (const Job& job : submission_) append_job(job, out);
    submission_.clear();
}

}  // namespace berth::cli::sacct
