/// What `berth why` says would start a job is tested by following it.

#include <random>
#include <regex>

#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"
#include "syntax/duration.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view site = R"(
    AccountingStorageEnforce=limits,qos
    PriorityType=priority/multifactor
    PriorityWeightFairshare=1000 PriorityWeightQOS=1000 PriorityWeightAge=1000
    NodeName=n[1-4] CPUs=4
    PartitionName=main Nodes=n[1-3] Default=YES
    PartitionName=short Nodes=n[3-4] MaxTime=30)";

constexpr std::string_view accounts = R"(
    QOS - normal:Priority=1:MaxTRESPerUser=cpu=12:MaxWall=120
    QOS - quick:Priority=2:MaxWall=20:MaxJobsPerUser=1
    Account - all:QOS=normal,quick:GrpTRESRunMins=cpu=1500
    Parent - all
    User - alice
    User - bob)";

struct Advice {
    std::string option;
    std::string value;
    bool needs_update = false;
};

std::vector<Advice> advice_in(const std::string& story) {
    const std::regex pattern{R"(With --(\w+)=([^\s,]+)(?: or less|, and so [^,]*,)? it starts now(, if)?)"};
    std::vector<Advice> all;
    for (auto match = std::sregex_iterator{story.begin(), story.end(), pattern}; match != std::sregex_iterator{};
         ++match)
        all.emplace_back(match->str(1), match->str(2), (*match)[3].matched);
    return all;
}

Verdict<> update_as_advised(TestCluster& cluster, JobId job, const Advice& advice) {
    return cluster.update(
        job,
        [&](proto::JobRequest& request) {
            if (advice.option == "time") request.set_time_limit(parse_duration(advice.value)->count());
            if (advice.option == "qos") request.set_qos(advice.value);
            if (advice.option == "partition") request.set_partitions(advice.value);
        },
        root);
}

TEST(Advice, ItNamesTheLongestTimeThatALimitAllows) {
    TestCluster cluster{site};
    cluster.load(accounts);
    const JobId job = cluster.submit("-t 3:00:00");
    EXPECT_THAT(cluster.why(job),
                AllOf(HasSubstr("QOS normal has MaxWallDurationPerJob=2:00:00, and the job comes to 3:00:00"),
                      HasSubstr("With --time=2:00:00 or less it starts now")));
}

TEST(Advice, ItSaysWhenTheJobWouldHaveLessTime) {
    TestCluster cluster{site};
    cluster.load(accounts);
    cluster.submit("-n12");
    EXPECT_THAT(cluster.why(cluster.submit("", bob), bob),
                HasSubstr("With --partition=short, and so a limit of 30:00, it starts"));
}

TEST(Advice, ForAnArrayItLeavesTheRunningTasksAlone) {
    TestCluster cluster{site};
    cluster.load(accounts);
    cluster.submit("-n8 -t 60", bob);
    const JobId array = cluster.submit("-n4 -t 20 --array=0-9");
    EXPECT_THAT(cluster.why(array), HasSubstr("`scontrol update JobId=2_[1-9] "));
}

TEST(Advice, ThePartsOfThePriorityAndThoseAheadAreTold) {
    TestCluster cluster{site};
    cluster.load(accounts);
    cluster.submit("-n12 -t 60");
    cluster.pass(10min);
    cluster.submit("-n12 -t 10", bob);
    const JobId job = cluster.submit("-t 10 -q quick --nice=600");
    EXPECT_THAT(cluster.why(job),
                AllOf(HasSubstr("1 job is ahead of it (1 of bob)"),
                      HasSubstr("333 for fair share, 1000 for its QOS, 0 for age, -600 for its nice value"),
                      HasSubstr("alice has 100% of the recent use of all, against 50% of the shares")));
}

TEST(AdviceProperty, AllOfItIsTrue) {
    const std::vector<std::string> sizes{"-n1", "-n2", "-n4", "-n8", "-n12", "-N2 -n2"};
    const std::vector<std::string> terms{"-t 15",  "-t 25",          "-t 60",         "-t 120",
                                         "-t 180", "-t 10 -q quick", "-t 25 -p short"};
    std::map<std::string, int> followed;
    for (unsigned seed = 1; seed <= 8; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        std::mt19937 random{seed};
        TestCluster cluster{site};
        cluster.load(accounts);
        for (int step = 0; step < 60; ++step) {
            cluster.pass(Duration{random() % 600});
            cluster.end_overdue();
            if (step % 20 == 5) {
                std::ignore = cluster.reserve({.start = cluster.now() + 50min,
                                               .duration = 10min,
                                               .nodes = "ALL",
                                               .users = {"root"},
                                               .flags = {ReservationFlag::Maintenance, ReservationFlag::IgnoreJobs}});
            }
            const Identity& owner = random() % 2 == 0 ? alice : bob;
            const std::string& term = terms[random() % terms.size()];
            const std::string options = sizes[random() % sizes.size()] + ' ' + term;
            Verdict<JobId> job = cluster.try_submit(options, owner);
            const std::size_t started = cluster.agent().launches.size();
            const std::vector<Advice> all = job ? advice_in(cluster.why(*job)) : std::vector<Advice>{};
            ASSERT_EQ(cluster.agent().launches.size(), started) << "asking changed the plan";
            if (all.empty()) continue;

            const Advice& advice = all[random() % all.size()];
            if (advice.needs_update || random() % 2 == 0) {
                ASSERT_TRUE(update_as_advised(cluster, *job, advice));
            } else {
                ASSERT_TRUE(cluster.cancel(*job, owner));
                job = cluster.try_submit(fmt::format("{} --{}={}", options, advice.option, advice.value), owner);
            }
            EXPECT_THAT(cluster.job(job.value()), Is(JobState::Running)) << options << " with " << advice.value;
            ++followed[advice.option];
        }
    }
    EXPECT_THAT(followed, AllOf(testing::SizeIs(3), testing::Each(testing::Pair(testing::_, testing::Gt(3)))));
}

}  // namespace
}  // namespace berth
