#include "core/permissions.h"

#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using proto::ActOnJobs;
using proto::Request;

/// An empty request of each kind that the protocol has, so that a new one cannot be left out.
std::vector<Request> every_request() {
    std::vector<Request> requests;
    for (int field = 1; field < 2048; ++field) {
        const int tag = field << 3 | 2;
        const std::string bytes{static_cast<char>(tag | 0x80), static_cast<char>(tag >> 7), 0};
        Request request;
        if (request.ParseFromString(bytes) && request.kind_case() != Request::KIND_NOT_SET) requests.push_back(request);
    }
    return requests;
}

TEST(Permissions, EveryRequestHasARowAndUsersAreKeptToTheirs) {
    const std::set for_admins{Request::kUpdateNodes,       Request::kUpdatePartition, Request::kReconfigure,
                              Request::kUpdateReservation, Request::kManageHosts,     Request::kChangeAccess};
    std::vector<Request> requests = every_request();
    // The agents see to this one.
    EXPECT_EQ(std::erase_if(requests, std::mem_fn(&Request::has_attach)), 1);
    EXPECT_EQ(requests.size(), permissions.size());

    TestCluster cluster{"NodeName=n1"};
    const auto is_barred = [&](const Request& request, const Identity& caller) {
        const auto reply = cluster.ask(request, caller);
        return !reply && reply.error().denial == Denial::InvalidUser;
    };
    for (const Request& request : requests) {
        EXPECT_EQ(is_barred(request, alice), for_admins.contains(request.kind_case())) << request.kind_case();
        EXPECT_FALSE(is_barred(request, root)) << request.kind_case();
    }
    EXPECT_THAT(cluster.ask({}, root), IsRefused(Denial::BadRequest));
}

TEST(Permissions, OnlyAnAdminHostSpeaksForRoot) {
    auto cluster = TestCluster::of_hosts("NodeName=n1");
    const JobId job = cluster.submit("");
    cluster.agent().speaks_for_root = false;
    cluster.connect_agent();

    Identity in_roots_group = alice;
    in_roots_group.group_ids.push_back(Gid{0});
    EXPECT_THAT(cluster.try_submit("", root), IsRefused(Denial::InvalidUser));
    EXPECT_THAT(cluster.try_submit("", in_roots_group), IsRefused(Denial::InvalidUser));
    EXPECT_THAT(cluster.cancel(job, root), IsRefused(Denial::InvalidUser));
    EXPECT_ANY_THROW(cluster.set_node("n1", proto::UpdateNodes::DRAIN));
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));
    EXPECT_TRUE(cluster.cancel(job));
}

TEST(Permissions, AHostReportsOnlyOnItsOwnNodesAndJobs) {
    auto cluster = TestCluster::of_hosts("NodeName=n[1-2]");
    const JobId job = cluster.submit("-w n1");
    cluster.agent("n2").attempts = cluster.agent("n1").attempts;
    cluster.end(job, 0, "n2");
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));

    proto::FromAgent slander;
    proto::Checkup::Finding& finding = *slander.mutable_checkup()->add_findings();
    finding.set_node("n1");
    finding.set_fault("broken");
    cluster.tell(slander, "n2");
    EXPECT_FALSE(cluster.state().shown_condition(NodeIndex{0}).drain);
}

TEST(Permissions, NobodyButTheOwnerOrAnAdminTouchesAJob) {
    TestCluster cluster{"NodeName=n1"};
    const JobId job = cluster.submit("");
    const std::vector<std::function<void(ActOnJobs&)>> actions{&ActOnJobs::mutable_cancel,  &ActOnJobs::mutable_signal,
                                                               &ActOnJobs::mutable_hold,    &ActOnJobs::mutable_release,
                                                               &ActOnJobs::mutable_requeue, &ActOnJobs::mutable_suspend,
                                                               &ActOnJobs::mutable_resume,  &ActOnJobs::mutable_update};
    for (const auto& action : actions) EXPECT_THAT(cluster.act("1", action, bob), IsRefused(Denial::AccessDenied));

    Request read;
    read.mutable_read_script()->mutable_job()->set_id(1);
    EXPECT_THAT(cluster.ask(read, bob), IsRefused(Denial::AccessDenied));
    EXPECT_THAT(cluster.ask(read)->script(), testing::StartsWith("#!"));
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));

    cluster.end(job);
    EXPECT_THAT(cluster.act("1", &ActOnJobs::mutable_requeue, bob), IsRefused(Denial::AccessDenied));
    EXPECT_THAT(cluster.ask(read, bob), IsRefused(Denial::AccessDenied));
}

TEST(Permissions, AUserCannotJumpTheQueueOrLiftAnAdminsHold) {
    TestCluster cluster{"NodeName=n1"};
    EXPECT_THAT(cluster.try_submit("--nice=-1"), IsRefused(Denial::InvalidNice));
    EXPECT_THAT(cluster.try_submit("--priority=100"), IsRefused(Denial::AccessDenied));

    cluster.submit("-t 10");
    const auto lengthen = [](ActOnJobs& action) { action.mutable_update()->set_time_limit_change(60); };
    EXPECT_THAT(cluster.act("1", lengthen), IsRefused(Denial::AccessDenied));

    const JobId held = cluster.submit("");
    ASSERT_TRUE(cluster.act("2", &ActOnJobs::mutable_hold, root));
    EXPECT_THAT(cluster.act("2", &ActOnJobs::mutable_release), IsRefused(Denial::AccessDenied));
    std::ignore = cluster.act("2", &ActOnJobs::mutable_hold);
    EXPECT_THAT(cluster.job(held), Waits(Reason::JobHeldAdmin));
}

TEST(Permissions, APartitionsGroupsHoldOnSubmissionAndOnUpdate) {
    TestCluster cluster{
        "NodeName=n1\nPartitionName=open Nodes=ALL Default=YES\nPartitionName=dgx Nodes=ALL AllowGroups=dgx"};
    EXPECT_THAT(cluster.try_submit("-p dgx"), IsRefused(Denial::GroupNotPermitted));
    EXPECT_TRUE(cluster.try_submit("-p dgx", bob));

    const auto move = [](ActOnJobs& action) { action.mutable_update()->mutable_changes()->set_partitions("dgx"); };
    EXPECT_THAT(cluster.act(fmt::to_string(cluster.submit("")), move), IsRefused(Denial::GroupNotPermitted));
}

TEST(Limits, TheControllerChecksSizesItself) {
    TestCluster cluster{"MaxJobCount=10\nNodeName=n1"};
    Request request = cluster.submission("");
    proto::Payload& payload = *request.mutable_submit()->mutable_submission()->mutable_payload();
    payload.mutable_script()->resize(max_script_bytes + 1);
    EXPECT_THAT(cluster.ask(request), IsRefused(Denial::TooLarge));
    payload.mutable_script()->resize(10);
    payload.mutable_environment()->resize(max_environment_bytes + 1);
    EXPECT_THAT(cluster.ask(request), IsRefused(Denial::TooLarge));

    EXPECT_THAT(cluster.try_submit("--array=0-10"), IsRefused(Denial::QueueFull));
    EXPECT_THAT(cluster.history(), testing::IsEmpty());
}

}  // namespace
}  // namespace berth
