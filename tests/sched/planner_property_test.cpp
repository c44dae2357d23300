/// Random workloads through the whole state machine, with every decision held against the slow planner.

#include <cstdlib>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "sched/slow_planner.h"
#include "sched/workload.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

/// BERTH_SEEDS asks for a longer search.
unsigned seeds() {
    const char* const asked = std::getenv("BERTH_SEEDS");
    return parse_number<unsigned>(asked != nullptr ? asked : "").value_or(20);
}

/// Reads only the site and the jobs' own records, not the planner's books.
void expect_nothing_given_twice(const State& state) {
    struct Taken {
        IndexSet cpus;
        IndexSet gpus;
        Mebibytes memory;
    };
    std::map<std::string, Taken> nodes;
    std::int64_t licences = 0;
    const auto take = [](IndexSet& taken, const IndexSet& more, std::int64_t owned) {
        EXPECT_TRUE((taken & more).empty()) << taken.to_string() << " and " << more.to_string();
        EXPECT_LT(more.back(), owned);
        taken = taken | more;
    };
    for (const Job& job : state.jobs.all()) {
        if (!job.run) continue;
        for (const NodeShare& share : job.run->shares) {
            const Node& node = state.site()[*state.site().find_node(share.node)];
            Taken& taken = nodes[share.node];
            take(taken.cpus, share.cpus, node.cpus);
            for (const GresUse& use : share.gres) take(taken.gpus, use.numbers, node.gres.at(0).gres.count);
            EXPECT_LE(taken.memory += share.memory, node.memory);
        }
        const auto held = parse_licences(job.request().resources.licences);
        for (const Licence& licence : *held) licences += licence.count;
    }
    EXPECT_LE(licences, state.site().licences.at(0).count);
}

/// Plays a workload, and checks each turn of the cluster against the slow planner.
class Trial {
public:
    Trial(unsigned seed, const std::string& policy, std::uint32_t depth)
        : random_{seed},
          cluster_{random_.site() + policy, depth},
          trace_{__FILE__, __LINE__, fmt::format("seed {}", seed)} {
        cluster_.before_settling = [this] { foresee_turn(); };
        cluster_.after_settling = [this] { check_turn(); };
    }

    /// From here on three users submit under limits, and reservations come and go.
    void share() {
        cluster_.load(R"(
            Account - physics:Fairshare=2:GrpJobs=5:GrpTRES=license/matlab=2
            Account - biology
            Parent - physics
            User - alice:MaxJobs=2
            User - bob
            Parent - biology
            User - carol:MaxJobs=3)");
        is_shared_ = true;
    }

    void step() {
        if (is_shared_ && random_.one_in(15)) return reserve();
        const int choice = random_.between(1, 20);
        if (choice <= 10) {
            submit();
        } else if (choice <= 13) {
            end_early();
        } else if (choice <= 16) {
            let_time_pass(Duration{random_.between(1, 900)});
        } else if (choice == 17) {
            if (const auto job = any_job()) std::ignore = cluster_.cancel(*job);
        } else if (choice == 18) {
            toggle_node();
        } else if (choice == 19) {
            compare_forecasts();
        } else if (random_.one_in(4)) {
            cluster_.restart();
        }
    }

    int backfills = 0;

private:
    void submit() {
        std::string options = random_.resources();
        options += fmt::format(" -t {}", random_.one_of({"2", "5", "10", "10", "30", "60"}));
        if (random_.one_in(3)) options += " -p " + random_.one_of({"low", "high", "low,high"});
        if (random_.one_in(4)) options += " --nice=" + random_.one_of({"300", "5000"});
        if (is_shared_ && random_.one_in(5)) options += " --reservation=" + random_.one_of({"one", "two"});
        std::ignore =
            cluster_.try_submit(options, is_shared_ ? std::array{alice, bob, carol}[random_.between(0, 2)] : alice);
    }

    void reserve() {
        std::ignore = cluster_.reserve({.name = random_.one_of({"one", "two"}),
                                        .start = cluster_.now() + Duration{random_.between(0, 2) * 600},
                                        .duration = Duration{random_.between(300, 3000)},
                                        .nodes = random_.one_of({"n1", "n[2-3]", "n[3-6]"}),
                                        .accounts = {"physics"},
                                        .flags = {ReservationFlag::IgnoreJobs}});
    }

    std::optional<JobId> any_job() {
        const auto jobs = cluster_.state().jobs.ids();
        if (jobs.empty()) return std::nullopt;
        return *std::ranges::next(jobs.begin(), random_.between(0, static_cast<int>(jobs.size()) - 1));
    }

    void end_early() {
        const auto job = any_job();
        if (job && cluster_.agent().attempts.contains(*job)) cluster_.end(*job);
    }

    void let_time_pass(Duration time) {
        cluster_.together([&] {
            cluster_.pass(time);
            cluster_.end_overdue();
            // So that the slow planner, which is asked before the cluster settles, has this moment's shares.
            proto::Request sshare;
            sshare.mutable_list_shares();
            cluster_.send(sshare);
        });
    }

    void toggle_node() {
        const auto node = static_cast<NodeIndex>(random_.between(0, 5));
        const bool is_drained = cluster_.state().condition(node).drain;
        if (is_drained || random_.one_in(2))
            cluster_.set_node(cluster_.state().site()[node].name,
                              is_drained ? proto::UpdateNodes::RESUME : proto::UpdateNodes::DRAIN);
    }

    void compare_forecasts() {
        std::map<JobId, Time> forecasts;
        for (const Job& job : cluster_.queue()) {
            if (job.forecast) forecasts[job.id] = job.forecast->start;
        }
        EXPECT_EQ(forecasts, SlowPlanner(cluster_.state(), cluster_.now()).promises());
    }

    void foresee_turn() {
        SlowPlanner slow{cluster_.state(), cluster_.now()};
        while (true) {
            const SlowPlanner before = slow;
            const auto start = slow.start_next();
            if (!start) return;
            expected_.push_back(*start);
            const std::map<JobId, Time> after = slow.promises();
            const std::map<JobId, Time> passed = before.promises(start->first);
            // Under limits, a start may take what a job ahead needs of one.
            for (const auto& [job, promised] : is_shared_ ? std::map<JobId, Time>{} : passed)
                EXPECT_LE(after.at(job), promised) << "job " << fmt::to_string(job);
            backfills += passed.empty() ? 0 : 1;
        }
    }

    void check_turn() {
        std::vector<JobId> jobs;
        jobs.reserve(expected_.size());
        for (const auto& [job, booking] : expected_) jobs.push_back(job);
        ASSERT_EQ(std::exchange(cluster_.agent().launches, {}), jobs);
        for (const auto& [job, booking] : std::exchange(expected_, {}))
            EXPECT_EQ(cluster_.state().planner().holding(job).placement, booking.placement);
        expect_nothing_given_twice(cluster_.state());
    }

    Workload random_;
    TestCluster cluster_;
    testing::ScopedTrace trace_;
    std::vector<std::pair<JobId, Booking>> expected_;
    bool is_shared_ = false;
};

/// Returns how many jobs passed one with a promise.
int run_trials(const std::string& policy, std::uint32_t depth = 32) {
    int backfills = 0;
    for (unsigned seed = 1; seed <= seeds() && !testing::Test::HasFailure(); ++seed) {
        Trial trial{seed, policy, depth};
        if (policy.contains("AccountingStorageEnforce")) trial.share();
        for (int step = 0; step < 120 && !testing::Test::HasFailure(); ++step) trial.step();
        backfills += trial.backfills;
    }
    return backfills;
}

TEST(PlannerProperty, FirstComeWithBackfillMatchesBruteForce) {
    EXPECT_GT(run_trials("PriorityType=priority/basic"), seeds());
}

TEST(PlannerProperty, AgeingMatchesBruteForce) {
    // One point a second, so that the two planners' sums are exact.
    EXPECT_GT(run_trials("PriorityType=priority/multifactor\nPriorityWeightAge=1200\nPriorityMaxAge=20"), seeds());
}

TEST(PlannerProperty, FairShareLimitsAndReservationsMatchBruteForce) {
    // With root there are four users, so each factor is exact too.
    EXPECT_GT(run_trials(R"(
        PriorityType=priority/multifactor
        PriorityWeightAge=1200
        PriorityMaxAge=20
        PriorityWeightFairshare=4000
        AccountingStorageEnforce=limits
        AccountingStorageTRES=license/matlab)"),
              seeds());
}

TEST(PlannerProperty, AShallowPlanMatchesBruteForce) { EXPECT_GT(run_trials("", 2), seeds()); }

TEST(PlannerProperty, TheResponsiveOrderMatchesBruteForce) {
    EXPECT_GT(run_trials("# berth.conf\nPolicy=responsive", 1), seeds());
}

TEST(PlannerProperty, WithoutBackfillMatchesBruteForce) { run_trials("SchedulerType=sched/builtin"); }

/// No oracle here: with jobs that run to their limits, the start that a user is first told is a promise.
TEST(PlannerProperty, NoLaterJobDelaysAPromisedStart) {
    int promises = 0;
    for (unsigned seed = 1; seed <= seeds() && !HasFailure(); ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        Workload random{seed};
        TestCluster cluster{random.site()};
        std::map<JobId, Time> promised;
        for (int minute = 0; minute < 25 || cluster.state().jobs.task_count() > 0; ++minute) {
            const std::string options = random.resources();
            // A preference may move a job to other nodes than it was promised.
            const auto job = minute < 25 && !options.contains("prefer")
                                 ? cluster.try_submit(options + " -t " + random.one_of({"2", "5", "13", "30"}))
                                 : refuse({});
            if (const Job accepted = job ? cluster.job(*job) : Job{}; accepted.forecast)
                promised[*job] = accepted.forecast->start;
            cluster.together([&] {
                cluster.pass(1min);
                for (const auto& [running, control] : cluster.agent().attempts) {
                    if (Time{Duration{control.deadline()}} <= cluster.now()) cluster.end(running);
                }
            });
        }
        for (const Job& job : cluster.history()) {
            if (!promised.contains(job.id)) continue;
            EXPECT_LE(job.run->started, promised[job.id]) << "job " << display_id(job);
            ++promises;
        }
    }
    EXPECT_GT(promises, seeds());
}

}  // namespace
}  // namespace berth
