/// The keys of `scontrol create reservation` and `scontrol update ReservationName=`.

#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/reservation.h"
#include "cli/scontrol/changes.h"
#include "config/account_keys.h"
#include "syntax/date.h"
#include "syntax/duration.h"
#include "syntax/hostlist.h"

namespace berth::cli::scontrol {
namespace {

using Text = std::string_view;
using E = const config::Edit&;

constexpr Duration longest = std::chrono::days{365};  // To Slurm, that is infinite.

struct Draft : ReservationChanges {
    Time now;
    std::optional<Time> start;
    std::optional<Time> end;
    std::optional<Duration> duration;
    bool names_nodes = false;
};

template <std::string Reservation::* member>
Result<> text(Draft& draft, E edit) {
    draft.reservation.*member = edit.value;
    return {};
}

template <auto member>
Result<> moment(Draft& draft, E edit) {
    draft.*member = BERTH_TRY(parse_date(edit.value, draft.now, Tense::Future));
    return {};
}

Result<> duration(Draft& draft, E edit) {
    const Duration given = BERTH_TRY(parse_time_limit(edit.value));
    const Duration present = draft.reservation.duration;
    draft.duration = edit.sign == '+' ? present + given : edit.sign == '-' ? present - given : given;
    if (draft.duration >= unlimited) draft.duration = longest;
    return draft.duration > 0s ? Result<>{} : fail("a reservation lasts a minute or more");
}

Result<> nodes(Draft& draft, E edit) {
    draft.names_nodes = true;
    if (edit.sign == 0) return text<&Reservation::nodes>(draft, edit);
    std::vector<std::string> names = BERTH_TRY(expand_hostlist(draft.reservation.nodes));
    for (const std::string& name : BERTH_TRY(expand_hostlist(edit.value))) {
        if (std::erase(names, name) == 0 && edit.sign == '-')
            return fail(fmt::format("{} is not among its nodes", name));
        if (edit.sign == '+') names.push_back(name);
    }
    std::ranges::sort(names, host_less);
    draft.reservation.nodes = fold_hostlist(names);
    return {};
}

Result<> node_count(Draft& draft, E edit) {
    const bool in_kibi = to_lower(edit.value).ends_with('k');
    const auto count = parse_number<std::uint32_t>(Text{edit.value}.substr(0, edit.value.size() - (in_kibi ? 1 : 0)));
    if (!count || *count == 0 || *count > max_hosts) return fail(fmt::format("write a number from 1 to {}", max_hosts));
    draft.node_count = *count * (in_kibi ? 1024 : 1);
    return {};
}

Result<> resources(Draft& draft, E edit) {
    std::vector<std::string> licences;
    for (const std::string& item : split_list(edit.value)) {
        const config::Edit amount = config::Edit::of_word(item);
        if (equals_ignoring_case(amount.key, "node")) {
            BERTH_TRY(node_count(draft, amount));
        } else if (starts_with_ignoring_case(amount.key, "license/")) {
            licences.push_back(fmt::format("{}:{}", amount.key.substr(amount.key.find('/') + 1), amount.value));
        } else {
            return fail("a reservation holds whole nodes and licences: write node=N or license/NAME=N");
        }
    }
    if (!licences.empty()) draft.reservation.licences = join(licences, ",");
    return {};
}

/// A list names either those who may use it or, each after a '-', those who may not.
template <std::vector<std::string> Reservation::* member>
Result<> members(Draft& draft, E edit) {
    std::vector<std::string>& list = draft.reservation.*member;
    const std::vector<std::string> items =
        split_list(member == &Reservation::accounts ? to_lower(edit.value) : edit.value);
    if (edit.sign == 0 && !edit.value.starts_with('+')) {
        list = items;
        return {};
    }
    for (const std::string& item : items) {
        const std::string name = config::without_sign(item);
        const bool admits = edit.sign != '-' && !item.starts_with('-');
        const bool denies = list.empty() ? !admits : list[0].starts_with('-');
        const std::string entry = denies ? '-' + name : name;
        const bool was_there = std::erase(list, entry) > 0;
        if (admits != denies) list.push_back(entry);
        if (!admits && !denies && !was_there) return fail(fmt::format("{} is not in the list", name));
    }
    return {};
}

struct ForeignFlag {
    Text keyword;
    std::size_t least;
    Text why;
};

constexpr auto foreign_flags = std::to_array<ForeignFlag>({
    {"REPLACE_DOWN", 1, "REPLACE and REPLACE_DOWN are not supported: a reservation keeps its nodes"},
    {"TIME_FLOAT", 1, "TIME_FLOAT is not supported: a reservation starts at a fixed time"},
    {"PURGE_COMP", 2, "PURGE_COMP is not supported: a reservation lasts until it ends or is deleted"},
    {"FIRST_CORES", 2, "FIRST_CORES is not supported: a reservation holds whole nodes"},
});

/// As in Slurm, Flags= adds to those that it has.
Result<> flags(Draft& draft, E edit) {
    std::set<ReservationFlag> all{draft.reservation.flags.begin(), draft.reservation.flags.end()};
    for (const std::string& item : split_list(edit.value)) {
        const std::string word = config::without_sign(item.substr(0, item.find('=')));
        if (abbreviates(word, "STATIC_ALLOC", 2)) continue;  // Every reservation keeps its nodes.
        const auto names = reservation_flag_names();
        const auto name =
            std::ranges::find_if(names, [&](const auto& each) { return abbreviates(word, each.keyword, each.least); });
        if (name == names.end()) {
            const ForeignFlag* const foreign = find_keyword(foreign_flags, word);
            return fail(foreign != nullptr ? std::string{foreign->why} : fmt::format("there is no flag {}", word));
        }
        if (edit.sign == '-' || item.starts_with('-'))
            all.erase(name->flag);
        else
            all.insert(name->flag);
    }
    draft.reservation.flags.assign(all.begin(), all.end());
    return {};
}

Result<> skip(Draft& draft, E edit) {
    if (edit.value != "1" && !abbreviates(edit.value, "yes", 0)) return fail("write Skip alone, or leave it out");
    const Reservation& present = draft.reservation;
    const auto next = present.turn_after(present.start + present.duration);
    if (!present.period() || !next) return fail("only a reservation that recurs has a turn to skip");
    draft.start = next->from;
    return {};
}

struct Key {
    Text keyword;
    std::size_t least;
    Result<> (*read)(Draft&, E);  // Without one, it is refused.
    Text complaint;               // Slurm's words ahead of a bad word, or why it is refused.
    bool takes_signs = false;
};

constexpr auto keys = std::to_array<Key>({
    {"ReservationName", 1, text<&Reservation::name>},
    {"Accounts", 1, members<&Reservation::accounts>, "Invalid accounts", true},
    {"Duration", 1, duration, "Invalid duration", true},
    {"EndTime", 1, moment<&Draft::end>, "Invalid end time"},
    {"Features", 2, text<&Reservation::features>},
    {"Flags", 2, flags, "Error parsing flags", true},
    {"Groups", 1, members<&Reservation::groups>, "Invalid groups", true},
    {"Licenses", 1, text<&Reservation::licences>},
    {"NodeCnt", 5, node_count, "Invalid node count"},
    {"NodeCount", 5, node_count, "Invalid node count"},
    {"Nodes", 1, nodes, "Invalid node list", true},
    {"PartitionName", 1, text<&Reservation::partition>},
    {"Skip", 2, skip, "Invalid use of"},
    {"StartTime", 2, moment<&Draft::start>, "Invalid start time"},
    {"TRES", 1, resources, "Invalid TRES"},
    {"Users", 1, members<&Reservation::users>, "Invalid users", true},
    {"BurstBuffer", 1, nullptr, "there are no burst buffers"},
    {"CoreCnt", 1, nullptr, "a reservation holds whole nodes: give NodeCnt or Nodes"},
    {"CoreCount", 5, nullptr, "a reservation holds whole nodes: give NodeCnt or Nodes"},
    {"CPUCnt", 2, nullptr, "a reservation holds whole nodes: give NodeCnt or Nodes"},
    {"MaxStartDelay", 1, nullptr, "a job keeps off reserved nodes unless it ends before the reservation starts"},
    {"Watts", 1, nullptr, "power is not measured"},
});

Result<> read_word(Draft& draft, const std::string& word) {
    const config::Edit edit = config::Edit::of_word(word);
    const Key* const key = find_keyword(keys, edit.key);
    if (key == nullptr || (!word.contains('=') && key->read != skip)) return fail("Unknown parameter " + word);
    if (key->read == nullptr)
        return fail(fmt::format("{} is not supported", key->keyword), std::string{key->complaint});
    if (edit.sign != 0 && !key->takes_signs)
        return fail(fmt::format("The +=/-= notation is not supported when updating {}", key->keyword));
    const Result<> read = key->read(draft, edit);
    if (read) return {};
    return fail(fmt::format("{} {}", key->complaint, key->read == flags ? edit.value : word), read.error().cause());
}

Result<> settle_times(Draft& draft, bool is_new) {
    Reservation& reservation = draft.reservation;
    if (is_new && !draft.start) return fail("A start time must be given", "add StartTime=now");
    if (is_new && !draft.end && !draft.duration) return fail("An end time or duration must be given");
    reservation.start = draft.start.value_or(reservation.start);
    reservation.duration = draft.end ? *draft.end - reservation.start : draft.duration.value_or(reservation.duration);
    if (draft.duration.value_or(reservation.duration) != reservation.duration)
        return fail("StartTime + Duration does not equal EndTime");
    if (reservation.duration <= 0s) return fail("Start time cannot be after end time");
    if (!draft.start) return {};
    reservation.utc_offset = Duration{local_fields(reservation.start).tm_gmtoff};
    return {};
}

Result<> settle_holdings(Draft& draft, bool is_new) {
    Reservation& reservation = draft.reservation;
    if (draft.node_count && !draft.names_nodes) reservation.nodes.clear();
    if (is_new && !draft.node_count && reservation.nodes.empty() && reservation.licences.empty()) {
        if (reservation.partition.empty())
            return fail("CoreCnt, Nodes, NodeCnt, BurstBuffer, Licenses or Watts must be specified");
        reservation.nodes = "ALL";
    }
    if (equals_ignoring_case(reservation.nodes, "ALL")) reservation.nodes = "ALL";
    if (reservation.nodes == "ALL" && !reservation.partition.empty() && !draft.node_count)
        BERTH_TRY(flags(draft, {.value = "PART_NODES"}));
    if (reservation.users.empty() && reservation.groups.empty() && reservation.accounts.empty())
        return fail("Either Users/Groups and/or Accounts must be specified");
    if (!reservation.users.empty() && !reservation.groups.empty())
        return fail("Users and Groups are mutually exclusive.  You can have one or the other, but not both");
    return {};
}

Result<> read_words(Draft& draft, Words words, bool is_new) {
    for (const std::string& word : words) BERTH_TRY(read_word(draft, word));
    BERTH_TRY(settle_times(draft, is_new));
    return settle_holdings(draft, is_new);
}

}  // namespace

Result<ReservationChanges> read_reservation_changes(Words words, const Reservation* present, Time now) {
    Draft draft{{present != nullptr ? *present : Reservation{}}, now};
    const Result<> read = read_words(draft, words, present == nullptr);
    if (read) return draft;
    return fail(fmt::format("scontrol: error: {}.  No reservation {}.", read.error().message,
                            present != nullptr ? "update" : "created"),
                read.error().hint);
}

}  // namespace berth::cli::scontrol
