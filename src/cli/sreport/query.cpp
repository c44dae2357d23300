#include "cli/sreport/query.h"

#include <array>
#include <ctime>
#include <optional>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/flags.h"
#include "syntax/date.h"

namespace berth::cli::sreport {
namespace {

using Text = std::string_view;

struct Report {
    Text type;
    Text keyword;
    std::size_t least;
    std::optional<Kind> kind;  // Without one, it is refused.
};

constexpr auto reports = std::to_array<Report>({
    {"cluster", "AccountUtilizationByUser", 1, Kind::AccountByUser},
    {"cluster", "Utilization", 2, Kind::Utilization},
    {"cluster", "UserUtilizationByAccount", 2, Kind::UserByAccount},
    {"cluster", "UA", 2, Kind::UserByAccount},
    {"cluster", "UserUtilizationByWckey", 18},
    {"cluster", "WCKeyUtilizationByUser", 1},
    {"job", "SizesByAccount", 1},
    {"job", "SizesByAccountAndWcKey", 15},
    {"job", "SizesByWckey", 8},
    {"reservation", "Utilization", 1},
    {"user", "TopUsage", 1, Kind::TopUsers},
});

Result<Kind> find_report(Words words) {
    const std::string hint =
        "the reports are cluster Utilization, cluster AccountUtilizationByUser, cluster UserUtilizationByAccount and "
        "user TopUsage";
    if (words.size() < 2) return fail("too few arguments for keyword:" + words[0], hint);
    for (const Report& report : reports) {
        if (!abbreviates(words[0], report.type, 1) || !abbreviates(words[1], report.keyword, report.least)) continue;
        if (report.kind) return *report.kind;
        return fail(fmt::format("sreport: error: {} {} is not supported", report.type, report.keyword), hint);
    }
    return fail("Not valid report " + words[1], hint);
}

struct Draft : Query {
    Time now;
    std::optional<Time> start;
    std::optional<Time> end;
};

template <auto member>
Result<> moment(Draft& draft, Text value) {
    draft.*member = BERTH_TRY(parse_date(value, draft.now, Tense::Past));
    return {};
}

Result<> add_format(Draft& draft, Text value) {
    draft.format += fmt::format("{},", value);
    return {};
}

Result<> accounts(Draft& draft, Text value) { return store_items<&Draft::accounts>(draft, to_lower(value)); }

Result<> top_count(Draft& draft, Text value) {
    const auto count = parse_number<std::uint32_t>(value);
    if (!count)
        return fail(fmt::format("sreport: error: Invalid value for TopCount ({})", value), "give a whole number");
    draft.top_count = *count;
    return {};
}

struct Key {
    Text keyword;
    std::size_t least;
    bool has_value;
    Result<> (*read)(Draft&, Text);
    bool (*suits)(Kind) = [](Kind) { return true; };
};

bool lists_users(Kind kind) { return kind != Kind::Utilization; }

constexpr auto keys = std::to_array<Key>({
    {"Accounts", 2, true, accounts, lists_users},
    {"All_Clusters", 3, false, no_effect},
    {"Clusters", 1, true, store<&Draft::clusters>},
    {"End", 1, true, moment<&Draft::end>},
    {"Format", 1, true, add_format},
    {"Group", 1, false, set<&Draft::groups_accounts>, [](Kind kind) { return kind == Kind::TopUsers; }},
    {"Start", 1, true, moment<&Draft::start>},
    {"TopCount", 2, true, top_count, [](Kind kind) { return kind == Kind::TopUsers; }},
    {"Tree", 4, false, set<&Draft::as_tree>, [](Kind kind) { return kind == Kind::AccountByUser; }},
    {"Users", 1, true, store_items<&Draft::users>, lists_users},
    {"Where", 5, false, no_effect},
});

/// By the local clock, which in some zones is half an hour from the others.
Time start_of_hour(Time time) {
    const std::tm local = local_fields(time);
    return time - std::chrono::minutes{local.tm_min} - Duration{local.tm_sec};
}

/// Slurm rounds both ends to the nearest hour. Here one that reaches the present keeps the hour that has begun.
Result<Interval> settle_period(const Draft& draft) {
    const auto nearest_hour = [](Time time) { return start_of_hour(time + 30min + 30s); };
    const Time this_hour = start_of_hour(draft.now);
    const Time today = BERTH_TRY(parse_date("today", draft.now, Tense::Past));
    Time from = draft.start ? nearest_hour(*draft.start) : BERTH_TRY(parse_date("today", today - 1h, Tense::Past));
    if (draft.start <= draft.now) from = std::min(from, this_hour);
    const Time until = !draft.end ? today : *draft.end >= draft.now ? this_hour + 1h : nearest_hour(*draft.end);
    return Interval{from, std::max(until, from + 1h)};
}

}  // namespace

Result<Query> read_query(Words words, Time now) {
    Draft draft{{.kind = BERTH_TRY(find_report(words))}, now};
    for (const std::string& word : words.subspan(2)) {
        const auto [name, value] = Assignment{word};
        const Key* const key = find_keyword(keys, name);
        if (key != nullptr && key->has_value == value.has_value() && key->suits(draft.kind)) {
            BERTH_TRY(key->read(draft, value.value_or("")));
        } else if (!value && lists_users(draft.kind) && key == nullptr) {
            for (std::string& user : split_list(word)) draft.users.push_back(std::move(user));
        } else if (!value && key == nullptr) {
            draft.clusters = word;
        } else {
            return fail(" Unknown condition: " + word, "`sreport help` lists each report's conditions");
        }
    }
    draft.period = BERTH_TRY(settle_period(draft));
    return draft;
}

}  // namespace berth::cli::sreport
