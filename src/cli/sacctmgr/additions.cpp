#include "cli/sacctmgr/additions.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/sacctmgr/fields.h"

namespace berth::cli::sacctmgr {
namespace {

using Text = std::string_view;

/// Slurm keeps the letter case only of text that reaches it in quotes.
std::string as_stored(Text text) {
    const bool is_quoted = text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0];
    return is_quoted ? std::string{text.substr(1, text.size() - 2)} : to_lower(text);
}

template <auto member>
void take(Additions& additions, Text value) {
    additions.*member = as_stored(value);
}

template <auto member>
void add(Additions& additions, Text list) {
    std::ranges::move(split_list(as_stored(list)), std::back_inserter(additions.*member));
}

/// A user's name must stay the one that the system knows.
void add_names(Additions& additions, Text list) {
    if (additions.entity == Entity::Account) return add<&Additions::names>(additions, list);
    std::ranges::move(split_list(list), std::back_inserter(additions.names));
}

struct Key {
    Text keyword;
    std::size_t least;
    void (*read)(Additions&, Text);
};

constexpr auto account_keys = std::to_array<Key>({
    {"Names", 1, add_names},
    {"Accounts", 1, add_names},
    {"Acct", 4, add_names},
    {"Clusters", 1, add<&Additions::clusters>},
    {"Description", 3, take<&Additions::description>},
    {"Organization", 1, take<&Additions::organization>},
    {"Parent", 4, take<&Additions::parent>},
});

constexpr auto user_keys = std::to_array<Key>({
    {"Names", 1, add_names},
    {"Users", 1, add_names},
    {"Accounts", 1, add<&Additions::accounts>},
    {"Acct", 4, add<&Additions::accounts>},
    {"Clusters", 1, add<&Additions::clusters>},
    {"DefaultAccount", 8, take<&Additions::default_account>},
});

std::unexpected<Error> refuse_key(Text key, const std::string& word) {
    if (find_field(key) == nullptr) return fail(" Unknown option: " + word);
    return fail(fmt::format("sacctmgr: error: {} is not supported", key),
                "an association has no limits, shares, partition or rights of its own, and its one QOS is normal");
}

template <class Item>
bool has(const std::vector<Item>& items, const std::string& name) {
    return std::ranges::find(items, name, &Item::name) != items.end();
}

std::string account_hint(const std::string& name, const AccountTree& tree) {
    std::vector<std::string> known;
    known.reserve(tree.accounts.size());
    for (const Account& account : tree.accounts) known.push_back(account.name);
    const std::string meant = suggest(name, known);
    return meant.empty() ? fmt::format("`sacctmgr add account {}` makes it", name) : meant;
}

std::string describe_accounts(const Additions& additions, Text cluster, const AccountTree& added) {
    const auto given_or = [](const std::string& text, Text absent) {
        return text.empty() ? std::string{absent} : printable(text);
    };
    std::string text = " Adding Account(s)\n";
    for (const Account& account : added.accounts) text += fmt::format("  {}\n", account.name);
    text += fmt::format(" Settings\n  Description     = {}\n  Organization    = {}\n Associations\n",
                        given_or(additions.description, "Account Name"),
                        given_or(additions.organization, "Parent/Account Name"));
    for (const Account& account : added.accounts)
        text += fmt::format("  A = {:<10.10} C = {:<10.10}\n", account.name, cluster);
    if (!additions.parent.empty()) text += fmt::format(" Settings\n  Parent        = {}\n", additions.parent);
    return text;
}

std::string describe_users(const Additions& additions, const AccountTree& before, AccountTree added) {
    std::string text;
    for (const User& user : added.users) {
        if (!has(before.users, user.name))
            text += fmt::format("{}  {}\n", text.empty() ? " Adding User(s)\n" : "", user.name);
    }
    if (!text.empty() && !additions.default_account.empty())
        text += fmt::format(" Settings =\n  Default Account = {}\n", additions.default_account);
    std::ranges::sort(added.associations, {}, [&](const Association& association) {
        return std::pair{std::ranges::find(additions.names, association.user),
                         std::ranges::find(additions.accounts, association.account)};
    });
    if (!added.associations.empty()) text += " Associations =\n";
    for (const Association& association : added.associations) {
        text += fmt::format("  U = {:<9.9} A = {:<10.10} C = {:<10.10}\n", association.user, association.account,
                            before.cluster);
    }
    return additions.accounts.empty() ? text : text + " Non Default Settings\n";
}

}  // namespace

Result<Additions> read_additions(Entity entity, Words words) {
    const bool are_users = entity == Entity::User;
    Additions additions{.entity = entity};
    for (const std::string& word : words) {
        const auto [name, value] = Assignment{word};
        const Key* const key = are_users ? find_keyword(user_keys, name) : find_keyword(account_keys, name);
        if (value && key == nullptr) return refuse_key(name, word);
        if (value) {
            key->read(additions, *value);
        } else if (!equals_ignoring_case(word, "set")) {
            add_names(additions, word);
        }
    }
    if (additions.names.empty()) return fail(fmt::format(" Need name of {} to add.", are_users ? "user" : "account"));
    if (are_users && additions.accounts.empty() && additions.default_account.empty())
        return fail(" Need name of account to add user to.", "add account=NAME");
    return additions;
}

Result<> check_names(const Additions& additions, const AccountTree& tree) {
    for (const std::string& cluster : additions.clusters) {
        if (equals_ignoring_case(cluster, tree.cluster)) continue;
        return fail(
            fmt::format(" This cluster '{}' doesn't exist.\n        Contact your admin to add it to accounting.",
                        cluster),
            "this cluster is " + tree.cluster);
    }
    constexpr Text advice = "        Contact your admin to add this account.";
    if (!additions.parent.empty() && !has(tree.accounts, additions.parent)) {
        return fail(fmt::format(" Parent account '{}' doesn't exist on cluster {}\n{}\n No associations created.",
                                additions.parent, tree.cluster, advice),
                    account_hint(additions.parent, tree));
    }
    std::vector<std::string> joined = additions.accounts;
    if (!additions.default_account.empty()) joined.push_back(additions.default_account);
    for (const std::string& account : joined) {
        if (has(tree.accounts, account)) continue;
        return fail(
            fmt::format(" This account '{}' doesn't exist.\n{}\n No associations or wckeys created.", account, advice),
            account_hint(account, tree));
    }
    return {};
}

std::string describe(const Additions& additions, const AccountTree& before, const AccountTree& added) {
    return additions.entity == Entity::User ? describe_users(additions, before, added)
                                            : describe_accounts(additions, before.cluster, added);
}

}  // namespace berth::cli::sacctmgr
