#include "model/directory.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "base/containers.h"

namespace berth {
namespace {

template <class Map>
auto values_of(const Map& map) {
    const auto values = std::views::values(map);
    return std::vector(values.begin(), values.end());
}

template <class Map, class List>
void add_differences(const Map& one, const Map& other, List& list) {
    for (const auto& [key, record] : one) {
        const auto* const counterpart = find_in(other, key);
        if (counterpart == nullptr || *counterpart != record) list.push_back(record);
    }
}

template <class Map, class List, class Key>
void replace(Map& map, const List& before, const List& after, Key key) {
    std::set<typename Map::key_type> gone;
    for (const auto& record : before) gone.insert(std::invoke(key, record));
    for (const auto& record : after) {
        map[std::invoke(key, record)] = record;
        gone.erase(std::invoke(key, record));
    }
    for (const auto& each : gone) map.erase(each);
}

AccountTree not_in(const Directory& one, const Directory& other) {
    AccountTree tree;
    add_differences(one.accounts, other.accounts, tree.accounts);
    add_differences(one.users, other.users, tree.users);
    add_differences(one.associations, other.associations, tree.associations);
    add_differences(one.qos, other.qos, tree.qos);
    return tree;
}

void change_qos(std::set<std::string>& names, const std::vector<std::string>& entries) {
    const auto is_plain = [](const std::string& entry) { return !entry.starts_with('+') && !entry.starts_with('-'); };
    if (std::ranges::any_of(entries, is_plain)) names.clear();
    for (const std::string& entry : entries) {
        if (entry.starts_with('-'))
            names.erase(entry.substr(1));
        else
            names.insert(is_plain(entry) ? entry : entry.substr(1));
    }
}

}  // namespace

std::string describe(const AssociationKey& key) {
    if (key.user.empty()) return "account " + key.account;
    return fmt::format("user {} in {}{}{}", key.user, key.account, key.partition.empty() ? "" : " on partition ",
                       key.partition);
}

Directory Directory::foundation() {
    return Directory{{
        .accounts = {{"root", "", "default root account", "root"}},
        .users = {{"root", "root", AdminLevel::Administrator}},
        .associations = {{.id = 1, .account = "root", .qos = {"normal"}}, {.id = 2, .account = "root", .user = "root"}},
        .qos = {{.id = 1, .name = "normal", .description = "Normal QOS default"}},
    }};
}

AccountTree Directory::to_tree() const {
    return {values_of(accounts), values_of(users), values_of(associations), values_of(qos)};
}

void Directory::apply(const AccountChange& change) {
    replace(accounts, change.before.accounts, change.after.accounts, &Account::name);
    replace(users, change.before.users, change.after.users, &User::name);
    replace(associations, change.before.associations, change.after.associations, key_of);
    replace(qos, change.before.qos, change.after.qos, &Qos::name);
}

const Association* Directory::find(const AssociationKey& key) const { return find_in(associations, key); }

const Qos* Directory::find_qos(const std::string& name) const { return find_in(qos, name); }

const Association* Directory::charged(const std::string& account, const std::string& user,
                                      const std::string& partition) const {
    if (user.empty()) return nullptr;
    const Association* const own = find({account, user, partition});
    return own != nullptr ? own : find({account, user});
}

const Association* Directory::parent_of(const Association& association) const {
    if (!association.user.empty()) return find({association.account});
    const Account* const account = find_in(accounts, association.account);
    return account == nullptr ? nullptr : find({account->parent});
}

Association Directory::effective(const Association& association) const {
    std::vector<const Association*> chain{&association};
    for (const Association* next = parent_of(association); next != nullptr && chain.size() <= max_account_depth + 1;
         next = parent_of(*next)) {
        chain.push_back(next);
    }
    Association whole = association;
    for (const Association* const above : chain | std::views::drop(1)) {
        if (!whole.priority) whole.priority = above->priority;
        if (whole.default_qos.empty()) whole.default_qos = above->default_qos;
        for (const auto& [kind, tres, value] : above->limits) {
            if (info_of(kind).is_inherited() && !find_limit(whole.limits, kind, tres))
                set_limit(whole.limits, kind, tres, value);
        }
    }
    std::set<std::string> names;
    for (const Association* const each : std::views::reverse(chain)) change_qos(names, each->qos);
    whole.qos.assign(names.begin(), names.end());
    return whole;
}

bool Directory::is_within(const std::string& account, const std::string& ancestor) const {
    const Account* each = find_in(accounts, account);
    for (std::size_t depth = 0; each != nullptr && depth <= max_account_depth; ++depth) {
        if (each->name == ancestor) return true;
        each = find_in(accounts, each->parent);
    }
    return false;
}

bool Directory::coordinates(const std::string& user, const std::string& account) const {
    const Account* each = find_in(accounts, account);
    for (std::size_t depth = 0; each != nullptr && depth <= max_account_depth; ++depth) {
        if (std::ranges::count(each->coordinators, user) > 0) return true;
        each = find_in(accounts, each->parent);
    }
    return false;
}

AccountChange difference(const Directory& before, const Directory& after) {
    return {not_in(before, after), not_in(after, before)};
}

}  // namespace berth
