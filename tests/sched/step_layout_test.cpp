#include "sched/step_layout.h"

#include <random>

#include <fmt/format.h>

#include "support/job_matchers.h"

namespace berth {
namespace {

/// A job on nodes n1, n2 and so on, each with two GPUs and 1000 MB.
class Allocation {
public:
    explicit Allocation(const std::vector<std::uint32_t>& cpus) {
        for (const std::uint32_t count : cpus) {
            shares.push_back({fmt::format("n{}", shares.size() + 1),
                              1,
                              IndexSet{{0, count - 1}},
                              Mebibytes{1000},
                              {{{"gpu", "", 2}, IndexSet{{0, 1}}}}});
        }
    }

    Verdict<std::optional<std::vector<StepShare>>> lay_out(const StepRequest& request) const {
        std::vector<const NodeShare*> usable;
        usable.reserve(shares.size());
        for (const NodeShare& share : shares) usable.push_back(&share);
        return lay_out_step(request, usable, running, Site{});
    }

    /// "n1:0-1 n2:2", or "waits".
    std::string start(const StepRequest& request) {
        const auto laid_out = lay_out(request).value();
        if (!laid_out) return "waits";
        running.push_back({.shares = *laid_out, .overlap = request.overlap});
        std::vector<std::string> parts;
        for (const StepShare& share : *laid_out) parts.push_back(share.node + ':' + share.ranks.to_string());
        return fmt::to_string(fmt::join(parts, " "));
    }

    std::vector<NodeShare> shares;
    std::vector<Step> running;
};

TEST(StepLayout, DealsRanksAsTheDistributionSays) {
    const auto dealt = [](StepRequest request) {
        request.resources.tasks = 5;
        return Allocation{{4, 4}}.start(request);
    };
    EXPECT_EQ(dealt({}), "n1:0-2 n2:3-4");
    EXPECT_EQ(dealt({.pack = true}), "n1:0-3 n2:4");
    EXPECT_EQ(dealt({.distribution = Distribution::Cyclic}), "n1:0,2,4 n2:1,3");
    EXPECT_EQ(dealt({.distribution = Distribution::Plane, .plane_size = 2}), "n1:0-1,4 n2:2-3");
    EXPECT_EQ(dealt({.resources = {.required_nodes = "n2,n1,n2,n2,n1"}, .distribution = Distribution::Arbitrary}),
              "n1:1,4 n2:0,2-3");
}

TEST(StepLayout, ALargerNodeTakesMoreTasks) {
    EXPECT_EQ(Allocation({1, 5}).start({.resources = {.tasks = 6}}), "n1:0 n2:1-5");
}

TEST(StepLayout, AStepHoldsAllThatItDoesNotNarrow) {
    Allocation job{{4}};
    const StepRequest narrow{.resources = {.tasks = 1, .gres = "gpu:1"}, .exact = true};
    EXPECT_EQ(job.start(narrow), "n1:0");
    EXPECT_EQ(job.start({.resources = {.tasks = 1, .gres = "gpu:1"}}), "waits");
    EXPECT_EQ(job.start({.resources = {.tasks = 1}, .exact = true}), "waits");
    EXPECT_EQ(job.start({.resources = {.tasks = 4}, .overlap = true}), "n1:0-3");
    EXPECT_EQ(job.start(narrow), "n1:0");
    EXPECT_EQ(job.start(narrow), "waits");
}

TEST(StepLayout, WhatTheJobCouldNeverGiveIsRefusedWithItsCause) {
    const Allocation job{{2, 2}};
    EXPECT_THAT(job.lay_out({.resources = {.tasks = 5}}), IsRefused(Denial::TooManyCpus));
    EXPECT_THAT(job.lay_out({.resources = {.min_nodes = 3}}), IsRefused(Denial::InvalidNodeCount));
    EXPECT_THAT(job.lay_out({.resources = {.gres = "gpu:3"}}), IsRefused(Denial::InvalidGres));
    EXPECT_THAT(job.lay_out({.resources = {.memory_per_node = Mebibytes{1001}}}), IsRefused(Denial::InvalidMemory));
    EXPECT_THAT(job.lay_out({.resources = {.required_nodes = "n3"}}), IsRefused(Denial::NoSuchNodes));
    EXPECT_TRUE(job.lay_out({.resources = {.tasks = 5, .overcommit = true}}));
}

void expect_sound(const Allocation& job, const StepRequest& request) {
    IndexSet ranks;
    for (const StepShare& share : job.running.back().shares) {
        EXPECT_FALSE(share.ranks.empty());
        EXPECT_TRUE((ranks & share.ranks).empty());
        ranks = ranks | share.ranks;
        EXPECT_GE(share.cpus.size(), share.ranks.size() * *request.resources.cpus_per_task);
    }
    EXPECT_EQ(ranks, (IndexSet{{0, *request.resources.tasks - 1}}));
    for (const NodeShare& whole : job.shares) {
        IndexSet cpus = whole.cpus;
        IndexSet gpus = whole.gres[0].numbers;
        for (const Step& step : job.running) {
            for (const StepShare& share : step.shares) {
                if (share.node != whole.node) continue;
                const IndexSet held = share.gres.empty() ? IndexSet{} : share.gres[0].numbers;
                EXPECT_TRUE((share.cpus - cpus).empty() && (held - gpus).empty());
                cpus = cpus - share.cpus;
                gpus = gpus - held;
            }
        }
    }
}

TEST(StepLayout, EveryRankIsPlacedOnceAndNoCpuOrGpuIsGivenTwice) {
    int started = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random{seed};
        const auto up_to = [&](std::uint32_t most) -> std::uint32_t { return 1 + random() % most; };
        Allocation job{{up_to(8), up_to(8), up_to(8)}};
        for (int turn = 0; turn < 8; ++turn) {
            StepRequest request{.resources = {.tasks = up_to(6), .cpus_per_task = up_to(2)},
                                .exact = up_to(4) > 1,
                                .distribution = static_cast<Distribution>(up_to(3) - 1),
                                .plane_size = up_to(3),
                                .pack = up_to(4) == 1};
            request.resources.gres = up_to(3) == 1 ? "gpu:1" : "none";
            if (up_to(3) == 1) request.resources.min_nodes = up_to(3);
            if (!job.lay_out(request) || job.start(request) == "waits") continue;
            expect_sound(job, request);
            ++started;
        }
    }
    EXPECT_GT(started, 500);
}

TEST(StepLayout, ItGoesToANodeThatHasTheMemoryOrTheGpus) {
    Allocation job{{4, 4}};
    const StepRequest large{
        .resources = {.max_nodes = 1, .tasks = 1, .memory_per_node = Mebibytes{800}, .gres = "none"}, .exact = true};
    EXPECT_EQ(job.start(large), "n1:0");
    EXPECT_EQ(job.start(large), "n2:0");
    EXPECT_EQ(job.start(large), "waits");

    Allocation other{{4, 4}};
    EXPECT_EQ(other.start({.resources = {.tasks = 1, .gpus = "1"}, .exact = true}), "n1:0");
    EXPECT_EQ(other.start({.resources = {.tasks = 1, .gpus = "2"}, .exact = true}), "n2:0");
}

TEST(StepLayout, ARefusalOfItsTextHasTheCause) {
    const Allocation job{{4}};
    for (const ResourceRequest& wrong : {ResourceRequest{.constraint = "(a"}, ResourceRequest{.gres = "gpu:a:b:c"}}) {
        const auto refused = job.lay_out({.resources = wrong});
        ASSERT_FALSE(refused);
        EXPECT_NE(refused.error().hint, "");
    }
    EXPECT_THAT(job.lay_out({.resources = {.constraint = "[a|b]"}}), IsRefused(Denial::NotSupported));
    EXPECT_THAT(job.lay_out({.resources = {.tasks_per_gpu = 0}}), IsRefused(Denial::InvalidTaskCount));
}

}  // namespace
}  // namespace berth
