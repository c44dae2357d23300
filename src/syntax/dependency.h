/// The value of --dependency: "afterok:12:13,singleton", "afterany:12_3?after:14+30".
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "base/result.h"
#include "base/time.h"

namespace berth {

/// The numbers are stored.
enum class DependencyKind : std::uint8_t {
    After = 0,
    AfterAny = 1,
    AfterOk = 2,
    AfterNotOk = 3,
    AfterCorr = 4,
    Singleton = 5,
};

/// In the same order.
inline constexpr auto dependency_kind_names =
    std::to_array<std::string_view>({"after", "afterany", "afterok", "afternotok", "aftercorr", "singleton"});

/// One job to wait for.
struct Condition {
    DependencyKind kind = DependencyKind::AfterAny;
    JobId job{};                        // Zero for Singleton.
    std::optional<std::uint32_t> task;  // Unset, an array's id means all of its tasks.
    Duration delay{};                   // After only.
    std::optional<Time> due;            // When the delay is over, once the job has started.
    bool whole_array = false;           // Printed as "12_*".
    bool failed = false;                // It can no longer be met.

    bool operator==(const Condition&) const = default;
};

/// The conditions that are not met yet.
struct Dependency {
    std::vector<Condition> conditions;
    bool any = false;  // Joined by '?': one is enough.

    bool operator==(const Dependency&) const = default;
};

inline constexpr std::size_t max_conditions = 100'000;

/// Empty text, or "0", gives no conditions.
Result<Dependency> parse_dependency(std::string_view text);

/// "afterok".
std::string_view to_string(DependencyKind kind);

/// As Slurm shows it: "afterok:12(unfulfilled),afterok:13(failed)". Empty without conditions.
std::string to_string(const Dependency& dependency);

}  // namespace berth
