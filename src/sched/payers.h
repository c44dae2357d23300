/// Makes each Payer when a job first needs it.
///
/// Of the limits of one kind on one resource, the first of these counts: the partition's QOS, the
/// job's QOS (which goes first if it has OverPartQOS), the user's association, the accounts above it.
/// Only group limits that no QOS overrides hold at every level.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "sched/payer.h"
#include "sched/share_tree.h"

namespace berth {

class Payers {
public:
    /// All must outlive it. The directory may gain associations without priorities or limits, and
    /// change their shares. Any other change to an association or a QOS needs new payers.
    Payers(const Site& site, const Directory& directory, const UsageBook& usage);
    Payers(const Payers&) = delete;

    const Payer& of(const std::string& user, const std::string& account, const std::string& qos,
                    PartitionIndex partition);

    const Directory& directory() const { return directory_; }
    bool has_limits() const { return has_limits_; }
    /// Limits on past use.
    bool has_budgets() const { return has_budgets_; }

    /// Takes the fair-share factors from `shares`, now and for new payers.
    void take_shares(const ShareTree& shares);

private:
    /// The association, the QOS, the partition, the user and the account.
    using Key = std::tuple<const Association*, const Qos*, PartitionIndex, std::string, std::string>;

    Payer make(const Key& key);
    void add_qos_rules(Payer& payer, const Qos& qos, const Key& key);
    void add_association_rules(Payer& payer, const Association& whole);
    void set_preemption(Payer& payer, const Partition& partition) const;
    Holdings& holdings_of(Payer& payer, const std::string& owner, const Limit& limit);

    const Site& site_;
    const Directory& directory_;
    const UsageBook& usage_;
    const ShareTree* shares_ = nullptr;
    bool has_limits_ = false;
    bool has_budgets_ = false;
    double highest_association_priority_ = 1;
    double highest_qos_priority_ = 1;
    std::map<Key, Payer> payers_;
    /// The latest question and its answer, since a job asks several times running.
    std::tuple<std::string, std::string, std::string, PartitionIndex> last_asked_;
    const Payer* last_found_ = nullptr;
    std::map<std::string, Holdings> holdings_;  // By owner.
};

}  // namespace berth
