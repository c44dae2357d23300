/// `sacctmgr add`.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/sacctmgr/fields.h"
#include "cli/sacctmgr/plan.h"
#include "config/account_file.h"

namespace berth::cli::sacctmgr {
namespace {

using Text = std::string_view;
using Names = std::vector<std::string>;

constexpr Text nothing_new = " Nothing new added.\n";
constexpr Text ask_admin = "        Contact your admin to add this account.";

struct Additions {
    Settings settings;
    Names names;
    Names clusters;
    Names accounts;
    Names partitions;
};

struct Key {
    Text keyword;
    std::size_t least;
    Names Additions::* list;
    std::optional<Entity> only_for;
};

constexpr auto keys = std::to_array<Key>({
    {"Names", 1, &Additions::names},
    {"Accounts", 1, &Additions::names, Entity::Account},
    {"Acct", 4, &Additions::names, Entity::Account},
    {"Users", 1, &Additions::names, Entity::User},
    {"Accounts", 1, &Additions::accounts, Entity::User},
    {"Acct", 4, &Additions::accounts, Entity::User},
    {"Partitions", 4, &Additions::partitions, Entity::User},
    {"Clusters", 1, &Additions::clusters},
});

Result<Additions> read_additions(Entity entity, Words words, const Ledger& ledger) {
    Additions additions{Settings{entity, ledger}};
    for (const std::string& word : words) {
        if (equals_ignoring_case(word, "set") || equals_ignoring_case(word, "where")) continue;
        const config::Edit edit = config::Edit::of_word(word.contains('=') ? word : "Names=" + word);
        const auto* const key = std::ranges::find_if(keys, [&](const Key& each) {
            return each.only_for.value_or(entity) == entity && abbreviates(edit.key, each.keyword, each.least);
        });
        if (key == keys.end() || edit.sign != 0) {
            BERTH_TRY(additions.settings.add(word));
            continue;
        }
        // A user's name must stay the one that the system knows.
        const bool keeps_case = entity == Entity::User && key->list != &Additions::accounts;
        for (std::string& item : split_list(keeps_case ? edit.value : to_lower(edit.value))) {
            if (std::ranges::count(additions.*key->list, item) == 0) (additions.*key->list).push_back(std::move(item));
        }
    }
    for (const std::string& cluster : additions.clusters) BERTH_TRY(check_cluster(cluster, ledger));
    return additions;
}

/// A line of what Slurm says that it sets, and the column that has the value.
struct Echo {
    Text label;
    Text field;
};

// clang-format off
constexpr auto association_echoes = std::to_array<Echo>({
    {"Fairshare     ", "Share"}, {"GrpJobs       ", "GrpJobs"}, {"GrpJobsAccrue            ", "GrpJobsAccrue"},
    {"GrpSubmitJobs ", "GrpSubmit"}, {"GrpTRES       ", "GrpTRES"}, {"GrpTRESMins   ", "GrpTRESMins"},
    {"GrpTRESRunMins", "GrpTRESRunMins"}, {"GrpWall       ", "GrpWall"}, {"MaxJobs       ", "MaxJobs"},
    {"MaxJobsPrioAcc", "MaxJobsAccrue"}, {"MaxSubmitJobs ", "MaxSubmit"}, {"MaxTRES       ", "MaxTRES"},
    {"MaxTRESPerNode", "MaxTRESPerNode"}, {"MaxTRESMins   ", "MaxTRESMins"}, {"MaxWall       ", "MaxWall"},
    {"Parent        ", "ParentName"}, {"Priority      ", "Priority"}, {"QOS           ", "QOS"},
    {"DefQOS        ", "DefaultQOS"},
});

constexpr auto qos_echoes = std::to_array<Text>({
    "Flags", "GraceTime", "GrpJobs", "GrpJobsAccrue", "GrpSubmitJobs", "GrpTRES", "GrpTRESMins", "GrpTRESRunMins",
    "GrpWall", "MaxJobsAccruePerAccount", "MaxJobsAccruePerUser", "MaxJobsPerAccount", "MaxJobsPerUser",
    "MaxSubmitJobsPerAccount", "MaxSubmitJobsPerUser", "MaxTRESPerAccount", "MaxTRESPerJob", "MaxTRESPerNode",
    "MaxTRESPerUser", "MinTRESPerJob", "MaxTRESMins", "MaxWall", "Preempt", "PreemptMode", "PreemptExemptTime",
    "Priority", "UsageFactor", "LimitFactor",
});
// clang-format on

/// Empty if a record on which nothing is set has the same.
std::string value_if_set(Text field, const Row& row, const Row& blank_row) {
    const auto column = find_field(field)->value;
    return column(row) == column(blank_row) ? "" : Notation{.pads_lengths = true}.text(column(row));
}

std::string echo_association(const Settings& settings, const Association* parent) {
    const Association blank_association;
    const auto sample = settings.sample<Association>();
    std::string text;
    for (const auto& [label, field] : association_echoes) {
        const std::string value =
            value_if_set(field, {.association = &sample, .parent = parent}, {.association = &blank_association});
        if (!value.empty()) text += fmt::format("  {}= {}\n", label, value);
    }
    return text;
}

std::string echo_qos(const Qos& qos) {
    const Qos blank_qos;
    std::string text = fmt::format(" Settings\n  Description    = {}\n", printable(qos.description));
    for (const Text field : qos_echoes) {
        std::string value = value_if_set(field, {.qos = &qos}, {.qos = &blank_qos});
        if (value.empty()) continue;
        if (field == "GraceTime") value = std::to_string(qos.grace_time.count());
        if (field == "PreemptMode") value = to_upper(value);
        if (field.ends_with("Factor")) value.resize(value.size() - 2);
        text += fmt::format("  {:<{}} = {}\n", field, field == "MaxJobsPerUser" ? 0 : 24, value);
    }
    return text;
}

Result<Plan> add_accounts(const Additions& additions, const Ledger& ledger) {
    if (additions.names.empty()) return fail(" Need name of account to add.");
    const auto given = additions.settings.sample<Account>();
    const std::string parent = given.parent.empty() ? "root" : given.parent;
    if (!ledger.accounts.contains(parent) && parent != "root") {
        return fail(fmt::format(" Parent account '{}' doesn't exist on cluster {}\n{}\n No associations created.",
                                parent, ledger.cluster, ask_admin),
                    account_hint(parent, ledger));
    }
    Plan plan{ledger};
    Names added;
    std::string places;
    for (const std::string& name : additions.names) {
        if (ledger.accounts.contains(name)) continue;
        Account& account = plan.after.accounts[name] = config::new_account(name, parent);
        additions.settings.apply_to(account);
        account.parent = parent;
        additions.settings.apply_to(plan.after.associations[{name}] = {.account = name});
        added.push_back(name);
        places += fmt::format("  A = {:<10.10} C = {:<10.10}\n", name, ledger.cluster);
    }
    if (added.empty()) return void_plan(std::string{nothing_new});
    // Slurm names the parent that it chose only beside other settings.
    const bool is_bare = given.parent.empty() && echo_association(additions.settings, nullptr).empty();
    const std::string echo = is_bare ? "" : echo_association(additions.settings, ledger.find({parent}));
    plan.report = fmt::format("{} Settings\n  Description     = {}\n  Organization    = {}\n Associations\n{}{}{}",
                              name_lines(" Adding Account(s)", added),
                              given.description.empty() ? "Account Name" : given.description,
                              given.organization.empty() ? "Parent/Account Name" : given.organization, places,
                              echo.empty() ? "" : " Settings\n", echo);
    return plan;
}

Result<> check_memberships(const Names& accounts, const Names& partitions, const Ledger& ledger) {
    if (accounts.empty()) return fail(" Need name of account to add user to.", "add account=NAME");
    for (const std::string& account : accounts) {
        if (ledger.accounts.contains(account)) continue;
        return fail(fmt::format(" This account '{}' doesn't exist.\n{}\n No associations or wckeys created.", account,
                                ask_admin),
                    account_hint(account, ledger));
    }
    for (const std::string& partition : partitions) {
        if (std::ranges::count(ledger.partitions, partition) > 0) continue;
        return fail(fmt::format(" This partition '{}' doesn't exist.", partition),
                    "the partitions are " + join(ledger.partitions, ", "));
    }
    return {};
}

std::string echo_user(const User& given) {
    std::string text;
    if (!given.default_account.empty()) text += fmt::format("  Default Account = {}\n", given.default_account);
    if (given.admin_level != AdminLevel::None)
        text += fmt::format("  Admin Level     = {}\n", config::to_string(given.admin_level));
    return text.empty() ? text : " Settings =\n" + text;
}

/// Returns a line for each association that is new.
std::string join_accounts(const std::string& user, const Names& accounts, const Additions& additions,
                          const Ledger& ledger, Plan& plan) {
    std::string lines;
    for (const std::string& account : accounts) {
        for (const std::string& partition : additions.partitions.empty() ? Names{""} : additions.partitions) {
            const Association fresh{.account = account, .user = user, .partition = partition};
            const auto [place, is_new] = plan.after.associations.emplace(key_of(fresh), fresh);
            if (!is_new) continue;
            additions.settings.apply_to(place->second);
            lines += fmt::format("  U = {:<9.9} A = {:<10.10} C = {:<10.10}{}\n", user, account, ledger.cluster,
                                 partition.empty() ? "" : fmt::format(" P = {:<10.10}", partition));
        }
    }
    return lines;
}

Result<Plan> add_users(const Additions& additions, const Ledger& ledger) {
    if (additions.names.empty()) return fail(" Need name of user to add.");
    const auto given = additions.settings.sample<User>();
    Names accounts = additions.accounts;
    if (!given.default_account.empty()) accounts.push_back(given.default_account);
    BERTH_TRY(check_memberships(accounts, additions.partitions, ledger));

    Plan plan{ledger};
    Names added;
    std::string lines;
    for (const std::string& name : additions.names) {
        // As in Slurm, a new user's default is the first of their accounts by name.
        const auto [user, is_new] = plan.after.users.emplace(name, User{name, std::ranges::min(accounts)});
        if (is_new) added.push_back(name);
        additions.settings.apply_to(user->second);
        lines += join_accounts(name, accounts, additions, ledger, plan);
    }
    if (lines.empty()) return void_plan(std::string{nothing_new});
    const std::string echo = echo_association(additions.settings, nullptr);
    plan.report = fmt::format("{}{} Associations =\n{}{}{}", name_lines(" Adding User(s)", added), echo_user(given),
                              lines, additions.accounts.empty() && echo.empty() ? "" : " Non Default Settings\n", echo);
    return plan;
}

Result<Plan> add_qos(const Additions& additions, const Ledger& ledger) {
    if (additions.names.empty()) return fail(" Need name of qos to add.");
    Plan plan{ledger};
    Names added;
    for (const std::string& name : additions.names) {
        if (ledger.qos.contains(name)) continue;
        additions.settings.apply_to(plan.after.qos[name] = {.name = name, .description = name});
        added.push_back(name);
    }
    if (added.empty()) return void_plan(std::string{nothing_new});
    plan.report = name_lines(" Adding QOS(s)", added) + echo_qos(plan.after.qos[added.back()]);
    return plan;
}

Result<Plan> add_coordinators(Words words, const Ledger& ledger) {
    const Query query = BERTH_TRY(read_query(Entity::Coordinator, words));
    if (!query.users) return fail(" You need to specify a user list here.", "add names=USER");
    if (!query.accounts) return fail(" You need to specify an account list here.", "add account=NAME");
    for (const std::string& user : *query.users) {
        if (!ledger.users.contains(user))
            return fail(fmt::format(" You specified a non-existent user '{}'.", user), "add them to an account first");
    }
    Plan plan{ledger};
    for (const std::string& name : *query.accounts) {
        const auto account = plan.after.accounts.find(to_lower(name));
        if (account == plan.after.accounts.end())
            return fail(fmt::format(" You specified a non-existent account '{}'.", name), account_hint(name, ledger));
        Names& coordinators = account->second.coordinators;
        coordinators.insert(coordinators.end(), query.users->begin(), query.users->end());
        std::ranges::sort(coordinators);
        coordinators.erase(std::ranges::unique(coordinators).begin(), coordinators.end());
    }
    plan.report = name_lines(" Adding Coordinator User(s)", *query.users) +
                  name_lines(" To Account(s) and all sub-accounts", *query.accounts);
    return plan;
}

}  // namespace

Result<Plan> plan_addition(Entity entity, Words words, const Ledger& ledger) {
    if (entity == Entity::Coordinator) return add_coordinators(words, ledger);
    const Additions additions = BERTH_TRY(read_additions(entity, words, ledger));
    if (entity == Entity::Account) return add_accounts(additions, ledger);
    if (entity == Entity::User) return add_users(additions, ledger);
    if (entity == Entity::Qos) return add_qos(additions, ledger);
    if (additions.names == Names{ledger.cluster} || additions.clusters == Names{ledger.cluster})
        return void_plan(fmt::format(" This cluster {} already exists.  Not adding.\n", ledger.cluster));
    return fail("sacctmgr: error: add cluster is not supported", "Berth runs one cluster, which ClusterName names");
}

}  // namespace berth::cli::sacctmgr
