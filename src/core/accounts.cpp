#include "core/accounts.h"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "sched/named_resources.h"

namespace berth {
namespace {

constexpr const char* root = "root";
constexpr const char* default_qos = "normal";
constexpr std::size_t max_name_bytes = 255;
constexpr std::size_t max_additions = 100'000;

Verdict<> check_name(std::string_view name, std::string_view kind, Denial denial) {
    const bool is_plain = printable(name) == name && name.find_first_of(" ,|=\"'") == std::string_view::npos;
    if (!name.empty() && name.size() <= max_name_bytes && is_plain) return {};
    return refuse(denial, fmt::format("the name of {} is 1 to {} bytes, without spaces, quotes or any of , | =", kind,
                                      max_name_bytes));
}

template <class Map>
auto values_of(const Map& map) {
    const auto values = std::views::values(map);
    return std::vector(values.begin(), values.end());
}

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
    const auto keys = std::views::keys(map);
    return {keys.begin(), keys.end()};
}

}  // namespace

AccountTree Accounts::foundation() {
    return {
        .accounts = {{root, "", "default root account", root}},
        .users = {{root, root}},
        .associations = {{1, root, "", {default_qos}}, {2, root, root, {default_qos}}},
        .qos = {{1, default_qos}},
    };
}

void Accounts::merge(const AccountTree& additions) {
    for (const Account& account : additions.accounts) accounts_[account.name] = account;
    for (const User& user : additions.users) users_[user.name] = user;
    for (const Qos& qos : additions.qos) qos_[qos.name] = qos;
    for (const Association& association : additions.associations) {
        associations_[{association.user, association.account}] = association;
        last_association_ = std::max(last_association_, association.id);
    }
}

AccountTree Accounts::all() const {
    return {{}, values_of(accounts_), values_of(users_), values_of(associations_), values_of(qos_)};
}

Association Accounts::associate(const std::string& account, const std::string& user, const AccountTree& planned) const {
    return {
        last_association_ + 1 + static_cast<std::uint32_t>(planned.associations.size()), account, user, {default_qos}};
}

Refusal Accounts::unknown_account(const std::string& name) const {
    return {Denial::InvalidAccount, unknown_name("account", name, keys_of(accounts_))};
}

Verdict<AccountTree> Accounts::plan_accounts(std::span<const Account> accounts) const {
    AccountTree planned;
    std::set<std::string> seen;
    for (Account account : accounts) {
        account.name = to_lower(account.name);
        account.parent = account.parent.empty() ? root : to_lower(account.parent);
        BERTH_TRY(check_name(account.name, "an account", Denial::InvalidAccount));
        if (!accounts_.contains(account.parent)) return std::unexpected{unknown_account(account.parent)};
        if (accounts_.contains(account.name) || !seen.insert(account.name).second) continue;

        if (account.description.empty()) account.description = account.name;
        if (account.organization.empty()) account.organization = account.parent == root ? account.name : account.parent;
        planned.associations.push_back(associate(account.name, "", planned));
        planned.accounts.push_back(std::move(account));
    }
    return planned;
}

Verdict<AccountTree> Accounts::plan_users(std::span<const std::string> users, std::span<const std::string> accounts,
                                          const std::string& default_account) const {
    std::vector<std::string> joined;
    for (const std::string& account : accounts) joined.push_back(to_lower(account));
    if (!default_account.empty()) joined.insert(joined.begin(), to_lower(default_account));
    if (joined.empty()) return refuse(Denial::InvalidAccount, "name the account to join, with account=NAME");
    if (users.size() * joined.size() > max_additions) {
        return refuse(Denial::TooLarge, fmt::format("one request may add {} associations at most", max_additions));
    }
    for (const std::string& account : joined) {
        if (!accounts_.contains(account)) return std::unexpected{unknown_account(account)};
    }

    AccountTree planned;
    std::set<std::pair<std::string, std::string>> seen;
    for (const std::string& user : users) {
        BERTH_TRY(check_name(user, "a user", Denial::InvalidUser));
        const auto known = users_.find(user);
        const bool is_changed =
            known == users_.end() || (!default_account.empty() && known->second.default_account != joined.front());
        if (is_changed && !seen.contains({user, joined.front()})) planned.users.emplace_back(user, joined.front());
        for (const std::string& account : joined) {
            if (!seen.insert({user, account}).second || associations_.contains({user, account})) continue;
            planned.associations.push_back(associate(account, user, planned));
        }
    }
    return planned;
}

std::vector<std::string> Accounts::accounts_of(const std::string& user) const {
    std::vector<std::string> accounts;
    for (auto each = associations_.lower_bound({user, ""}); each != associations_.end() && each->first.first == user;
         ++each) {
        accounts.push_back(each->second.account);
    }
    return accounts;
}

Verdict<> Accounts::charge(const Identity& user, bool is_enforced, JobRequest& request) const {
    const auto known = users_.find(user.user);
    request.account =
        request.account.empty() && known != users_.end() ? known->second.default_account : to_lower(request.account);
    request.qos = request.qos.empty() ? default_qos : to_lower(request.qos);
    if (!is_enforced) return {};

    if (known == users_.end()) {
        return refuse(
            Denial::InvalidAccount,
            fmt::format("{0} is in no account; an admin can run `sacctmgr add user {0} account=NAME`", user.user));
    }
    const auto association = associations_.find({user.user, request.account});
    if (association == associations_.end()) {
        return refuse(Denial::InvalidAccount, fmt::format("{} is not in the account \"{}\", but may use {}", user.user,
                                                          request.account, join(accounts_of(user.user), ", ")));
    }
    const std::vector<std::string>& allowed = association->second.qos;
    if (std::ranges::find(allowed, request.qos) == allowed.end()) {
        return refuse(Denial::InvalidQos, fmt::format("{} may not use the QOS \"{}\", but may use {}", user.user,
                                                      request.qos, join(allowed, ", ")));
    }
    return {};
}

}  // namespace berth
