#include "config/account_keys.h"

#include <algorithm>
#include <array>
#include <set>
#include <type_traits>

#include <fmt/core.h>

#include "base/text.h"
#include "config/limit_keys.h"
#include "config/values.h"
#include "syntax/duration.h"

namespace berth::config {
namespace {

using E = const Edit&;

enum Form : std::uint8_t { Bare, Quoted, List };  // A list is quoted too, and takes += and -=.

template <class Record>
struct Row {
    Text names;  // Other spellings follow a '|'.
    std::size_t least;
    Result<> (*read)(Record&, E, EditContext&);  // Without one, Berth lacks it.
    std::string (*write)(const Record&);         // Empty text is left out of a dump.
    Form form = Bare;
    Text why_not;
};

template <class Record>
constexpr Row<Record> lacking(Text names, std::size_t least, Text why) {
    return {names, least, nullptr, nullptr, Bare, why};
}

template <auto member, auto parse, class Record>
Result<> parsed(Record& record, E edit, EditContext& /*context*/) {
    record.*member = BERTH_TRY(parse(edit));
    return {};
}

template <auto member, class Record>
std::string text_of(const Record& record) {
    return record.*member;
}

bool clears(E edit) { return edit.value == "-1"; }

Result<std::string> name(E edit) { return clears(edit) ? "" : to_lower(edit.value); }

Result<std::string> prose(E edit) {
    if (edit.value.contains("':") && edit.value.contains("\":"))
        return fail("a dump could not quote text that has both ': and \":");
    return edit.is_quoted ? edit.value : to_lower(edit.value);
}

Result<AdminLevel> admin_level(E edit) { return parse_admin_level(edit.value); }

Result<std::uint32_t> shares(E edit) {
    if (equals_ignoring_case(edit.value, "parent")) return shares_of_parent;
    return clears(edit) ? 1 : number(edit.value, 0, shares_of_parent);
}

Result<std::optional<std::uint32_t>> own_priority(E edit) {
    if (clears(edit)) return std::nullopt;
    return BERTH_TRY(number(edit.value));
}

Result<std::uint32_t> priority(E edit) { return BERTH_TRY(own_priority(edit)).value_or(0); }

Result<std::optional<double>> factor(E edit) {
    const std::optional<double> value = parse_number<double>(edit.value);
    if (value == -1) return std::nullopt;
    if (value && *value >= 0 && *value <= 1e9) return value;
    return fail(fmt::format("\"{}\" is not a number from 0 to 1000000000, or -1 for none", edit.value));
}

Result<double> usage_factor(E edit) { return BERTH_TRY(factor(edit)).value_or(1); }

Result<std::optional<Duration>> time_if_any(E edit) {
    const Duration time = BERTH_TRY(parse_duration(edit.value));
    return time >= unlimited ? std::nullopt : std::optional{time};
}

/// A bare number is in seconds.
Result<Duration> grace_time(E edit) {
    if (clears(edit) || edit.value.contains(':')) return BERTH_TRY(time_if_any(edit)).value_or(0s);
    return Duration{BERTH_TRY(number(edit.value, 0, 1U << 30))};
}

bool is_signed(Text entry) { return entry.starts_with('+') || entry.starts_with('-'); }

/// What a value does to a list. An item's own sign beats the key's.
struct ListChange {
    bool replaces = false;
    std::vector<std::string> plain;
    std::vector<std::string> added;
    std::vector<std::string> removed;

    explicit ListChange(E edit) {
        const std::string text = clears(edit) && edit.sign == 0 ? "" : to_lower(edit.value);
        for (const std::string& item : split_list(text)) {
            const char sign = is_signed(item) ? item[0] : edit.sign;
            (sign == '+' ? added : sign == '-' ? removed : plain).push_back(without_sign(item));
        }
        replaces = edit.sign == 0 && (!plain.empty() || text.empty());
    }

    std::vector<std::string> applied_to(const std::vector<std::string>& list) const {
        std::set<std::string> names{replaces ? plain.begin() : list.begin(), replaces ? plain.end() : list.end()};
        names.insert(added.begin(), added.end());
        for (const std::string& item : removed) names.erase(item);
        return {names.begin(), names.end()};
    }
};

Result<> read_qos_list(Association& association, E edit, EditContext& /*context*/) {
    const ListChange change{edit};
    if (change.replaces || !std::ranges::all_of(association.qos, is_signed)) {
        association.qos = change.applied_to(association.qos);
        // An empty list is the parent's, which may have the very QOS that was taken away.
        if (!association.qos.empty()) return {};
    }
    std::set<std::string> entries{association.qos.begin(), association.qos.end()};
    const auto put = [&](char sign, char opposite, const std::string& qos) {
        entries.erase(opposite + qos);
        entries.insert(sign + qos);
    };
    for (const std::string& qos : change.added) put('+', '-', qos);
    for (const std::string& qos : change.removed) put('-', '+', qos);
    association.qos.assign(entries.begin(), entries.end());
    return {};
}

Result<> read_preempts(Qos& qos, E edit, EditContext& /*context*/) {
    qos.preempts = ListChange{edit}.applied_to(qos.preempts);
    return {};
}

struct FlagName {
    Text name;
    QosFlag flag;
};

/// In the order that Slurm shows them.
constexpr auto flag_names = std::to_array<FlagName>({
    {"DenyOnLimit", QosFlag::DenyOnLimit},
    {"NoReserve", QosFlag::NoReserve},
    {"PartitionMaxNodes", QosFlag::PartitionMaxNodes},
    {"PartitionMinNodes", QosFlag::PartitionMinNodes},
    {"OverPartQOS", QosFlag::OverPartQos},
    {"PartitionTimeLimit", QosFlag::PartitionTimeLimit},
    {"RequiresReservation", QosFlag::RequiresReservation},
    {"NoDecay", QosFlag::NoDecay},
    {"UsageFactorSafe", QosFlag::UsageFactorSafe},
});

Result<> read_flags(Qos& qos, E edit, EditContext& context) {
    std::vector<std::string> known;
    known.reserve(flag_names.size());
    for (const FlagName& each : flag_names) known.emplace_back(each.name);
    const ListChange change{edit};
    std::set<QosFlag> flags;
    if (!change.replaces) flags.insert(qos.flags.begin(), qos.flags.end());
    for (const auto* const words : {&change.plain, &change.added, &change.removed}) {
        for (const std::string& word : *words) {
            const auto* const found = std::ranges::find_if(
                flag_names, [&](const FlagName& each) { return equals_ignoring_case(each.name, word); });
            const Text foreign = find_word("EnforceUsageThreshold|Relative", word);
            if (!foreign.empty()) {
                context.skipped.push_back(
                    {fmt::format("{} is not supported", foreign), "the flags are " + join(known, ", ")});
            } else if (found == flag_names.end()) {
                return fail(fmt::format("\"{}\" is not one of {}", word, join(known, ", ")));
            } else if (words == &change.removed) {
                flags.erase(found->flag);
            } else {
                flags.insert(found->flag);
            }
        }
    }
    qos.flags.assign(flags.begin(), flags.end());
    return {};
}

Result<> read_preempt_mode(Qos& qos, E edit, EditContext& context) {
    constexpr std::size_t cluster = 3;
    for (const std::string& word : split_list(clears(edit) || edit.value.empty() ? "cluster" : to_lower(edit.value))) {
        const std::size_t mode = BERTH_TRY(choice(word, "off|cancel|requeue|cluster|suspend|gang|within|priority"));
        if (mode > cluster) {
            context.skipped.push_back({fmt::format("PreemptMode={} is not supported", word),
                                       "a job that is preempted is cancelled or requeued"});
        } else {
            qos.preempt_mode = mode == cluster ? std::nullopt : std::optional{static_cast<PreemptMode>(mode)};
        }
    }
    return {};
}

template <class T>
std::string unless(const T& value, const std::type_identity_t<T>& usual) {
    return value == usual ? "" : fmt::format("{}", value);
}

template <class T>
std::string if_any(const std::optional<T>& value) {
    return value ? fmt::format("{}", *value) : "";
}

constexpr Text no_wckeys = "a job's wckey is recorded, but none are defined";
constexpr Text no_threshold = "no priority or share of use is too low for a job to be planned";

constexpr auto account_rows = std::to_array<Row<Account>>({
    {"Description", 3, parsed<&Account::description, prose>, text_of<&Account::description>, Quoted},
    {"Organization", 1, parsed<&Account::organization, prose>, text_of<&Account::organization>, Quoted},
    {"Parent", 4, parsed<&Account::parent, name>},
    lacking<Account>("Flags", 2, "an account has no flags"),
});

constexpr auto user_rows = std::to_array<Row<User>>({
    {"DefaultAccount", 8, parsed<&User::default_account, name>, text_of<&User::default_account>, Quoted},
    {"AdminLevel", 2, parsed<&User::admin_level, admin_level>,
     [](const User& u) { return unless(to_string(u.admin_level), "None"); }, Quoted},
    lacking<User>("DefaultWCKey", 8, no_wckeys),
    lacking<User>("WCKeys", 1, no_wckeys),
    lacking<User>("NewName", 2, "add the user under the new name, and delete the old one"),
});

using A = Association;

/// A dump has the limits ahead of Priority, as it has a QOS's.
constexpr auto association_rows = std::to_array<Row<A>>({
    {"DefaultQOS", 8, parsed<&A::default_qos, name>, text_of<&A::default_qos>, Quoted},
    {"Fairshare|Shares", 1, parsed<&A::shares, shares>, [](const A& a) { return std::to_string(a.shares); }},
    {"Priority", 2, parsed<&A::priority, own_priority>, [](const A& a) { return if_any(a.priority); }},
    {"QOS|QosLevel", 1, read_qos_list, [](const A& a) { return join(a.qos, ","); }, List},
    lacking<A>("MinPrioThreshold", 4, no_threshold),
    lacking<A>("Comment", 3, "an association has no comment; an account has a Description"),
    lacking<A>("Classification", 3, "a cluster has no class"),
    lacking<A>("Features|Federation|FedState", 2, "Berth runs one cluster"),
});

constexpr auto qos_rows = std::to_array<Row<Qos>>({
    {"Description", 1, parsed<&Qos::description, prose>, text_of<&Qos::description>, Quoted},
    {"Flags", 2, read_flags, format_flags, List},
    {"GraceTime", 3, parsed<&Qos::grace_time, grace_time>,
     [](const Qos& q) { return unless(q.grace_time.count(), 0); }},
    {"Priority", 3, parsed<&Qos::priority, priority>, [](const Qos& q) { return unless(q.priority, 0); }},
    {"Preempt", 7, read_preempts, [](const Qos& q) { return join(q.preempts, ","); }, List},
    {"PreemptMode", 8, read_preempt_mode,
     [](const Qos& q) { return q.preempt_mode ? to_lower(to_string(*q.preempt_mode)) : ""; }},
    {"PreemptExemptTime", 8, parsed<&Qos::preempt_exempt_time, time_if_any>,
     [](const Qos& q) { return q.preempt_exempt_time.transform(format_duration_padded).value_or(""); }, Quoted},
    {"UsageFactor", 6, parsed<&Qos::usage_factor, usage_factor>,
     [](const Qos& q) { return unless(q.usage_factor, 1); }},
    {"LimitFactor", 6, parsed<&Qos::limit_factor, factor>, [](const Qos& q) { return if_any(q.limit_factor); }},
    lacking<Qos>("UsageThreshold", 6, no_threshold),
    lacking<Qos>("MinPrioThreshold", 4, no_threshold),
    lacking<Qos>("MaxTRESRunMinsPerUser|MaxTRESRunMinsPU|MaxTRESRunMinsPerAccount|MaxTRESRunMinsPA", 8,
                 "GrpTRESRunMins limits the minutes of running jobs"),
});

template <class Record>
std::span<const Row<Record>> rows_of() {
    if constexpr (std::is_same_v<Record, Account>) return account_rows;
    if constexpr (std::is_same_v<Record, User>) return user_rows;
    if constexpr (std::is_same_v<Record, Association>) return association_rows;
    if constexpr (std::is_same_v<Record, Qos>) return qos_rows;
}

template <class Record>
concept HasLimits = requires(Record record) { record.limits; };

template <class Record>
constexpr LimitOwner owner_of = std::is_same_v<Record, Qos> ? LimitOwner::Qos : LimitOwner::Association;

template <class Record>
const Row<Record>* find_row(Text word) {
    for (const Row<Record>& row : rows_of<Record>()) {
        if (abbreviates(word, row.names, row.least)) return &row;
    }
    return nullptr;
}

Text first_of(Text names) { return names.substr(0, names.find('|')); }

}  // namespace

Edit Edit::of_word(Text word) {
    Text key = trim(word.substr(0, word.find('=')));
    Text value = word.contains('=') ? trim(word.substr(word.find('=') + 1)) : "";
    const char sign = key.ends_with('+') || key.ends_with('-') ? key.back() : '\0';
    if (sign != 0) key.remove_suffix(1);
    const bool is_quoted = value.size() >= 2 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
    if (is_quoted) value = value.substr(1, value.size() - 2);
    return {std::string{key}, std::string{value}, sign, is_quoted};
}

template <class Record>
Text find_setting(Text word) {
    if (const Row<Record>* const row = find_row<Record>(word)) return first_of(row->names);
    const LimitKey* const limit = HasLimits<Record> ? find_limit_key(word, owner_of<Record>) : nullptr;
    return limit != nullptr ? first_of(limit->names) : "";
}

template <class Record>
Result<> apply_edit(Record& record, E edit, EditContext& context) {
    const Row<Record>* const row = find_row<Record>(edit.key);
    if (edit.sign != 0 && (row == nullptr || row->form != List)) return fail("only a list of names takes += and -=");
    if constexpr (HasLimits<Record>) {
        if (row == nullptr)
            return apply_limit(record.limits, *find_limit_key(edit.key, owner_of<Record>), edit.value, context);
    }
    if (row->read != nullptr) return row->read(record, edit, context);
    context.skipped.push_back({fmt::format("{} is not supported", first_of(row->names)), std::string{row->why_not}});
    return {};
}

template <class Record>
std::vector<Edit> settings_of(const Record& record) {
    std::vector<Edit> settings;
    for (const Row<Record>& row : rows_of<Record>()) {
        if constexpr (HasLimits<Record>) {
            if (row.names == "Priority") append_limits(record.limits, owner_of<Record>, settings);
        }
        std::string value = row.write != nullptr ? row.write(record) : "";
        if (!value.empty())
            settings.push_back({std::string{first_of(row.names)}, std::move(value), 0, row.form != Bare});
    }
    return settings;
}

template Text find_setting<Account>(Text);
template Text find_setting<User>(Text);
template Text find_setting<Association>(Text);
template Text find_setting<Qos>(Text);
template Result<> apply_edit(Account&, E, EditContext&);
template Result<> apply_edit(User&, E, EditContext&);
template Result<> apply_edit(Association&, E, EditContext&);
template Result<> apply_edit(Qos&, E, EditContext&);
template std::vector<Edit> settings_of(const Account&);
template std::vector<Edit> settings_of(const User&);
template std::vector<Edit> settings_of(const Association&);
template std::vector<Edit> settings_of(const Qos&);

std::string format_flags(const Qos& qos) {
    std::vector<std::string> names;
    for (const auto& [text, flag] : flag_names) {
        if (qos.has(flag)) names.emplace_back(text);
    }
    return join(names, ",");
}

Text to_string(AdminLevel level) {
    return std::array{"None", "Operator", "Administrator"}.at(std::to_underlying(level));
}

Result<AdminLevel> parse_admin_level(Text text) {
    if (abbreviates(text, "None", 1)) return AdminLevel::None;
    if (abbreviates(text, "Operator", 1)) return AdminLevel::Operator;
    if (abbreviates(text, "Administrator|SuperUser", 1)) return AdminLevel::Administrator;
    return fail(fmt::format("\"{}\" is not one of None, Operator, Administrator", text));
}

std::string without_sign(Text entry) { return std::string{entry.substr(is_signed(entry) ? 1 : 0)}; }

}  // namespace berth::config
