#include "cli/squeue/report.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/hostlist.h"

namespace berth::cli::squeue {
namespace {

/// Each takes a kilobyte, and fresh memory costs more than the listing. So the lines are made first and sorted after.
constexpr std::size_t jobs_unpacked_at_once = 64;
/// Room that stays untouched costs nothing, while growing by steps would touch each page twice.
constexpr std::size_t roomy_line = 128;

}  // namespace

Result<Report> Report::compile(const Options& options) {
    const std::span<const Field> fields = options.step_list ? step_fields() : job_fields();
    Report report{options, fields};
    // There is one cluster, so the one key that is a word decides nothing.
    std::string sort = options.chosen_sort();
    if (const std::size_t place = to_lower(sort).find("cluster"); place != std::string::npos)
        sort.erase(place, std::string_view{"cluster"}.size());
    for (const SortKey& key : parse_sort_keys(sort)) {
        const Field* const field = BERTH_TRY(find_sort_field<Field>("squeue", fields, key.letter, "P,-p"));
        report.keys_.push_back({field, key.descending});
    }
    return report;
}

std::vector<std::string> Report::complaints() const {
    std::vector<std::string> lines;
    for (const std::string& key : layout_.unknown())
        lines.push_back(fmt::format("Invalid job {}format specification: {}", options_.step_list ? "step " : "", key));
    return lines;
}

bool Report::needs(Need need) const {
    const auto has_need = [&](const auto& user) { return user.field->need == need; };
    return std::ranges::any_of(layout_.columns(), has_need) || std::ranges::any_of(keys_, has_need);
}

void Report::add_steps(const Job& job, const Context& context, std::vector<Row>& rows) const {
    if (!job.run) return;
    for (const Step& step : job.run->steps) {
        if (is_named(options_.jobs, job, step) && is_on(options_.nodes, step))
            rows.push_back({job, context, job.array ? job.array->task : std::nullopt, job.partitions(), &step});
    }
}

void Report::add_rows(const Job& job, const Context& context, std::vector<Row>& rows) const {
    if (options_.step_list) return add_steps(job, context, rows);
    const auto add_tasks = [&](std::string_view partitions) {
        if (!job.is_range() || !options_.each_task) {
            return rows.push_back({job, context, job.array ? job.array->task : std::nullopt, partitions});
        }
        for (const std::uint32_t task : job.array->range.to_vector()) rows.push_back({job, context, task, partitions});
    };
    if (!options_.each_partition) return add_tasks(job.partitions());
    const auto& chosen = options_.partitions;
    for (const std::string_view partition : split(job.partitions(), ',')) {
        if (chosen.empty() || std::ranges::find(chosen, partition) != chosen.end()) add_tasks(partition);
    }
}

std::vector<std::uint32_t> Report::sorted(std::span<const Row> rows) const {
    RowOrder order{rows.size()};
    for (const auto& [field, descending] : keys_) {
        const auto value = field->sort_value ? field->sort_value : field->value;
        const bool is_hosts = field->name.letter == 'N' || field->name.letter == 'B';
        order.then_by([&](std::size_t row) { return value(rows[row]); }, descending, is_hosts ? host_less : nullptr);
    }
    // Slurm's order among equals: the latest start first, then those without one from the highest id down.
    const bool by_start = std::ranges::any_of(keys_, [](const Key& key) { return key.field->name.letter == 'S'; });
    const auto start = [&](std::size_t row) { return start_time(rows[row].job, rows[row].now()); };
    const auto id = [&](std::size_t row) -> std::int64_t { return std::to_underlying(rows[row].job.submission()); };
    order.then_by([&](std::size_t row) { return start(row).value_or(Time{}); }, true);
    order.then_by([&](std::size_t row) { return by_start || start(row) ? id(row) : -id(row); }, false);
    order.then_by([&](std::size_t row) { return rows[row].task.value_or(IndexSet::limit); }, false);
    if (options_.step_list)
        order.then_by([&](std::size_t row) { return std::to_underlying(rows[row].step->id); }, false);
    return order.sorted();
}

void Report::write(std::span<const Job> jobs, const Context& context, std::string& out,
                   void (*flush)(std::string&)) const {
    if (!options_.no_header) {
        if (options_.long_form || options_.interval) out += banner_date(context.notation.now) + "\n";
        if (options_.clusters) out += fmt::format("CLUSTER: {}\n", context.cluster);
        layout_.append_header(out);
    }
    std::vector<Row> rows;
    rows.reserve(jobs.size());
    std::string lines;
    lines.reserve(jobs.size() * roomy_line);
    std::vector<std::size_t> bounds{0};
    bounds.reserve(jobs.size() + 1);
    std::set<std::string> partitions;
    std::string_view latest;
    for (std::size_t first = 0; first < jobs.size(); first += jobs_unpacked_at_once) {
        const std::span<const Job> some = jobs.subspan(first, std::min(jobs_unpacked_at_once, jobs.size() - first));
        for (const Job& job : some) add_rows(job, context, rows);
        Layout<Field>::Writer writer{layout_, context.notation};
        for (Row& row : std::span{rows}.subspan(bounds.size() - 1)) {
            if (row.partitions != latest) latest = *partitions.emplace(row.partitions).first;
            row.partitions = latest;
            writer.append_row(lines, row);
            bounds.push_back(lines.size());
        }
        for (const Job& job : some) job.spec.fold();
    }
    for (const std::uint32_t place : sorted(rows)) {
        out.append(lines, bounds[place], bounds[place + 1] - bounds[place]);
        flush(out);
    }
}

}  // namespace berth::cli::squeue
