/// libFuzzer's entry points, for the target that BERTH_FUZZ names.

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "fuzz/mutation.h"
#include "fuzz/targets.h"

namespace {

using namespace berth::fuzz;

const Target& chosen() {
    static const auto target = std::ranges::find(targets(), std::getenv("BERTH_FUZZ") ?: "", &Target::name);
    require(target != targets().end(), "BERTH_FUZZ names a target");
    return *target;
}

/// Zero, which libFuzzer takes as no change, if it does not fit.
std::size_t put(const std::string& text, char* out, std::size_t most) {
    return text.size() <= most ? text.copy(out, most) : 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

/// At its limit of processor time, it stops as if interrupted.
int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
    std::signal(SIGXCPU, [](int) { std::raise(SIGINT); });
    return 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    chosen().run({data, size});
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
    if (chosen().run != try_requests) return LLVMFuzzerMutate(data, size, most);
    return put(mutate_story({data, size}, seed), data, most);
}

std::size_t LLVMFuzzerCustomCrossOver(const char* first, std::size_t first_size, const char* second,
                                      std::size_t second_size, char* out, std::size_t most, unsigned seed) {
    if (chosen().run != try_requests) return 0;
    return put(splice_stories({first, first_size}, {second, second_size}, seed), out, most);
}
}
// NOLINTEND(readability-identifier-naming)
