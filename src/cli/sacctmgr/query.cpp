#include "cli/sacctmgr/query.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "config/account_keys.h"

namespace berth::cli::sacctmgr {
namespace {

using Text = std::string_view;

struct Switch {
    Text keyword;
    std::size_t least;
    bool Query::* member;  // Null where it cannot change the result.
};

constexpr auto switches = std::to_array<Switch>({
    {"Where", 5, nullptr},
    {"WithAssoc", 5, &Query::with_associations},
    {"WithCoordinators", 5, &Query::with_coordinators},
    {"WithSubAccounts", 5, &Query::with_subaccounts},
    {"WithRawQOSLevel", 5, &Query::raw_qos},
    {"Tree", 4, &Query::as_tree},
    {"OnlyDefaults", 5, &Query::only_defaults},
    {"WithDeleted", 5, nullptr},
    {"WOPLimits", 4, &Query::own_limits},
    {"WOLimits", 3, nullptr},
    {"WOPInfo", 4, nullptr},
});

constexpr unsigned of(auto... entities) { return ((1U << std::to_underlying(entities)) | ...); }

constexpr unsigned with_associations = of(Entity::Account, Entity::User, Entity::Association);

struct Key {
    Text keyword;
    std::size_t least;
    Condition Query::* member;
    unsigned entities;
};

constexpr auto keys = std::to_array<Key>({
    {"Accounts", 1, &Query::accounts, with_associations | of(Entity::Coordinator)},
    {"Acct", 4, &Query::accounts, with_associations | of(Entity::Coordinator)},
    {"AdminLevel", 2, &Query::admin_levels, of(Entity::User)},
    {"Clusters", 1, &Query::clusters, with_associations | of(Entity::Cluster, Entity::Qos)},
    {"DefaultAccount", 8, &Query::default_accounts, of(Entity::User)},
    {"DefaultQOS", 8, &Query::default_qos, with_associations},
    {"Descriptions", 3, &Query::descriptions, of(Entity::Account, Entity::Qos)},
    {"IDs", 1, &Query::ids, with_associations | of(Entity::Qos, Entity::Tres)},
    {"Organizations", 1, &Query::organizations, of(Entity::Account)},
    {"Parent", 4, &Query::parents, with_associations},
    {"Partitions", 4, &Query::partitions, with_associations},
    {"QosLevel", 1, &Query::qos, with_associations | of(Entity::Qos)},
    {"Type", 1, &Query::types, of(Entity::Tres)},
    {"Users", 1, &Query::users, with_associations | of(Entity::Coordinator)},
});

/// The condition that a bare word, or Name=, adds to.
Condition Query::* own_condition(Entity entity) {
    constexpr std::array members{&Query::accounts, &Query::users, &Query::ids,  &Query::qos,
                                 &Query::clusters, &Query::users, &Query::names};
    return members.at(std::to_underlying(entity));
}

void add_items(Condition& condition, Text list) {
    if (!condition) condition.emplace();
    const std::string items = config::Edit::of_word(fmt::format("={}", list)).value;
    for (const Text item : split(items, ',')) condition->emplace_back(trim(item));
    if (items.empty()) condition->emplace_back();
}

std::unexpected<Error> refuse_condition(Entity entity, const std::string& word) {
    std::vector<std::string> known{"Names"};
    for (const Key& key : keys) {
        if ((key.entities & of(entity)) != 0 && key.keyword != "Acct") known.emplace_back(key.keyword);
    }
    return fail(" Unknown condition: " + word, "choose by " + join(known, ", "));
}

/// Two users' names may differ by letter case alone.
bool passes_exactly(const Condition& condition, const std::string& value) {
    return !condition || std::ranges::count(*condition, value) > 0;
}

}  // namespace

Ledger::Ledger(const AccountListing& listing)
    : Directory{listing.tree},
      cluster{listing.cluster},
      tres{listing.tres},
      partitions{listing.partitions},
      enforces_limits{listing.enforces_limits} {}

bool passes(const Condition& condition, Text value) {
    return !condition ||
           std::ranges::any_of(*condition, [&](const std::string& item) { return equals_ignoring_case(item, value); });
}

bool Query::has_conditions() const {
    return std::ranges::any_of(keys, [&](const Key& key) { return (this->*key.member).has_value(); });
}

bool Query::names_associations() const {
    return (entity == Entity::User ? accounts : users) || clusters || qos || ids || parents || partitions ||
           default_qos;
}

bool Query::takes(const Account& account) const {
    return (with_subaccounts || passes(accounts, account.name)) && passes(descriptions, account.description) &&
           passes(organizations, account.organization);
}

bool Query::takes(const User& user) const {
    return passes_exactly(users, user.name) && passes(default_accounts, user.default_account) &&
           passes(admin_levels, config::to_string(user.admin_level));
}

bool Query::takes(const Qos& each) const {
    return passes(qos, each.name) && passes(ids, std::to_string(each.id)) && passes(descriptions, each.description);
}

bool Query::takes(const Association& association, const Ledger& ledger) const {
    const auto is_above = [&](const std::string& name) {
        return ledger.is_within(association.account, to_lower(name));
    };
    if (!passes(accounts, association.account) && !(with_subaccounts && std::ranges::any_of(*accounts, is_above)))
        return false;
    const Association* const parent = association.user.empty() ? ledger.parent_of(association) : nullptr;
    const auto user = ledger.users.find(association.user);
    if (!passes_exactly(users, association.user) || !passes(clusters, ledger.cluster) ||
        !passes(partitions, association.partition) || !passes(ids, std::to_string(association.id)) ||
        !passes(parents, parent != nullptr ? Text{parent->account} : "") ||
        (only_defaults && (user == ledger.users.end() || user->second.default_account != association.account))) {
        return false;
    }
    if (!qos && !default_qos) return true;
    const Association whole = ledger.effective(association);
    return passes(default_qos, whole.default_qos) &&
           (!qos || std::ranges::any_of(whole.qos, [&](const std::string& name) { return passes(qos, name); }));
}

Result<Query> read_query(Entity entity, Words words) {
    Query query{.entity = entity};
    for (const std::string& word : words) {
        const auto [name, value] = Assignment{word};
        const Switch* const turned = value ? nullptr : find_keyword(switches, name);
        const Key* const key = find_keyword(keys, name);
        if (turned != nullptr) {
            if (turned->member != nullptr) query.*turned->member = true;
        } else if (!value || abbreviates(name, "Names", 1)) {
            add_items(query.*own_condition(entity), value.value_or(word));
        } else if (abbreviates(name, "Format", 1)) {
            query.format += fmt::format("{},", *value);
        } else if (key != nullptr && (key->entities & of(entity)) != 0) {
            add_items(query.*key->member, *value);
        } else {
            return refuse_condition(entity, word);
        }
    }
    if (query.admin_levels) {
        for (std::string& level : *query.admin_levels)
            level = config::to_string(BERTH_TRY(config::parse_admin_level(level)));
    }
    return query;
}

std::vector<const Association*> chosen_associations(const Query& query, const Ledger& ledger) {
    const auto is_chosen = [&](const AssociationKey& key) {
        if (query.entity == Entity::User)
            return ledger.users.contains(key.user) && query.takes(ledger.users.at(key.user));
        if (query.entity == Entity::Cluster) return key == AssociationKey{"root"};
        return key.user.empty() != query.users.has_value() && ledger.accounts.contains(key.account) &&
               query.takes(ledger.accounts.at(key.account));
    };
    std::vector<const Association*> chosen;
    for (const auto& [key, association] : ledger.associations) {
        if (is_chosen(key) && query.takes(association, ledger)) chosen.push_back(&association);
    }
    return chosen;
}

}  // namespace berth::cli::sacctmgr
