#include "model/job.h"

#include <algorithm>

#include <fmt/core.h>

namespace berth {
namespace {

std::string_view stream_pattern(const Job& job, Stream stream) {
    const JobFiles& files = *job.files;
    if (job.is_transfer()) return "/dev/null";
    if (stream == Stream::Input) return files.input.empty() ? std::string_view{"/dev/null"} : files.input;
    if (stream == Stream::Error && !files.error.empty()) return files.error;
    if (!files.output.empty()) return files.output;
    return job.array ? "slurm-%A_%a.out" : "slurm-%j.out";
}

}  // namespace

Duration Job::elapsed(Time now) const {
    if (!run) return 0s;
    const Time until = run->suspended_since.value_or(ending ? ending->time : now);
    return std::max(0s, until - run->started - run->suspended_for);
}

Time Job::own_limit_reached(Time now) const {
    return run->started + run->suspended_for + (now - run->suspended_since.value_or(now)) + time_limit;
}

Time Job::limit_reached(Time now) const { return std::min(own_limit_reached(now), run->cutoff.value_or(Time::max())); }

std::string display_id(const Job& job) {
    if (!job.array) return fmt::format("{}", job.id);
    if (job.array->task) return fmt::format("{}_{}", job.array->array, *job.array->task);
    return fmt::format("{}_[{}]", job.array->array, display_tasks(*job.array));
}

std::string display_tasks(const ArrayPart& part) {
    if (part.task) return fmt::format("{}", *part.task);
    if (part.throttle == 0) return part.range.to_string();
    return fmt::format("{}%{}", part.range.to_string(), part.throttle);
}

bool names(const JobRef& ref, const Job& job) {
    if (!ref.tasks) return ref.id == job.id || ref.id == job.submission();
    if (!job.array || ref.id != job.array->array) return false;
    return job.array->task ? ref.tasks->contains(*job.array->task) : !(*ref.tasks & job.array->range).empty();
}

PatternValues pattern_values(const Job& job) {
    return {.job = job.id,
            .array = job.submission(),
            .task = job.array ? job.array->task : std::nullopt,
            .job_name = job.request().name,
            .user = job.owner().user};
}

std::string stream_path(const Job& job, Stream stream) {
    PatternValues values = pattern_values(job);
    if (job.run) values.node = job.run->batch_host;
    std::string path = expand_file_pattern(stream_pattern(job, stream), values);
    if (path.starts_with('/')) return path;
    const std::string& folder = job.files->work_dir;
    return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", path);
}

}  // namespace berth
