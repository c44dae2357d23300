/// The commands of sacctmgr that change things. Each works on a copy of the accounts, and sends nothing.
/// `words` follow the entity's name. An error holds whole lines.
#pragma once

#include <string>
#include <vector>

#include "cli/sacctmgr/query.h"
#include "config/account_keys.h"

namespace berth::cli::sacctmgr {

struct Plan {
    Directory after;
    std::string report;    // In Slurm's words.
    bool is_void = false;  // Nothing was chosen, as the report says.
    std::vector<std::string> warnings;
    std::vector<std::string> advice;  // For a terminal only.
    std::vector<std::uint32_t> cleared_associations;
    std::vector<std::uint32_t> cleared_qos;
};

Result<Plan> plan_addition(Entity entity, Words words, const Ledger& ledger);
Result<Plan> plan_modification(Entity entity, Words words, const Ledger& ledger);
Result<Plan> plan_deletion(Entity entity, Words words, const Ledger& ledger);

struct LoadRequest {
    std::string file;
    std::string text;
    std::string cluster;  // If it is given, the file may be any cluster's.
    bool clean = false;
};

Result<Plan> plan_load(const LoadRequest& request, const Ledger& ledger);

inline Plan void_plan(std::string report) { return {.report = std::move(report), .is_void = true}; }

/// The settings of a command, sorted by the record that has their key, and known to be sound.
class Settings {
public:
    explicit Settings(Entity entity, const Ledger& ledger) : entity_{entity}, ledger_{ledger} {}

    /// `advice` is the line that Slurm adds to a complaint about the word.
    Result<> add(const std::string& word, std::string_view advice = {});

    /// Of the account, user or QOS itself.
    bool has_own() const { return !own_.empty(); }
    bool has_own(std::string_view key) const;
    bool has_of_association() const { return !of_association_.empty(); }

    void apply_to(Account& account) const;
    void apply_to(User& user) const;
    void apply_to(Qos& qos) const;
    void apply_to(Association& association) const;

    /// A new record, with only these set.
    template <class Record>
    Record sample() const {
        Record record;
        apply_to(record);
        return record;
    }

private:
    Entity entity_;
    const Ledger& ledger_;
    std::vector<config::Edit> own_;
    std::vector<config::Edit> of_association_;
};

/// Slurm's complaint if the cluster is another.
Result<> check_cluster(std::string_view name, const Ledger& ledger);

/// How to mend the name of an account that is missing.
std::string account_hint(const std::string& name, const Ledger& ledger);

/// "  C = m3         A = optics of physics". A user's has the account in a column of this width.
std::string association_line(const Association& association, const Ledger& ledger, int account_width);

/// Each on a line of its own, beneath the heading. Nothing if there are none.
std::string name_lines(std::string_view heading, std::span<const std::string> names);

}  // namespace berth::cli::sacctmgr
