#include "base/invariant.h"

#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

namespace berth {

void invariant_broken(const char* condition, const char* file, int line) {
    fmt::print(stderr, "{}:{}: broken invariant: {}\n", file, line, condition);
    std::abort();
}

}  // namespace berth
