/// sshare: its options, and the request that they make.

#include <array>

#include "base/text.h"
#include "cli/names.h"
#include "cli/queries.h"
#include "cli/sshare/report.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace sshare {
namespace {

constexpr Console console{"sshare"};

using O = Options;
using enum RuledStyle::Form;

// clang-format off
constexpr auto flags = std::to_array<Flag<O>>({
    {{"accounts", 'A', "NAMES", "only these accounts"}, store_items<&O::accounts>},
    {{"all", 'a', "", "list every user, not only yourself"}, set<&O::all_users>},
    {{"clusters|cluster", 'M', "NAMES", "answer only if this cluster is among these"}, store<&O::clusters>},
    {{"format", 'o', "FIELDS", "choose the columns, as in Account,User,FairShare%12"}, store<&O::format>},
    {{"helpformat", 'e', "", "list the fields"}, set<&O::lists_fields>},
    {{"long", 'l', "", "add NormUsage, LevelFS and the minutes allowed and running"}, set<&O::long_form>},
    {{"noheader", 'n', "", "leave out the header"}, set<&O::no_header>},
    {{"no-header", 'h', "", "the same"}, set<&O::no_header>},
    {{"parsable", 'p', "", "end each value with a bar"}, set<&O::form, Terminated>},
    {{"parsable2", 'P', "", "put a bar between values"}, set<&O::form, Separated>},
    {{"partition", 'm', "", "show the partition of each association"}, set<&O::with_partitions>},
    {{"users", 'u', "NAMES", "list these users"}, store_items<&O::users>},
    {{"Users", 'U', "", "leave out the accounts' own lines"}, set<&O::only_users>},
    {{"verbose", 'v', "", "no effect: there is no log of plugins to show"}, no_effect},
});
// clang-format on

Result<> run(Arguments arguments) {
    constexpr Synopsis synopsis{"sshare", "",
                                "Lists the shares of accounts and users, their use, and their fair share."};
    const Options options = BERTH_TRY(parse_flags<Options>(synopsis, flags, arguments));
    if (options.is_answered) return {};
    if (options.lists_fields) {
        print(list_fields());
        return {};
    }
    if (!options.operands.empty())
        return fail("sshare: error: Unrecognized option: " + options.operands[0], "-A names accounts, and -u users");

    proto::Request request;
    proto::ListShares& query = *request.mutable_list_shares();
    for (const std::string& user : options.users) {
        const auto known = parse_number<uid_t>(user) ? find_user(user) : std::nullopt;
        query.add_users(known ? known->name : user);
    }
    query.set_all_users(options.all_users && options.users.empty());
    query.set_own_user(!options.all_users && options.users.empty());

    Client client;
    const std::string cluster = BERTH_TRY(require_cluster(client, "sshare", options.clusters.value_or("all")));
    const proto::Reply reply = BERTH_TRY(or_fail("Couldn't get shares from controller: ", client.call(request)));
    print(BERTH_TRY(render(options, decoded<ShareReport>(reply.shares()), cluster)));
    return {};
}

}  // namespace
}  // namespace sshare

int run_sshare(Arguments arguments) { return conclude(sshare::console, sshare::run(arguments)); }

}  // namespace berth::cli
