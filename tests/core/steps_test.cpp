#include <csignal>

#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

/// The controller's side of an srun.
class Srun {
public:
    /// In a job, for one CPU a task.
    Srun(TestCluster& cluster, JobId job, std::uint32_t tasks, const Identity& caller = alice) : cluster_{cluster} {
        attend_.mutable_job()->set_id(std::to_underlying(job));
        attend_.set_key(std::int64_t{std::to_underlying(job)} * 1000 +
                        cluster.state().now.time_since_epoch().count() % 1000);
        encode(StepRequest{.resources = {.tasks = tasks}, .exact = true}, *attend_.mutable_step());
        cluster.pass(1s);
        send_again(caller);
    }

    /// Alone.
    Srun(TestCluster& cluster, std::string_view options) : cluster_{cluster} {
        proto::Request request = cluster.submission(options);
        request.mutable_submit()->mutable_submission()->mutable_request()->set_kind(std::to_underlying(JobKind::Srun));
        attend_.set_holds_job(true);
        attend_.set_key(1);
        attend_.mutable_step();
        *request.mutable_submit()->mutable_attend() = attend_;
        channel_ = cluster.send(request);
        attend_.mutable_job()->set_id(last().standing().job().jobs(0).id());
    }

    JobId job() const { return JobId{attend_.job().id()}; }

    const proto::Reply& last() {
        for (proto::Reply& reply : cluster_.replies(channel_)) last_ = std::move(reply);
        return last_;
    }

    std::optional<Step> step() {
        if (!last().standing().has_step()) return std::nullopt;
        attend_.set_known_step(last_.standing().step().id());
        return decoded<Step>(last_.standing().step());
    }

    void send_again(const Identity& caller = alice) {
        proto::Request request;
        *request.mutable_attend() = attend_;
        channel_ = cluster_.send(request, caller);
    }

    void die() {
        proto::FromAgent message;
        message.set_caller_gone(channel_);
        cluster_.tell(message);
    }

    void end_tasks(const std::string& node, const Ending& ending = {}) {
        proto::FromAgent message;
        *message.mutable_steps_ended()->mutable_attempt() = cluster_.agent(node).attempts.at(job()).attempt();
        proto::StepEnd& end = *message.mutable_steps_ended()->add_ends();
        end.set_step(std::to_underlying(step()->id));
        end.set_node(node);
        encode(ending, *end.mutable_ending());
        cluster_.tell(message, node);
    }

private:
    TestCluster& cluster_;
    proto::Attend attend_;
    std::uint64_t channel_ = 0;
    proto::Reply last_;
};

JobState state_of(const proto::StepOrder& order) { return decoded<Step>(order.step()).state; }

TEST(Steps, AStepHasTheWorstExitAndTheSummedUsageOfItsNodes) {
    auto cluster = TestCluster::of_hosts("NodeName=n[1-2]");
    Srun srun{cluster, cluster.submit("-N2"), 2};
    srun.end_tasks("n2", {.outcome = JobState::Failed, .exit = {5}, .usage = {3s, 0s, 900, 1, "n2", 900}});
    EXPECT_TRUE(srun.last().more());
    srun.end_tasks("n1", {.usage = {2s, 0s, 100, 0, "n1", 100}});
    EXPECT_FALSE(srun.last().more());

    cluster.restart();
    const Step stored = cluster.history().at(0).run->steps.at(0);
    EXPECT_EQ(stored, srun.step());
    EXPECT_EQ(stored.state, JobState::Failed);
    EXPECT_EQ(stored.ending->exit.code, 5);
    EXPECT_EQ(stored.ending->usage, (Usage{5s, 0s, 900, 1, "n2", 1000}));
}

TEST(Steps, AStepWaitsForItsCpusAndStartsWhenTheyComeFree) {
    auto cluster = TestCluster::of_hosts("NodeName=n1 CPUs=2");
    const JobId job = cluster.submit("-n2");
    Srun first{cluster, job, 2};
    Srun second{cluster, job, 1};
    EXPECT_FALSE(second.step());
    first.end_tasks("n1");
    EXPECT_EQ(second.step()->id, StepId{1});
}

TEST(Steps, OnlyTheOwnerStartsOne) {
    auto cluster = TestCluster::of_hosts("NodeName=n1");
    const JobId job = cluster.submit("");
    EXPECT_EQ(decoded<Refusal>(Srun(cluster, job, 1, bob).last().refusal()).denial, Denial::AccessDenied);
    EXPECT_THAT(cluster.agent("n1").steps, IsEmpty());
}

TEST(Steps, ARepeatedRequestFindsItsStepAndNumbersGoOnThroughARestart) {
    auto cluster = TestCluster::of_hosts("NodeName=n1 CPUs=2");
    const JobId job = cluster.submit("-n2");
    Srun first{cluster, job, 1};
    cluster.restart();
    first.send_again();  // As if the answer had been lost.
    EXPECT_THAT(cluster.job(job).run->steps, SizeIs(1));

    first.end_tasks("n1");
    cluster.restart();
    first.send_again();
    EXPECT_FALSE(first.last().more());
    EXPECT_EQ(Srun(cluster, job, 1).step()->id, StepId{1});
}

TEST(Steps, ADeadSrunTakesItsStepAndLeavesTheJob) {
    auto cluster = TestCluster::of_hosts("NodeName=n1");
    const JobId job = cluster.submit("");
    Srun{cluster, job, 1}.die();
    EXPECT_EQ(state_of(cluster.agent("n1").steps.back()), JobState::Completing);
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));
}

TEST(Steps, ADeadSrunTakesTheJobThatItMadeEvenFromTheQueue) {
    auto cluster = TestCluster::of_hosts("NodeName=n1");
    Srun running{cluster, ""};
    Srun waiting{cluster, ""};
    waiting.die();
    running.die();
    cluster.end(running.job(), 0, "n1");
    EXPECT_THAT(cluster.job(running.job()), Is(JobState::Cancelled));
    EXPECT_THAT(cluster.job(waiting.job()), Is(JobState::Cancelled));
}

TEST(Steps, AnSrunHasAWhileToComeBackAfterARestart) {
    auto cluster = TestCluster::of_hosts("NodeName=n1 CPUs=2");
    Srun returning{cluster, ""};
    Srun lost{cluster, ""};
    cluster.restart();
    cluster.pass(20s);
    returning.send_again();
    EXPECT_THAT(cluster.job(lost.job()), Is(JobState::Running));
    cluster.pass(1h);
    EXPECT_THAT(cluster.job(lost.job()), Is(JobState::Completing));
    EXPECT_THAT(cluster.job(returning.job()), Is(JobState::Running));
    EXPECT_EQ(cluster.job(returning.job()).run->steps.at(0).state, JobState::Running);
}

TEST(Steps, ALoneSrunsJobEndsAsItsStepDoes) {
    auto cluster = TestCluster::of_hosts("NodeName=n[1-2]");
    Srun srun{cluster, "-N2"};
    srun.end_tasks("n1");
    srun.end_tasks("n2", {.outcome = JobState::Failed, .exit = {7}});
    for (const char* const host : {"n1", "n2"}) cluster.end(srun.job(), 0, host);
    EXPECT_FALSE(srun.last().more());
    EXPECT_THAT(cluster.job(srun.job()), Is(JobState::Failed));
    EXPECT_EQ(cluster.job(srun.job()).ending->exit.code, 7);
}

TEST(Steps, ALostHostEndsAStepOnTheOthers) {
    auto cluster = TestCluster::of_hosts("SlurmdTimeout=20\nNodeName=n[1-2]");
    Srun srun{cluster, "-N2"};
    cluster.agent("n2").is_silent = true;
    cluster.pass(30s);
    cluster.end(srun.job(), 0, "n1");
    EXPECT_EQ(srun.step()->state, JobState::NodeFail);
    EXPECT_THAT(cluster.job(srun.job()), Is(JobState::NodeFail));
}

TEST(Steps, ASignalGoesToEveryHostAndNamesItsStep) {
    auto cluster = TestCluster::of_hosts("NodeName=n[1-2]");
    Srun srun{cluster, cluster.submit("-N2"), 2};
    const auto signal = [](proto::ActOnJobs& action) { action.mutable_signal()->set_number(SIGUSR1); };
    EXPECT_THAT(cluster.act("1.4", signal), IsRefused(Denial::InvalidJobId));
    ASSERT_TRUE(cluster.act("1.0", signal));
    for (const char* const host : {"n1", "n2"}) {
        const proto::SendSignal& sent = cluster.agent(host).signals.at(0);
        EXPECT_TRUE(sent.has_only_step() && sent.to_steps() && !sent.to_script());
    }
}

TEST(Steps, MaxStepCountHolds) {
    auto cluster = TestCluster::of_hosts("MaxStepCount=1\nNodeName=n1");
    const JobId job = cluster.submit("");
    Srun{cluster, job, 1}.end_tasks("n1");
    EXPECT_EQ(decoded<Refusal>(Srun(cluster, job, 1).last().refusal()).denial, Denial::TooManySteps);
}

}  // namespace
}  // namespace berth
