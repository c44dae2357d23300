#include "core/transfers.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "core/running.h"

namespace berth {
namespace {

constexpr std::size_t most_copies_told = 5;

/// To every record of the job that is still to end. Nothing ends here, since this is called while another job does.
void give_turn(State& state, JobId id, const std::optional<Ending>& doom = {}) {
    for (const JobId record : state.jobs.named({id})) {
        Job& job = *state.jobs.find(record);
        job.staging->is_free = true;
        job.staging->doom = doom;
        // sacct leaves out a job that was never eligible, and this failure is one to be seen.
        if (doom && !job.is_transfer()) job.eligible = state.now;
        state.jobs.touch(job);
        state.to_review.push_back(record);
        if (doom && job.run && !job.ending) stop(state, job, *doom);
    }
}

Ending failed_stage_in(const Job& transfer) {
    const std::string& cause = transfer.ending->explanation;
    const std::string fate = transfer.state == JobState::Failed && !cause.empty()
                                 ? "failed: " + cause
                                 : fmt::format("ended as {} while it was to copy {}", to_string(transfer.state),
                                               to_string(transfer.files->copies.front()));
    return {.outcome = JobState::Failed,
            .exit = {.code = 1},
            .explanation = fmt::format("its stage-in, job {}, {}", transfer.id, fate)};
}

void explain_stages(const State& state, const Job& job, const Narrative& story) {
    const Staging& staging = *job.staging;
    if (job.state == JobState::Pending && !staging.is_free) {
        story.say(job.reason == Reason::StageIn
                      ? fmt::format("It waits for job {0} to stage its files in; see `berth why {0}`.", *staging.in)
                      : fmt::format("After that, job {} stages its files in.", *staging.in));
    }
    if (staging.out && state.jobs.find(*staging.out) != nullptr)
        story.say(fmt::format("Job {} stages its files out afterwards.", *staging.out));
    else if (staging.out && job.run)
        story.say(fmt::format("`berth why {}` says how its stage-out ended.", *staging.out));
}

}  // namespace

Verdict<> steer(const Site& site, JobRequest& request) {
    const std::string& partition = site.transfer_partition;
    if (request.kind != JobKind::Transfer) {
        if (partition.empty() || std::ranges::count(split_list(request.partitions), partition) == 0) return {};
        return refuse(Denial::InvalidPartition, fmt::format("{} only runs the copies of `berth transfer`", partition));
    }
    if (partition.empty())
        return refuse(Denial::NotSupported,
                      "this cluster has no transfer nodes; TransferNodes in berth.conf names them");
    request.partitions = partition;
    request.resources = {.gres = fmt::format("{}:1", transfer_slot)};
    request.requeue = true;
    // So that it runs up to a maintenance window, and goes on afterwards.
    request.min_time = 1min;
    return {};
}

Boxed<Staging> staging_of(const proto::Submission& submission, JobId id) {
    if (submission.stage_in().empty() && submission.stage_out().empty()) return {};
    Staging staging{id};
    std::uint32_t last = std::to_underlying(id);
    if (!submission.stage_in().empty()) staging.in = JobId{++last};
    if (!submission.stage_out().empty()) staging.out = JobId{++last};
    staging.is_free = !staging.in;
    return Boxed{staging};
}

proto::Submission stage_for(const Job& job, std::string_view name,
                            const google::protobuf::RepeatedPtrField<proto::Copy>& copies, std::uint32_t umask) {
    const JobRequest& own = job.request();
    const bool tells_of_end = name == "stage-out" && own.mail_types.contains("STAGE_OUT");
    const char* const mail_types = tells_of_end ? "END,FAIL" : own.mail_types.empty() ? "" : "FAIL";
    const Submission stage{
        .request = {.kind = JobKind::Transfer,
                    .name = std::string{name},
                    .account = own.account,
                    .mail_user = own.mail_user,
                    .mail_types = mail_types,
                    .nice = own.nice},
        .files = {.work_dir = job.files->work_dir, .submit_dir = job.files->submit_dir},
        .payload = {.umask = umask},
    };
    proto::Submission message;
    encode(stage, message);
    *message.mutable_files()->mutable_copies() = copies;
    return message;
}

Reason await_turn(State& state, const Job& job) {
    if (job.is_transfer()) return Reason::Dependency;
    const Job* const transfer = state.jobs.find(*job.staging->in);
    if (transfer != nullptr && !transfer->staging->is_free) give_turn(state, transfer->id);
    return Reason::StageIn;
}

void pass_turn(State& state, const Job& job, const Past* array) {
    const Staging& staging = *job.staging;
    if (job.id == staging.in) {
        return give_turn(state, staging.job,
                         job.state == JobState::Completed ? std::nullopt : std::optional{failed_stage_in(job)});
    }
    if (job.id == staging.out || (job.array && array == nullptr)) return;

    const Ending needless{
        .outcome = JobState::Cancelled,
        .explanation = fmt::format("job {}, whose files it was to stage, {}", staging.job,
                                   job.state == JobState::Cancelled ? "was cancelled" : "never started")};
    // What a job that failed has left behind may be just what its owner needs.
    const bool has_results = job.array ? !staging.doom && (job.run || task_count(job) < job.array->count)
                                       : job.run && job.state != JobState::Cancelled;
    if (staging.in) give_turn(state, *staging.in, needless);
    if (staging.out) give_turn(state, *staging.out, has_results ? std::nullopt : std::optional{needless});
}

void explain_transfers(const State& state, const Job& job, const Narrative& story) {
    if (!job.is_transfer()) return job.staging ? explain_stages(state, job, story) : void();
    const std::vector<Copy>& copies = job.files->copies;
    for (const Copy& copy : std::span{copies}.first(std::min(copies.size(), most_copies_told)))
        story.say(fmt::format("It is a copy of {}", to_string(copy)));
    if (copies.size() > most_copies_told) story.say(fmt::format("It has {} more.", copies.size() - most_copies_told));
    if (job.state == JobState::Running)
        story.say(fmt::format("`berth transfer --watch={}` shows its progress.", job.id));
    if (job.state != JobState::Pending || !job.staging || job.staging->is_free) return;
    story.say(fmt::format("It waits for job {} to {}.", job.staging->job,
                          job.id == job.staging->in ? "be otherwise free to start" : "end"));
}

}  // namespace berth
