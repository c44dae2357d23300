#include "core/account_rights.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/containers.h"

namespace berth {
namespace {

AdminLevel level_in(const Directory& directory, const std::string& user) {
    const User* const known = find_in(directory.users, user);
    return known == nullptr ? AdminLevel::None : known->admin_level;
}

/// What someone who is no operator may do.
class Coordinator {
public:
    Coordinator(const std::string& name, const Directory& before, const Directory& after)
        : name_{name}, before_{before}, after_{after} {}

    /// The coordinators of an account may add and remove others, but its place is for those above.
    Verdict<> check(const Account& account, const Directory& side, const Directory& other_side) const {
        const Account* const counterpart = find_in(other_side.accounts, account.name);
        const bool stays = counterpart != nullptr && counterpart->parent == account.parent;
        return require(stays ? account.name : account.parent, side);
    }

    Verdict<> check(const User& user) const {
        // One who comes or goes does so with their associations, which are checked.
        const User* const old = find_in(before_.users, user.name);
        if (user.name == name_ || old == nullptr || !after_.users.contains(user.name)) return {};
        BERTH_TRY(require(old->default_account, after_));
        const bool has_left_it = after_.find({old->default_account, user.name}) == nullptr;
        return has_left_it ? Verdict<>{} : require(user.default_account, after_);
    }

    Verdict<> check(const Association& association, const Directory& side) const {
        const std::string& account = association.account;
        return require(association.user.empty() ? side.accounts.at(account).parent : account, side);
    }

    /// A coordinator hands on no more than the account above has. What it had stays, unless it has moved.
    Verdict<> check_grant(const Association& association, bool has_moved) const {
        const Association* const old = has_moved ? nullptr : before_.find(key_of(association));
        const Association had = old == nullptr ? Association{} : before_.effective(*old);
        const Association has = after_.effective(association);
        const Association most = after_.effective(*after_.parent_of(association));
        const auto exceeds = [&](std::string_view what) {
            return refuse(Denial::AccessDenied,
                          fmt::format("a coordinator cannot give {} {} than the account above has",
                                      describe(key_of(association)), what));
        };
        for (const std::string& qos : has.qos) {
            if (!std::ranges::binary_search(most.qos, qos) && !std::ranges::binary_search(had.qos, qos))
                return exceeds("other QOS");
        }
        if (has.priority > std::max(most.priority, had.priority)) return exceeds("a higher priority");
        for (const auto& [kind, tres, value] : has.limits) {
            const auto cap = find_limit(most.limits, kind, tres);
            if (cap && value > *cap && find_limit(had.limits, kind, tres) != value) return exceeds("a higher limit");
        }
        return {};
    }

private:
    /// Rights are those from before the change. A new account is reached through those above it.
    Verdict<> require(std::string account, const Directory& side) const {
        const std::string asked = account;
        while (side.accounts.contains(account) && !before_.accounts.contains(account))
            account = side.accounts.at(account).parent;
        if (before_.coordinates(name_, account)) return {};
        return refuse(Denial::AccessDenied, "that takes an operator on an admin host" +
                                                (asked.empty() ? "" : ", or a coordinator of " + asked));
    }

    const std::string& name_;
    const Directory& before_;
    const Directory& after_;
};

}  // namespace

Verdict<> check_rights(const Caller& caller, const AccountChange& change, const Directory& before,
                       const Directory& after) {
    for (const auto* const users : {&change.before.users, &change.after.users}) {
        for (const User& user : *users) {
            if (caller.role < Role::Admin && level_in(before, user.name) != level_in(after, user.name))
                return refuse(Denial::AccessDenied, "only an admin on an admin host may change an admin level");
        }
    }
    if (caller.is_operator()) return {};
    if (!change.before.qos.empty() || !change.after.qos.empty())
        return refuse(Denial::AccessDenied, "only an operator on an admin host may change a QOS");

    const Coordinator coordinator{caller.user, before, after};
    for (const Account& each : change.before.accounts) BERTH_TRY(coordinator.check(each, before, after));
    for (const Account& each : change.after.accounts) BERTH_TRY(coordinator.check(each, after, before));
    for (const User& each : change.after.users) BERTH_TRY(coordinator.check(each));
    for (const Association& each : change.before.associations) BERTH_TRY(coordinator.check(each, before));
    for (const Association& each : change.after.associations) {
        BERTH_TRY(coordinator.check(each, after));
        BERTH_TRY(coordinator.check_grant(each, false));
    }
    for (const Account& old : change.before.accounts) {
        if (!after.accounts.contains(old.name) || after.accounts.at(old.name).parent == old.parent) continue;
        for (const auto& [key, each] : after.associations) {
            if (after.is_within(key.account, old.name)) BERTH_TRY(coordinator.check_grant(each, true));
        }
    }
    return {};
}

}  // namespace berth
