/// Which of its partitions a job may run in, and on what terms.
#pragma once

#include <optional>
#include <vector>

#include "core/layout.h"

namespace berth {

/// What keeps a job out of a partition, in the order that they are looked for.
enum class Bar : std::uint8_t {
    Group,
    Account,
    Qos,
    RootOnly,
    NoRoot,
    Malformed,
    OutsideNodes,
    // The partition's limits, which EnforcePartLimits may let a job wait out.
    NodeCount,
    CpuCount,
    TimeLimit,
    // No nodes could ever hold it.
    NoFit,
};

constexpr bool is_limit(Bar bar) { return bar == Bar::NodeCount || bar == Bar::CpuCount || bar == Bar::TimeLimit; }

bool may_use(const Partition& partition, const Identity& user);

/// `shaped` is the job's request in that partition. The partition's own state is not looked at.
std::optional<Bar> bar_to(const Layout& layout, const JobSpec& spec, PartitionIndex index, const Shaped& shaped);

/// The limit that a job has if it runs in the partition and gets all the time that it asks for.
Duration time_limit_in(const Partition& partition, const JobRequest& request);

/// The least time that a job must have before its deadline.
Duration least_time(const JobRequest& request);

/// The ways in which the job may run now or, if there are none, why not.
std::expected<std::vector<Option>, Reason> options_of(Layout& layout, const Job& job);

}  // namespace berth
