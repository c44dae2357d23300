#include "config/limit_keys.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "config/values.h"
#include "syntax/count.h"
#include "syntax/duration.h"
#include "syntax/memory.h"

namespace berth::config {
namespace {

using enum LimitKind;
using Amount = std::optional<std::int64_t>;

/// Far beyond any real limit, and exact as a double.
constexpr std::int64_t highest_amount = std::int64_t{1} << 52;

/// A shortened word means the first that it starts.
constexpr auto keys = std::to_array<LimitKey>({
    {"GrpTRES", GrpTres},
    {"GrpTRESMins", GrpTresMins},
    {"GrpTRESRunMins", GrpTresRunMins},
    {"GrpJobs", GrpJobs},
    {"GrpJobsAccrue", GrpJobsAccrue},
    {"GrpSubmitJobs", GrpSubmitJobs},
    {"GrpWall", GrpWall},
    {"MaxTRESPerJob|MaxTRESPJ", MaxTres},
    {"MaxTRESMinsPerJob|MaxTRESMinsPJ", MaxTresMins},
    {"MaxTRESPerNode|MaxTRESPN", MaxTresPerNode},
    {"MaxTRESPerUser|MaxTRESPU", MaxTresPerUser},
    {"MaxTRESPerAccount|MaxTRESPerAcct|MaxTRESPA", MaxTresPerAccount},
    {"MaxJobs|MaxJobsPerUser|MaxJobsPU", MaxJobs},
    {"MaxJobsPerAccount|MaxJobsPerAcct|MaxJobsPA", MaxJobsPerAccount},
    {"MaxJobsAccrue|MaxJobsAccruePerUser|MaxJobsAccruePU", MaxJobsAccrue},
    {"MaxJobsAccruePerAccount|MaxJobsAccruePerAcct|MaxJobsAccruePA", MaxJobsAccruePerAccount},
    {"MaxSubmitJobs|MaxSubmitJobsPerUser|MaxSubmitJobsPU|MaxSubmitPU", MaxSubmitJobs},
    {"MaxSubmitJobsPerAccount|MaxSubmitJobsPerAcct|MaxSubmitJobsPA|MaxSubmitPA", MaxSubmitJobsPerAccount},
    {"MaxWallDurationPerJob", MaxWall},
    {"MinTRESPerJob", MinTres},

    {"GrpCPUs", GrpTres, "cpu"},
    {"GrpMemory", GrpTres, "mem"},
    {"GrpNodes", GrpTres, "node"},
    {"GrpCPUMins", GrpTresMins, "cpu"},
    {"GrpCPURunMins", GrpTresRunMins, "cpu"},
    {"MaxCPUsPerJob", MaxTres, "cpu"},
    {"MaxNodesPerJob", MaxTres, "node"},
    {"MaxCPUMinsPerJob", MaxTresMins, "cpu"},
    {"MaxCPUsPerUser|MaxCPUsPU", MaxTresPerUser, "cpu"},
    {"MaxNodesPerUser|MaxNodesPU", MaxTresPerUser, "node"},
    {"MinCPUsPerJob", MinTres, "cpu"},
});

Result<Amount> read_amount(Text tres, Text text) {
    if (text == "-1" || is_unlimited(text)) return std::nullopt;
    // A plain number may be mebibyte-minutes, which run far higher than any size.
    if (tres == "mem" && !parse_number<std::int64_t>(text)) return BERTH_TRY(parse_memory(text)).count();
    if (const Amount count = parse_scaled(text, "kmgt", highest_amount); count && *count <= highest_amount)
        return count;
    return fail(fmt::format("\"{}\" is not a whole number, or -1 for no limit", text));
}

Result<Amount> read_minutes(Text text) {
    const Duration time = BERTH_TRY(parse_time_limit(text));
    return time >= unlimited ? std::nullopt : Amount{time / 1min};
}

Result<> apply_list(Limits& limits, LimitKind kind, Text list, EditContext& context) {
    if (list.empty() || list == "-1") {
        std::erase_if(limits, [&](const Limit& limit) { return limit.kind == kind; });
        return {};
    }
    for (const std::string& item : split_list(to_lower(list))) {
        const std::size_t equals = item.find('=');
        if (equals == Text::npos) return fail(fmt::format("\"{}\" is not RESOURCE=AMOUNT, as in cpu=8,mem=16G", item));
        const std::string tres = item.substr(0, equals);
        const Amount amount = BERTH_TRY(read_amount(tres, Text{item}.substr(equals + 1)));
        if (std::ranges::count(context.tres, tres) > 0 || (!amount && find_limit(limits, kind, tres))) {
            set_limit(limits, kind, tres, amount);
        } else {
            context.skipped.push_back(
                {"no TRES known by type " + tres,
                 fmt::format("a limit may name {}; AccountingStorageTRES adds to these", join(context.tres, ", "))});
        }
    }
    return {};
}

}  // namespace

const LimitKey* find_limit_key(Text word, LimitOwner owner) {
    const auto* const found =
        std::ranges::find_if(keys, [&](const LimitKey& key) { return abbreviates(word, key.names, 4); });
    if (found == keys.end() || (owner == LimitOwner::Association && info_of(found->kind).association_name.empty()))
        return nullptr;
    return found;
}

Result<> apply_limit(Limits& limits, const LimitKey& key, Text value, EditContext& context) {
    if (key.tres.empty() && info_of(key.kind).takes_tres()) return apply_list(limits, key.kind, value, context);
    const Text tres = key.tres.empty() ? tres_jobs : key.tres;
    const bool is_time = key.kind == GrpWall || key.kind == MaxWall;
    set_limit(limits, key.kind, tres, BERTH_TRY(is_time ? read_minutes(value) : read_amount(tres, value)));
    return {};
}

void append_limits(const Limits& limits, LimitOwner owner, std::vector<Edit>& settings) {
    for (const LimitInfo& info : limit_kinds()) {
        const auto first = std::ranges::find(limits, info.kind, &Limit::kind);
        if (first == limits.end()) continue;
        settings.push_back({std::string{owner == LimitOwner::Qos ? info.qos_name : info.association_name},
                            info.takes_tres() ? format_tres_limit(limits, info.kind) : std::to_string(first->value)});
    }
}

std::string format_tres_limit(const Limits& limits, LimitKind kind) {
    std::vector<std::string> items;
    for (const auto& [each, tres, value] : limits) {
        if (each != kind) continue;
        const bool is_size = tres == "mem" && value <= max_memory.count();
        items.push_back(tres + '=' + (is_size ? format_memory(Mebibytes{value}) : std::to_string(value)));
    }
    return join(items, ",");
}

}  // namespace berth::config
