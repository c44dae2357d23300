#include "shepherd/step/binding.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace berth {
namespace {

using Kind = proto::Binding;

proto::Binding binding(Kind::Kind kind, std::uint32_t count = 0, const std::vector<std::string>& sets = {}) {
    proto::Binding made;
    made.set_kind(kind);
    made.set_count(count);
    made.mutable_sets()->Add(sets.begin(), sets.end());
    return made;
}

/// The masks of the tasks, on two sockets of two cores whose second threads are CPUs 4 to 7.
std::string masks(const proto::Binding& how, std::uint32_t tasks, std::uint32_t cpus_per_task,
                  std::string_view cpus = "0-7", bool binds_by_default = true) {
    proto::Fittings fittings;
    for (const std::uint32_t cpu : {0, 4, 1, 5, 2, 6, 3, 7}) fittings.add_cpus(cpu);
    fittings.set_threads_per_core(2);
    fittings.set_cores_per_socket(2);
    const StepShare share{"n1", IndexSet{{0, tasks - 1}}, *IndexSet::parse(cpus)};
    std::vector<std::string> all;
    for (std::uint32_t local = 0; local < tasks; ++local) {
        const auto given = cpus_for_task(how, share, cpus_per_task, local, fittings, binds_by_default);
        all.push_back(given ? mask_of(*given) : given.error().message);
    }
    return fmt::to_string(fmt::join(all, " "));
}

std::string gpus(const proto::Binding& how, std::uint32_t tasks) {
    std::vector<std::string> all;
    for (std::uint32_t local = 0; local < tasks; ++local) {
        const auto given = gpus_for_task(how, *IndexSet::parse("2,3,5,6"), local);
        all.push_back(given ? given->to_string() : given.error().message);
    }
    return fmt::to_string(fmt::join(all, " "));
}

TEST(CpuBinding, TasksGetUnitsOfTheirOwnWhileThereAreEnough) {
    EXPECT_EQ(masks(binding(Kind::THREADS), 3, 1), "0x1 0x10 0x2");
    EXPECT_EQ(masks(binding(Kind::CORES), 3, 1), "0x11 0x22 0x44");
    EXPECT_EQ(masks(binding(Kind::CORES), 4, 1, "0-3"), "0x11 0x11 0x22 0x22");
    EXPECT_EQ(masks(binding(Kind::SOCKETS), 2, 4), "0x33 0xcc");
    EXPECT_EQ(masks(binding(Kind::THREADS), 3, 1, "2-3"), "0x2 0x20 0x2");
}

TEST(CpuBinding, NoTaskGetsACpuThatIsNotItsSteps) {
    EXPECT_EQ(masks(binding(Kind::SOCKETS), 1, 1, "1-2"), "0x12");
    EXPECT_EQ(masks(binding(Kind::LISTED, 0, {"4", "0-1"}), 3, 1, "0-3"), "0x10 0x3 0x10");
    EXPECT_THAT(masks(binding(Kind::LISTED, 0, {"2"}), 1, 1, "0-3"), testing::EndsWith("allocated CPUs are: 0x33"));
}

TEST(CpuBinding, ByDefaultOnlyTasksThatFillTheStepAreKeptApart) {
    EXPECT_EQ(masks({}, 2, 2, "0-3"), "0x11 0x22");
    EXPECT_EQ(masks({}, 2, 1, "0-3"), "0x33 0x33");
    EXPECT_EQ(masks({}, 2, 2, "0-3", false), "0x0 0x0");
    EXPECT_EQ(masks(binding(Kind::NONE), 2, 2, "0-3"), "0x0 0x0");
}

TEST(GpuBinding, CountsAndPlacesAreAmongTheStepsOwn) {
    EXPECT_EQ(gpus({}, 1), "2-3,5-6");
    EXPECT_EQ(gpus(binding(Kind::PER_TASK, 2), 2), "2-3 5-6");
    EXPECT_EQ(gpus(binding(Kind::SINGLE, 2), 3), "2 2 3");
    EXPECT_EQ(gpus(binding(Kind::LISTED, 0, {"3", "0-1"}), 3), "6 2-3 6");
    EXPECT_THAT(gpus(binding(Kind::LISTED, 0, {"4"}), 1), testing::HasSubstr("the step has 4"));
}

}  // namespace
}  // namespace berth
