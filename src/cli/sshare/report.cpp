#include "cli/sshare/report.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/tres.h"
#include "cli/keywords.h"
#include "model/accounts.h"

namespace berth::cli::sshare {
namespace {

struct Row : ShareRow {
    const ShareReport& report;
    std::string_view cluster;
    std::size_t indent = 0;

    bool is_root() const { return depth == 0; }
};

using R = const Row&;

Value decimal(double number) { return fmt::format("{:f}", number); }

Value account(R r) { return std::string(r.indent, ' ') + r.account; }
Value raw_shares(R r) { return r.is_root() ? Value{} : r.shares == shares_of_parent ? Value{"parent"} : r.shares; }
Value normal_shares(R r) { return decimal(!r.is_root() ? r.normal_shares : r.report.is_classic ? 1 : 0); }
Value normal_usage(R r) { return r.is_root() ? Value{} : decimal(r.normal_usage); }
Value effective_usage(R r) { return decimal(r.is_root() ? 1 : r.effective_usage); }
Value fair_share(R r) { return r.user.empty() && !r.report.is_classic ? Value{} : decimal(r.fair_share); }

Value level(R r) {
    if (r.shares == shares_of_parent) return {};
    return r.report.is_classic ? decimal(0) : r.is_root() ? Value{} : decimal(r.level);
}

Value allowance(R r) {
    std::vector<std::string> items;
    for (const std::string_view name : slurm_tres(r.report.tres)) {
        if (const auto limit = find_limit(r.limits, LimitKind::GrpTresMins, name))
            items.push_back(fmt::format("{}={}", name, *limit));
    }
    return join(items, ",");
}

template <Quantities ShareRow::* seconds>
Value minutes(R r) {
    std::vector<std::string> items;
    for (const std::string_view name : slurm_tres(r.report.tres))
        items.push_back(fmt::format("{}={}", name, static_cast<std::int64_t>(amount_of(r.*seconds, name) / 60)));
    return join(items, ",");
}

struct Field {
    std::string_view header;
    int width;
    Value (*value)(R);
};

constexpr auto fields = std::to_array<Field>({
    {"Account", -20, account},
    {"Cluster", 10, [](R r) -> Value { return r.cluster; }},
    {"EffectvUsage", 13, effective_usage},
    {"FairShare", 10, fair_share},
    {"GrpTRESMins", 30, allowance},
    {"GrpTRESRaw", 30, minutes<&ShareRow::used>},
    {"ID", 6, [](R r) -> Value { return r.id; }},
    {"LevelFS", 10, level},
    {"NormShares", 11, normal_shares},
    {"NormUsage", 11, normal_usage},
    {"Partition", 12, [](R r) -> Value { return r.partition; }},
    {"RawShares", 10, raw_shares},
    {"RawUsage", 11, [](R r) -> Value { return static_cast<std::int64_t>(r.raw_usage); }},
    {"TRESRunMins", 30, minutes<&ShareRow::running>},
    {"User", 10, [](R r) -> Value { return r.user; }},
});

std::string default_format(const Options& options, bool is_classic) {
    const std::string start =
        fmt::format("Account,User,{}RawShares,NormShares,RawUsage,", options.with_partitions ? "Partition," : "");
    if (!options.long_form) return start + "EffectvUsage,FairShare";
    return fmt::format("{}NormUsage,EffectvUsage,FairShare,{}GrpTRESMins,TRESRunMins", start,
                       is_classic ? "" : "LevelFS,");
}

Result<RuledTable<Field>> compile_table(const Options& options, bool is_classic) {
    std::vector<RuledTable<Field>::Column> columns;
    for (const auto& [name, width] :
         parse_column_choices(options.format.empty() ? default_format(options, is_classic) : options.format)) {
        const auto* const field = std::ranges::find_if(
            fields, [word = name](const Field& each) { return abbreviates(word, each.header, 1); });
        if (field == fields.end())
            return fail(fmt::format("sshare: error: Invalid field requested: \"{}\"", name),
                        "--helpformat lists the fields");
        columns.push_back({field, width.value_or(field->width)});
    }
    return RuledTable<Field>{std::move(columns), options};
}

bool is_chosen(const Options& options, const ShareRow& row) {
    const auto names_it = [&](const std::string& name) { return equals_ignoring_case(name, row.account); };
    return (options.accounts.empty() || std::ranges::any_of(options.accounts, names_it)) &&
           (!options.only_users || !row.user.empty());
}

}  // namespace

std::string list_fields() { return list_headers(fields, 17); }

Result<std::string> render(const Options& options, const ShareReport& report, std::string_view cluster) {
    const RuledTable<Field> table = BERTH_TRY(compile_table(options, report.is_classic));
    std::string out = options.clusters ? fmt::format("CLUSTER: {}\n", cluster) : "";
    table.append_header(out);
    std::vector<std::size_t> indents;  // For what is at each depth. Beneath a row that is left out, none.
    for (const ShareRow& row : report.rows) {
        indents.resize(row.depth + 1);
        const bool is_shown = is_chosen(options, row);
        if (is_shown) table.append_row(out, Row{row, report, cluster, indents.back()}, {});
        indents.push_back(is_shown ? indents.back() + 1 : 0);
    }
    return out;
}

}  // namespace berth::cli::sshare
