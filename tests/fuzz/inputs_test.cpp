/// The fuzzers start from the inputs in inputs/, which include all that they have found. Each must keep its target's
/// rules.

#include <gtest/gtest.h>

#include "base/fd.h"
#include "fuzz/targets.h"

namespace berth::fuzz {
namespace {

class Inputs : public testing::TestWithParam<Target> {};

TEST_P(Inputs, BreakNoRule) {
    constexpr std::string_view separator = "\n%%\n";
    const std::string file =
        read_file(BERTH_SOURCE_DIR "/tests/fuzz/inputs/" + std::string{GetParam().name}, 1 << 20).value();
    int count = 0;
    for (std::size_t start = file.find(separator); start != std::string::npos; ++count) {
        start += separator.size();
        const std::size_t end = file.find(separator, start);
        GetParam().run(std::string_view{file}.substr(start, std::min(end, file.size() - 1) - start));
        start = end;
    }
    EXPECT_GT(count, 0);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Inputs, testing::ValuesIn(targets().begin(), targets().end()),
                         [](const auto& each) { return std::string{each.param.name}; });

}  // namespace
}  // namespace berth::fuzz
