/// The recent submissions, by their clients' keys.
#pragma once

#include <absl/container/btree_set.h>

#include <deque>
#include <optional>

#include "model/records.h"

namespace berth {

class Receipts {
public:
    std::optional<JobId> find(Uid uid, std::uint64_t key) const {
        const auto found = by_key_.find({key, uid});
        return found == by_key_.end() ? std::nullopt : std::optional{found->job};
    }

    /// Also forgets a few old ones: never all at once, since a burst may have left a million.
    void add(const Receipt& receipt) {
        for (int count = 0; count < 8 && !by_age_.empty() && by_age_.front().time + receipt_lifetime < receipt.time;
             ++count) {
            by_key_.erase({by_age_.front().key, by_age_.front().uid});
            by_age_.pop_front();
        }
        by_key_.insert({receipt.key, receipt.uid, receipt.job});
        by_age_.push_back(receipt);
    }

private:
    struct Entry {
        std::uint64_t key = 0;
        Uid uid{};
        JobId job{};

        bool operator<(const Entry& other) const { return std::tie(key, uid) < std::tie(other.key, other.uid); }
    };

    absl::btree_set<Entry> by_key_;
    std::deque<Receipt> by_age_;
};

}  // namespace berth
