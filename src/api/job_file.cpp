#include "api/job_file.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "api/framing.h"
#include "base/fd.h"

namespace berth {
namespace {

constexpr std::string_view first_line = "Berth jobs 1\n";
constexpr std::string_view extension = ".jobs";
constexpr std::size_t max_file_bytes = 1 << 30;

Result<std::vector<std::string>> files_at(const std::string& path) {
    std::error_code error;
    if (!std::filesystem::is_directory(path, error)) return std::vector{path};
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator{path, error}) {
        if (entry.path().extension() == extension) files.push_back(entry.path());
    }
    if (error) return fail(fmt::format("{}: {}", path, error.message()));
    return files;
}

Result<std::vector<Job>> read_job_file(const std::string& path) {
    const std::string bytes = BERTH_TRY(read_file(path, max_file_bytes));
    if (!bytes.starts_with(first_line))
        return fail(path + " is not an archive of jobs that this Berth reads", "berth.conf's ArchiveDir has those");
    proto::Jobs message;
    const auto is_whole = [&](const proto::Job& job) {
        return job.has_ending() && std::cmp_less(job.spec(), message.specs_size()) &&
               std::cmp_less(job.files(), message.files_size());
    };
    if (!parse_message(std::string_view{bytes}.substr(first_line.size()), message) || message.jobs().empty() ||
        !std::ranges::all_of(message.jobs(), is_whole))
        return fail(path + " is damaged");
    std::vector<Job> jobs;
    decode_jobs(message, jobs);
    return jobs;
}

auto place_of(const Job& job) {
    return std::tuple{job.submission(), job.is_range(), job.array ? job.array->task : std::nullopt, job.id,
                      job.restarts};
}

}  // namespace

Result<> write_job_file(const std::string& folder, std::string_view cluster, std::span<const Job> jobs) {
    proto::Jobs message;
    JobsEncoder encoder{message, {.steps = true}};
    for (const Job& job : jobs) encoder.add(job);
    const Job& first = jobs.front();
    const std::chrono::year_month_day day{std::chrono::floor<std::chrono::days>(first.ending->time)};
    const std::string path =
        fmt::format("{}/{}-{}-{:02}-{:02}-{}.{}{}", folder, cluster, int{day.year()}, unsigned{day.month()},
                    unsigned{day.day()}, first.id, first.restarts, extension);
    return replace_file(path, std::string{first_line} + message.SerializeAsString(), 0600);
}

Result<std::vector<Job>> read_job_files(const std::string& path, const HistoryQuery& query) {
    std::vector<Job> selected;
    for (const std::string& file : BERTH_TRY(files_at(path))) {
        for (Job& job : BERTH_TRY(read_job_file(file))) {
            if (!query.selects(job)) continue;
            if (job.is_range() && query.filter.names_jobs()) job.array->range = query.filter.tasks_of(job);
            selected.push_back(std::move(job));
        }
    }
    // A controller that stops between writing a file and purging its jobs may write them again.
    std::ranges::sort(selected, {}, place_of);
    selected.erase(std::ranges::unique(selected, {}, place_of).begin(), selected.end());
    return selected;
}

}  // namespace berth
