/// The commands that do one thing to each of a list of jobs.

#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/scontrol/verbs.h"

namespace berth::cli::scontrol {
namespace {

using Action = proto::ActOnJobs;

bool is_about_holds(const Action& action) { return action.has_hold() || action.has_release(); }

/// Slurm holds and releases by updating a job, and words the refusals of an update in its own way.
std::string_view wording(const Action& action, Denial denial, std::span<const Job> jobs) {
    if (denial == Denial::AlreadyDone && jobs.empty()) return to_string(Denial::InvalidJobId);
    if (!is_about_holds(action) && !action.has_update()) return to_string(denial);
    if (denial == Denial::AlreadyDone) return "Job has already finished";
    const bool is_stranger = denial == Denial::AccessDenied && !jobs.empty() && jobs[0].owner().uid != Uid{::getuid()};
    return to_string(is_stranger ? Denial::InvalidUser : denial);
}

void add_line(Error& error, std::string_view line) {
    error.message.append(error.message.empty() ? "" : "\n").append(line);
}

void add_failure(Error& error, const Action& action, std::string_view id, std::string_view words) {
    add_line(error, fmt::format("{} for job {}", words, id));
    if (is_about_holds(action)) add_line(error, fmt::format("slurm_suspend error: {}", words));
}

void add_failure(Error& error, Session& session, const Action& action, Failure failure) {
    auto& [ref, refusal] = failure;
    const auto jobs = list_jobs(session.client, {.jobs = {ref}, .states = all_job_states()}, {.hidden = true})
                          .value_or(std::vector<Job>{});
    const std::string_view words = wording(action, refusal.denial, jobs);
    if (error.hint.empty() && (!jobs.empty() || refusal.denial != Denial::AlreadyDone)) error.hint = refusal.hint;
    if (!ref.tasks && !jobs.empty() && jobs[0].array && jobs[0].submission() == ref.id) {
        ref.tasks.emplace();
        for (const Job& job : jobs) ref.tasks = *ref.tasks | *ref_to(job).tasks;
    }
    if (!ref.tasks) return add_failure(error, action, to_string(ref), words);
    add_line(error, fmt::format("{}_{}: {}", ref.id, ref.tasks->to_string(), words));
}

/// A word is a list of ids, "JobId=LIST" or "Name=NAME".
Result<> act(Session& session, Words words, const Action& action) {
    std::vector<std::string> lists;
    for (const std::string& word : words) {
        const auto [key, value] = Assignment{word};
        if (value && (equals_ignoring_case(key, "Name") || equals_ignoring_case(key, "JobName"))) {
            const std::vector<std::string> ids = BERTH_TRY(jobs_named(session, *value));
            if (ids.empty()) console.advise(fmt::format("no unfinished job is named {}", *value));
            lists.insert(lists.end(), ids.begin(), ids.end());
        } else {
            lists.emplace_back(value && abbreviates(key, "JobId", 3) ? *value : std::string_view{word});
        }
    }
    return act_on_each(session, lists, action);
}

template <class Choose>
Action make_action(Choose choose) {
    Action action;
    choose(action);
    return action;
}

Result<> put_back(Session& session, Words words, bool hold) {
    if (equals_ignoring_case(words[0], "Incomplete") || starts_with_ignoring_case(words[0], "State="))
        return fail(fmt::format("scontrol: error: {} is not supported", words[0]), "name the jobs to requeue by id");
    return act(session, words, make_action([&](Action& action) { action.mutable_requeue()->set_hold(hold); }));
}

}  // namespace

Result<std::vector<std::string>> jobs_named(Session& session, std::string_view name, std::vector<std::string> users) {
    const JobSelection selection{.users = std::move(users), .names = {std::string{name}}};
    const auto jobs =
        BERTH_TRY(or_fail("slurm_load_jobs error: ", list_jobs(session.client, selection, {.hidden = true})));
    std::vector<std::string> ids;
    ids.reserve(jobs.size());
    for (const Job& job : jobs) ids.push_back(to_string(ref_to(job)));
    return ids;
}

Result<> act_on_each(Session& session, Words job_lists, const Action& action) {
    Error error;
    JobSelection selection;
    for (const std::string& list : job_lists) {
        auto refs = parse_job_refs(list);
        const auto is_step = [](const JobRef& ref) { return !ref.step.empty(); };
        if (refs && !refs->empty() && std::ranges::none_of(*refs, is_step)) {
            std::ranges::move(*refs, std::back_inserter(selection.jobs));
            continue;
        }
        add_failure(error, action, refs ? list : refs.error().message, to_string(Denial::InvalidJobId));
        error.hint = "name jobs by id, as in 12,13_[1-4], or with Name=NAME";
    }
    selection.is_void = selection.jobs.empty();
    const auto outcomes = BERTH_TRY(or_fail("scontrol: error: ", act_on_jobs(session.client, selection, action)));
    for (const Failure& failure : outcomes.failures) add_failure(error, session, action, failure);
    if (outcomes.unlisted_failures > 0)
        add_line(error, fmt::format("{} more jobs were refused", outcomes.unlisted_failures));
    if (error.message.empty()) return {};
    return std::unexpected{std::move(error)};
}

Result<> hold(Session& session, Words words) {
    return act(session, words, make_action([](Action& action) { action.mutable_hold(); }));
}

Result<> hold_as_user(Session& session, Words words) {
    return act(session, words, make_action([](Action& action) { action.mutable_hold()->set_as_user(true); }));
}

Result<> release(Session& session, Words words) {
    return act(session, words, make_action([](Action& action) { action.mutable_release(); }));
}

Result<> requeue(Session& session, Words words) { return put_back(session, words, false); }

Result<> requeue_and_hold(Session& session, Words words) { return put_back(session, words, true); }

Result<> suspend(Session& session, Words words) {
    return act(session, words, make_action([](Action& action) { action.mutable_suspend(); }));
}

Result<> resume(Session& session, Words words) {
    return act(session, words, make_action([](Action& action) { action.mutable_resume(); }));
}

}  // namespace berth::cli::scontrol
