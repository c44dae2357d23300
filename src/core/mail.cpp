#include "core/mail.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "model/variables.h"
#include "syntax/duration.h"

namespace berth {
namespace {

constexpr std::array<std::uint32_t, 3> reminder_percents{50, 80, 90};

bool asks_for(const State& state, const Job& job, std::string_view type) {
    const std::string& types = job.request().mail_types;
    return !types.empty() && !state.site().mail_program.empty() && std::ranges::count(split(types, ','), type) > 0;
}

bool is_summed_up(const State& state, const Job& job) { return job.array && !asks_for(state, job, "ARRAY_TASKS"); }

/// Mail programs take a leading '-' for an option, '|' for a command and '/' or '+' for a file.
bool is_plain_address(std::string_view address) {
    constexpr std::size_t longest = 254;
    const auto is_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
    const auto is_plain = [&](char c) { return is_word(c) || std::string_view{"@.+-='"}.contains(c); };
    return !address.empty() && address.size() <= longest && is_word(address.front()) &&
           std::ranges::all_of(address, is_plain);
}

bool are_plain_addresses(std::string_view list) {
    constexpr std::size_t most = 16;
    const std::vector<std::string> addresses = split_list(list);
    return !addresses.empty() && addresses.size() <= most && std::ranges::all_of(addresses, is_plain_address);
}

std::string with_domain(const Site& site, std::string_view list) {
    std::vector<std::string> addresses = split_list(list);
    for (std::string& address : addresses) {
        if (!address.contains('@') && !site.mail_domain.empty()) address += '@' + site.mail_domain;
    }
    return join(addresses, ",");
}

std::string run_time_of(const State& state, const Job& job) { return format_duration_padded(job.elapsed(state.now)); }

std::vector<std::string> environment_of(const State& state, const Job& job, std::string_view event) {
    Variables variables{""};
    const ExitStatus exit = job.ending ? job.ending->exit : ExitStatus{};
    variables.set("SLURM_CLUSTER_NAME", state.site().name);
    for (const char* const name : {"SLURM_JOB_ID", "SLURM_JOBID"}) variables.set(name, std::to_underlying(job.id));
    if (job.array) {
        variables.set("SLURM_ARRAY_JOB_ID", std::to_underlying(job.submission()));
        variables.set("SLURM_ARRAY_TASK_ID", job.array->task);
    }
    variables.set("SLURM_JOB_ACCOUNT", job.request().account);
    variables.set("SLURM_JOB_COMMENT", job.request().comment);
    variables.set("SLURM_JOB_EXIT_CODE", exit.code << 8 | exit.signal);
    variables.set("SLURM_JOB_EXIT_CODE2", fmt::format("{}:{}", exit.code, exit.signal));
    variables.set("SLURM_JOB_GID", std::to_underlying(job.owner().gid));
    variables.set("SLURM_JOB_GROUP", job.owner().group);
    variables.set("SLURM_JOB_MAIL_TYPE", event);
    variables.set("SLURM_JOB_NAME", job.request().name);
    variables.set("SLURM_JOB_NODELIST", job.run ? job.run->node_list : "(null)");
    variables.set("SLURM_JOB_PARTITION", job.partitions());
    variables.set("SLURM_JOB_RESTART_COUNT", job.restarts);
    variables.set("SLURM_JOB_RUN_TIME", run_time_of(state, job));
    variables.set("SLURM_JOB_STATE", to_string(job.state));
    variables.set("SLURM_JOB_UID", std::to_underlying(job.owner().uid));
    variables.set("SLURM_JOB_USER", job.owner().user);
    variables.set("SLURM_JOB_WORK_DIR", job.files->work_dir);
    if (job.is_batch()) {
        variables.set("SLURM_JOB_STDIN", stream_path(job, Stream::Input));
        variables.set("SLURM_JOB_STDOUT", stream_path(job, Stream::Output));
        variables.set("SLURM_JOB_STDERR", stream_path(job, Stream::Error));
    }
    std::vector<std::string> entries = variables.entries();
    for (std::string& entry : entries) entry = printable(entry);
    return entries;
}

void send(State& state, const Job& job, std::string_view event, std::string_view details = "") {
    const std::string& asked = job.request().mail_user;
    const std::string recipient = with_domain(state.site(), are_plain_addresses(asked) ? asked : job.owner().user);
    if (!are_plain_addresses(recipient)) return;
    const std::string which = !job.array ? fmt::format("Job_id={}", job.id)
                              : is_summed_up(state, job)
                                  ? fmt::format("Array Summary Job_id={0}_* ({0})", job.submission())
                                  : fmt::format("Array Task Job_id={} ({})", display_id(job), job.id);
    state.effects.mails.emplace_back(
        recipient, printable(fmt::format("Slurm {} Name={} {}{}", which, job.request().name, event, details)),
        environment_of(state, job, event));
}

void send_with_run_time(State& state, const Job& job, std::string_view event, std::string_view more = "") {
    if (!is_summed_up(state, job))
        send(state, job, event, fmt::format(", Run time {}{}", run_time_of(state, job), more));
}

/// The next percentage that the job asks to hear of.
std::optional<std::uint32_t> next_percent(const State& state, const Job& job) {
    if (job.request().mail_types.empty() || job.state != JobState::Running || job.time_limit == unlimited)
        return std::nullopt;
    for (const std::uint32_t percent : reminder_percents) {
        if (percent > job.run->reminded && asks_for(state, job, fmt::format("TIME_LIMIT_{}", percent))) return percent;
    }
    return std::nullopt;
}

}  // namespace

void mail_start(State& state, const Job& job) {
    if (!asks_for(state, job, "BEGIN")) return;
    if (!is_summed_up(state, job))
        return send(state, job, "Began",
                    ", Queued time " + format_duration_padded(std::max(0s, state.now - job.submitted)));
    const LiveArray& array = *state.jobs.array(job.submission());
    if (array.running == 1 && array.ended.empty() && job.restarts == 0) send(state, job, "Began");
}

void mail_end(State& state, const Job& job, const Past* array) {
    if (job.request().mail_types.empty()) return;
    if (job.state == JobState::Timeout && asks_for(state, job, "TIME_LIMIT"))
        send_with_run_time(state, job, "Reached time limit");
    const bool is_summary = is_summed_up(state, job);
    if (is_summary && array == nullptr) return;
    const bool has_failed = is_summary
                                ? array->unsuccessful > 0 && (array->completed > 0 || job.state != JobState::Cancelled)
                                : job.state != JobState::Completed && job.state != JobState::Cancelled;
    const bool tells_of_failure = has_failed && asks_for(state, job, "FAIL");
    if (!tells_of_failure && !asks_for(state, job, "END")) return;

    const std::string_view event = tells_of_failure ? "Failed" : "Ended";
    if (!is_summary)
        return send_with_run_time(state, job, event,
                                  fmt::format(", {}, ExitCode {}", to_string(job.state), job.ending->exit.code));
    const bool is_mixed = array->completed > 0 && array->unsuccessful > 0;
    send(state, job, event,
         fmt::format(", {}, ExitCode [{}-{}]", is_mixed ? "Mixed" : to_string(job.state),
                     array->completed > 0 ? 0 : job.ending->exit.code, array->highest_exit_code));
}

void mail_requeue(State& state, const Job& job) {
    if (asks_for(state, job, "REQUEUE")) send_with_run_time(state, job, "Requeued");
}

void mail_invalid_dependency(State& state, const Job& job) {
    if (asks_for(state, job, "INVALID_DEPEND") && (!is_summed_up(state, job) || job.id == job.submission()))
        send(state, job, "Invalid dependency");
}

std::optional<Time> next_reminder(const State& state, const Job& job) {
    const std::optional<std::uint32_t> percent = next_percent(state, job);
    if (!percent) return std::nullopt;
    return job.run->started + job.run->suspended_for + job.time_limit * *percent / 100;
}

void mail_reminder(State& state, Job& job) {
    job.run->reminded = *next_percent(state, job);
    state.jobs.touch(job);
    send_with_run_time(state, job, fmt::format("Reached {}% of time limit", job.run->reminded));
}

void mail_user(State& state, const std::string& user, std::string_view subject, std::string body) {
    const Site& site = state.site();
    if (site.mail_program.empty() || !is_plain_address(user)) return;
    state.effects.mails.emplace_back(with_domain(site, user), printable(fmt::format("{}: {}", site.name, subject)),
                                     std::vector{"SLURM_CLUSTER_NAME=" + site.name}, std::move(body));
}

std::optional<std::string> mail_warning(const Site& site, const JobRequest& request) {
    if (request.mail_types.empty()) return std::nullopt;
    if (site.mail_program.empty()) return "this cluster sends no mail; `berth wait JOB` returns when a job ends";
    if (request.mail_user.empty() || are_plain_addresses(request.mail_user)) return std::nullopt;
    return "--mail-user is not a plain address, so the mail goes to the job's owner";
}

}  // namespace berth
