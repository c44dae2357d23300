#include "config/cgroups.h"

#include <array>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "config/values.h"
#include "syntax/memory.h"

namespace berth::config {
namespace {

using Draft = Containment;

constexpr Text scope = "cgroup.conf";
constexpr Text found = "the agent uses the cgroups that it was started in, of either version";
constexpr Text kernel_memory = "the kernel's memory counts towards a job's limit, and has none of its own";
constexpr Text ceiling = "a job's limit follows from its own memory alone";

/// A fraction is rounded up, so that no job gets less than the site meant.
Result<std::uint32_t> percent(Text text, double least) {
    const std::optional<double> value = parse_number<double>(text);
    if (value && *value >= least && *value <= 10'000) return static_cast<std::uint32_t>(std::ceil(*value));
    return fail(fmt::format("\"{}\" is not a percentage from {} to 10000", text, least));
}

constexpr auto keys = std::to_array<Key<Draft>>({
    {"ConstrainCores", [](Text v, Draft& d) { return set(d.cores, boolean(v)); }},
    {"ConstrainDevices", [](Text v, Draft& d) { return set(d.devices, boolean(v)); }},
    {"ConstrainRAMSpace", [](Text v, Draft& d) { return set(d.memory, boolean(v)); }},
    {"ConstrainSwapSpace", [](Text v, Draft& d) { return set(d.swap, boolean(v)); }},
    {"AllowedRAMSpace", [](Text v, Draft& d) { return set(d.memory_percent, percent(v, 1)); }},
    {"AllowedSwapSpace", [](Text v, Draft& d) { return set(d.swap_percent, percent(v, 0)); }},
    {"MinRAMSpace", [](Text v, Draft& d) { return set(d.least_memory, parse_memory(v)); }},
    not_needed("CgroupAutomount", found),
    not_needed("CgroupMountpoint", found),
    not_needed("CgroupPlugin", found),
    not_needed("IgnoreSystemd", found),
    not_needed("IgnoreSystemdOnFailure", found),
    not_needed("EnableControllers", found),
    not_needed("SystemdTimeout", found),
    guard("MaxRAMPercent", ceiling, "100"),
    guard("MaxSwapPercent", ceiling, "100"),
    unsupported("ConstrainKmemSpace", kernel_memory, "no"),
    unsupported("AllowedKmemSpace", kernel_memory),
    unsupported("MaxKmemPercent", kernel_memory, "100"),
    unsupported("MinKmemSpace", kernel_memory, "30"),
    unsupported("MemorySwappiness", "jobs swap as readily as the rest of their host"),
    unsupported("SignalChildrenProcesses", "only the signals that end a step reach its tasks' children", "no"),
    obsolete("AllowedDevicesFile"),
    obsolete("CgroupReleaseAgentDir"),
    obsolete("TaskAffinity"),
});

}  // namespace

Result<Containment> read_containment(std::span<const Line> lines, bool is_heeded, Report& report) {
    std::vector<Pair> pairs;
    for (const Line& line : lines) pairs.insert(pairs.end(), line.begin(), line.end());
    Draft draft;
    BERTH_TRY(read_pairs(pairs, keys, scope, draft, report));
    // Swap is limited together with memory, so a limit on it is one on both.
    if (draft.swap && !std::exchange(draft.memory, true)) draft.memory_percent = 100;
    if (is_heeded) return draft;

    for (Finding& finding : report.findings) {
        if (finding.scope == scope) finding.judgement = {Support::NotNeeded, "TaskPlugin lacks task/cgroup"};
    }
    if (draft.cores || draft.memory || draft.devices) {
        report.remarks.push_back(
            fmt::format("{}: jobs are not contained, because TaskPlugin lacks task/cgroup", pairs.front().place));
    }
    return Containment{};
}

}  // namespace berth::config
