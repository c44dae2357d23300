#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "config/account_file.h"
#include "config/account_keys.h"

namespace berth::config {
namespace {

constexpr std::string_view heading =
    "# A cluster's accounts, for `sacctmgr load`. A line is KIND - 'NAME':KEY=VALUE:KEY=VALUE, and takes the\n"
    "# keys of `sacctmgr add`. Accounts and users belong to the account of the last Parent line above them.\n"
    "# Berth also reads the lines that start with #Berth. Slurm does not: add their QOS there before loading.\n";

/// A quote ends a value only where a colon, or the end of the line, follows it.
std::string quoted(const std::string& text) {
    const bool takes_double = text.contains("':") || (text.contains('\'') && !text.contains('"'));
    return takes_double ? '"' + text + '"' : '\'' + text + '\'';
}

void append(std::string& line, const std::vector<Edit>& settings) {
    for (const Edit& edit : settings)
        line += fmt::format(":{}={}", edit.key,
                            edit.is_quoted || edit.value.contains(':') ? quoted(edit.value) : edit.value);
}

class Writer {
public:
    explicit Writer(const Directory& directory) : directory_{directory} {
        for (const auto& [name, account] : directory.accounts) {
            children_[account.parent].push_back(&account);
            for (const std::string& user : account.coordinators) coordinated_[user].push_back(name);
        }
    }

    std::string write(std::string_view cluster) {
        out_ = heading;
        std::vector<Qos> all_qos = directory_.to_tree().qos;
        std::ranges::stable_sort(all_qos, {}, &Qos::id);
        for (const Qos& qos : all_qos) {
            out_ += fmt::format("{}QOS - '{}'", berth_only, qos.name);
            end_line(settings_of(qos));
        }
        out_ += fmt::format("Cluster - '{}'", cluster);
        end_line(AssociationKey{"root"});
        add_members("root");
        return std::move(out_);
    }

private:
    void end_line(const std::vector<Edit>& settings) {
        append(out_, settings);
        out_ += '\n';
    }

    void end_line(const AssociationKey& key) {
        const Association* const association = directory_.find(key);
        end_line(association != nullptr ? settings_of(*association) : std::vector<Edit>{});
    }

    void add_user(const AssociationKey& key) {
        out_ += fmt::format("User - '{}'", key.user);
        if (!key.partition.empty()) out_ += fmt::format(":Partition='{}'", key.partition);
        if (directory_.users.contains(key.user)) append(out_, settings_of(directory_.users.at(key.user)));
        if (coordinated_.contains(key.user))
            out_ += fmt::format(":Coordinator='{}'", join(coordinated_[key.user], ","));
        end_line(key);
    }

    void add_members(const std::string& account) {
        const auto& associations = directory_.associations;
        auto member = associations.upper_bound({account});
        const auto is_member = [&] { return member != associations.end() && member->first.account == account; };
        const std::vector<const Account*>& children = children_[account];
        if (is_member() || !children.empty()) out_ += fmt::format("Parent - '{}'\n", account);
        for (; is_member(); ++member) add_user(member->first);
        for (const Account* const child : children) {
            out_ += fmt::format("Account - '{}'", child->name);
            append(out_, settings_of(*child));
            end_line(AssociationKey{child->name});
        }
        for (const Account* const child : children) add_members(child->name);
    }

    const Directory& directory_;
    std::map<std::string, std::vector<const Account*>> children_;
    std::map<std::string, std::vector<std::string>> coordinated_;  // Accounts, by user.
    std::string out_;
};

}  // namespace

std::string write_dump(const Directory& directory, std::string_view cluster) {
    return Writer{directory}.write(cluster);
}

}  // namespace berth::config
