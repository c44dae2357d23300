#include "syntax/binding.h"

#include <gmock/gmock.h>

#include "support/results.h"

namespace berth {
namespace {

using Kind = TaskBinding::Kind;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> sets_of(const Result<TaskBinding>& binding) {
    std::vector<std::string> sets;
    for (const IndexSet& set : binding.value().sets) sets.push_back(set.to_string());
    return sets;
}

TEST(Binding, VerbosityGoesOnEitherSideOfTheKind) {
    const TaskBinding expected{.kind = Kind::Cores, .is_verbose = true};
    for (const char* text : {"verbose,cores", "CORES,v", "q,core,verbose"})
        EXPECT_EQ(parse_cpu_binding(text).value(), expected) << text;
    EXPECT_EQ(parse_cpu_binding("q").value(), TaskBinding{});
}

TEST(Binding, ListsHaveNumbersOrMasksAndMayRepeat) {
    EXPECT_THAT(sets_of(parse_cpu_binding("map_cpu:3,0x10*2")), ElementsAre("3", "16", "16"));
    EXPECT_THAT(sets_of(parse_cpu_binding("mask_cpu:0xf*2,30")), ElementsAre("0-3", "0-3", "4-5"));
    EXPECT_THAT(sets_of(parse_gpu_binding("mask_gpu:0x30000000000000000")), ElementsAre("64-65"));
}

TEST(Binding, GpusMayBeCountedOut) {
    EXPECT_EQ(parse_gpu_binding("per_task:2").value(), (TaskBinding{.kind = Kind::PerTask, .count = 2}));
    EXPECT_EQ(parse_gpu_binding("single:3").value(), (TaskBinding{.kind = Kind::Single, .count = 3}));
}

TEST(Binding, AMistakeIsNamed) {
    EXPECT_THAT(error_of(parse_cpu_binding("ldoms")), HasSubstr("\"ldoms\" is not one of"));
    EXPECT_THAT(error_of(parse_cpu_binding("map_cpu")), HasSubstr("takes a value"));
    EXPECT_THAT(error_of(parse_cpu_binding("cores:2")), HasSubstr("takes nothing"));
    EXPECT_THAT(error_of(parse_gpu_binding("per_task:0")), HasSubstr("from 1 up"));
    for (const char* text :
         {"", "map_cpu:", "map_cpu:x", "map_cpu:1*0", "map_cpu:99999", "mask_cpu:0xg", "map_cpu:0*5000"})
        EXPECT_FALSE(parse_cpu_binding(text)) << text;
}

}  // namespace
}  // namespace berth
