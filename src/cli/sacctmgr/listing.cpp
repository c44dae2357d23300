#include "cli/sacctmgr/listing.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/tres.h"
#include "cli/sacctmgr/fields.h"
#include "config/account_keys.h"
#include "config/slurm_release.h"

namespace berth::cli::sacctmgr {
namespace {

using Text = std::string_view;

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
        case Entity::Tres: return "Type,Name%15,ID";
        default: break;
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
    Rows(const Query& query, const Ledger& ledger) : query_{query}, ledger_{ledger} {}

    /// Each account's users, then its accounts, both by name.
    std::vector<Row> associations() const {
        const auto by_name = [](const Association* a) {
            return std::tuple{a->user.empty(), Text{a->user}, Text{a->account}, Text{a->partition}};
        };
        return walk([&](const Association& association) { return query_.takes(association, ledger_); }, by_name);
    }

    std::vector<Row> accounts() const {
        std::vector<Row> rows;
        auto members = grouped(&Association::account);
        for (const auto& [name, account] : ledger_.accounts) {
            if (!query_.takes(account) || (needs_association() && members[name].empty())) continue;
            if (!query_.with_associations) members[name].clear();
            add_with(members[name], {.account = &account}, rows);
        }
        return rows;
    }

    std::vector<Row> users() const {
        std::vector<Row> rows;
        auto memberships = grouped(&Association::user);
        for (const auto& [name, user] : ledger_.users) {
            if (!query_.takes(user) || (needs_association() && memberships[name].empty())) continue;
            if (!query_.with_associations) memberships[name].clear();
            add_with(memberships[name], {.user = &user}, rows);
        }
        return rows;
    }

    std::vector<Row> qos() const {
        std::vector<Row> rows;
        for (const auto& [name, qos] : ledger_.qos) {
            if (query_.takes(qos) && passes(query_.clusters, ledger_.cluster)) rows.push_back({.qos = &qos});
        }
        std::ranges::sort(rows, {}, [](const Row& row) { return row.qos->id; });
        return rows;
    }

    std::vector<Row> clusters(Text controller_host) const {
        if (!passes(query_.clusters, ledger_.cluster)) return {};
        return {{.association = ledger_.find({"root"}), .controller_host = controller_host}};
    }

    /// Slurm numbers its own from 1, and the site's from 1001.
    std::vector<Row> tres() const {
        std::vector<Row> rows;
        std::uint32_t id = 0;
        for (const Text name : slurm_tres(ledger_.tres)) {
            id = id == built_in_tres.size() ? 1001 : id + 1;
            const std::size_t slash = name.find('/');
            if (passes(query_.types, name.substr(0, slash)) && passes(query_.ids, std::to_string(id)) &&
                passes(query_.names, slash == Text::npos ? "" : name.substr(slash + 1))) {
                rows.push_back({.tres = name, .tres_id = id});
            }
        }
        return rows;
    }

private:
    /// Whether an account or a user is listed only if one of its associations is chosen.
    bool needs_association() const { return query_.with_subaccounts || query_.names_associations(); }

    /// The associations that `takes` accepts, depth first. One whose parent is left out is at the top.
    std::vector<Row> walk(const auto& takes, const auto& order_of_siblings) const {
        std::map<const Association*, std::vector<const Association*>> children;
        for (const auto& [key, association] : ledger_.associations) {
            if (!takes(association)) continue;
            const Association* const parent = ledger_.parent_of(association);
            children[parent && takes(*parent) ? parent : nullptr].push_back(&association);
        }
        std::vector<Row> rows;
        std::vector<std::pair<const Association*, std::size_t>> stack{{nullptr, 0}};
        while (!stack.empty()) {
            const auto [next, depth] = stack.back();
            stack.pop_back();
            if (next != nullptr) {
                rows.push_back(
                    {.association = next, .parent = ledger_.parent_of(*next), .depth = query_.as_tree ? depth - 1 : 0});
            }
            std::ranges::sort(children[next], std::greater{}, order_of_siblings);
            for (const Association* const child : children[next]) stack.emplace_back(child, depth + 1);
        }
        return rows;
    }

    /// The chosen associations by their account or user. Among siblings, Slurm lists the newest first.
    std::map<Text, std::vector<Row>> grouped(std::string Association::* key) const {
        std::map<Text, std::vector<Row>> groups;
        if (!query_.with_associations && !needs_association()) return groups;
        const auto newest_first = [](const Association* association) { return ~association->id; };
        for (const Row& row : walk([](const Association&) { return true; }, newest_first)) {
            if (query_.takes(*row.association, ledger_)) groups[row.association->*key].push_back(row);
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
    const Ledger& ledger_;
};

std::vector<Row> choose_rows(const Query& query, const Ledger& ledger, Text controller_host) {
    const Rows rows{query, ledger};
    switch (query.entity) {
        case Entity::Account: return rows.accounts();
        case Entity::User: return rows.users();
        case Entity::Association: return rows.associations();
        case Entity::Qos: return rows.qos();
        case Entity::Tres: return rows.tres();
        default: return rows.clusters(controller_host);
    }
}

/// With what it inherits, as far as the query wants that.
Association as_shown(const Query& query, const Row& row) {
    const Association& own = *row.association;
    Association shown = query.own_limits ? own : row.ledger->effective(own);
    if (query.raw_qos) {
        shown.qos = own.qos;
        const bool inherits = own.qos.empty() || config::without_sign(own.qos[0]) != own.qos[0];
        if (inherits && !query.own_limits && row.parent != nullptr)
            std::ranges::copy(row.ledger->effective(*row.parent).qos, std::back_inserter(shown.qos));
    } else if (query.own_limits) {
        std::erase_if(shown.qos, [](const std::string& entry) { return entry.starts_with('-'); });
        std::ranges::transform(shown.qos, shown.qos.begin(), config::without_sign);
    }
    return shown;
}

}  // namespace

Result<std::string> render(const Query& query, const Ledger& ledger, Text controller_host, const RuledStyle& style) {
    const RuledTable<Field> table = BERTH_TRY(compile_table(query, style));
    const Notation notation{.pads_lengths = true};
    std::string out;
    table.append_header(out);
    for (Row row : choose_rows(query, ledger, controller_host)) {
        row.ledger = &ledger;
        row.with_coordinators = query.with_coordinators;
        const Association shown = row.association != nullptr ? as_shown(query, row) : Association{};
        if (row.association != nullptr) row.association = &shown;
        table.append_row(out, row, notation);
    }
    return out;
}

}  // namespace berth::cli::sacctmgr
