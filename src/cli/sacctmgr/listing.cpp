#include "cli/sacctmgr/listing.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/sacctmgr/fields.h"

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
    {"Tree", 4, &Query::as_tree},
    {"OnlyDefaults", 5, &Query::only_defaults},
    {"WithDeleted", 5, nullptr},
    {"WOPLimits", 4, nullptr},
});

struct Key {
    Text keyword;
    std::size_t least;
    Condition Query::* member;
    std::optional<Entity> only_for;
};

constexpr auto keys = std::to_array<Key>({
    {"Accounts", 1, &Query::accounts},
    {"Acct", 4, &Query::accounts},
    {"Clusters", 1, &Query::clusters},
    {"DefaultAccount", 8, &Query::default_accounts, Entity::User},
    {"Descriptions", 3, &Query::descriptions, Entity::Account},
    {"IDs", 1, &Query::ids},
    {"Organizations", 1, &Query::organizations, Entity::Account},
    {"Parent", 4, &Query::parents},
    {"Partitions", 4, &Query::partitions},
    {"QosLevel", 1, &Query::qos},
    {"Users", 1, &Query::users},
});

/// The condition that a bare word, or Name=, adds to.
Condition Query::* own_condition(Entity entity) {
    constexpr std::array members{&Query::accounts, &Query::users, &Query::ids, &Query::qos, &Query::clusters};
    return members.at(std::to_underlying(entity));
}

void add_items(Condition& condition, Text list) {
    if (!condition) condition.emplace();
    for (const Text item : split(list, ',')) condition->emplace_back(trim(item));
    if (list.empty()) condition->emplace_back();
}

bool passes(const Condition& condition, Text value) {
    return !condition ||
           std::ranges::any_of(*condition, [&](const std::string& item) { return equals_ignoring_case(item, value); });
}

std::string default_format(const Query& query) {
    const Text extra = query.with_coordinators ? ",Coordinators" : "";
    switch (query.entity) {
        case Entity::Account:
            return fmt::format("Account,Description,Organization{}{}",
                               query.with_associations
                                   ? ",Cluster,ParentName,User,Share,Priority,GrpJobs,GrpNodes,GrpCPUs,GrpMemory,"
                                     "GrpSubmit,GrpWall,GrpCPUMins,MaxJobs,MaxNodes,MaxCPUs,MaxSubmit,MaxWall,"
                                     "MaxCPUMins,QOS,DefaultQOS"
                                   : "",
                               extra);
        case Entity::User:
            return fmt::format("User,DefaultAccount,AdminLevel{}{}",
                               query.with_associations ? ",Cluster,Account,Partition,Share,Priority,MaxJobs,MaxNodes,"
                                                         "MaxCPUs,MaxSubmit,MaxWall,MaxCPUMins,QOS,DefaultQOS"
                                                       : "",
                               extra);
        case Entity::Association:
            return "Cluster,Account,User,Partition,Share,Priority,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,"
                   "MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,QOS,DefaultQOS,GrpTRESRunMins";
        case Entity::Qos:
            return "Name,Priority,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags%40,UsageThreshold,UsageFactor,"
                   "GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpSubmit,GrpWall,MaxTRES,MaxTRESPerNode,MaxTRESMins,"
                   "MaxWall,MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxJobsPA,MaxSubmitPA,MinTRES";
        case Entity::Cluster: break;
    }
    return "Cluster,ControlHost,ControlPort,RPC,Share,GrpJobs,GrpTRES,GrpSubmit,MaxJobs,MaxTRES,MaxSubmit,MaxWall,QOS,"
           "DefaultQOS";
}

Result<RuledTable<Field>> compile_table(const Query& query, const RuledStyle& style) {
    constexpr int tree_width = -20;
    std::vector<RuledTable<Field>::Column> columns;
    for (const auto& [name, width] :
         parse_column_choices(query.format.empty() ? default_format(query) : query.format)) {
        const Field* const field = find_field(name);
        if (field == nullptr) {
            std::vector<std::string> known;
            for (const Field& other : fields()) known.emplace_back(split(other.names, '|').front());
            return fail(fmt::format("Unknown field '{}'", name), suggest(name, known));
        }
        columns.push_back(
            {field, width.value_or(query.as_tree && field->header == "Account" ? tree_width : field->width)});
    }
    return RuledTable<Field>{std::move(columns), style};
}

/// Picks the rows of one query, and puts them in Slurm's order.
class Rows {
public:
    Rows(const Query& query, const AccountTree& tree) : query_{query}, tree_{tree} {
        for (const Account& account : tree.accounts) accounts_[account.name] = &account;
        for (const User& user : tree.users) users_[user.name] = &user;
        for (const Association& association : tree.associations) {
            if (association.user.empty()) places_[association.account] = &association;
        }
    }

    /// Each account's users, then its accounts, both by name.
    std::vector<Row> associations() const {
        const auto by_name = [](const Association* a) {
            return std::tuple{a->user.empty(), Text{a->user}, Text{a->account}};
        };
        return walk([&](const Association& association) { return is_chosen(association); }, by_name);
    }

    std::vector<Row> accounts() const {
        std::vector<Row> rows;
        auto members = grouped(&Association::account);
        for (const auto& [name, account] : accounts_) {
            if (passes(query_.accounts, name) && passes(query_.descriptions, account->description) &&
                passes(query_.organizations, account->organization)) {
                add_with(members[name], {.tree = &tree_, .account = account}, rows);
            }
        }
        return rows;
    }

    std::vector<Row> users() const {
        std::vector<Row> rows;
        auto memberships = grouped(&Association::user);
        for (const auto& [name, user] : users_) {
            if (passes(query_.users, name) && passes(query_.default_accounts, user->default_account))
                add_with(memberships[name], {.tree = &tree_, .user = user}, rows);
        }
        return rows;
    }

    std::vector<Row> qos() const {
        std::vector<Row> rows;
        for (const Qos& qos : tree_.qos) {
            if (passes(query_.qos, qos.name) && passes(query_.ids, std::to_string(qos.id)))
                rows.push_back({.tree = &tree_, .qos = &qos});
        }
        return rows;
    }

    std::vector<Row> clusters(Text controller_host) const {
        if (!passes(query_.clusters, tree_.cluster)) return {};
        return {{.tree = &tree_, .association = find(places_, "root"), .controller_host = controller_host}};
    }

private:
    template <class T>
    static const T* find(const std::map<Text, const T*>& map, Text name) {
        const auto found = map.find(name);
        return found == map.end() ? nullptr : found->second;
    }

    const Association* parent_of(const Association& association) const {
        if (!association.user.empty()) return find(places_, association.account);
        const Account* const account = find(accounts_, association.account);
        return account ? find(places_, account->parent) : nullptr;
    }

    bool is_in_chosen_account(const Association& association) const {
        for (const Association* place = &association; place != nullptr; place = parent_of(*place)) {
            if (passes(query_.accounts, place->account)) return true;
            if (!query_.with_subaccounts) break;
        }
        return false;
    }

    bool is_chosen(const Association& association) const {
        const Association* const parent = association.user.empty() ? parent_of(association) : nullptr;
        const User* const user = find(users_, association.user);
        const auto is_chosen_qos = [&](const std::string& name) { return passes(query_.qos, name); };
        return is_in_chosen_account(association) && passes(query_.users, association.user) &&
               passes(query_.clusters, tree_.cluster) && passes(query_.partitions, "") &&
               passes(query_.ids, std::to_string(association.id)) &&
               passes(query_.parents, parent ? Text{parent->account} : "") &&
               (!query_.qos || std::ranges::any_of(association.qos, is_chosen_qos)) &&
               (!query_.only_defaults || (user && user->default_account == association.account));
    }

    /// The associations that `takes` accepts, depth first. One whose parent is left out is at the top.
    std::vector<Row> walk(const auto& takes, const auto& order_of_siblings) const {
        std::map<const Association*, std::vector<const Association*>> children;
        for (const Association& association : tree_.associations) {
            if (!takes(association)) continue;
            const Association* const parent = parent_of(association);
            children[parent && takes(*parent) ? parent : nullptr].push_back(&association);
        }
        std::vector<Row> rows;
        std::vector<std::pair<const Association*, std::size_t>> stack{{nullptr, 0}};
        while (!stack.empty()) {
            const auto [next, depth] = stack.back();
            stack.pop_back();
            if (next != nullptr) {
                rows.push_back({.tree = &tree_,
                                .association = next,
                                .parent = parent_of(*next),
                                .depth = query_.as_tree ? depth - 1 : 0});
            }
            std::ranges::sort(children[next], std::greater{}, order_of_siblings);
            for (const Association* const child : children[next]) stack.emplace_back(child, depth + 1);
        }
        return rows;
    }

    /// The chosen associations by their account or user. Among siblings, Slurm lists the newest first.
    std::map<Text, std::vector<Row>> grouped(std::string Association::* key) const {
        std::map<Text, std::vector<Row>> groups;
        if (!query_.with_associations) return groups;
        const auto newest_first = [](const Association* association) { return ~association->id; };
        for (const Row& row : walk([](const Association&) { return true; }, newest_first)) {
            if (is_chosen(*row.association)) groups[row.association->*key].push_back(row);
        }
        return groups;
    }

    /// Adds `row` once for each of the associations, or alone if there are none.
    static void add_with(std::span<const Row> associations, Row row, std::vector<Row>& rows) {
        if (associations.empty()) rows.push_back(row);
        for (const Row& other : associations) {
            row.association = other.association;
            row.parent = other.parent;
            rows.push_back(row);
        }
    }

    const Query& query_;
    const AccountTree& tree_;
    std::map<Text, const Account*> accounts_;
    std::map<Text, const User*> users_;
    std::map<Text, const Association*> places_;  // Each account's own.
};

std::vector<Row> choose_rows(const Query& query, const AccountTree& tree, Text controller_host) {
    const Rows rows{query, tree};
    switch (query.entity) {
        case Entity::Account: return rows.accounts();
        case Entity::User: return rows.users();
        case Entity::Association: return rows.associations();
        case Entity::Qos: return rows.qos();
        case Entity::Cluster: break;
    }
    return rows.clusters(controller_host);
}

bool applies(const Key& key, Entity entity) {
    if (entity == Entity::Qos) return key.member == &Query::qos || key.member == &Query::ids;
    if (entity == Entity::Cluster) return key.member == &Query::clusters;
    return !key.only_for || key.only_for == entity;
}

}  // namespace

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
        } else if (key != nullptr && applies(*key, entity)) {
            add_items(query.*key->member, *value);
        } else {
            return fail(" Unknown condition: " + word, "choose by name, account, user, parent, qos, id or cluster");
        }
    }
    return query;
}

Result<std::string> render(const Query& query, const AccountTree& tree, Text controller_host, const RuledStyle& style) {
    const RuledTable<Field> table = BERTH_TRY(compile_table(query, style));
    const Notation notation{.pads_lengths = true};
    std::string out;
    table.append_header(out);
    for (const Row& row : choose_rows(query, tree, controller_host)) table.append_row(out, row, notation);
    return out;
}

}  // namespace berth::cli::sacctmgr
