/// berth guard: the record of heavy work on the login nodes, and who has lost their access for it.

#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/columns.h"
#include "base/text.h"
#include "cli/berth/ask.h"
#include "cli/berth/subcommands.h"
#include "cli/names.h"
#include "cli/queries.h"
#include "model/conduct_text.h"
#include "syntax/date.h"
#include "syntax/duration.h"
#include "syntax/memory.h"

namespace berth::cli {
namespace {

struct GuardOptions : Invocation {
    std::string reason;
};

constexpr Synopsis synopsis{"berth guard", "[list | show USER | revoke USER | restore USER]",
                            "Shows the limits on the login nodes, and your record of work that was stopped there.\n"
                            "For an admin, list has a row for each user with a record, revoke refuses a user's logins\n"
                            "and jobs, and restore lets them back in and forgives their strikes.",
                            true};

constexpr auto flags = std::to_array<Flag<GuardOptions>>({
    {{"reason", 0, "TEXT", "why access is revoked; the user is told"}, store<&GuardOptions::reason>},
});

Result<Roster> fetch(std::optional<uid_t> user) {
    proto::Request request;
    proto::ListConduct& query = *request.mutable_list_conduct();
    if (user) query.set_uid(*user);
    return decoded<Roster>(BERTH_TRY(ask_controller(request)).roster());
}

/// A record outlasts its user's account.
Result<KnownUser> user_named(const std::string& name) {
    if (const auto user = find_user(name)) return *user;
    for (const Conduct& conduct : BERTH_TRY(fetch({})).conducts) {
        if (conduct.user == name) return KnownUser{name, std::to_underlying(conduct.uid)};
    }
    return fail(fmt::format("there is no user \"{}\"", name));
}

void print_rules(const GuardRules& rules) {
    if (rules.mode == GuardMode::Off) return fmt::print("The guard of the login nodes is off.\n");
    fmt::print("On a login node, work above {:g} core{} or {} of memory for {} is {}.\n", rules.cpus,
               rules.cpus == 1 ? "" : "s", format_memory(rules.memory), format_duration(rules.window),
               rules.mode == GuardMode::Enforce ? "stopped" : "recorded, and for now left running");
}

Result<int> show(uid_t uid, std::string_view whose) {
    const Roster roster = BERTH_TRY(fetch(uid));
    print_rules(roster.guard);
    if (roster.conducts.empty()) fmt::print("{} record is clean.\n", printable(whose));
    for (const Conduct& conduct : roster.conducts) {
        for (const Offence& offence : conduct.offences) {
            fmt::print("\nAt {}, {}", format_date(offence.time), describe_offence(offence));
            if (offence.is_strike)
                fmt::print("It is a strike until {}.\n", format_date(offence.time + roster.guard.offence_lifetime));
        }
        if (conduct.revocation || roster.guard.mode == GuardMode::Enforce)
            fmt::print("\n{}", describe_standing(conduct, roster.guard));
    }
    return 0;
}

Result<int> list() {
    Roster roster = BERTH_TRY(fetch({}));
    std::ranges::sort(roster.conducts, {}, &Conduct::user);
    std::vector<Cells> rows{{"USER", "ACCESS", "STRIKES", "OFFENCES", "LATEST", "WHAT"}};
    for (const Conduct& conduct : roster.conducts) {
        const auto& revocation = conduct.revocation;
        const Offence latest = conduct.offences.empty() ? Offence{} : conduct.offences.back();
        rows.push_back(
            {conduct.user, revocation ? "revoked" : "allowed", std::to_string(conduct.strikes()),
             std::to_string(conduct.offences.size()), format_date(revocation ? revocation->time : latest.time),
             revocation
                 ? fmt::format("{}: {}", revocation->by.empty() ? "the guard" : revocation->by, revocation->reason)
                 : fmt::format("{}: {}", latest.host, describe_use(latest))});
    }
    fmt::print("{}", format_columns("<<>><<", rows));
    return 0;
}

Result<int> change_access(const KnownUser& user, bool revokes, const std::string& reason) {
    proto::Request request;
    proto::ChangeAccess& change = *request.mutable_change_access();
    change.set_uid(user.uid);
    change.set_user(user.name);
    change.set_revokes(revokes);
    change.set_reason(reason);
    BERTH_TRY(ask_controller(request));
    const std::string name = printable(user.name);
    if (revokes)
        fmt::print("{}'s logins and new jobs are refused. Their sessions and jobs go on.\n", name);
    else
        fmt::print("{} has access, and no strikes.\n", name);
    return 0;
}

Result<int> guard(const GuardOptions& options) {
    const std::vector<std::string>& words = options.operands;
    const std::string verb = words.empty() ? "" : words[0];
    if (!options.reason.empty() && verb != "revoke") return fail("--reason goes only with revoke");
    if (words.empty()) return ::getuid() == 0 ? list() : show(::getuid(), "Your");
    if (verb == "list" && words.size() == 1) return list();
    if ((verb != "show" && verb != "revoke" && verb != "restore") || words.size() != 2)
        return fail(fmt::format("berth guard does not take \"{}\"", join(words, " ")),
                    "`berth guard --help` says how to use it");
    const KnownUser user = BERTH_TRY(user_named(words[1]));
    return verb == "show" ? show(user.uid, user.name + "'s") : change_access(user, verb == "revoke", options.reason);
}

}  // namespace

int run_guard(Arguments arguments) { return run_subcommand<GuardOptions>(synopsis, flags, arguments, guard); }

}  // namespace berth::cli
