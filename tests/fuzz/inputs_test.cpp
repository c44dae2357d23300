/// The fuzzers start from the inputs in inputs/, which include all that they have found. Each must keep its target's
/// rules.

#include <gtest/gtest.h>

#include "base/fd.h"
#include "fuzz/extremes.h"
#include "fuzz/targets.h"

namespace berth::fuzz {
namespace {

std::vector<std::string> inputs_of(std::string_view target) {
    constexpr std::string_view separator = "\n%%\n";
    const std::string file = read_file(BERTH_SOURCE_DIR "/tests/fuzz/inputs/" + std::string{target}, 1 << 20).value();
    std::vector<std::string> inputs;
    for (std::size_t start = file.find(separator); start != std::string::npos;) {
        start += separator.size();
        const std::size_t end = file.find(separator, start);
        inputs.push_back(file.substr(start, std::min(end, file.size() - 1) - start));
        start = end;
    }
    return inputs;
}

class Inputs : public testing::TestWithParam<Target> {};

TEST_P(Inputs, BreakNoRule) {
    const std::vector<std::string> inputs = inputs_of(GetParam().name);
    ASSERT_FALSE(inputs.empty());
    for (const std::string& input : inputs) GetParam().run(input);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Inputs, testing::ValuesIn(targets().begin(), targets().end()),
                         [](const auto& each) { return std::string{each.param.name}; });

TEST(Requests, NoNumberAtAnExtremeBreaksARule) {
    for (const std::string& story : inputs_of("requests")) {
        const std::vector<std::string> extremes = extremes_of(story);
        ASSERT_FALSE(extremes.empty()) << "this is no story: " << story;
        for (const std::string& extreme : extremes) try_requests(extreme);
    }
}

}  // namespace
}  // namespace berth::fuzz
