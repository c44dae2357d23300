/// sacctmgr: its options and commands, and the requests that they make.

#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/flags.h"
#include "cli/queries.h"
#include "cli/sacctmgr/additions.h"

namespace berth::cli {
namespace sacctmgr {
namespace {

using Text = std::string_view;

constexpr Console console{"sacctmgr"};
constexpr Text error_lead = "sacctmgr: error: ";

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
    {{"quiet", 'Q', "", "no effect: as in Slurm, add still says what it adds"}, no_effect},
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
    {"configuration", 3}, {"coordinator", 3}, {"events", 1}, {"federation", 1}, {"problems", 1}, {"reservations", 5},
    {"resource", 4}, {"runawayjobs", 2}, {"stats", 1}, {"transactions", 3}, {"tres", 3}, {"txn", 2}, {"wckeys", 1},
});
// clang-format on

Result<Entity> find_entity(Text command, Words words, Text hint) {
    const EntityName* const name = words.empty() ? nullptr : find_keyword(entities, words[0]);
    if (name == nullptr) return fail(fmt::format("No valid entity in {} command", command), std::string{hint});
    if (name->entity) return *name->entity;
    return fail(fmt::format("{}{} {} is not supported", error_lead, command, name->keyword), std::string{hint});
}

Result<> show(Session& session, Words words) {
    const Entity entity = BERTH_TRY(find_entity("list", words, "list account, user, association, qos or cluster"));
    Query query = BERTH_TRY(read_query(entity, words.subspan(1)));
    query.with_associations = query.with_associations || session.options.with_associations;
    const AccountTree tree = BERTH_TRY(or_fail(error_lead, list_accounts(session.client)));
    const std::string host =
        entity == Entity::Cluster ? BERTH_TRY(or_fail(error_lead, ping(session.client))).controller_host() : "";
    print(BERTH_TRY(render(query, tree, host, session.options)));
    return {};
}

bool agrees(Text question) {
    const auto answer = ask(fmt::format("{}\n(N/y): ", question));
    print("\n");
    return answer && abbreviates(*answer, "yes", 1);
}

Result<AccountTree> send(Client& client, const Additions& additions, bool dry_run) {
    proto::Request request;
    if (additions.entity == Entity::User) {
        proto::AddUsers& users = *request.mutable_add_users();
        users.mutable_users()->Add(additions.names.begin(), additions.names.end());
        // The first becomes a new user's default, and in Slurm that is the first by name.
        std::vector<std::string> accounts = additions.accounts;
        std::ranges::sort(accounts);
        users.mutable_accounts()->Add(accounts.begin(), accounts.end());
        users.set_default_account(additions.default_account);
        users.set_dry_run(dry_run);
    } else {
        for (const std::string& name : additions.names) {
            encode(Account{name, additions.parent, additions.description, additions.organization},
                   *request.mutable_add_accounts()->add_accounts());
        }
        request.mutable_add_accounts()->set_dry_run(dry_run);
    }
    auto reply = client.call(request);
    if (!reply && reply.error().denial == Denial::InvalidUser && ::getuid() != 0)
        reply.error().denial = Denial::AccessDenied;
    const Text lead = additions.entity == Entity::User ? " Problem adding users: " : " Problem adding accounts: ";
    return decoded<AccountTree>(BERTH_TRY(or_fail(lead, std::move(reply))).accounts());
}

Result<> add(Session& session, Words words) {
    constexpr Text hint = "add account or user";
    if (session.options.read_only) return fail("Can't run this command in readonly mode.");
    const Entity entity = BERTH_TRY(find_entity("add", words, hint));
    if (entity != Entity::Account && entity != Entity::User)
        return fail(fmt::format("{}add {} is not supported", error_lead, words[0]), std::string{hint});
    const Additions additions = BERTH_TRY(read_additions(entity, words.subspan(1)));
    const AccountTree before = BERTH_TRY(or_fail(error_lead, list_accounts(session.client)));
    BERTH_TRY(check_names(additions, before));

    const bool asks = !session.options.immediate;
    const AccountTree added = BERTH_TRY(send(session.client, additions, asks));
    if (added.empty()) {
        print(" Nothing new added.\n");
        return fail("");
    }
    print(describe(additions, before, added));
    if (!asks) return {};
    for (const User& user : added.users) {
        if (!user_exists(user.name)) print(fmt::format("There is no uid for user '{}'\n", user.name));
    }
    if (agrees("Would you like to commit changes?")) {
        BERTH_TRY(send(session.client, additions, false));
    } else {
        print(" Changes Discarded\n");
    }
    return {};
}

Result<> version(Session& /*session*/, Words /*words*/) {
    print_version();
    return {};
}

constexpr Text command_help =
    "  add account NAME,... [parent=NAME] [description=TEXT] [organization=TEXT]\n"
    "  add user NAME,... account=NAME,... [defaultaccount=NAME]\n"
    "  show account|user|association|qos|cluster [NAME,...] [KEY=VALUE,...] [withassoc] [tree] [format=FIELD,...]\n";

Result<> help(Session& /*session*/, Words /*words*/) {
    print(fmt::format("Commands:\n{}", command_help));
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
    {"archive", 3}, {"clear", 3}, {"delete", 3}, {"dump", 3}, {"load", 2}, {"modify", 1}, {"reconfigure", 4},
    {"remove", 3}, {"rollup", 2}, {"shutdown", 4}, {"update", 1},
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
                                "Adds and lists accounts and users. `sacctmgr help` lists the commands.\n"
                                "Without one, it reads them from standard input.",
                                true};
    auto options = parse_flags<Options>(synopsis, flags, arguments);
    if (!options) return console.fail_bare(options.error());
    if (options->is_answered) return 0;
    Session session{*options, Client{}};
    const auto run_line = [&](Words words) { return conclude(console, run_command(session, words)); };
    return options->operands.empty() ? converse("sacctmgr", run_line) : run_line(options->operands);
}

}  // namespace berth::cli
