#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::HasSubstr;

class Apps : public testing::Test {
protected:
    Verdict<proto::Reply> launch(const std::string& app) {
        proto::Request request = cluster.submission("-n2 -t 60");
        request.mutable_submit()->mutable_submission()->mutable_request()->set_app(app);
        return cluster.ask(request);
    }

    Verdict<> extend(JobId job, Duration more, const Identity& caller = alice) {
        const auto change = [&](proto::ActOnJobs& action) {
            action.mutable_update()->set_time_limit_change(more.count());
        };
        return cluster.act(std::to_string(std::to_underlying(job)), change, caller);
    }

    static constexpr JobId desktop{1};
    TestCluster cluster{R"(
        AccountingStorageEnforce=limits
        NodeName=n1 CPUs=4 RealMemory=16000
        # berth.conf
        App=Desktop Time=60 MaxTime=8:00:00)"};
};

TEST_F(Apps, ItsOwnerMayExtendItAsFarAsItsTypeAndTheirLimitsAllow) {
    cluster.load("User - alice:MaxWall=300");
    ASSERT_TRUE(launch("Desktop"));
    cluster.restart();
    ASSERT_TRUE(extend(desktop, 2h));
    EXPECT_EQ(cluster.job(desktop).time_limit, 3h);
    EXPECT_THAT(extend(desktop, 3h).error().hint, HasSubstr("your limits"));
    EXPECT_THAT(extend(desktop, 6h).error().hint, HasSubstr("Desktop may run for 8:00:00 at most"));
    EXPECT_THAT(extend(desktop, 1h, bob), IsRefused(Denial::AccessDenied));
}

TEST_F(Apps, AnExtensionDelaysNoJobThatHasBeenPromisedAStart) {
    cluster.load("User - alice\nUser - bob");
    ASSERT_TRUE(launch("Desktop"));
    cluster.submit("-n2 -t 90", bob);
    const JobId wide = cluster.submit("-n4 -t 60", bob);
    EXPECT_THAT(extend(desktop, 1h).error().hint, HasSubstr("it can have 30:00 more at most"));
    ASSERT_TRUE(extend(desktop, 30min));
    EXPECT_EQ(cluster.job(wide).forecast->start, cluster.now() + 90min);
}

TEST_F(Apps, NeitherWaitingNorExtendingGetsRoundALimit) {
    cluster.load("User - alice:GrpTRESRunMins=cpu=300:MaxJobs=2");
    for (int count = 0; count < 3; ++count) ASSERT_TRUE(launch("Desktop"));
    ASSERT_TRUE(extend(desktop, 30min));
    EXPECT_THAT(extend(JobId{2}, 30min).error().hint, HasSubstr("too few minutes left"));
    EXPECT_THAT(extend(JobId{3}, 24h), IsRefused(Denial::InvalidTimeLimit));
}

TEST_F(Apps, NoOtherJobCanBecomeOne) {
    cluster.load("User - alice");
    EXPECT_THAT(launch("Unknown"), IsRefused(Denial::BadRequest));
    const JobId plain = cluster.submit("-t 60");
    ASSERT_TRUE(cluster.update(plain, [](proto::JobRequest& request) { request.set_app("Desktop"); }));
    EXPECT_THAT(extend(plain, 1h), IsRefused(Denial::AccessDenied));
}

}  // namespace
}  // namespace berth
