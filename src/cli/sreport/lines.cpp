#include "cli/sreport/lines.h"

#include <algorithm>
#include <map>
#include <set>

namespace berth::cli::sreport {
namespace {

/// An account that is gone, or hidden, counts as a child of root.
class Tree {
public:
    Tree(std::span<const Line> users, const Directory& directory) {
        for (const Line& line : users) {
            const std::string& own = line.account.empty() ? root_ : line.account;
            members_[own].push_back(&line);
            std::string account = own;
            for (std::size_t depth = 0; depth <= max_account_depth; ++depth) {
                add(sums_[account], line.used);
                if (account == root_) break;
                const auto known = directory.accounts.find(account);
                const std::string& parent = known != directory.accounts.end() ? known->second.parent : root_;
                children_[parent].insert(std::exchange(account, parent));
            }
        }
    }

    /// Each account that `takes` accepts, then its users, then its accounts.
    void walk(const std::string& account, std::size_t depth, const auto& takes, std::vector<Line>& lines) {
        if (!sums_.contains(account)) return;
        if (takes(account)) lines.push_back({{account, "", sums_[account]}, depth++});
        for (const Line* const user : members_[account]) lines.push_back({*user, depth});
        for (const std::string& child : children_[account]) walk(child, depth, takes, lines);
    }

private:
    std::string root_ = "root";
    std::map<std::string, Quantities> sums_;
    std::map<std::string, std::vector<const Line*>> members_;
    std::map<std::string, std::set<std::string>> children_;
};

std::vector<Line> grouped_by_user(std::span<const Line> lines) {
    std::map<std::string, Line> users;
    for (const Line& line : lines) {
        const auto [user, is_new] = users.emplace(line.user, line);
        if (is_new) continue;
        user->second.account += ", " + line.account;
        add(user->second.used, line.used);
    }
    std::vector<Line> grouped;
    grouped.reserve(users.size());
    for (auto& [name, line] : users) grouped.push_back(std::move(line));
    return grouped;
}

}  // namespace

std::vector<Line> choose_lines(const Query& query, std::span<const UsageRow> rows, const Directory& directory,
                               std::span<const std::string> tres) {
    const auto takes_account = [&](const std::string& account) {
        return query.accounts.empty() || std::ranges::any_of(query.accounts, [&](const std::string& chosen) {
                   return chosen == account || chosen == "root" || directory.is_within(account, chosen);
               });
    };
    std::vector<Line> lines;
    for (const UsageRow& row : rows) {
        const auto has_used = [&](const std::string& name) { return amount_of(row.used, name) > 0; };
        if (takes_account(row.account) && (query.users.empty() || std::ranges::count(query.users, row.user) > 0) &&
            std::ranges::any_of(tres, has_used)) {
            lines.push_back({row});
        }
    }
    if (query.kind == Kind::AccountByUser) {
        std::vector<Line> tree;
        const auto takes = [&](const std::string& account) { return query.users.empty() && takes_account(account); };
        Tree{lines, directory}.walk("root", 0, takes, tree);
        return tree;
    }
    if (query.groups_accounts) lines = grouped_by_user(lines);
    std::ranges::stable_sort(lines, {}, [&](const Line& line) {
        return std::pair{-amount_of(line.used, tres.front()), std::string_view{line.user}};
    });
    if (query.kind == Kind::TopUsers && lines.size() > query.top_count) lines.resize(query.top_count);
    return lines;
}

}  // namespace berth::cli::sreport
