/// How many unfinished jobs there are on each set of terms. It answers what would otherwise take a
/// look into every job, and outlives a change of layout.
#pragma once

#include <compare>
#include <map>
#include <string>

#include "model/job.h"

namespace berth {

/// `Text` owns its characters in the census, and borrows them to look something up.
template <class Text>
struct BasicTerms {
    Uid uid{};
    Text user;
    Text account;
    Text qos;
    Text partitions;
    Text reservation;
    bool is_batch = false;

    auto tied() const { return std::tie(uid, user, account, qos, partitions, reservation, is_batch); }

    template <class Other>
    bool operator<(const BasicTerms<Other>& other) const {
        return tied() < other.tied();
    }
};

using Terms = BasicTerms<std::string>;

/// By tasks.
using Census = std::map<Terms, std::int64_t, std::less<>>;

template <class Text = std::string>
BasicTerms<Text> terms_of(const JobSpec& spec) {
    const JobRequest& request = spec.request;
    return {spec.owner.uid,
            spec.owner.user,
            request.account,
            request.qos,
            request.partitions,
            request.reservation,
            request.kind == JobKind::Batch || request.kind == JobKind::Transfer};
}

/// Adds `tasks`, which may be negative, to the count of a job's terms.
inline Census::iterator enter(Census& census, const JobSpec& spec, std::int64_t tasks) {
    auto entry = census.find(terms_of<std::string_view>(spec));
    if (entry == census.end()) entry = census.emplace(terms_of(spec), 0).first;
    entry->second += tasks;
    return entry;
}

}  // namespace berth
