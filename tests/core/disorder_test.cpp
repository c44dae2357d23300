/// News that comes late, and a clock that goes back. The fault simulation explores these at random.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "api/convert.h"
#include "config/load.h"
#include "request/parse_line.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

/// The state machine alone, so that the test chooses the order of its events.
class Disorder : public testing::Test {
protected:
    Effects happen(Event event) {
        cluster.apply(now, std::move(event));
        return cluster.settle(now);
    }

    AgentId connect() {
        happen(AgentArrived{AgentId{++last_number}, {"", true}});
        return AgentId{last_number};
    }

    void greet(AgentId agent, std::uint64_t spool = 1) {
        AgentSpoke event{agent};
        event.message.mutable_hello()->set_spool(spool);
        happen(std::move(event));
    }

    Effects ask(AgentId agent, const proto::Request& request) {
        AgentSpoke event{agent};
        proto::Relayed& relayed = *event.message.mutable_relayed();
        relayed.set_channel(++last_number);
        encode(alice, *relayed.mutable_caller());
        relayed.set_request(request.SerializeAsString());
        return happen(std::move(event));
    }

    JobId submit(AgentId agent, std::string_view options) {
        proto::Request request;
        encode(parse_job_options(options, now).value(), *request.mutable_submit()->mutable_submission());
        return ask(agent, request).changes.submissions.at(0).first.job;
    }

    /// Returns the record for the store.
    Job end(AgentId agent, Attempt attempt) {
        AgentSpoke event{agent};
        attempt.to(*event.message.mutable_ended()->mutable_attempt());
        encode(Ending{.time = now}, *event.message.mutable_ended()->mutable_ending());
        return happen(std::move(event)).changes.jobs.at(0);
    }

    bool runs(Attempt attempt) const {
        const Job* const job = cluster.state().jobs.find(attempt.job);
        return job != nullptr && job->state == JobState::Running && job->restarts == attempt.restarts;
    }

    Time now{std::chrono::sys_days{std::chrono::January / 1 / 2030}};
    Cluster cluster{now, {}, parse_site("NodeName=n[1-2]\nPartitionName=main Nodes=ALL Default=YES").value().site, {}};
    std::uint64_t last_number = 0;
};

TEST_F(Disorder, AHelloOnAnEarlierConnectionIsIgnored) {
    const AgentId before_reboot = connect();
    const AgentId present = connect();
    greet(present, 2);
    const JobId job = submit(present, "");
    greet(before_reboot, 1);
    EXPECT_TRUE(runs({job, 0}));
    EXPECT_EQ(cluster.state().hosts.at("").agent, present);
}

TEST_F(Disorder, SoItIsOnceTheLaterConnectionHasGone) {
    const AgentId before_reboot = connect();
    const AgentId later = connect();
    greet(later, 2);
    const JobId job = submit(later, "");
    happen(AgentLost{later});
    greet(before_reboot, 1);
    EXPECT_TRUE(runs({job, 0}));
}

TEST_F(Disorder, AfterIsMetByAStartThatTheClockHasGoneBackPast) {
    const AgentId agent = connect();
    greet(agent);
    const JobId first = submit(agent, "");
    now -= 1h;
    EXPECT_TRUE(runs({submit(agent, fmt::format("-d after:{}", first)), 0}));
}

TEST_F(Disorder, ARequeueThatReadTheHistoryEarlyDoesNotRepeatAnAttempt) {
    const AgentId agent = connect();
    greet(agent);
    const JobId job = submit(agent, "--requeue");
    Pasts pasts;
    pasts[to_string(JobRef{job})].add(end(agent, {job, 0}), 1);

    proto::Request requeue;
    encode(JobRef{job}, *requeue.mutable_act_on_jobs()->mutable_filter()->add_jobs());
    requeue.mutable_act_on_jobs()->mutable_requeue();
    const Channel quick = ask(agent, requeue).recalls.at(0).channel;
    const Channel slow = ask(agent, requeue).recalls.at(0).channel;
    happen(Recalled{quick, pasts});
    ASSERT_TRUE(runs({job, 1}));
    end(agent, {job, 1});

    const Effects effects = happen(Recalled{slow, pasts});
    EXPECT_FALSE(runs({job, 1}));
    EXPECT_THAT(effects.messages, testing::SizeIs(1));
}

TEST_F(Disorder, AJobThatRanAgainWhileTheHistoryWasReadIsAskedForAgain) {
    const AgentId agent = connect();
    greet(agent);
    const JobId job = submit(agent, "--requeue");
    const std::string name = to_string(JobRef{job});
    Pasts pasts;
    pasts[name].add(end(agent, {job, 0}), 1);

    proto::Request requeue;
    encode(JobRef{job}, *requeue.mutable_act_on_jobs()->mutable_filter()->add_jobs());
    requeue.mutable_act_on_jobs()->mutable_requeue();
    const Channel quick = ask(agent, requeue).recalls.at(0).channel;
    proto::Request dependent;
    encode(parse_job_options("-d afterany:" + name, now).value(), *dependent.mutable_submit()->mutable_submission());
    const Channel slow = ask(agent, dependent).recalls.at(0).channel;
    happen(Recalled{quick, pasts});
    end(agent, {job, 1});

    ASSERT_THAT(happen(Recalled{slow, {{name, Past{}}}}).recalls, testing::SizeIs(1));
    EXPECT_THAT(happen(Recalled{slow, pasts}).changes.submissions, testing::SizeIs(1));
}

TEST_F(Disorder, ADeposedLeaderBringsBackNoJobWhoseIdItHasYetToGiveOut) {
    const AgentId agent = connect();
    greet(agent);
    const JobId own = submit(agent, "--requeue");
    Job successors = end(agent, {own, 0});
    successors.id = cluster.state().jobs.next_id();
    Pasts pasts;
    pasts[to_string(JobRef{successors.id})].add(successors, 1);

    proto::Request requeue;
    encode(JobRef{successors.id}, *requeue.mutable_act_on_jobs()->mutable_filter()->add_jobs());
    requeue.mutable_act_on_jobs()->mutable_requeue();
    happen(Recalled{ask(agent, requeue).recalls.at(0).channel, pasts});
    EXPECT_TRUE(runs({submit(agent, ""), 0}));
}

TEST_F(Disorder, AJobThatEndsWhileTheHistoryIsReadIsStillExplained) {
    const AgentId agent = connect();
    greet(agent);
    const JobId job = submit(agent, "");
    const std::string name = to_string(JobRef{job});
    proto::Request why;
    encode(JobRef{job}, *why.mutable_explain()->mutable_job());
    const Channel channel = ask(agent, why).recalls.at(0).channel;
    Pasts pasts;
    pasts[name].add(end(agent, {job, 0}), 1);

    ASSERT_THAT(happen(Recalled{channel, {{name, Past{}}}}).recalls, testing::SizeIs(1));
    EXPECT_THAT(happen(Recalled{channel, pasts}).messages.at(0).message.answer().reply(),
                testing::HasSubstr("completed"));
}

}  // namespace
}  // namespace berth
