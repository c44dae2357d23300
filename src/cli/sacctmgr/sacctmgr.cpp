/// sacctmgr: its options and commands, and the requests that they make.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/fd.h"
#include "base/text.h"
#include "cli/flags.h"
#include "cli/queries.h"
#include "cli/sacctmgr/listing.h"
#include "cli/sacctmgr/plan.h"
#include "cli/terminal.h"
#include "config/account_file.h"

namespace berth::cli {
namespace sacctmgr {
namespace {

using Text = std::string_view;

constexpr Console console{"sacctmgr"};
constexpr Text error_lead = "sacctmgr: error: ";
constexpr Text request_lead = " Error with request: ";

struct Options : Invocation, RuledStyle {
    bool immediate = false;
    bool read_only = false;
    bool with_associations = false;
};

using O = Options;
using enum RuledStyle::Form;

// clang-format off
constexpr auto flags = std::to_array<Flag<O>>({
    {{"associations", 's', "", "show each account's or user's associations"}, set<&O::with_associations>},
    {{"immediate", 'i', "", "make changes without asking"}, set<&O::immediate>},
    {{"noheader", 'n', "", "leave out the header"}, set<&O::no_header>},
    {{"parsable", 'p', "", "end each value with a bar"}, set<&O::form, Terminated>},
    {{"parsable2", 'P', "", "put a bar between values"}, set<&O::form, Separated>},
    {{"quiet", 'Q', "", "no effect: as in Slurm, it still says what it does"}, no_effect},
    {{"readonly", 'r', "", "refuse to change anything"}, set<&O::read_only>},
    {{"verbose", 'v', "", "no effect: there is no log of plugins to show"}, no_effect},
});
// clang-format on

struct Session {
    Options options;
    Client client;
};

struct EntityName {
    Text keyword;
    std::size_t least;
    std::optional<Entity> entity;  // Without one, it is refused.
};

// clang-format off
constexpr auto entities = std::to_array<EntityName>({
    {"accounts", 2, Entity::Account}, {"acct", 4, Entity::Account}, {"associations", 2, Entity::Association},
    {"clusters", 2, Entity::Cluster}, {"qos", 1, Entity::Qos}, {"users", 1, Entity::User},
    {"coordinator", 3, Entity::Coordinator}, {"tres", 3, Entity::Tres},
    {"configuration", 3}, {"events", 1}, {"federation", 1}, {"problems", 1}, {"reservations", 5},
    {"resource", 4}, {"runawayjobs", 2}, {"stats", 1}, {"transactions", 3}, {"txn", 2}, {"wckeys", 1},
});
// clang-format on

/// `known` lists those that the command takes.
Result<Entity> find_entity(Text command, Words words, Text known) {
    const EntityName* const name = words.empty() ? nullptr : find_keyword(entities, words[0]);
    const std::string hint = fmt::format("{} takes {}", command, known);
    if (name == nullptr) return fail(fmt::format("No valid entity in {} command", command), hint);
    const auto is_meant = [&](const std::string& word) { return find_keyword(entities, word)->entity == name->entity; };
    if (std::ranges::any_of(split_list(known), is_meant)) return *name->entity;
    return fail(fmt::format("{}{} {} is not supported", error_lead, command, name->keyword), hint);
}

Result<Ledger> fetch(Session& session) { return Ledger{BERTH_TRY(or_fail(error_lead, list_accounts(session.client)))}; }

Result<> show(Session& session, Words words) {
    const Entity entity = BERTH_TRY(find_entity("list", words, "account, user, association, qos, cluster, tres"));
    Query query = BERTH_TRY(read_query(entity, words.subspan(1)));
    query.with_associations = query.with_associations || session.options.with_associations;
    const Ledger ledger = BERTH_TRY(fetch(session));
    const std::string host =
        entity == Entity::Cluster ? BERTH_TRY(or_fail(error_lead, ping(session.client))).controller_host() : "";
    print(BERTH_TRY(render(query, ledger, host, session.options)));
    return {};
}

bool agrees(Text question) {
    const auto answer = ask(fmt::format("{}\n(N/y): ", question));
    print("\n");
    return answer && abbreviates(*answer, "yes", 1);
}

Verdict<> send(Client& client, const Plan& plan, const AccountChange& change, bool dry_run) {
    proto::Request request;
    proto::ChangeAccounts& message = *request.mutable_change_accounts();
    encode(change, *message.mutable_change());
    message.mutable_cleared_associations()->Add(plan.cleared_associations.begin(), plan.cleared_associations.end());
    message.mutable_cleared_qos()->Add(plan.cleared_qos.begin(), plan.cleared_qos.end());
    message.set_dry_run(dry_run);
    BERTH_TRY(client.call(request));
    return {};
}

bool sets_limit(const Ledger& ledger, const AccountTree& changed) {
    const auto differs = [](const auto& record, const auto* old) {
        return !record.limits.empty() && (old == nullptr || old->limits != record.limits);
    };
    return std::ranges::any_of(changed.qos, [&](const Qos& qos) { return differs(qos, ledger.find_qos(qos.name)); }) ||
           std::ranges::any_of(changed.associations,
                               [&](const Association& each) { return differs(each, ledger.find(key_of(each))); });
}

void tell(const Plan& plan, const Ledger& ledger, const AccountChange& change, bool asks) {
    for (const Text line : split(plan.report, '\n')) {
        if (!line.empty()) print(printable(line) + '\n');
    }
    for (const std::string& warning : plan.warnings) console.note("warning: " + warning);
    for (const std::string& advice : plan.advice) console.advise(advice);
    if (!ledger.enforces_limits && sets_limit(ledger, change.after))
        console.advise("no limit holds a job back, because AccountingStorageEnforce lacks `limits`");
    for (const User& user : change.after.users) {
        if (asks && !ledger.users.contains(user.name) && !user_exists(user.name))
            print(fmt::format("There is no uid for user '{}'\n", printable(user.name)));
    }
}

/// Plans a change and has it made. If someone else changes the same records meanwhile, it starts over.
Result<> commit(Session& session, Text lead, const std::function<Result<Plan>(const Ledger&)>& make_plan) {
    constexpr int max_tries = 50;
    if (session.options.read_only) return fail("Can't run this command in readonly mode.");
    const bool asks = !session.options.immediate;
    for (int tries = 1;; ++tries) {
        const Ledger ledger = BERTH_TRY(fetch(session));
        const Plan plan = BERTH_TRY(make_plan(ledger));
        if (plan.is_void) {
            tell(plan, ledger, {}, false);
            return fail("");
        }
        const AccountChange change = difference(ledger, plan.after);
        Verdict<> sent = send(session.client, plan, change, asks);
        if (sent) tell(plan, ledger, change, asks);
        if (sent && asks) {
            if (agrees("Would you like to commit changes?"))
                sent = send(session.client, plan, change, false);
            else
                print(" Changes Discarded\n");
        }
        if (sent || sent.error().denial != Denial::Overtaken) return or_fail(lead, sent);
        if (tries == max_tries) {
            return fail_with(lead, {Denial::Overtaken,
                                    "try again; if PrivateData hides a record of that name from you, ask an operator"});
        }
    }
}

Result<> add(Session& session, Words words) {
    const Entity entity = BERTH_TRY(find_entity("add", words, "account, user, qos, coordinator, cluster"));
    const Text things = entity == Entity::Account ? "accounts"
                        : entity == Entity::User  ? "users"
                        : entity == Entity::Qos   ? "QOS"
                                                  : "coordinator";
    return commit(session, fmt::format(" Problem adding {}: ", things),
                  [&](const Ledger& ledger) { return plan_addition(entity, words.subspan(1), ledger); });
}

Result<> modify(Session& session, Words words) {
    const Entity entity = BERTH_TRY(find_entity("modify", words, "account, user, qos, cluster"));
    return commit(session, request_lead,
                  [&](const Ledger& ledger) { return plan_modification(entity, words.subspan(1), ledger); });
}

Result<> remove(Session& session, Words words) {
    const Entity entity = BERTH_TRY(find_entity("delete", words, "account, user, qos, coordinator"));
    return commit(session, request_lead,
                  [&](const Ledger& ledger) { return plan_deletion(entity, words.subspan(1), ledger); });
}

/// A bare word is the value of `bare`, if that has none yet.
Result<LoadRequest> read_transfer(Words words, std::string LoadRequest::* bare) {
    LoadRequest request;
    for (const std::string& word : words) {
        const auto [key, value] = Assignment{word};
        const std::string text = config::Edit::of_word(value ? word : '=' + word).value;
        if (bare == &LoadRequest::file && !value && equals_ignoring_case(key, "clean")) {
            request.clean = true;
        } else if (!value && (request.*bare).empty()) {
            request.*bare = text;
        } else if (value && abbreviates(key, "File", 1)) {
            request.file = text;
        } else if (value && abbreviates(key, "Cluster", 1)) {
            request.cluster = text;
        } else {
            return fail(" Unknown option: " + word, "give File=PATH and Cluster=NAME");
        }
    }
    return request;
}

Result<> load(Session& session, Words words) {
    LoadRequest request = BERTH_TRY(read_transfer(words, &LoadRequest::file));
    if (request.file.empty()) return fail(" No filename given, specify one with file=''");
    auto text = read_file(request.file, config::max_dump_bytes);
    if (!text) return fail(" Unable to read " + text.error().message);
    request.text = std::move(*text);
    return commit(session,
                  " Problem with requests: ", [&](const Ledger& ledger) { return plan_load(request, ledger); });
}

Result<> dump(Session& session, Words words) {
    LoadRequest request = BERTH_TRY(read_transfer(words, &LoadRequest::cluster));
    const Ledger ledger = BERTH_TRY(fetch(session));
    const std::string hint = "this cluster is " + ledger.cluster;
    if (request.cluster.empty()) return fail(" We need a cluster to dump.", hint);
    if (!equals_ignoring_case(request.cluster, ledger.cluster))
        return fail(fmt::format(" Cluster {} doesn't exist.", request.cluster), hint);
    if (request.file.empty()) {
        request.file = fmt::format("./{}.cfg", ledger.cluster);
        print(fmt::format(" No filename given, using {}.\n", request.file));
    }
    const std::string text = config::write_dump(ledger, ledger.cluster);
    if (const Result<> written = write_file(request.file, text, 0666); !written)
        return fail(" Can't open file " + written.error().message);
    for (const Text line : split(text, '\n')) {
        if (!line.starts_with('#')) console.note(line);
    }
    return {};
}

/// Scripts run this to bring sreport up to date, which here it always is.
Result<> roll_up(Session& session, Words /*words*/) {
    BERTH_TRY(or_fail(error_lead, ping(session.client)));
    return {};
}

Result<> version(Session& /*session*/, Words /*words*/) {
    print_version();
    return {};
}

constexpr Text command_help =
    "Commands:\n"
    "  add account NAME,... [Parent=NAME] [Description=TEXT] [Organization=TEXT] [SETTING...]\n"
    "  add user NAME,... Account=NAME,... [Partition=NAME,...] [DefaultAccount=NAME] [AdminLevel=LEVEL] [SETTING...]\n"
    "  add qos NAME,... [SETTING...]\n"
    "  add coordinator Account=NAME,... Names=USER,...\n"
    "  modify account|user|qos|cluster [NAME,...] [where KEY=VALUE,...] set SETTING...\n"
    "  delete account|user|qos|coordinator [NAME,...] [KEY=VALUE,...]\n"
    "  show account|user|association|qos|cluster|tres [NAME,...] [KEY=VALUE,...] [format=FIELD,...]\n"
    "       [WithAssoc] [WithCoord] [WithSubAccounts] [WithRawQOS] [WOPLimits] [Tree]\n"
    "  dump CLUSTER [File=PATH]\n"
    "  load PATH [clean] [Cluster=NAME]\n"
    "Settings, each of which -1 clears:\n"
    "  of both       GrpTRES GrpTRESMins GrpTRESRunMins GrpJobs GrpJobsAccrue GrpSubmitJobs GrpWall MaxTRES\n"
    "                MaxTRESMins MaxTRESPerNode MaxJobs MaxJobsAccrue MaxSubmitJobs MaxWall Priority RawUsage=0\n"
    "  association   Fairshare QOS QOS+= QOS-= DefaultQOS\n"
    "  QOS           MaxTRESPerUser MaxTRESPerAccount MaxJobsPerAccount MaxJobsAccruePerAccount\n"
    "                MaxSubmitJobsPerAccount MinTRES Flags UsageFactor LimitFactor Preempt PreemptMode\n"
    "                PreemptExemptTime GraceTime Description\n";

Result<> help(Session& /*session*/, Words /*words*/) {
    print(command_help);
    return {};
}

struct Command {
    Text keyword;
    std::size_t least;
    Result<> (*run)(Session&, Words);  // Without one, it is refused.
};

// clang-format off
constexpr auto commands = std::to_array<Command>({
    {"add", 3, add}, {"create", 3, add}, {"list", 3, show}, {"show", 3, show}, {"help", 2, help}, {"version", 4, version},
    {"modify", 1, modify}, {"update", 1, modify}, {"delete", 3, remove}, {"remove", 3, remove},
    {"dump", 3, dump}, {"load", 2, load},
    {"archive", 3}, {"clear", 3}, {"reconfigure", 4}, {"rollup", 2, roll_up}, {"shutdown", 4},
});
// clang-format on

Result<> run_command(Session& session, Words words) {
    const std::string hint = "`sacctmgr help` lists the commands";
    const Command* const command = find_keyword(commands, words[0]);
    if (command == nullptr) return fail("invalid keyword: " + words[0], hint);
    if (command->run == nullptr) return fail(fmt::format("{}{} is not supported", error_lead, command->keyword), hint);
    return command->run(session, words.subspan(1));
}

}  // namespace
}  // namespace sacctmgr

int run_sacctmgr(Arguments arguments) {
    using namespace sacctmgr;
    constexpr Synopsis synopsis{"sacctmgr", "[COMMAND]",
                                "Changes and lists accounts, users and QOS. `sacctmgr help` lists the commands.\n"
                                "Without one, it reads them from standard input.",
                                true, [] { return std::string{command_help}; }};
    auto options = parse_flags<Options>(synopsis, flags, arguments);
    if (!options) return console.fail_bare(options.error());
    if (options->is_answered) return 0;
    Session session{*options, Client{}};
    return run_or_converse(console, options->operands, [&](Words words) { return run_command(session, words); });
}

}  // namespace berth::cli
