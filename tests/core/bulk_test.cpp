/// Work on more jobs than one turn takes: it gives the same result, and other requests are served meanwhile.

#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

constexpr int many = 3500;

void submit_many(TestCluster& cluster, std::string_view options, const Identity& owner = alice) {
    const proto::Request request = cluster.submission(options);
    cluster.together([&] {
        for (int job = 0; job < many; ++job) cluster.send(request, owner);
    });
}

TEST(Bulk, ACancellationLetsOthersInAndSparesAJobThatComesMeanwhile) {
    TestCluster cluster{"NodeName=n1 CPUs=1"};
    submit_many(cluster, "--hold");
    proto::Request scancel;
    scancel.mutable_act_on_jobs()->mutable_cancel();
    std::uint64_t cancelling = 0;
    std::uint64_t submitting = 0;
    std::optional<std::uint64_t> left_when_answered;
    cluster.after_settling = [&] {
        if (!cluster.replies(submitting).empty()) left_when_answered = cluster.state().jobs.task_count();
    };
    cluster.together([&] {
        cancelling = cluster.send(scancel);
        submitting = cluster.send(cluster.submission("--hold -J late"));
    });

    EXPECT_GT(left_when_answered, 1000);
    EXPECT_EQ(cluster.replies(cancelling).at(0).outcomes().succeeded(), many);
    ASSERT_THAT(cluster.queue(), SizeIs(1));
    EXPECT_EQ(cluster.queue().front().request().name, "late");
}

TEST(Bulk, NothingStartsOutOfTurnWhileALongQueueIsLaidOutAgain) {
    TestCluster cluster{"NodeName=n1 CPUs=1"};
    cluster.set_node("n1", proto::UpdateNodes::DRAIN);
    submit_many(cluster, "--nice=10000");
    const JobId urgent = cluster.submit("");

    proto::Request resume;
    resume.mutable_update_nodes()->set_nodes("n1");
    resume.mutable_update_nodes()->set_state(proto::UpdateNodes::RESUME);
    resume.mutable_update_nodes()->set_weight(2);
    ASSERT_TRUE(cluster.ask(resume, root));
    EXPECT_THAT(cluster.agent().launches, ElementsAre(urgent));
    EXPECT_EQ(cluster.state().layout->queues.front().waiting, many);
}

TEST(Bulk, WhileRunningJobsAreLaidOutAgainTheyMayEndAndNoOneSeesTheirNodesIdle) {
    TestCluster cluster{fmt::format("NodeName=n1 CPUs={}", many)};
    submit_many(cluster, "");
    const JobId first = cluster.submit("");
    const JobId second = cluster.submit("");
    proto::Request reweigh;
    reweigh.mutable_update_nodes()->set_nodes("n1");
    reweigh.mutable_update_nodes()->set_weight(2);
    proto::Request sinfo;
    sinfo.mutable_describe_cluster()->set_with_nodes(true);
    std::uint64_t asking = 0;
    cluster.together([&] {
        cluster.send(reweigh, root);
        cluster.send(reweigh, root);
        cluster.end(JobId{many});
        asking = cluster.send(sinfo);
    });

    EXPECT_GE(cluster.replies(asking).at(0).cluster().nodes(0).allocated_cpus(), many - 1);
    EXPECT_THAT(cluster.job(first), RunsOn("n1"));
    EXPECT_THAT(cluster.job(second), Waits(Reason::Resources));
    EXPECT_EQ(cluster.state().planner().running_count(), many);
}

TEST(Bulk, ALongerReservationIsLongerForEveryJobThatItDrewIn) {
    TestCluster cluster{fmt::format("NodeName=n1 CPUs={}", many)};
    Reservation course{.name = "course",
                       .start = cluster.now(),
                       .duration = 1h,
                       .nodes = "n1",
                       .users = {"alice"},
                       .flags = {ReservationFlag::Magnetic}};
    ASSERT_TRUE(cluster.reserve(course));
    submit_many(cluster, "-t 30");
    course.duration = 2h;
    ASSERT_TRUE(cluster.reserve(course));

    EXPECT_EQ(cluster.job(JobId{many}).run->cutoff, cluster.now() + 2h);
}

TEST(Bulk, NoJobOfALongListStartsBecauseAnotherOfItWasCancelledFirst) {
    TestCluster cluster{"NodeName=n1 CPUs=1"};
    submit_many(cluster, "--hold");
    const JobId last = cluster.submit("-d afterany:1");
    proto::Request scancel;
    scancel.mutable_act_on_jobs()->mutable_cancel();
    for (std::uint32_t id = 1; id <= std::to_underlying(last); ++id)
        scancel.mutable_act_on_jobs()->mutable_filter()->add_jobs()->set_id(id);

    EXPECT_EQ(cluster.ask(scancel)->outcomes().succeeded(), many + 1);
    EXPECT_THAT(cluster.agent().launches, ElementsAre());
}

TEST(Bulk, AnAgentOfManyJobsIsSentOnlyThoseThatItLacks) {
    TestCluster cluster{fmt::format("NodeName=n1 CPUs={}", many)};
    submit_many(cluster, "");
    const JobId next = cluster.submit("");
    const JobId lost{many - 1};
    cluster.agent().attempts.erase(lost);
    cluster.agent().launches.clear();
    cluster.together([&] {
        cluster.restart();
        cluster.end(JobId{many});
    });

    EXPECT_THAT(cluster.agent().launches, ElementsAre(lost, next));
    EXPECT_THAT(cluster.job(JobId{many}), Is(JobState::Completed));
    EXPECT_FALSE(cluster.agent().attempts.at(JobId{1}).has_stop());
}

TEST(Bulk, AllTheJobsOfASilentHostAreWrittenOff) {
    auto cluster = TestCluster::of_hosts(fmt::format("SlurmdTimeout=20\nNodeName=n1 CPUs={}", many));
    submit_many(cluster, "--no-requeue");
    cluster.agent("n1").is_silent = true;
    cluster.pass(30s);

    EXPECT_EQ(cluster.state().jobs.task_count(), 0);
    EXPECT_THAT(cluster.why(JobId{many}), testing::HasSubstr("n1 stopped responding"));
    EXPECT_EQ(cluster.state().conditions.at("n1").reason, "Not responding");
}

TEST(Bulk, AFailureRunsDownALongChain) {
    TestCluster cluster{"NodeName=n1 CPUs=1"};
    const JobId first = cluster.submit("");
    cluster.together([&] {
        for (int job = 0; job < many; ++job) {
            cluster.send(cluster.submission(
                fmt::format("--kill-on-invalid-dep=yes -d afterok:{}", std::to_underlying(first) + job)));
        }
    });
    ASSERT_EQ(cluster.state().jobs.task_count(), many + 1);

    cluster.end(first, 1);
    EXPECT_EQ(cluster.state().jobs.task_count(), 0);
    EXPECT_EQ(cluster.history().size(), many + 1);
    EXPECT_TRUE(cluster.state().census.empty());
}

TEST(Bulk, AmongTensOfThousandsOfShapesTheFirstThatFitsStarts) {
    constexpr int shapes = 40'000;
    TestCluster cluster{"SelectTypeParameters=CR_Core_Memory\nNodeName=n1 CPUs=1 RealMemory=100000"};
    JobId running = cluster.submit("");
    proto::Request request = cluster.submission("");
    cluster.together([&] {
        for (int shape = 0; shape < shapes; ++shape) {
            request.mutable_submit()->mutable_submission()->mutable_request()->mutable_resources()->set_memory_per_node(
                1 + shape * 7919 % shapes);
            cluster.send(request);
        }
    });

    for (int round = 0; round < 3; ++round) {
        cluster.end(running);
        running = JobId{std::to_underlying(running) + 1};
        EXPECT_EQ(cluster.agent().launches.back(), running);
    }
}

TEST(Bulk, JobsThatWerePackedAwayReadAsTheyWereSubmittedOrUpdated) {
    TestCluster cluster{"NodeName=n1 CPUs=1"};
    const JobId job = cluster.submit("--hold -J before --comment=kept");
    cluster.together([&] {
        for (int other = 0; other < many; ++other)
            cluster.send(cluster.submission("--hold -J " + std::to_string(other)), bob);
    });
    ASSERT_FALSE(cluster.state().jobs.find(job)->spec.is_unpacked());
    ASSERT_TRUE(cluster.update(job, [](proto::JobRequest& request) { request.set_name("after"); }));

    cluster.restart();
    EXPECT_EQ(cluster.state().jobs.find(job)->request().name, "after");
    EXPECT_EQ(cluster.state().jobs.find(job)->request().comment, "kept");
}

}  // namespace
}  // namespace berth
