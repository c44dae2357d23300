#include "request/process_limits.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

struct NamedLimit {
    std::string_view name;
    int resource;
};

constexpr auto limits = std::to_array<NamedLimit>({
    {"AS", RLIMIT_AS},
    {"CORE", RLIMIT_CORE},
    {"CPU", RLIMIT_CPU},
    {"DATA", RLIMIT_DATA},
    {"FSIZE", RLIMIT_FSIZE},
    {"MEMLOCK", RLIMIT_MEMLOCK},
    {"NOFILE", RLIMIT_NOFILE},
    {"NPROC", RLIMIT_NPROC},
    {"RSS", RLIMIT_RSS},
    {"STACK", RLIMIT_STACK},
});

}  // namespace

Result<std::uint32_t> parse_limit_names(std::string_view text) {
    if (text.empty() || equals_ignoring_case(text, "ALL")) return ~0U;
    if (equals_ignoring_case(text, "NONE")) return 0;
    std::uint32_t chosen = 0;
    for (const std::string& word : split_list(to_upper(text))) {
        const std::string_view name = std::string_view{word}.substr(word.starts_with("RLIMIT_") ? 7 : 0);
        const auto* const limit = std::ranges::find(limits, name, &NamedLimit::name);
        if (limit == limits.end()) {
            std::vector<std::string> names;
            names.reserve(limits.size());
            for (const NamedLimit& each : limits) names.emplace_back(each.name);
            return fail(fmt::format("{} is not one of {}", word, join(names, ", ")));
        }
        chosen |= 1U << limit->resource;
    }
    return chosen;
}

std::vector<ProcessLimit> current_limits(std::uint32_t chosen) {
    std::vector<ProcessLimit> values;
    for (const NamedLimit& limit : limits) {
        rlimit value{};
        if ((chosen >> limit.resource & 1) != 0 && ::getrlimit(limit.resource, &value) == 0)
            values.push_back({limit.resource, value.rlim_cur});
    }
    return values;
}

}  // namespace berth
