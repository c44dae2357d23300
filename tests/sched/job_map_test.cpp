#include "sched/job_map.h"

#include <limits>
#include <random>
#include <set>

#include <gtest/gtest.h>

namespace berth {
namespace {

TEST(JobMap, AgreesWithASetOnIdsThatAreNearAndFarApart) {
    constexpr std::array<std::uint32_t, 4> starts{0, 16'000, 48'300, std::numeric_limits<std::uint32_t>::max() - 299};
    std::mt19937 random{1};
    const auto any_id = [&] {
        return JobId{static_cast<std::uint32_t>(starts[random() % starts.size()] + random() % 300)};
    };
    JobMap<JobId> map;
    std::set<JobId> model;
    for (int round = 0; round < 10; ++round) {
        // So that pages fill, and then go.
        for (int step = 0; step < (round % 2 == 0 ? 1000 : 6000); ++step) {
            const JobId id = any_id();
            ASSERT_EQ(map.find(id) != nullptr, model.contains(id));
            if (round % 2 == 1)
                ASSERT_EQ(map.take(id) != nullptr, model.erase(id) == 1);
            else if (model.insert(id).second)
                map.add(id, std::make_unique<JobId>(id));
        }
        EXPECT_EQ(map.size(), model.size());
        EXPECT_TRUE(std::ranges::equal(map.values(), model));

        const JobId first = any_id();
        std::vector<JobId> visited;
        map.visit_from(first, [&](JobId id, JobId value) { return visited.emplace_back(id) == value; });
        EXPECT_EQ(visited, std::vector(model.lower_bound(first), model.end()));
    }
}

}  // namespace
}  // namespace berth
