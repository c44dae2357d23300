#include "faults/users.h"

#include <array>

#include "api/client.h"
#include "api/convert.h"
#include "request/parse_line.h"

namespace berth::faults {
namespace {

constexpr std::uint32_t array_size = 3;

constexpr auto sizes = std::to_array<std::string_view>({
    "-n1 --mem=500",
    "-n1 --mem=500",
    "-c2 --mem=3000",
    "-c3 --mem=1000 --gres=gpu:1",
    "-n1 --mem=500 --gres=gpu:2",
    "-n1 --mem=500 -L solver",
    "-N2 --mem=500",
    "-N2 -c2 --mem=500 --no-kill",
    "-N3 --mem=500 --exclusive",
});

}  // namespace

Users::Users(World& world, Witness& witness, std::deque<Agent>& agents)
    : world_{world}, witness_{witness}, agents_{agents} {
    world_.after(1s, [this] { run_next(); });
}

void Users::run_next() {
    if (world_.is_stormy()) {
        accepted_.empty() || world_.below(5) < 3 ? submit() : act();
        return world_.after(world_.up_to(world_.one_in(3) ? 20ms : 8s), [this] { run_next(); });
    }
    proto::Request request;
    request.mutable_act_on_jobs()->mutable_release();
    run("release all", std::move(request));
    world_.after(15s, [this] { run_next(); });
}

void Users::submit() {
    const std::string options = choose_options();
    Submission submission = must(parse_job_options(options, world_.clock(0s)));
    const std::string name = fmt::format("s{}", ++submissions_);
    submission.request.name = submission.payload.script = name;
    witness_.submitting(name, submission.array.empty() ? 1 : array_size);
    world_.trace("user", "{} is sbatch {}", name, options);

    proto::Request request;
    encode(submission, *request.mutable_submit()->mutable_submission());
    request.mutable_submit()->set_key(world_.random());
    run(name, std::move(request));
}

std::string Users::choose_options() {
    std::string options{sizes[world_.below(sizes.size())]};
    if (world_.one_in(3)) options += " -t1";
    if (world_.one_in(4)) options += " --no-requeue";
    if (world_.one_in(12)) options += " --hold";
    if (world_.one_in(6)) options += fmt::format(" --array=1-{}{}", array_size, world_.one_in(2) ? "%1" : "");
    if (!accepted_.empty() && world_.one_in(4)) {
        constexpr auto kinds = std::to_array<std::string_view>({"after", "afterok", "afternotok", "afterany"});
        const std::string_view kind = kinds[world_.below(kinds.size())];
        options += fmt::format(" --kill-on-invalid-dep=yes -d {}:{}", kind, recent_job());
    }
    return options;
}

void Users::act() {
    const JobId job = recent_job();
    const std::string ref =
        world_.one_in(6) ? fmt::format("{}_{}", job, 1 + world_.below(array_size)) : fmt::format("{}", job);
    proto::Request request;
    proto::ActOnJobs& action = *request.mutable_act_on_jobs();
    encode(must(parse_job_ref(ref)), *action.mutable_filter()->add_jobs());
    const std::uint32_t choice = world_.below(8);
    if (choice < 2) {
        action.mutable_cancel();
        witness_.asked(job, JobState::Cancelled);
        run("cancel " + ref, std::move(request));
    } else if (choice < 6) {
        action.mutable_requeue()->set_hold(choice == 2);
        witness_.asked(job, JobState::Requeued);
        if (world_.one_in(3)) run("requeue " + ref, request);
        run("requeue " + ref, std::move(request));
    } else if (choice == 6) {
        action.mutable_hold();
        run("hold " + ref, std::move(request));
    } else {
        action.mutable_release();
        run("release " + ref, std::move(request));
    }
}

void Users::run(std::string name, proto::Request request) {
    ++commands_running_;
    Agent& agent = agents_[world_.below(agents_.size())];
    world_.trace("user", "{}, on {}", name, agent.host());
    send({std::move(name), agent, std::move(request), world_.now() + Client::default_patience});
}

void Users::send(const Command& command) {
    command.agent.relay(user_, command.request,
                        [this, command](const proto::Reply& reply) { take_reply(command, reply); });
}

void Users::take_reply(Command command, const proto::Reply& reply) {
    const auto is = [&](Denial denial) {
        return reply.has_refusal() && decoded<Refusal>(reply.refusal()).denial == denial;
    };
    const bool is_repeat = command.request.has_submit() && is(Denial::Interrupted);
    if ((is_repeat || is(Denial::Unavailable)) && world_.now() < command.deadline) {
        if (is_repeat) world_.count("submission is repeated");
        if (is_repeat && world_.has(Plant::FreshKeyOnRetry)) command.request.mutable_submit()->set_key(world_.random());
        return world_.after(world_.up_to(2s), [this, command] { send(command); });
    }
    --commands_running_;
    if (reply.has_refusal() && !is(Denial::Unavailable) && !is(Denial::Interrupted))
        witness_.refused(command.name, decoded<Refusal>(reply.refusal()));
    if (!reply.has_accepted()) return;
    const JobId id = accepted_.emplace_back(JobId{reply.accepted().job()});
    world_.trace("user", "{} is accepted as job {}", command.name, id);
    world_.count("submission is accepted");
    witness_.accepted(command.name, id);
}

JobId Users::recent_job() {
    return accepted_[accepted_.size() - 1 - world_.below(std::min<std::size_t>(accepted_.size(), 3))];
}

}  // namespace berth::faults
