#include "cli/sreport/report.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/names.h"
#include "cli/sreport/lines.h"
#include "syntax/date.h"

namespace berth::cli::sreport {
namespace {

using Text = std::string_view;

constexpr auto time_formats = std::to_array<TimeFormat>({
    {"Minutes", 1, "Minutes", 60, false},
    {"Seconds", 1, "Seconds", 1, false},
    {"Hours", 1, "Hours", 3600, false},
    {"Percent", 1, "Percentage of Total", 0, true},
    {"SecPer", 4, "Seconds/Percentage of Total", 1, true},
    {"MinPer", 4, "Minutes/Percentage of Total", 60, true},
    {"HourPer", 5, "Hours/Percentage of Total", 3600, true},
});

/// One resource, of one line or of the whole cluster.
struct Row {
    const Query& query;
    const Style& style;
    const Facts& facts;
    Text tres;
    const Line& line;
    UserCache& users;

    double whole(Quantities UsageReport::* part) const { return amount_of(facts.usage.*part, tres); }
};

using R = const Row&;

double allocated(R r) { return r.whole(&UsageReport::allocated); }
double down(R r) { return r.whole(&UsageReport::down); }
double planned_down(R r) { return r.whole(&UsageReport::planned_down); }
double reported(R r) { return r.whole(&UsageReport::reported); }
double unused(R r) { return std::max(0.0, reported(r) - allocated(r) - down(r) - planned_down(r)); }
double planned(R r) { return std::min(unused(r), r.whole(&UsageReport::waited)); }
double idle(R r) { return unused(r) - planned(r); }
double overcommitted(R r) { return r.whole(&UsageReport::waited) - planned(r); }
double used(R r) { return amount_of(r.line.used, r.tres); }
double nothing(R /*row*/) { return 0; }

double possible(R r) {
    const auto seconds = static_cast<double>((r.query.period.until - r.query.period.from).count());
    return std::max(reported(r), amount_of(r.facts.capacity, r.tres) * seconds);
}

template <double (*seconds)(R), double (*total)(R) = reported>
Value time(R r) {
    const TimeFormat& format = *r.style.time;
    const double percentage = total(r) > 0 ? 100 * seconds(r) / total(r) : 0;
    if (format.seconds == 0) return fmt::format("{:.2f}%", percentage);
    const double amount = seconds(r) / format.seconds;
    return format.with_percentage ? fmt::format("{:.0f}({:.2f}%)", amount, percentage) : fmt::format("{:.0f}", amount);
}

Value account(R r) { return std::string(r.query.as_tree ? r.line.depth : 0, ' ') + r.line.account; }

Value proper_name(R r) {
    const auto user = r.line.user.empty() ? std::nullopt : r.users.find(r.line.user);
    return user ? std::string{user->full_name} : "";
}

enum class Scope : std::uint8_t { Any, Cluster, Lines };

struct Field {
    Text keyword;
    std::size_t least;
    Text header;
    Scope scope;
    Value (*value)(R);
    int width = 0;
    double (*seconds)(R) = nullptr;  // Of a time, whose column is as wide as its largest.
};

template <double (*seconds)(R), double (*total)(R) = reported>
constexpr Field time_field(Text keyword, std::size_t least, Text header, Scope scope = Scope::Cluster) {
    return {keyword, least, header, scope, time<seconds, total>, 0, seconds};
}

constexpr auto fields = std::to_array<Field>({
    {"Accounts", 2, "Account", Scope::Lines, account, 15},
    time_field<allocated>("Allocated", 2, "Allocated"),
    {"Cluster", 2, "Cluster", Scope::Any, [](R r) -> Value { return r.facts.cluster; }, 9},
    time_field<down>("Down", 1, "Down"),
    time_field<nothing>("Energy", 1, "Energy", Scope::Any),
    time_field<idle>("Idle", 1, "Idle"),
    {"Login", 1, "Login", Scope::Lines, [](R r) -> Value { return r.line.user; }, 9},
    time_field<overcommitted>("OverCommitted", 1, "Over Comm"),
    time_field<planned>("Planned", 2, "Planned"),
    time_field<planned_down>("PlannedDown", 8, "PLND Down"),
    {"Proper", 2, "Proper Name", Scope::Lines, proper_name, 15},
    time_field<reported, possible>("Reported", 3, "Reported"),
    time_field<planned>("Reserved", 3, "Planned"),
    {"TresCount", 5, "TRES Count", Scope::Cluster,
     [](R r) -> Value { return static_cast<std::int64_t>(amount_of(r.facts.capacity, r.tres)); }, 10},
    {"TresName", 5, "TRES Name", Scope::Any, [](R r) -> Value { return r.tres; }, 14},
    time_field<used>("Used", 1, "Used", Scope::Lines),
});

std::string default_format(Kind kind, bool names_tres) {
    if (kind == Kind::Utilization)
        return fmt::format("Cluster,{}Allocated,Down,PlannedDown,Idle,Planned,Reported", names_tres ? "TresName," : "");
    return fmt::format("Cluster,{},{}", kind == Kind::AccountByUser ? "Account,Login,Proper" : "Login,Proper,Account",
                       names_tres ? "TresName,Used" : "Used,Energy");
}

int width_of(const Field& field, const Query& query, const Style& style, std::span<const Row> rows) {
    constexpr int tree_width = -20;
    constexpr int percentage_width = 9;
    if (field.seconds == nullptr) return query.as_tree && field.value == account ? tree_width : field.width;
    std::size_t digits = 8;
    for (const Row& row : rows) digits = std::max(digits, fmt::format("{:.0f}", field.seconds(row)).size());
    return static_cast<int>(digits) + (style.time->with_percentage && style.time->seconds != 0 ? percentage_width : 0);
}

Result<RuledTable<Field>> compile_table(const Query& query, const Style& style, std::span<const Row> rows) {
    const Scope foreign = query.kind == Kind::Utilization ? Scope::Lines : Scope::Cluster;
    std::vector<RuledTable<Field>::Column> columns;
    for (const auto& [name, width] :
         parse_column_choices(query.format.empty() ? default_format(query.kind, !style.tres.empty()) : query.format)) {
        const Field* const field = find_keyword(fields, name);
        if (field == nullptr || field->scope == foreign) {
            std::vector<std::string> known;
            for (const Field& other : fields) {
                if (other.scope != foreign) known.emplace_back(other.keyword);
            }
            return fail(fmt::format(" Unknown field '{}'", name), "this report has " + join(known, ", "));
        }
        columns.push_back({field, width.value_or(width_of(*field, query, style, rows))});
    }
    return RuledTable<Field>{std::move(columns), style};
}

std::string banner(const Query& query, const Style& style) {
    const std::array<std::string, 4> titles{"Cluster Utilization", "Cluster/Account/User Utilization",
                                            "Cluster/User/Account Utilization",
                                            fmt::format("Top {} Users", query.top_count)};
    const auto [from, until] = query.period;
    const Text resource = style.time->seconds == 0 ? "" : style.tres.empty() ? "CPU " : "TRES ";
    return fmt::format("{0:-<80}\n{1} {2} - {3}{4}\nUsage reported in {5}{6}\n{0:-<80}\n", "",
                       titles.at(std::to_underlying(query.kind)), format_date(from), format_date(until - 1s),
                       query.kind == Kind::Utilization ? "" : fmt::format(" ({} secs)", (until - from).count()),
                       resource, style.time->title);
}

}  // namespace

const TimeFormat& default_time_format() { return time_formats[0]; }

Result<const TimeFormat*> find_time_format(Text word) {
    if (const TimeFormat* const format = find_keyword(time_formats, word)) return format;
    return fail(fmt::format("unknown time format {}", word),
                "give Seconds, Minutes, Hours, Percent, SecPer, MinPer or HourPer");
}

Result<std::string> render(const Query& query, const Style& style, const Facts& facts) {
    const std::vector<std::string> tres = style.tres.empty() ? std::vector<std::string>{"cpu"} : style.tres;
    const std::vector<Line> lines = query.kind != Kind::Utilization
                                        ? choose_lines(query, facts.usage.rows, facts.accounts, tres)
                                        : std::vector<Line>(amount_of(facts.usage.reported, "cpu") > 0 ? 1 : 0);
    UserCache users;
    std::vector<Row> rows;
    for (const Line& line : lines) {
        for (const std::string& name : tres) rows.push_back({query, style, facts, name, line, users});
    }
    const RuledTable<Field> table = BERTH_TRY(compile_table(query, style, rows));
    std::string out = style.no_header ? "" : banner(query, style);
    table.append_header(out);
    for (const Row& row : rows) table.append_row(out, row, {});
    return out;
}

}  // namespace berth::cli::sreport
