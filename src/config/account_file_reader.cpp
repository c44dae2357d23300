#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "config/account_file.h"
#include "config/account_keys.h"
#include "config/values.h"
#include "syntax/pasted_text.h"

namespace berth::config {
namespace {

enum class Kind : std::uint8_t { Cluster, Parent, Account, User, Qos };

struct Entry {
    Kind kind{};
    std::string name;
    std::vector<Edit> edits;
};

/// Whether `rest` is all that a line has after a value.
bool ends_line(Text rest) { return trim(rest).empty() || (rest.starts_with(' ') && trim(rest).starts_with('#')); }

/// Slurm writes quotes inside quotes as they are, and a type of GPU after a bare colon.
Result<std::size_t> field_length(Text text) {
    const std::size_t stop = text.find_first_of("='\":#");
    const std::size_t open = stop != Text::npos && text[stop] == '=' ? text.find_first_not_of(' ', stop + 1) : stop;
    if (open != Text::npos && (text[open] == '\'' || text[open] == '"')) {
        for (std::size_t at = open; (at = text.find(text[open], at + 1)) != Text::npos;) {
            if (text.substr(at + 1).starts_with(':') || ends_line(text.substr(at + 1))) return at + 1;
        }
        return fail("a quote is never closed");
    }
    std::size_t end = std::min(text.find_first_of(":#"), text.size());
    const auto ends_in_gres = [&] {
        return starts_with_ignoring_case(text.substr(text.find_last_of(",=:", end - 1) + 1), "gres/");
    };
    while (end > 0 && end < text.size() && text[end] == ':' && ends_in_gres())
        end = std::min(text.find_first_of(":#", end + 1), text.size());
    return end;
}

Result<Entry> parse_entry(Text line) {
    const std::size_t dash = line.find('-');
    const auto kind = choice(trim(line.substr(0, dash)), "Cluster|Parent|Account|User|QOS|Machine|Project");
    if (!kind || dash == Text::npos)
        return fail("the line does not start with Cluster, Parent, Account, User or QOS, and a dash");
    constexpr std::size_t machine = 5;  // With Project, an older word.
    Entry entry{*kind < machine ? static_cast<Kind>(*kind) : *kind == machine ? Kind::Cluster : Kind::Account};
    for (Text rest = line.substr(dash + 1);;) {
        rest = trim(rest);
        const Text field = rest.substr(0, BERTH_TRY(field_length(rest)));
        if (entry.name.empty()) {
            entry.name = Edit::of_word("=" + std::string{field}).value;
            if (entry.name.empty()) return fail("the line lacks a name");
        } else if (field.contains('=')) {
            entry.edits.push_back(Edit::of_word(field));
        } else if (!field.empty()) {
            return fail(fmt::format("\"{}\" is not KEY=VALUE", field));
        }
        if (!rest.substr(field.size()).starts_with(':')) break;
        rest.remove_prefix(field.size() + 1);
    }
    if (entry.kind != Kind::User) entry.name = to_lower(entry.name);
    return entry;
}

/// Removes the edits of a key that is no record's, and returns the last one's value.
std::string take(std::vector<Edit>& edits, Text names) {
    std::string value;
    std::erase_if(edits, [&](const Edit& edit) {
        if (find_word(names, edit.key).empty()) return false;
        value = edit.value;
        return true;
    });
    return value;
}

class Loader {
public:
    Loader(const DumpSource& source, Directory& directory)
        : source_{source}, directory_{directory}, context_{source.tres} {}

    Result<std::vector<std::string>> load(Text text) {
        for (std::size_t number = 0; const Text whole : split(text, '\n')) {
            place_ = fmt::format("{}:{}", source_.name, ++number);
            Text line = trim(whole);
            if (line.starts_with(berth_only) && starts_with_ignoring_case(line.substr(berth_only.size()), "QOS -"))
                line.remove_prefix(berth_only.size());
            if (line.empty() || line.starts_with('#')) continue;
            const Result<> added = add(line);
            if (!added) return fail(fmt::format("{}: {}", place_, added.error().message), added.error().hint);
            for (const Error& skipped : std::exchange(context_.skipped, {}))
                warn(fmt::format("{}, so it is skipped: {}", skipped.message, skipped.hint));
        }
        place_ = source_.name;
        if (!has_entries_) return fail(fmt::format("{}: the file sets nothing", place_));
        add_named_qos();
        add_coordinators();
        settle_defaults();
        return std::move(warnings_);
    }

private:
    /// Each once, however many lines have it.
    void warn(const std::string& text) {
        if (said_.insert(text).second) warnings_.push_back(fmt::format("{}: {}", place_, text));
    }

    /// Gives the edit to the first record that has its key.
    template <class Record, class... Others>
    Result<> apply(const Edit& edit, Record& record, Others&... others) {
        const Text key = find_setting<Record>(edit.key);
        if (key.empty()) {
            if constexpr (sizeof...(others) > 0) return apply(edit, others...);
            return fail(fmt::format("{}: no such key on this kind of line", edit.key));
        }
        if constexpr (std::is_same_v<Record, Association>) {
            // The file has the whole of the association's own list, signs and all.
            if (key == "QOS" && edit.sign == 0) record.qos.clear();
        }
        const Result<> applied = apply_edit(record, edit, context_);
        if (!applied) return fail(fmt::format("{}: {}", key, applied.error().message), applied.error().hint);
        return {};
    }

    Result<> apply_all(const Entry& entry, auto&... records) {
        for (const Edit& edit : entry.edits) BERTH_TRY(apply(edit, records...));
        return {};
    }

    Association& association(const AssociationKey& key) {
        const Association fresh{.account = key.account, .user = key.user, .partition = key.partition};
        return directory_.associations.try_emplace(key, fresh).first->second;
    }

    Result<> add(Text line) {
        Entry entry = BERTH_TRY(parse_entry(line));
        has_entries_ = true;
        switch (entry.kind) {
            case Kind::Cluster: return add_cluster(entry);
            case Kind::Parent: return enter(entry);
            case Kind::Account: return add_account(entry);
            case Kind::User: return add_user(entry);
            case Kind::Qos: break;
        }
        return apply_all(entry, qos(entry.name));
    }

    Qos& qos(const std::string& name) {
        return directory_.qos.try_emplace(name, Qos{.name = name, .description = name}).first->second;
    }

    Result<> add_cluster(const Entry& entry) {
        if (std::exchange(has_cluster_, true)) return fail("a file describes one cluster");
        if (!source_.cluster.empty() && entry.name != source_.cluster) {
            return fail(fmt::format("the file is of cluster {}, and this is {}", entry.name, source_.cluster),
                        fmt::format("to load it all the same, add cluster={}", source_.cluster));
        }
        return apply_all(entry, association({"root"}));
    }

    Result<> enter(const Entry& entry) {
        if (!directory_.accounts.contains(entry.name))
            return fail(fmt::format("there is no account {}", entry.name), "its Account line must come first");
        if (!entry.edits.empty()) return fail("a Parent line has only a name");
        parent_ = entry.name;
        return {};
    }

    Result<> add_account(const Entry& entry) {
        Account& account = directory_.accounts.try_emplace(entry.name, new_account(entry.name, parent_)).first->second;
        if (entry.name != "root") account.parent = parent_;
        return apply_all(entry, account, association({entry.name}));
    }

    Result<> add_user(Entry& entry) {
        const std::string partition = take(entry.edits, "Partition");
        for (std::string& account : split_list(to_lower(take(entry.edits, "Coordinator|Coordinators|Coord"))))
            coordinators_[std::move(account)].insert(entry.name);
        first_accounts_.emplace(entry.name, parent_);
        User& user = directory_.users.try_emplace(entry.name, User{entry.name, parent_}).first->second;
        return apply_all(entry, user, association({parent_, entry.name, partition}));
    }

    /// Slurm 22.05 dumps the names of QOS, and not what they are.
    void add_named_qos() {
        std::set<std::string> named;
        for (const auto& [key, each] : directory_.associations) {
            for (const std::string& entry : each.qos) named.insert(without_sign(entry));
            if (!each.default_qos.empty()) named.insert(each.default_qos);
        }
        for (const auto& [name, each] : directory_.qos) named.insert(each.preempts.begin(), each.preempts.end());
        for (const std::string& name : named) {
            if (directory_.qos.contains(name)) continue;
            qos(name);
            warn(fmt::format("QOS {} is named but not defined, so it is made with no limits", name));
        }
    }

    void add_coordinators() {
        for (auto& [name, users] : coordinators_) {
            const auto account = directory_.accounts.find(name);
            if (account == directory_.accounts.end()) {
                warn(fmt::format("there is no account {}, so its coordinators are skipped", name));
                continue;
            }
            std::vector<std::string>& coordinators = account->second.coordinators;
            users.insert(coordinators.begin(), coordinators.end());
            coordinators.assign(users.begin(), users.end());
        }
    }

    /// Slurm lets a user's default be an account that they have left.
    void settle_defaults() {
        for (const auto& [name, first] : first_accounts_) {
            std::string& account = directory_.users[name].default_account;
            const auto found = directory_.associations.lower_bound({account, name});
            if (found != directory_.associations.end() && found->first.account == account && found->first.user == name)
                continue;
            warn(fmt::format("user {} is not in their default account, so {} takes its place", name, first));
            account = first;
        }
    }

    const DumpSource& source_;
    Directory& directory_;
    EditContext context_;
    std::string place_;
    std::string parent_ = "root";
    bool has_entries_ = false;
    bool has_cluster_ = false;
    std::map<std::string, std::set<std::string>> coordinators_;  // By account.
    std::map<std::string, std::string> first_accounts_;          // By user.
    std::set<std::string> said_;
    std::vector<std::string> warnings_;
};

}  // namespace

Account new_account(const std::string& name, const std::string& parent) {
    return {name, parent, name, parent == "root" ? name : parent};
}

Result<std::vector<std::string>> load_dump(const DumpSource& source, Directory& directory) {
    const auto text = to_unix_text(std::string{source.text});
    if (!text) return fail(fmt::format("{}: {}", source.name, text.error().message));
    return Loader{source, directory}.load(*text);
}

}  // namespace berth::config
