/// Whether the cluster is shared fairly in the long run, on the real state machine.

#include <queue>
#include <random>

#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using std::chrono::days;

/// Sixteen nodes of three kinds, with Slurm's default decay and the weights of the examples.
constexpr std::string_view site = R"(
    SelectTypeParameters=CR_Core_Memory
    GresTypes=gpu
    AccountingStorageEnforce=limits
    AccountingStorageTRES=gres/gpu
    PriorityType=priority/multifactor
    PriorityWeightFairshare=10000
    PriorityWeightAge=1000
    PriorityWeightJobSize=1000
    NodeName=cpu[1-10] CPUs=16 RealMemory=65536 Weight=1
    NodeName=big[1-2] CPUs=16 RealMemory=524288 Weight=2
    NodeName=gpu[1-4] CPUs=16 RealMemory=131072 Weight=3 Gres=gpu:4
    PartitionName=main Nodes=ALL Default=YES TRESBillingWeights="CPU=1,Mem=0.25G,GRES/gpu=8")";

constexpr std::string_view accounts = R"(
    Account - small:Fairshare=1
    Account - middle:Fairshare=2
    Account - large:Fairshare=5
    Parent - small
    User - alice
    Parent - middle
    User - bob
    Parent - large
    User - carol)";

/// Keeps some users' queues full, and ends each job after a random part of its limit.
class Crowd {
public:
    struct Member {
        Identity who;
        std::vector<std::string> requests;
        int waiting = 0;
    };

    Crowd(TestCluster& cluster, unsigned seed, std::vector<Member> members)
        : cluster_{cluster}, random_{seed}, members_{std::move(members)} {}

    void run(Duration time, const std::function<bool()>& is_done = [] { return false; }) {
        for (const Time end = cluster_.now() + time; cluster_.now() < end && !is_done();) {
            top_up();
            const Time next = ends_.empty() ? end : std::min(end, ends_.top().first);
            cluster_.together([&] {
                cluster_.pass(next - cluster_.now());
                for (; !ends_.empty() && ends_.top().first <= next; ends_.pop()) cluster_.end(ends_.top().second);
            });
        }
    }

private:
    static constexpr int backlog = 20;

    void top_up() {
        do {
            for (const JobId id : std::exchange(cluster_.agent().launches, {}))
                note_start(*cluster_.state().jobs.find(id));
            cluster_.together([&] {
                for (Member& member : members_) {
                    for (; member.waiting < backlog; ++member.waiting) {
                        cluster_.send(cluster_.submission(member.requests[random_() % member.requests.size()]),
                                      member.who);
                    }
                }
            });
        } while (!cluster_.agent().launches.empty());
    }

    void note_start(const Job& job) {
        ends_.emplace(cluster_.now() + job.time_limit * (30 + random_() % 70) / 100, job.id);
        for (Member& member : members_) {
            if (member.who == job.owner() && job.request().name != "apart") --member.waiting;
        }
    }

    TestCluster& cluster_;
    std::mt19937 random_;
    std::vector<Member> members_;
    std::priority_queue<std::pair<Time, JobId>, std::vector<std::pair<Time, JobId>>, std::greater<>> ends_;
};

const std::vector<std::string> mixed{
    "-c4 --mem=8G -t 12:00:00",     "-c8 --mem=16G -t 8:00:00",
    "-c16 --mem=48G -t 4:00:00",    "-n32 --mem=32G -t 6:00:00",
    "-c2 --mem=200G -t 6:00:00",    "-c8 --mem=100G -t 10:00:00",
    "-c4 --mem=24G -G1 -t 8:00:00", "-c8 --mem=60G --gres=gpu:2 -t 4:00:00",
};

/// Each account's part of what was billed, as sreport has it, over the part that its shares give it.
std::map<std::string, double> parts_of_shares(TestCluster& cluster) {
    proto::Request request;
    request.mutable_sum_usage()->set_until(cluster.now().time_since_epoch().count());
    const auto report = decoded<UsageReport>(cluster.ask(request)->usage());
    EXPECT_GT(amount_of(report.allocated, "cpu") / amount_of(report.reported, "cpu"), 0.7);
    std::map<std::string, double> parts;
    for (const UsageRow& row : report.rows) {
        const double share = cluster.state().directory.find({row.account})->shares / 8.0;
        parts[row.account] = amount_of(row.used, "billing") / amount_of(report.allocated, "billing") / share;
        testing::Test::RecordProperty(row.account, fmt::format("{:.4f}", parts[row.account]));
    }
    return parts;
}

const auto is_within_three_percent =
    testing::AllOf(testing::SizeIs(3), testing::Each(testing::Pair(testing::_, testing::DoubleNear(1, 0.03))));

TEST(Month, SharesOfOneTwoAndFiveGetThatMuch) {
    TestCluster cluster{site};
    cluster.load(accounts);
    Crowd{cluster, 1, {{alice, mixed}, {bob, mixed}, {carol, mixed}}}.run(days{30});

    EXPECT_THAT(parts_of_shares(cluster), is_within_three_percent);
}

TEST(Month, SoTheyDoWhenEachFavoursAnotherKindOfJob) {
    const auto mostly = [](std::size_t first, std::size_t second) {
        std::vector<std::string> requests = mixed;
        for (int more = 0; more < 3; ++more) requests.insert(requests.end(), {mixed[first], mixed[second]});
        return requests;
    };
    TestCluster cluster{site};
    cluster.load(accounts);
    Crowd{cluster, 2, {{alice, mostly(6, 7)}, {bob, mostly(4, 5)}, {carol, mostly(1, 3)}}}.run(days{30});

    EXPECT_THAT(parts_of_shares(cluster), is_within_three_percent);
}

TEST(Month, SoTheyDoUnderTheResponsivePolicyWhenOneRunsOnlyQuickJobs) {
    TestCluster cluster{std::string{site} + "\n# berth.conf\nPolicy=responsive"};
    cluster.load(accounts);
    Crowd{cluster, 4, {{alice, {"-c4 --mem=8G -t 2:00:00"}}, {bob, mixed}, {carol, mixed}}}.run(days{30});

    EXPECT_THAT(parts_of_shares(cluster), is_within_three_percent);
}

TEST(Month, ANewcomerGoesAheadOfAHeavyUsersTenThousand) {
    TestCluster cluster{site};
    cluster.load(accounts);
    const proto::Request heavy = cluster.submission("-c16 --mem=1G -t 24:00:00");
    cluster.together([&] {
        for (int job = 0; job < 10'000 + 16 * 29; ++job) cluster.send(heavy, carol);
    });
    for (int day = 0; day < 28; ++day) {
        cluster.pass(24h);
        cluster.together([&] { cluster.end_overdue(); });
    }
    ASSERT_EQ(cluster.state().jobs.task_count() - cluster.state().planner().running_count(), 10'000);

    const JobId newcomer = cluster.submit("-c16 --mem=1G -t 24:00:00", alice);
    cluster.end(cluster.state().planner().running().front());
    EXPECT_EQ(cluster.agent().launches.back(), newcomer);
}

/// How long a job of the whole cluster waits while all three users keep it full of small ones.
Duration wait_for_everything(const Identity& owner, unsigned seed) {
    const std::vector<std::string> small{"-c4 --mem=4G -t 4:00:00", "-c8 --mem=8G -t 8:00:00",
                                         "-c8 --mem=8G -t 1:00:00"};
    TestCluster cluster{site};
    cluster.load(accounts);
    Crowd crowd{cluster, seed, {{alice, small}, {bob, small}, {carol, small}}};
    crowd.run(days{2});
    const Time submitted = cluster.now();
    const JobId whole = cluster.submit("-J apart -N16 --exclusive --mem=0 -t 4:00:00", owner);
    crowd.run(days{28}, [&] { return cluster.state().jobs.find(whole)->state != JobState::Pending; });
    testing::Test::RecordProperty(
        owner.user, fmt::format("{:.1f} h", static_cast<double>((cluster.now() - submitted).count()) / 3600));
    return cluster.now() - submitted;
}

TEST(Month, AFullClusterJobIsNotStarvedBySmallOnes) {
    for (const Identity& owner : {alice, bob, carol}) EXPECT_LT(wait_for_everything(owner, 3), 24h) << owner.user;
}

}  // namespace
}  // namespace berth
