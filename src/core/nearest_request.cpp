#include "core/nearest_request.h"

#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "core/routing.h"
#include "syntax/constraint.h"
#include "syntax/duration.h"

namespace berth {
namespace {

constexpr std::size_t most_offered = 4;

/// A number in a request that can be turned down.
struct Dial {
    std::string_view option;
    std::int64_t (*read)(const JobRequest&);                // Zero if it was not asked for.
    std::string (*write)(JobRequest&, std::int64_t value);  // Returns the value as it is typed.
};

template <auto Member>
constexpr Dial count_dial(std::string_view option) {
    return {
        option, [](const JobRequest& request) -> std::int64_t { return (request.resources.*Member).value_or(0); },
        [](JobRequest& request, std::int64_t value) { return std::to_string(*(request.resources.*Member = value)); }};
}

template <auto Member>
constexpr Dial memory_dial(std::string_view option) {
    return {option, [](const JobRequest& request) { return (request.resources.*Member).value_or(Mebibytes{}).count(); },
            [](JobRequest& request, std::int64_t value) {
                request.resources.*Member = Mebibytes{value};
                return value % 1024 == 0 ? fmt::format("{}G", value / 1024) : fmt::format("{}M", value);
            }};
}

/// For a list of devices that ends in a count.
template <auto Member>
constexpr Dial device_dial(std::string_view option) {
    return {option,
            [](const JobRequest& request) {
                const std::string_view text = request.resources.*Member;
                return parse_number<std::int64_t>(text.substr(text.rfind(':') + 1)).value_or(0);
            },
            [](JobRequest& request, std::int64_t value) {
                std::string& text = request.resources.*Member;
                return text.replace(text.rfind(':') + 1, std::string::npos, std::to_string(value));
            }};
}

constexpr auto dials = std::to_array<Dial>({
    {"time", [](const JobRequest& request) { return request.time_limit.value_or(0s) / 1min; },
     [](JobRequest& request, std::int64_t value) { return format_duration(*(request.time_limit = value * 1min)); }},
    memory_dial<&ResourceRequest::memory_per_node>("mem"),
    memory_dial<&ResourceRequest::memory_per_cpu>("mem-per-cpu"),
    memory_dial<&ResourceRequest::memory_per_gpu>("mem-per-gpu"),
    memory_dial<&ResourceRequest::tmp_disk>("tmp"),
    count_dial<&ResourceRequest::cpus_per_task>("cpus-per-task"),
    count_dial<&ResourceRequest::cpus_per_gpu>("cpus-per-gpu"),
    count_dial<&ResourceRequest::tasks>("ntasks"),
    count_dial<&ResourceRequest::tasks_per_node>("ntasks-per-node"),
    count_dial<&ResourceRequest::min_cpus_per_node>("mincpus"),
    {"nodes", [](const JobRequest& request) -> std::int64_t { return request.resources.min_nodes.value_or(0); },
     [](JobRequest& request, std::int64_t value) {
         return std::to_string(*(request.resources.max_nodes = request.resources.min_nodes = value));
     }},
    device_dial<&ResourceRequest::gres>("gres"),
    device_dial<&ResourceRequest::gpus>("gpus"),
    device_dial<&ResourceRequest::gpus_per_node>("gpus-per-node"),
    device_dial<&ResourceRequest::gpus_per_task>("gpus-per-task"),
});

bool would_run(Layout& layout, const JobSpec& spec, PartitionIndex partition) {
    return could_run(layout, spec, route_of(layout, spec, partition));
}

std::optional<std::string> turn_down(const Dial& dial, Layout& layout, JobSpec spec, PartitionIndex partition) {
    const auto runs_with = [&](std::int64_t value) {
        dial.write(spec.request, value);
        return would_run(layout, spec, partition);
    };
    std::int64_t too_high = dial.read(spec.request);
    std::int64_t good = 1;
    if (too_high <= good || !runs_with(good)) return std::nullopt;
    while (too_high - good > 1) {
        const std::int64_t middle = good + (too_high - good) / 2;
        (runs_with(middle) ? good : too_high) = middle;
    }
    return fmt::format("--{}={}", dial.option, dial.write(spec.request, good));
}

std::optional<std::string> loosen_constraint(Layout& layout, JobSpec spec, PartitionIndex partition) {
    std::string& constraint = spec.request.resources.constraint;
    const std::vector<std::string> features = parse_constraint(constraint).value_or(Constraint{}).features;
    if (features.empty()) return std::nullopt;
    constraint = join(features, "|");
    if (would_run(layout, spec, partition)) return fmt::format("--constraint=\"{}\"", constraint);
    constraint.clear();
    if (would_run(layout, spec, partition)) return "no --constraint";
    return std::nullopt;
}

}  // namespace

std::vector<std::string> nearest_requests(Layout& layout, const JobSpec& spec, PartitionIndex partition) {
    std::vector<std::string> changes;
    for (const Dial& dial : dials) {
        if (auto change = turn_down(dial, layout, spec, partition)) changes.push_back(std::move(*change));
    }
    if (auto change = loosen_constraint(layout, spec, partition)) changes.push_back(std::move(*change));

    const std::size_t most = changes.size() + most_offered;
    for (std::uint32_t place = 0; place < layout.site.partitions.size() && changes.size() < most; ++place) {
        const Partition& other = layout.site.partitions[place];
        if (other.state != PartitionState::Up || other.hidden || !would_run(layout, spec, PartitionIndex{place}))
            continue;
        changes.push_back("--partition=" + other.name);
    }
    return changes;
}

}  // namespace berth
