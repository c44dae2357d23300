#include <random>

#include <fmt/format.h>

#include "base/text.h"
#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr std::string_view three_queues = R"(
    NodeName=n[1-4] CPUs=2
    PartitionName=main Nodes=ALL Default=YES
    PartitionName=quick Nodes=n[3-4]
    PartitionName=secret Nodes=n4 Hidden=YES
)";

Verdict<proto::Reply> ask_for_queues(TestCluster& cluster, const Identity& caller) {
    proto::Request request;
    request.mutable_describe_cluster()->set_with_queues(true);
    return cluster.ask(request, caller);
}

/// "NAME RUNNING WAITING IDLE" for each.
std::vector<std::string> queues_of(TestCluster& cluster) {
    const proto::Reply reply = ask_for_queues(cluster, alice).value();
    std::vector<std::string> rows;
    for (const proto::QueueStatus& queue : reply.cluster().queues())
        rows.push_back(fmt::format("{} {} {} {}", queue.name(), queue.running(), queue.waiting(), queue.idle_nodes()));
    return rows;
}

std::vector<std::string> limits_of(TestCluster& cluster, const Identity& caller = alice) {
    proto::Request request;
    request.mutable_describe_cluster()->set_with_own_limits(true);
    const proto::Reply reply = cluster.ask(request, caller).value();
    std::vector<std::string> rows;
    for (const proto::LimitUse& use : reply.cluster().limits()) {
        rows.push_back(fmt::format("{}: {} {} {}/{}", use.owner(), use.name(), use.tres(),
                                   use.has_used() ? std::to_string(use.used()) : "-", use.limit()));
    }
    return rows;
}

TEST(Queues, APartlyUsedNodeIsNotIdleInAnyOfItsPartitions) {
    TestCluster cluster{three_queues};
    EXPECT_THAT(queues_of(cluster), ElementsAre("main 0 0 4", "quick 0 0 2"));
    const JobId job = cluster.submit("-n1 -w n3");
    EXPECT_THAT(queues_of(cluster), ElementsAre("main 1 0 3", "quick 0 0 1"));
    cluster.end(job);
    EXPECT_THAT(queues_of(cluster), ElementsAre("main 0 0 4", "quick 0 0 2"));
}

TEST(Queues, ANodeThatTakesNoJobIsNotIdle) {
    TestCluster cluster{three_queues};
    cluster.set_node("n1", proto::UpdateNodes::DRAIN);
    ASSERT_TRUE(cluster.reserve(
        {.name = "class", .start = cluster.now() + 1h, .duration = 1h, .nodes = "n4", .users = {"bob"}}));
    EXPECT_THAT(queues_of(cluster), ElementsAre("main 0 0 3", "quick 0 0 2"));
    cluster.pass(1h);
    EXPECT_THAT(queues_of(cluster), ElementsAre("main 0 0 2", "quick 0 0 1"));
}

TEST(Queues, EachTaskCountsAndAJobWaitsInAllOfItsPartitions) {
    TestCluster cluster{three_queues};
    cluster.submit("-p quick --array=1-100");
    const JobId either = cluster.submit("-p main,quick --hold");
    EXPECT_THAT(queues_of(cluster), ElementsAre("main 0 1 2", "quick 4 97 0"));
    ASSERT_TRUE(cluster.act(fmt::format("{}", either), [](proto::ActOnJobs& action) { action.mutable_release(); }));
    EXPECT_THAT(queues_of(cluster), ElementsAre("main 1 0 1", "quick 4 96 0"));
}

TEST(Queues, TheCountsAgreeWithTheListingWhateverHappens) {
    TestCluster cluster{three_queues};
    std::mt19937 random{7};
    const std::array requests{"-n1", "-p quick -n2", "-p quick,main", "-p secret,main -n2", "--array=1-5%2", "--hold"};
    for (int turn = 0; turn < 400; ++turn) {
        const std::vector<Job> before = cluster.queue();
        const unsigned choice = before.empty() ? 0 : random() % 10;
        const Job* const job = before.empty() ? nullptr : &before[random() % before.size()];
        const std::string id = job != nullptr ? fmt::format("{}", job->id) : "";
        if (choice < 3) cluster.submit(requests.at(random() % requests.size()));
        if (choice == 3 && job->run) cluster.end(job->id);
        if (choice == 4) std::ignore = cluster.cancel(job->id);
        if (choice == 5)
            std::ignore = cluster.act(id, [](proto::ActOnJobs& action) { action.mutable_requeue(); }, root);
        if (choice == 6)
            std::ignore = cluster.update(job->id, [](proto::JobRequest& to) { to.set_partitions("quick"); });
        if (choice == 7) cluster.end_overdue();
        if (choice == 8) turn % 2 == 0 ? cluster.restart() : cluster.reconfigure(three_queues);
        if (choice == 9)
            std::ignore = cluster.act(id + "_4", [](proto::ActOnJobs& action) { action.mutable_cancel(); });

        std::map<std::string, std::array<std::uint64_t, 2>> listed;
        for (const Job& each : cluster.queue()) {
            for (const std::string& name : split_list(each.partitions()))
                listed[name][each.run ? 0 : 1] += task_count(each);
        }
        const proto::Reply reply = ask_for_queues(cluster, root).value();
        for (const proto::QueueStatus& queue : reply.cluster().queues())
            ASSERT_THAT(listed[queue.name()], ElementsAre(queue.running(), queue.waiting())) << "turn " << turn;
    }
}

TEST(Queues, AreForOperatorsWhereNodesArePrivate) {
    TestCluster cluster{"PrivateData=nodes\nNodeName=n1"};
    EXPECT_EQ(ask_for_queues(cluster, alice).error().denial, Denial::AccessDenied);
    EXPECT_EQ(ask_for_queues(cluster, root).value().cluster().queues_size(), 1);
}

struct Shared : TestCluster {
    explicit Shared(std::string_view dump, std::string_view settings = "")
        : TestCluster{fmt::format("AccountingStorageEnforce=limits,qos\nNodeName=n[1-4] CPUs=8\n"
                                  "PartitionName=main Nodes=ALL Default=YES\n{}",
                                  settings)} {
        load(
            "Account - physics\nAccount - other\nParent - other\nUser - carol\nParent - physics\nUser - alice\nUser - "
            "bob");
        load(dump);
    }
};

TEST(OwnLimits, CountWhatEachOwnerCounts) {
    Shared cluster{"QOS - normal:MaxTRESPerUser=cpu=6:MaxWall=60\nAccount - physics:GrpTRES=cpu=20:MaxSubmitJobs=9"};
    cluster.submit("-n4");
    cluster.submit("-n4");
    cluster.submit("-n5", bob);
    EXPECT_THAT(limits_of(cluster), UnorderedElementsAre("user alice under QOS normal: MaxTRESPerUser cpu 4/6",
                                                         "QOS normal: MaxWallDurationPerJob jobs -/60",
                                                         "user alice in physics: MaxSubmitJobs jobs 2/9",
                                                         "account physics: GrpTRES cpu 9/20"));
    EXPECT_THAT(limits_of(cluster, carol), UnorderedElementsAre("user carol under QOS normal: MaxTRESPerUser cpu 0/6",
                                                                "QOS normal: MaxWallDurationPerJob jobs -/60"));
}

TEST(OwnLimits, AreThoseOfTheQosAndPartitionsThatTheUserMayUse) {
    Shared cluster{"QOS - long:MaxJobsPerUser=1\nQOS - gpu:MaxJobsPerUser=2\nQOS - staff:MaxJobsPerUser=3",
                   "PartitionName=dgx Nodes=n4 QOS=gpu AllowGroups=dgx"};
    cluster.load("Parent - physics\nUser - bob:QOS='long,normal':DefaultQOS=normal");
    EXPECT_THAT(limits_of(cluster), IsEmpty());
    EXPECT_THAT(limits_of(cluster, bob), UnorderedElementsAre("user bob under QOS gpu: MaxJobsPerUser jobs 0/2",
                                                              "user bob under QOS long: MaxJobsPerUser jobs 0/1"));
}

TEST(OwnLimits, AreThoseOfEveryQosWhereNoneIsWithheld) {
    TestCluster cluster{"AccountingStorageEnforce=limits\nNodeName=n1"};
    cluster.load("QOS - long:MaxJobsPerUser=1\nUser - alice");
    cluster.submit("--qos=long");
    EXPECT_THAT(limits_of(cluster), ElementsAre("user alice under QOS long: MaxJobsPerUser jobs 1/1"));
}

TEST(OwnLimits, LeaveOutOneThatAnotherOverrides) {
    Shared cluster{"QOS - normal:MaxJobsPerUser=5\nAccount - physics:MaxJobs=1"};
    EXPECT_THAT(limits_of(cluster), ElementsAre("user alice under QOS normal: MaxJobsPerUser jobs 0/5"));
}

TEST(OwnLimits, KeepOthersUseOfAQosPrivate) {
    Shared cluster{"QOS - normal:GrpTRES=cpu=20\nAccount - physics:GrpJobs=4", "PrivateData=usage"};
    cluster.submit("-n3", carol);
    cluster.submit("-n1", bob);
    EXPECT_THAT(limits_of(cluster), ElementsAre("QOS normal: GrpTRES cpu -/20", "account physics: GrpJobs jobs 1/4"));
    EXPECT_THAT(limits_of(cluster, root), Contains("QOS normal: GrpTRES cpu 4/20"));
}

}  // namespace
}  // namespace berth
