#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::DoubleNear;

struct RecordedRow {
    AssociationKey key;
    std::vector<std::string> cells;  // NormShares, EffectvUsage, FairShare.
};

/// What the real Slurm's sshare printed: see tests/reference/record-shares.
struct Recording {
    Directory directory;
    std::map<MeterId, Meter> meters;
    std::vector<RecordedRow> rows;

    explicit Recording(std::string_view name) {
        const std::string text =
            read_file(fmt::format(BERTH_SOURCE_DIR "/tests/sched/shares/{}.txt", name), 1 << 20).value();
        std::vector<std::string> path;
        for (const std::string_view line : split(trim(text).substr(text.find('\n') + 1), '\n')) {
            const std::vector<std::string_view> cells = split(line, '|');
            const AssociationKey key{std::string{trim(cells[0])}, std::string{cells[1]}};
            const auto id = static_cast<std::uint32_t>(rows.size() + 1);
            const std::uint32_t shares =
                cells[2] == "parent" ? shares_of_parent : parse_number<std::uint32_t>(cells[2]).value_or(1);
            directory.associations[key] = {.id = id, .account = key.account, .user = key.user, .shares = shares};
            rows.push_back({key, {cells.begin() + 4, cells.end()}});
            if (key.user.empty()) {
                path.resize(line.find_first_not_of(' '));
                directory.accounts[key.account] = {key.account, path.empty() ? "" : path.back()};
                path.push_back(key.account);
            } else {
                meters[{LimitOwner::Association, id}].used = {{"billing", parse_number<double>(cells[3]).value()}};
            }
        }
    }
};

void expect_as_slurm(std::string_view name, const PriorityPolicy& policy, double tolerance) {
    const Recording slurm{name};
    UsageBook usage{slurm.meters};
    usage.set_rules({.half_life = 0s}, slurm.directory, {});
    ShareTree tree{slurm.directory};
    tree.compute(usage, policy, {});

    ASSERT_EQ(tree.nodes().size(), 35);
    for (std::size_t place = 0; place < slurm.rows.size(); ++place) {
        const auto& [key, cells] = slurm.rows[place];
        const ShareTree::Node& node = tree.nodes()[place];
        SCOPED_TRACE(describe(key));
        ASSERT_EQ(key_of(*node.association), key);
        EXPECT_THAT(node.normal_shares, DoubleNear(std::stod(cells[0]), 1e-6));
        EXPECT_THAT(node.effective_usage, DoubleNear(std::stod(cells[1]), 1e-4));
        if (!cells[2].empty()) {
            EXPECT_THAT(node.factor, DoubleNear(std::stod(cells[2]), tolerance));
        }
    }
}

TEST(FairShare, UsersAreRankedAsSlurmRanksThem) { expect_as_slurm("fair_tree", {}, 1e-6); }

// Slurm prints use as a whole number, and this factor follows its last digit.
TEST(FairShare, TheClassicFactorIsSlurmsToo) { expect_as_slurm("classic", {.classic_fair_share = true}, 1e-4); }

constexpr std::string_view site = R"(
    SelectTypeParameters=CR_Core_Memory
    DefMemPerCPU=1024
    GresTypes=gpu
    AccountingStorageEnforce=limits,qos
    AccountingStorageTRES=gres/gpu
    PriorityType=priority/multifactor
    PriorityWeightFairshare=10000
    NodeName=n1 CPUs=16 RealMemory=524288 Gres=gpu:4
    PartitionName=main Nodes=ALL Default=YES TRESBillingWeights="CPU=1,Mem=0.25G,GRES/gpu=8"
)";

constexpr std::string_view accounts = R"(
    QOS - cheap:UsageFactor=0.25
    Account - physics:QOS=normal,cheap
    Account - biology
    Parent - physics
    User - alice
    User - bob
    Parent - biology
    User - carol)";

double usage_after_an_hour(std::string_view settings, std::string_view options) {
    TestCluster cluster{fmt::format("PriorityDecayHalfLife=0\n{}{}", settings, site)};
    cluster.load(accounts);
    cluster.submit(options);
    cluster.pass(1h);
    return cluster.share("physics", "alice").raw_usage / 3600;
}

TEST(Usage, ARunningJobIsChargedByItsPartitionsWeightsAndItsQos) {
    EXPECT_EQ(usage_after_an_hour("", "-c2 --mem=4G"), 2 + 1);
    EXPECT_EQ(usage_after_an_hour("", "-c1 --mem=500G"), 1 + 125);
    EXPECT_EQ(usage_after_an_hour("", "-c2 --mem=4G --gres=gpu:2"), 2 + 1 + 16);
    EXPECT_EQ(usage_after_an_hour("PriorityFlags=MAX_TRES", "-c2 --mem=4G --gres=gpu:2"), 16);
    EXPECT_EQ(usage_after_an_hour("", "-c3 --mem=4G --qos=cheap"), 1);
}

TEST(Usage, ItHalvesWithEachHalfLife) {
    TestCluster cluster{fmt::format("PriorityDecayHalfLife=1-0{}", site)};
    cluster.load(accounts);
    const JobId job = cluster.submit("-c4");
    cluster.pass(1h);
    cluster.end(job);
    const double used = cluster.share("physics").raw_usage;
    EXPECT_THAT(used, DoubleNear(5 * 3600 * std::exp2(-0.5 / 24), 1));

    cluster.pass(48h);
    EXPECT_DOUBLE_EQ(cluster.share("physics").raw_usage, used / 4);
}

TEST(Usage, RestartsChangeNoBitOfIt) {
    const auto play = [](bool restarts) {
        TestCluster cluster{site};
        cluster.load(accounts);
        for (int round = 1; round <= 20; ++round) {
            const JobId job = cluster.submit(fmt::format("--mem={}", 777 * round), round % 2 == 0 ? alice : bob);
            cluster.pass(Duration{1013 * round});
            if (restarts) cluster.restart();
            if (round % 3 != 0) cluster.end(job);
        }
        return std::pair{cluster.share("physics", "alice").used, cluster.share("physics").raw_usage};
    };
    EXPECT_GT(play(true).second, 0);
    EXPECT_EQ(play(true), play(false));
}

TEST(Usage, AJobThatEndedWhileTheControllerWasAwayIsChargedOnlyUntilItsEnd) {
    TestCluster cluster{fmt::format("PriorityDecayHalfLife=0{}", site)};
    cluster.load(accounts);
    const JobId job = cluster.submit("-c4");
    const Ending late{.time = cluster.now() + 100s};
    cluster.pass(5h);
    cluster.restart();
    cluster.end_as(job, late);

    EXPECT_EQ(cluster.share("physics", "alice").raw_usage, 5 * 100);
}

TEST(Usage, AResetPeriodForgetsWhatCameBeforeIt) {
    TestCluster cluster{fmt::format("PriorityDecayHalfLife=0\nPriorityUsageResetPeriod=MONTHLY{}", site)};
    cluster.load(accounts);
    cluster.submit("-c4");
    cluster.pass(std::chrono::days{31} + 10s);

    EXPECT_EQ(cluster.share("physics", "alice").raw_usage, 5 * 10);
}

TEST(Usage, AnAccountKeepsWhatADeletedUserUsed) {
    TestCluster cluster{fmt::format("PriorityDecayHalfLife=0{}", site)};
    cluster.load(accounts);
    const JobId job = cluster.submit("-c4");
    cluster.pass(100s);
    cluster.end(job);
    ASSERT_TRUE(cluster.change_accounts([](Directory& directory) {
        directory.users.erase("alice");
        directory.associations.erase({"physics", "alice"});
    }));
    cluster.restart();

    EXPECT_EQ(cluster.share("physics").raw_usage, 500);
    EXPECT_LT(cluster.share("physics", "bob").fair_share, cluster.share("biology", "carol").fair_share);
}

TEST(Priority, ItIsTheSumOfItsWeightedFactors) {
    TestCluster cluster{fmt::format(R"(
        PriorityWeightAge=700 PriorityWeightAssoc=100 PriorityWeightQOS=2000 PriorityWeightJobSize=3200
        PriorityWeightPartition=50 PriorityWeightTRES=GRES/gpu=4000{})",
                                    site)};
    cluster.load(accounts);
    cluster.load(
        "QOS - top:Priority=40\nQOS - normal:Priority=10\nParent - physics\nUser - alice:Priority=1\nUser - "
        "bob:Priority=2");
    cluster.submit("--exclusive", carol);
    const JobId job = cluster.submit("-c8 --gres=gpu:1 --nice=7");
    cluster.pass(24h);

    // Age, association, fair share, size, partition, QOS, GPUs and nice.
    EXPECT_EQ(cluster.job(job).priority, 100 + 50 + 10000 + 2400 + 50 + 500 + 1000 - 7);
    EXPECT_EQ(cluster.job(job).priorities->by_partition.at(0).qos, 0.25);
}

}  // namespace
}  // namespace berth
