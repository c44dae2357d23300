#include "core/account_admin.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "core/account_rights.h"
#include "core/headcount.h"
#include "core/privacy.h"
#include "core/running.h"
#include "core/shares.h"
#include "core/site_admin.h"

namespace berth {
namespace {

/// Whether the records that the change starts from are as they are now, and those that it adds are new.
template <class Map, class Record, class Key>
bool is_current(const Map& now, const std::vector<Record>& before, const std::vector<Record>& after, Key key_of) {
    std::set<typename Map::key_type> replaced;
    for (const Record& record : before) {
        const auto found = now.find(std::invoke(key_of, record));
        if (found == now.end() || found->second != record) return false;
        replaced.insert(found->first);
    }
    return std::ranges::all_of(after, [&](const Record& record) {
        return replaced.contains(std::invoke(key_of, record)) || !now.contains(std::invoke(key_of, record));
    });
}

bool is_current(const Directory& now, const AccountChange& change) {
    const auto& [before, after] = change;
    return is_current(now.accounts, before.accounts, after.accounts, &Account::name) &&
           is_current(now.users, before.users, after.users, &User::name) &&
           is_current(now.qos, before.qos, after.qos, &Qos::name) &&
           is_current(now.associations, before.associations, after.associations, key_of);
}

/// A coordinator who adds a user whom they cannot see takes that user for new.
void drop_hidden_users(const Directory& now, AccountChange& change) {
    std::erase_if(change.after.users, [&](const User& user) {
        return now.users.contains(user.name) && std::ranges::count(change.before.users, user.name, &User::name) == 0;
    });
}

/// A record that stays keeps its id, whatever the request says.
void give_ids(AccountTree& tree, const Directory& before, Serials& serials) {
    for (Association& association : tree.associations) {
        const Association* const old = before.find(key_of(association));
        association.id = old != nullptr ? old->id : ++serials.association;
    }
    for (Qos& qos : tree.qos) {
        const Qos* const old = before.find_qos(qos.name);
        qos.id = old != nullptr ? old->id : ++serials.qos;
    }
}

Verdict<> check_unused(const State& state, const AccountChange& change, const Directory& after) {
    std::set<std::uint32_t> associations;
    std::set<std::string> qos;
    for (const Association& each : change.before.associations) {
        if (after.find(key_of(each)) == nullptr) associations.insert(each.id);
    }
    for (const Qos& each : change.before.qos) {
        if (after.find_qos(each.name) == nullptr) qos.insert(each.name);
    }
    if (associations.empty() && qos.empty()) return {};
    for (const Partition& partition : state.site().partitions) {
        if (qos.contains(partition.qos))
            return refuse(Denial::InvalidChange,
                          fmt::format("partition {} has the QOS {}", partition.name, partition.qos));
    }
    const auto charged_under = [&](const Terms& terms, std::string_view partitions) -> const Association* {
        for (const std::string_view partition : split(partitions, ',')) {
            const Association* const charged =
                state.directory.charged(terms.account, terms.user, std::string{partition});
            if (charged != nullptr && associations.contains(charged->id)) return charged;
        }
        return nullptr;
    };
    const auto is_hit = [&](const Terms& terms) {
        return qos.contains(terms.qos) || charged_under(terms, terms.partitions) != nullptr;
    };
    for (const JobId id : jobs_on_terms(state, is_hit)) {
        const Job& job = *state.jobs.find(id);
        if (job.ending && !will_run_again(job)) continue;
        const auto refuse_for = [&](const std::string& what) {
            return refuse(Denial::HasJobs, fmt::format("job {} of {} is unfinished, and uses {}", display_id(job),
                                                       job.owner().user, what));
        };
        if (qos.contains(job.request().qos)) return refuse_for("the QOS " + job.request().qos);
        if (const Association* const charged = charged_under(terms_of(*job.spec), job.partitions()))
            return refuse_for("the account " + charged->account);
        if (job.run && associations.contains(job.run->charge.association))
            return refuse_for("the account " + job.request().account);
    }
    return {};
}

/// What a deleted association used stays with the nearest account above it that is left.
void close_meters(State& state, const AccountChange& change, const Directory& after) {
    for (const Association& each : change.before.associations) {
        const Association* heir = &each;
        while (after.find(key_of(*heir)) == nullptr) heir = state.directory.parent_of(*heir);
        if (heir != &each)
            state.usage.close({LimitOwner::Association, each.id}, MeterId{LimitOwner::Association, heir->id},
                              state.now);
    }
    for (const Qos& each : change.before.qos) {
        if (after.find_qos(each.name) == nullptr)
            state.usage.close({LimitOwner::Qos, each.id}, std::nullopt, state.now);
    }
}

void clear_usage(State& state, const proto::ChangeAccounts& request) {
    for (const std::uint32_t id : request.cleared_qos()) state.usage.clear({LimitOwner::Qos, id}, state.now);
    const std::set<std::uint32_t> named{request.cleared_associations().begin(), request.cleared_associations().end()};
    if (named.empty()) return;
    for (const auto& [key, association] : state.directory.associations) {
        const Association* each = &association;
        while (each != nullptr && !named.contains(each->id)) each = state.directory.parent_of(*each);
        if (each != nullptr) state.usage.clear({LimitOwner::Association, association.id}, state.now);
    }
}

/// Whether the terms of every unfinished job stay as they are. Adding users and changing shares are
/// common, and should cost little however many jobs there are.
bool spares_jobs(const State& state, const AccountChange& change, const Directory& after) {
    if (!change.before.qos.empty() || !change.after.qos.empty()) return false;
    const auto keeps_place = [&](const Account& old) {
        return after.accounts.contains(old.name) && after.accounts.at(old.name).parent == old.parent;
    };
    const auto keeps_terms = [&](Association old) {
        const Association* const now = after.find(key_of(old));
        if (now != nullptr) old.shares = now->shares;
        return now != nullptr && *now == old;
    };
    if (!std::ranges::all_of(change.before.accounts, keeps_place)) return false;
    if (!std::ranges::all_of(change.before.associations, keeps_terms)) return false;

    std::set<std::string_view> busy;
    for (const auto& [uid, owner] : state.jobs.owners()) busy.insert(owner.name);
    return std::ranges::none_of(change.after.associations, [&](const Association& each) {
        if (state.directory.find(key_of(each)) != nullptr) return false;
        // Without associations, a job may name an account before it exists.
        const bool may_be_named = each.user.empty() ? !state.site().enforces.associations : busy.contains(each.user);
        return each.priority || !each.limits.empty() || may_be_named;
    });
}

void commit(State& state, AccountChange change, const Directory& after, const Serials& serials, bool clears_usage) {
    const bool lays_out_again = clears_usage || !spares_jobs(state, change, after);
    state.directory.apply(change);
    state.layout->precedents.clear();
    state.effects.changes.serials = state.serials = serials;
    state.effects.changes.accounts.push_back(std::move(change));
    lays_out_again ? lay_out_again(state) : rebuild_shares(state);
}

}  // namespace

void found_accounts(State& state, const Site& site) {
    const Directory least = Directory::foundation();
    AccountTree tree = site.first_accounts.empty() ? least.to_tree() : site.first_accounts;
    state.serials.association = least.associations.size();
    state.serials.qos = least.qos.size();
    give_ids(tree, least, state.serials);
    state.directory = Directory{tree};
    state.effects.changes.serials = state.serials;
    state.effects.changes.accounts.push_back({.after = std::move(tree)});
}

AccountListing list_accounts(const State& state, const Caller& caller) {
    const Site& site = state.site();
    AccountListing listing{state.directory.to_tree(), site.name, site.tracked_tres(), {}, site.enforces.limits};
    for (const Partition& partition : site.partitions) listing.partitions.push_back(partition.name);

    const Circle circle{state, caller, site.privacy.accounts || site.privacy.users};
    AccountTree& tree = listing.tree;
    std::erase_if(tree.associations, [&](const Association& each) {
        const bool is_private = !each.user.empty() || site.privacy.accounts;
        return is_private && !circle.includes(key_of(each));
    });
    if (site.privacy.accounts)
        std::erase_if(tree.accounts, [&](const Account& each) { return !circle.includes({each.name}); });
    if (site.privacy.users && !sees_all(caller)) {
        std::set<std::string_view> members;
        for (const Association& each : tree.associations) members.insert(each.user);
        std::erase_if(tree.users, [&](const User& each) { return !members.contains(each.name); });
    }
    return listing;
}

Verdict<> change_accounts(State& state, const Caller& caller, const proto::ChangeAccounts& request) {
    const bool clears = !request.cleared_associations().empty() || !request.cleared_qos().empty();
    if (clears && !caller.is_operator()) return refuse(Denial::AccessDenied, "only an operator may clear past use");
    auto asked = decoded<AccountChange>(request.change());
    if (state.site().privacy.users && !sees_all(caller)) drop_hidden_users(state.directory, asked);
    if (!is_current(state.directory, asked)) return refuse(Denial::Overtaken);

    Serials serials = state.serials;
    give_ids(asked.after, state.directory, serials);
    Directory after = state.directory;
    after.apply(asked);
    if (const Result<> checked = after.check(); !checked) return refuse(Denial::InvalidChange, checked.error().message);
    AccountChange change = difference(state.directory, after);
    if (change.empty() && !clears && !caller.is_operator() && sight_of(state, caller, true).accounts.empty())
        return refuse(Denial::AccessDenied, "that takes an operator on an admin host, or a coordinator");
    BERTH_TRY(check_rights(caller, change, state.directory, after));
    BERTH_TRY(check_unused(state, change, after));
    if (request.dry_run()) return {};

    close_meters(state, change, after);
    clear_usage(state, request);
    commit(state, std::move(change), after, serials, clears);
    return {};
}

void enrol(State& state, const std::string& user) {
    const std::string account = state.site().default_account;
    if (account.empty() || state.directory.users.contains(user)) return;
    Serials serials = state.serials;
    AccountChange change{
        .after = {.users = {{user, account}}, .associations = {{++serials.association, account, user}}}};
    Directory after = state.directory;
    after.apply(change);
    if (after.check()) commit(state, std::move(change), after, serials, false);
}

}  // namespace berth
