/// `sacctmgr delete`, and all that goes with what it deletes.

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/sacctmgr/plan.h"

namespace berth::cli::sacctmgr {
namespace {

using Names = std::vector<std::string>;

constexpr int account_width = 10;

Plan nothing_deleted() { return void_plan(" Nothing deleted\n"); }

/// Gives another default account to those who lost theirs. Deletes and returns those who are in none.
Names settle_users(const std::set<std::string>& names, Plan& plan) {
    std::map<std::string, std::set<std::string>> accounts;
    for (const auto& [key, association] : plan.after.associations) {
        if (names.contains(key.user)) accounts[key.user].insert(key.account);
    }
    Names gone;
    for (const std::string& name : names) {
        const auto user = plan.after.users.find(name);
        if (user == plan.after.users.end() || accounts[name].contains(user->second.default_account)) continue;
        if (accounts[name].empty()) {
            plan.after.users.erase(user);
            gone.push_back(name);
        } else {
            user->second.default_account = *accounts[name].begin();
            plan.advice.push_back(
                fmt::format("the default account of {} is now {}", name, user->second.default_account));
        }
    }
    for (auto& [name, account] : plan.after.accounts)
        std::erase_if(account.coordinators,
                      [&](const std::string& user) { return std::ranges::binary_search(gone, user); });
    return gone;
}

Result<Plan> delete_users(const Query& query, const Ledger& ledger) {
    Plan plan{ledger};
    std::set<std::string> users;
    std::string lines;
    for (const Association* const association : chosen_associations(query, ledger)) {
        if (association->user.empty()) continue;
        plan.after.associations.erase(key_of(*association));
        users.insert(association->user);
        lines += association_line(*association, ledger, account_width);
    }
    if (users.empty()) return nothing_deleted();
    const Names gone = settle_users(users, plan);
    plan.report = query.names_associations() ? " Deleting user associations...\n" + lines +
                                                   name_lines(" Deleting users (No Associations)...", gone)
                                             : name_lines(" Deleting users...", gone);
    return plan;
}

Result<Plan> delete_accounts(const Query& query, const Ledger& ledger) {
    Names names;
    for (const Association* const association : chosen_associations(query, ledger))
        names.push_back(association->account);
    if (names.empty()) return nothing_deleted();
    const auto goes = [&](const std::string& account) { return std::ranges::binary_search(names, account); };
    if (goes("root")) return fail(" You are not allowed to remove the root account.\n Use remove cluster instead.");

    Plan plan{ledger};
    for (const auto& [name, account] : ledger.accounts) {
        if (goes(name)) plan.after.accounts.erase(name);
        if (goes(name) || !goes(account.parent)) continue;
        return fail(fmt::format("sacctmgr: error: account {} has the sub-account {}", account.parent, name),
                    "delete that too, or give it another Parent");
    }
    std::set<std::string> users;
    std::string lines;
    for (const auto& [key, association] : ledger.associations) {
        if (!goes(key.account)) continue;
        plan.after.associations.erase(key);
        users.insert(key.user);
        lines += association_line(association, ledger, account_width);
    }
    for (const std::string& user : settle_users(users, plan))
        plan.advice.push_back(fmt::format("user {} is in no other account, and so is deleted too", user));
    plan.report = query.names_associations() ? " Deleting account associations...\n" + lines
                                             : name_lines(" Deleting accounts...", names);
    return plan;
}

Result<Plan> delete_qos(const Query& query, const Ledger& ledger) {
    Plan plan{ledger};
    Names names;
    for (const auto& [name, qos] : ledger.qos) {
        if (!query.takes(qos) || !passes(query.clusters, ledger.cluster)) continue;
        names.push_back(name);
        plan.after.qos.erase(name);
    }
    if (names.empty()) return nothing_deleted();
    const auto goes = [&](const std::string& entry) {
        return std::ranges::binary_search(names, config::without_sign(entry));
    };
    std::string defaults;
    for (auto& [key, association] : plan.after.associations) {
        std::erase_if(association.qos, goes);
        if (!goes(association.default_qos)) continue;
        defaults += fmt::format("  DefQOS = {:<10} C = {:<10} A = {:<20}{}\n", association.default_qos, ledger.cluster,
                                key.account, key.user.empty() ? "" : fmt::format(" U = {:<9}", key.user));
    }
    if (!defaults.empty()) {
        return fail(" Associations listed below have these as their Default QOS.\n" + defaults +
                    " Please either remove the qos' listed above from list and resubmit,\n"
                    " or change the default qos to remove the qos.\n Changes Discarded");
    }
    for (auto& [name, qos] : plan.after.qos) std::erase_if(qos.preempts, goes);
    plan.report = name_lines(" Deleting QOS(s)...", names);
    return plan;
}

Plan delete_coordinators(const Query& query, const Ledger& ledger) {
    const std::string heading =
        query.users ? name_lines(" Removing Coordinators with user name", *query.users) : " Removing All users\n";
    const std::string scope = query.accounts ? name_lines(" From Account(s)", *query.accounts) : " From all accounts\n";
    Plan plan{ledger};
    std::string lines;
    for (auto& [name, account] : plan.after.accounts) {
        if (!passes(query.accounts, name)) continue;
        for (const std::string& user : ledger.accounts.at(name).coordinators) {
            if (query.users && std::ranges::count(*query.users, user) == 0) continue;
            std::erase(account.coordinators, user);
            lines += fmt::format("  U = {:<9} A = {:<10}\n", user, name);
        }
    }
    if (lines.empty()) return void_plan(heading + scope + " Nothing removed\n");
    plan.report = heading + scope + " Removed Coordinators (sub accounts not listed)...\n" + lines;
    return plan;
}

}  // namespace

Result<Plan> plan_deletion(Entity entity, Words words, const Ledger& ledger) {
    const Query query = BERTH_TRY(read_query(entity, words));
    if (!query.has_conditions()) return fail(" No conditions given to remove, not executing.");
    if (entity == Entity::Coordinator) return delete_coordinators(query, ledger);
    if (entity == Entity::Qos) return delete_qos(query, ledger);
    return entity == Entity::User || query.users ? delete_users(query, ledger) : delete_accounts(query, ledger);
}

}  // namespace berth::cli::sacctmgr
